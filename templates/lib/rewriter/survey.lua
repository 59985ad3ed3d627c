-- What the passes could do to a kernel at one call, as plain data, from which the families take their parameters,
-- constraints and defaults.
local coarsen = require "kwhet.rewriter.passes.coarsen"
local costs = require "kwhet.rewriter.analyses.costs"
local dependence = require "kwhet.rewriter.analyses.dependence"
local interleave = require "kwhet.rewriter.passes.interleave"
local kernels = require "kwhet.rewriter.tree.kernels"
local lists = require "kwhet.rewriter.tree.lists"
local map = require "kwhet.rewriter.passes.map"
local peel = require "kwhet.rewriter.passes.peel"
local privatise = require "kwhet.rewriter.passes.privatise"
local refusal = require "kwhet.rewriter.tree.refusal"
local split = require "kwhet.rewriter.passes.split"
local spread = require "kwhet.rewriter.passes.spread"
local stage = require "kwhet.rewriter.passes.stage"
local types = require "kwhet.rewriter.tree.types"
local unpack = require "kwhet.rewriter.passes.unpack"
local unroll = require "kwhet.rewriter.passes.unroll"
local walk = require "kwhet.rewriter.tree.walk"
local windows = require "kwhet.rewriter.analyses.windows"

---@class Layout the axes, with one of the dimensions running along memory
---@field sizes integer[]
---@field cost number of the accesses along x
---@field has_edges boolean[] peeling would remove something
---@field window integer? steps of the longest loop that slides along x; on a CPU, of those that may be interleaved
---@field may_interleave boolean
---@field staged { axis: integer, size: integer }[]?

---@class Facts of a kernel as it is, with a loop spread, or with its images unpacked
---@field layouts table<integer, Layout> by `x_dimension`
---@field x_dimension integer the best
---@field items integer
---@field work number operations of one item
---@field size integer operations that it is written with
---@field number_size integer
---@field loops table see unroll.survey
---@field may_repeat boolean
---@field may_diverge boolean it has a loop that neighbouring items may leave at different times
---@field lane_by_lane number? the share of its work that a CPU's lanes would do one by one
---@field has_atomics boolean
---@field has_small_arrays boolean private ones, or tables of constants
---@field sides integer[]? of a group that it keeps, whose work-items could be merged
---@field table_entries integer? that could be privatised
---@field shared table? the loops that lanes or a team could share
---@field parts table? those that could be cut into parts
---@field layers table? the same if a group's layers could take the parts; `bytes` is what an item's values take

---@class Survey
---@field plain Facts
---@field spread Facts?
---@field unpacked Facts?
---@field refusals table<string, Refusal> by pass

local function quietly(_, ...) return (refusal.catch(...)) end

