-- Merges work-items within the groups of a kernel that keeps them. Each group does the same work with fewer work-items,
-- and a barrier stands for all the items that were merged, so they must reach it together.
local dependence = require "kwhet.rewriter.analyses.dependence"
local images = require "kwhet.rewriter.tree.images"
local kernels = require "kwhet.rewriter.tree.kernels"
local lists = require "kwhet.rewriter.tree.lists"
local make = require "kwhet.rewriter.tree.expressions"
local nodes = require "kwhet.rewriter.tree.nodes"
local prune = require "kwhet.rewriter.tree.prune"
local refusal = require "kwhet.rewriter.tree.refusal"
local rewrite = require "kwhet.rewriter.tree.rewrite"
local tile = require "kwhet.rewriter.passes.tile"
local types = require "kwhet.rewriter.tree.types"
local vector = require "kwhet.rewriter.passes.vector"
local walk = require "kwhet.rewriter.tree.walk"

local coarsen = {}

--- The sides of the user's group. Raises a refusal unless its work-items can be merged.
---@param kernel Kernel
---@param call Call
---@return integer[]
function coarsen.sides(kernel, call)
  if not call.group then refusal.raise(kernel.place, "the template leaves its group to the driver") end
  local ids = lists.flatten(lists.map(kernel.dimensions, function(each) return { each.id, each.local_id } end))
  local differs = dependence.on(kernel.body, ids, { of_items = true })
  walk.statements(kernel.body, function(s, path)
    if s.kind ~= "effect" or images.is_write(s) then return end
    if not walk.is_fence(s) then refusal.raise(s.place, "it calls %s", s.name) end
    if dependence.controls(path, differs) or dependence.any(s.args, differs) then
      refusal.raise(s.place, "some work-items of a group might not reach this %s", s.name)
    end
  end)
  return lists.map(kernel.dimensions, function(_, d) return call.group[d] or 1 end)
end

-- A GPU's work-items take turns at their runs of items, so that neighbours still access neighbouring addresses.
local function new_axis(side, lanes, count, is_strided)
  local group = side // (lanes * count)
  local axis = { group = group, vector = lanes, tile = count, step = is_strided and lanes * group or lanes }
  axis.id, axis.offset = nodes.variable(types.int, nil, 0, side - 1), nodes.variable(types.int)
  axis.spacing = is_strided and lanes or lanes * count
  return axis
end

local function in_terms_of_axes(kernel, axes, sides)
  local r = rewrite.new()
  for d, dimension in ipairs(kernel.dimensions) do
    r:bind(dimension.local_id, axes[d].id)
    r:bind(dimension.id, make.add(make.multiply(dimension.group_id, sides[d]), axes[d].id))
  end
  return prune(r:body(kernel.body))
end

-- A group of one work-item has no use for barriers.
local function in_smaller_groups(kernel, axes)
  local is_alone = not lists.find(axes, function(axis) return axis.group > 1 end)
  local r = rewrite.new(function(_, s) return is_alone and s.kind == "effect" and s.name:find("barrier$") end)
  for d, axis in ipairs(axes) do
    r:bind(axis.id, make.multiply(kernels.work_item("get_local_id", d, axis.group), axis.spacing))
  end
  return prune(r:body(kernel.body))
end

---@param kernel Kernel
---@param choice table
---@param call Call
---@return Kernel?
function coarsen.run(kernel, choice, call)
  if not kernel.keeps_groups or choice.vector * choice.tile * choice.tile_y == 1 then return nil end
  local sides, counts = coarsen.sides(kernel, call), { choice.tile, choice.tile_y, 1 }
  local axes = lists.map(sides, function(side, d)
    local lanes = d == 1 and choice.vector or 1
    if side % (lanes * counts[d]) ~= 0 then refusal.raise(kernel.place, "the tile does not divide its group") end
    return new_axis(side, lanes, counts[d], d == 1 and not call.device.is_cpu)
  end)
  local merged =
    kernels.changed(kernel, "work-items of a group merged; " .. kernels.describe_tile(axes), { axes = axes })
  merged.body = in_terms_of_axes(kernel, axes, sides)
  merged = vector(merged, choice, call) or merged
  merged = tile.run(merged) or merged
  return kernels.with(merged, {
    axes = false,
    body = in_smaller_groups(merged, axes),
    group = lists.map(axes, function(axis) return axis.group end),
    global_size = lists.map(axes, function(axis, d) return call.items[d] // sides[d] * axis.group end),
  })
end

return coarsen
