-- Chooses which dimension runs along memory, and how each is cut into groups and into the tile of a work-item. The
-- dimensions in that order are the axes x, y and z.
--
-- A tile that sticks out at the end runs its items one by one. Where that would cost too much, or a barrier forbids it,
-- the tile is moved back to fit instead. It then repeats some items of the tile before, and masks their effects.
local blocks = require "kwhet.rewriter.tree.blocks"
local border = require "kwhet.rewriter.passes.peel.border"
local costs = require "kwhet.rewriter.analyses.costs"
local dependence = require "kwhet.rewriter.analyses.dependence"
local kernels = require "kwhet.rewriter.tree.kernels"
local lists = require "kwhet.rewriter.tree.lists"
local make = require "kwhet.rewriter.tree.expressions"
local nodes = require "kwhet.rewriter.tree.nodes"
local prune = require "kwhet.rewriter.tree.prune"
local refusal = require "kwhet.rewriter.tree.refusal"
local rewrite = require "kwhet.rewriter.tree.rewrite"
local types = require "kwhet.rewriter.tree.types"
local walk = require "kwhet.rewriter.tree.walk"

local map = {}

---@class Axis: Dimension
---@field group integer work-items in a group
---@field vector integer adjacent items in a work-item
---@field tile integer such runs in a work-item
---@field step integer from one run to the next
---@field block integer items that are moved back together: a group's, or a work-item's
---@field is_grouped boolean the block is a group's
---@field is_moved boolean
---@field start Node the block's first item
---@field own Node the same before it is moved
---@field offset Node from `start` to the id

-- Items with this much work are worth the masks that moving a tile takes.
local HEAVY_WORK = 100
local NARROW = 8

--- The kernel's dimensions by their numbers from 1, the one that is cheapest to run along memory first.
---@param kernel Kernel
---@return integer[] order, number[] costs by dimension
function map.rank(kernel)
  local cost = lists.map(kernel.dimensions, function(dimension)
    if dimension.is_parts then return math.huge end
    local is_narrow = #kernel.dimensions > 1 and dimension.size < NARROW
    return (is_narrow and costs.SCATTERED or 0) + costs.along(kernel.body, dimension.id)
  end)
  local order = lists.count(#cost, function(i) return i + 1 end)
  table.sort(order, function(a, b) return cost[a] < cost[b] end)
  return order, cost
end

--- Puts the dimensions in the order of the axes. `x_dimension` counts from 0, as get_global_id does.
---@param kernel Kernel
---@param choice table
---@return Kernel
function map.orient(kernel, choice)
  local order = #kernel.dimensions > 1 and map.rank(kernel) or { 1 }
  local at = choice.x_dimension and lists.position(order, choice.x_dimension + 1)
  if at then table.insert(order, 1, table.remove(order, at)) end
  return kernels.with(kernel, { dimensions = lists.map(order, function(d) return kernel.dimensions[d] end) })
end

--- What keeps an item from being run a second time with its effects masked, or nil. Its reads of written arrays then
--- give zeros, which must decide no address, no divisor and no loop.
---@param body Block
---@return Statement?
function map.obstacle_to_repeating(body)
  local seeds = {}
  walk.statements(
    body,
    function(s) seeds[#seeds + 1] = s.kind == "read" and s.access.buffer.space == "global" and s.outs[1] or nil end
  )
  local depends = dependence.on(body, seeds)
  return walk.find(body, function(s, path)
    if s.kind == "atomic" then return not s.outs[1].is_unused end
    if s.carried then return dependence.diverges(s, depends) or dependence.controls(path, depends) end
    local is_risky = s.kind == "let" and s.args[1].is_risky or s.access and s.access.buffer.space ~= "global"
    return is_risky and (depends(s.args[1]) or dependence.controls(path, depends))
  end)
end

local function mask_effects(body, is_own)
  local function mask(r, s, out)
    local is_global = s.access and s.access.buffer.space == "global" or s.kind == "effect" and s.name ~= "barrier"
    if not is_global then return end
    local wanted = s.kind == "read" and s.outs or {}
    local function as_written(inside)
      r:copy(s, inside)
      return r:values(wanted)
    end
    local function zeros()
      return lists.map(wanted, function(value) return nodes.constant(value.type, 0) end)
    end
    r:bind_all(wanted, blocks.branch(out, is_own, as_written, zeros))
    return true
  end
  return prune(rewrite.new(mask):body(body))
end

local function new_axis(dimension, group, vector, tile, is_strided, is_grouped)
  local block = vector * tile * (is_grouped and group or 1)
  local last = math.max(0, dimension.size - block)
  local axis = kernels.with(dimension, {
    group = group,
    vector = vector,
    tile = tile,
    step = is_strided and vector * group or vector,
    block = block,
    is_strided = is_strided,
    is_grouped = is_grouped,
    is_ragged = dimension.size % block ~= 0,
    start = nodes.variable(types.int, nil, 0, last),
    offset = nodes.variable(types.int, nil, 0, block - 1),
    own = nodes.variable(types.int, nil, 0, dimension.size + block * group),
  })
  axis.start.multiple = math.min(block & -block, last == 0 and block or last & -last)
  return axis
end

---@param kernel Kernel
---@param choice table
---@param call Call
---@return Kernel
function map.run(kernel, choice, call)
  local is_staged = choice.depth > 0 and not call.device.is_cpu
  local has_barriers, obstacle = is_staged or kernel.has_barriers or false, map.obstacle_to_repeating(kernel.body)
  local is_heavy, is_own = choice.depth > 0 or costs.operations(kernel.body) >= HEAVY_WORK, make.bool(true)
  local groups, tiles = { math.max(1, choice.group), choice.group_y, 1 }, { choice.tile, choice.tile_y, choice.tile_z }
  local axes = lists.map(kernel.dimensions, function(dimension, i)
    local vector, tile = i == 1 and choice.vector or 1, dimension.is_parts and 1 or tiles[i]
    local is_strided = i == 1 and tile > 1 and choice.group > 1 and not call.device.is_cpu
    local wants_moving = not obstacle and not kernel.layers and (has_barriers or is_heavy and not dimension.before)
    local axis = new_axis(dimension, groups[i], vector, tile, is_strided, is_staged or is_strided and wants_moving)
    local has_idlers = has_barriers and dimension.size % (vector * tile * groups[i]) ~= 0
    axis.is_moved = wants_moving and (axis.is_ragged or has_idlers) and dimension.size >= axis.block
    if has_idlers and not axis.is_moved then
      refusal.raise((obstacle or kernel).place, "its groups do not divide its work-items")
    end
    if axis.is_moved then is_own = make.both(is_own, make.compare(">=", axis.id, axis.own)) end
    return axis
  end)
  local tile = kernels.describe_tile(axes)
  local has_border = tile and kernel.is_peeled and not call.device.is_cpu and not has_barriers
    and choice.table_tiles == 1
  local around = has_border and border.of(axes)
  return kernels.changed(kernel, around and tile .. ", and one for each at the edges" or tile, {
    axes = axes,
    border = around,
    has_barriers = has_barriers,
    edge = kernel.edge or kernel.body,
    body = is_own.value and kernel.body or mask_effects(kernel.body, is_own),
    local_id = kernel.local_id or nodes.variable(types.int, "in_group", 0, groups[1] * groups[2] - 1),
  })
end

return map
