-- Copies what is reused, or what lies across memory, to where it is cheap to read: into tiles in local memory on a GPU,
-- and into packed panels on a CPU.
local panels = require "kwhet.rewriter.passes.stage.panels"
local tiles = require "kwhet.rewriter.passes.stage.tiles"

local stage = {}

--- The loads that would be copied, each with the number of the `axis` that it follows. Raises a refusal if there are
--- none.
---@param kernel Kernel with its dimensions in the order of the axes
---@param device table
---@return table[]
function stage.loads(kernel, device)
  return (device.is_cpu and panels or tiles).loads(kernel.body, kernel.dimensions)
end

---@param kernel Kernel
---@param choice table
---@param call Call
---@return (Kernel|Kernel[])?
function stage.run(kernel, choice, call)
  return choice.depth > 0 and (call.device.is_cpu and panels or tiles).run(kernel, choice) or nil
end

return stage
