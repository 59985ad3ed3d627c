-- Puts adjacent items into one work-item: on a CPU as the lanes of vectors, and on a GPU side by side, where `coalesce`
-- then makes vectors of their loads and stores.
local blocks = require "kwhet.rewriter.tree.blocks"
local kernels = require "kwhet.rewriter.tree.kernels"
local make = require "kwhet.rewriter.tree.expressions"
local nodes = require "kwhet.rewriter.tree.nodes"
local prune = require "kwhet.rewriter.tree.prune"
local rewrite = require "kwhet.rewriter.tree.rewrite"
local tile = require "kwhet.rewriter.passes.tile"
local types = require "kwhet.rewriter.tree.types"
local widen = require "kwhet.rewriter.passes.vector.widen"

---@param kernel Kernel
---@param _ table
---@param call Call
---@return Kernel?
return function(kernel, _, call)
  local x, is_merged = kernel.axes[1], { vector = true }
  if x.vector == 1 then return nil end
  if not call.device.is_cpu or widen.obstacle(kernel.body) then
    return kernels.with(kernel, { body = tile.merge(kernel.body, x, x.vector, 1), is_merged = is_merged })
  end
  local lane, body = nodes.variable(types.int, "lane", 0, x.vector - 1), blocks.new()
  local r = rewrite.new():bind(x.id, make.add(x.id, lane)):bind(x.offset, make.add(x.offset, lane))
  widen.run(r:body(kernel.body), lane, x.vector, body)
  return kernels.changed(
    kernel,
    "vectors of " .. x.vector,
    { body = prune(body), is_merged = is_merged, has_lanes = true }
  )
end