local function describe_folds(chosen)
  local found = { work = 0, size = 0, cost = 0, steps = 0, carried = 0, has_position = false, lane_by_lane = 0 }
  for _, fold in ipairs(chosen) do
    local loop, work = fold.loop, costs.operations { fold.loop }
    found.work, found.size, found.cost =
      found.work + work, found.size + costs.operations(loop.body), found.cost + work * fold.cost
    found.lane_by_lane = found.lane_by_lane + costs.steps(loop) * costs.lane_by_lane(loop.body, loop.counter)
    found.has_position = found.has_position or fold:has_position()
    found.steps, found.carried = math.max(found.steps, costs.steps(loop)), math.max(found.carried, #loop.carried)
  end
  found.lane_by_lane = found.lane_by_lane / math.max(1, found.work)
  found.cost, found.steps = found.cost / math.max(1, found.work), chosen.steps or found.steps
  return found
end

local function carried_bytes(fold)
  local bytes = 0
  for _, value in ipairs(fold:start(fold.loop.inits)) do
    bytes = bytes + types.stored(value.type).size
  end
  return bytes
end

local function longest_window(kernel, call)
  local x = kernel.dimensions[1]
  if call.device.is_cpu then return (interleave.folds(kernel.body, x, call) or {}).steps end
  local steps = lists.map(windows(kernel.body, x.id), walk.fixed_steps)
  return steps[1] and math.max(table.unpack(steps))
end

local function layout_of(kernel, along, cost, has_edges, call, try)
  local oriented = map.orient(kernel, { x_dimension = along })
  local staged = try("stage", stage.loads, oriented, call.device)
  return {
    sizes = lists.map(oriented.dimensions, function(dimension) return dimension.size end),
    cost = cost[along + 1],
    window = longest_window(oriented, call),
    may_interleave = call.device.is_cpu,
    has_edges = lists.map(oriented.dimensions, function(dimension) return has_edges[dimension] end),
    staged = staged
      and lists.map(staged, function(found) return { axis = found.axis, size = found.load.type.size } end),
  }
end

local function facts_of(kernel, call, try)
  local facts, body = { items = kernels.items(kernel), layouts = {} }, kernel.body
  facts.work, facts.size = costs.operations(body)
  facts.number_size, facts.loops = costs.number_size(body), unroll.survey(body)
  facts.has_small_arrays = walk.find(body, function(s)
    local access = walk.access(s)
    return access and (access.buffer.space == "private" or access.buffer.values)
  end) ~= nil
  if kernel.keeps_groups then return facts end
  local order, cost = map.rank(kernel)
  local has_edges = {}
  for _, dimension in ipairs(kernel.dimensions) do
    has_edges[dimension] = peel.margins(body, dimension) ~= nil
  end
  facts.x_dimension, facts.rank, facts.may_repeat = order[1] - 1, #order, not map.obstacle_to_repeating(body)
  for i, d in ipairs(order) do
    facts.layouts[d - 1] = layout_of(kernel, d - 1, cost, has_edges, call, i == 1 and try or quietly)
  end
  local differs = dependence.on(body, { kernel.dimensions[order[1]].id })
  facts.may_diverge = walk.find(
    body,
    function(s) return s.kind == "while" or s.kind == "for" and dependence.diverges(s, differs) end
  ) ~= nil
  facts.lane_by_lane = costs.lane_by_lane(body, kernel.dimensions[order[1]].id) / math.max(1, facts.work)
  facts.has_atomics = walk.find(body, function(s) return s.kind == "atomic" end) ~= nil
  for _, t in ipairs(try("privatise", privatise.tables, body, call.device) or {}) do
    facts.table_entries = (facts.table_entries or 0) + t.count
  end
  return facts
end

--- A refusal is noted only for a pass that had something to work on.
---@param kernel Kernel
---@param call Call
---@return Survey
return function(kernel, call)
  local found = { refusals = {}, keeps_groups = kernel.keeps_groups, may_round_up = kernel.may_round_up }
  found.sees_group = kernels.sees_group(kernel)
  local has_loop = walk.find(kernel.body, function(s) return s.carried end)
  local function try(pass, ...)
    local result, why = refusal.catch(...)
    found.refusals[pass] = found.refusals[pass] or (has_loop or pass == "privatise") and why or nil
    return result
  end
  found.plain = facts_of(kernel, call, try)
  local shared = (call.device.is_cpu or not kernel.keeps_groups)
    and try("split", split.choose, kernel, call, false, true)
  found.plain.shared = shared and describe_folds(shared) or nil
  found.refusals.hoist = kernel.not_hoisted
  if kernel.keeps_groups then
    found.plain.sides, found.refusals.coarsen = refusal.catch(coarsen.sides, kernel, call)
    return found
  end
  local parts = refusal.catch(split.choose, kernel, call, true, true)
  found.plain.parts = parts and describe_folds(parts)
  if parts and #parts == 1 and found.plain.rank == 1 then
    found.plain.layers = { steps = parts.steps, bytes = carried_bytes(parts[1]) }
  end
  local unpacked = call.device.is_cpu and refusal.catch(unpack, kernel, { plain = {} })
  found.unpacked = unpacked and facts_of(unpacked[#unpacked], call, quietly)
  local spread_kernel = try("spread", spread, kernel)
  found.spread = spread_kernel and facts_of(spread_kernel, call, quietly)
  return found
end
