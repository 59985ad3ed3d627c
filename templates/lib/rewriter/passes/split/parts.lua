-- Cuts a kernel's long outer loops into parts, which become one more dimension. Each such loop gets a launch that
-- leaves its parts' values in scratch memory, and one that merges them. All launches repeat what comes before their
-- loop, which therefore has no effects until the last.
local blocks = require "kwhet.rewriter.tree.blocks"
local kernels = require "kwhet.rewriter.tree.kernels"
local lists = require "kwhet.rewriter.tree.lists"
local loops = require "kwhet.rewriter.passes.split.loops"
local make = require "kwhet.rewriter.tree.expressions"
local memory = require "kwhet.rewriter.tree.memory"
local prune = require "kwhet.rewriter.tree.prune"
local refusal = require "kwhet.rewriter.tree.refusal"
local rewrite = require "kwhet.rewriter.tree.rewrite"
local sharing = require "kwhet.rewriter.analyses.sharing"
local strategies = require "kwhet.rewriter.passes.split.strategies"
local types = require "kwhet.rewriter.tree.types"
local walk = require "kwhet.rewriter.tree.walk"

local parts = {}

-- A long part starts on a multiple of this, which keeps its accesses aligned.
local PART_MULTIPLE = 64
-- A GPU merges many parts with a team for each item. A team is a whole group, so a small one would leave lanes idle.
local LEAST_MERGING_TEAM, MOST_MERGING_TEAM, PARTS_FOR_EACH_MEMBER = 16, 256, 4

-- Whether a statement uses a written array that another of the list writes, or writes one that another uses.
local function meets(s, list)
  return walk.find({ s }, function(own)
    return own.access
      and own.access.buffer.space ~= "private"
      and walk.find(list, function(other, path)
        local is_elsewhere = other.access and other.access.buffer == own.access.buffer and (path[1] or other) ~= s
        return is_elsewhere and (own.kind ~= "read" or other.kind ~= "read")
      end)
  end)
end

--- The folds that will be cut, by their loops and in a list, and the `steps` of the shortest. Raises a refusal if there
--- are none.
---@param kernel Kernel
---@param call Call
---@return table
function parts.choose(kernel, call)
  if #kernel.dimensions == 3 then refusal.raise(kernel.place, "it has three dimensions already") end
  local chosen = sharing.choose(kernel.body, call, true, function() return false end)
  local early = lists.slice(kernel.body, 1, lists.position(kernel.body, chosen[#chosen].loop))
  chosen.steps = math.maxinteger
  for _, s in ipairs(early) do
    if chosen[s] then
      local steps = walk.fixed_steps(s) or refusal.raise(s.place, "the shape does not fix the loop's length")
      if steps > memory.MOST_SCALARS then refusal.raise(s.place, "the loop has too many steps to number them") end
      chosen.steps = math.min(chosen.steps, steps)
    elseif meets(s, early) then
      refusal.raise(s.place, "this uses memory that changes before the loop at %s has ended", early[#early].place)
    elseif walk.find({ s }, walk.is_effect) then
      loops.require_alone(s)
    end
  end
  return chosen
end

local function scratch_access(launch, key, value, count, is_written)
  local t = types.stored(value.type)
  return memory.access(kernels.add_scratch(launch.params, key, t, count, is_written), t)
end

local function result_key(number, i) return ("result_%d_%d"):format(number, i) end

local function part_key(number, i) return ("parts_%d_%d"):format(number, i) end

--- One launch in the making. It has run the statements before the fold numbered `upto`, with the results of earlier
--- folds from scratch memory.
---@param kernel Kernel
---@param chosen table
---@param upto integer
---@param strategy Strategy
---@param has_effects boolean
---@return { params: Parameter[], body: Block, r: Rewriter, item: Node }
function parts.begin(kernel, chosen, upto, strategy, has_effects)
  local launch = { params = lists.join(kernel.params), body = blocks.new(), r = rewrite.new(), item = make.int(0) }
  for d = #kernel.dimensions, 1, -1 do
    launch.item = make.add(make.multiply(launch.item, kernel.dimensions[d].size), kernel.dimensions[d].id)
  end
  for _, s in ipairs(lists.slice(kernel.body, 1, lists.position(kernel.body, chosen[upto].loop) - 1)) do
    local number = chosen[s] and lists.position(chosen, chosen[s])
    for i, result in ipairs(number and s.outs or {}) do
      local access = scratch_access(launch, result_key(number, i), result, kernels.items(kernel), false)
      launch.r:bind(result, make.cast(result.type, blocks.read(launch.body, access, launch.item, nil, result.name)))
    end
    if not number and not walk.find({ s }, walk.is_effect) then
      launch.r:copy(s, launch.body)
    elseif not number and has_effects then
      strategy.once(launch.body, function(block) launch.r:copy(s, block) end)
    end
  end
  return launch
end

local function finish(kernel, launch, suffix, strategy, changes)
  changes.name, changes.params, changes.body = kernel.name .. suffix, launch.params, prune(launch.body)
  return #changes.body > 0 and strategies.apply(kernel, strategy, changes) or nil
end

local function partial_kernel(kernel, chosen, number, length, count, strategy)
  local fold, items = chosen[number], kernels.items(kernel)
  local launch = parts.begin(kernel, chosen, number, strategy, false)
  local part = kernels.dimension(count, make.int(count), "part")
  part.is_parts = true
  local first = make.multiply(part.id, length)
  local steps = make.least(make.subtract(make.int(walk.fixed_steps(fold.loop)), first), length)
  local values = strategy.run(strategies.job(fold, launch.r, first, steps), launch.body)
  strategy.once(launch.body, function(block)
    for i, value in ipairs(values) do
      local access = scratch_access(launch, part_key(number, i), value, count * items, true)
      blocks.store(block, access, make.add(make.multiply(part.id, items), launch.item), make.cast(access.type, value))
    end
  end)
  return finish(kernel, launch, "_parts_" .. number, strategy, { dimensions = lists.join(kernel.dimensions, { part }) })
end

local function merging_kernel(kernel, chosen, number, count, strategy, choice)
  local fold, is_last, items = chosen[number], number == #chosen, kernels.items(kernel)
  local launch = parts.begin(kernel, chosen, number, strategy, is_last)
  local r, body, start = launch.r, launch.body, fold:start(launch.r:values(fold.loop.inits))
  local accesses = lists.map(
    start,
    function(value, i) return scratch_access(launch, part_key(number, i), value, count * items, false) end
  )
  local function index_of(part) return make.add(make.multiply(part, items), launch.item) end
  local total = strategy.run(strategies.merging_job(fold, start, count, accesses, index_of), body)
  strategy.once(body, function(block)
    fold:finish(r, total, block)
    if is_last then return r:statements(lists.slice(kernel.body, lists.position(kernel.body, fold.loop) + 1), block) end
    for i, result in ipairs(fold.loop.outs) do
      local access = scratch_access(launch, result_key(number, i), result, items, true)
      blocks.store(block, access, launch.item, make.cast(access.type, r:value(result)))
    end
  end)
  return finish(kernel, launch, is_last and "" or "_merge_" .. number, strategy, { choice = choice, is_helper = true })
end

local function merging_strategy(count, device)
  local team, most = 1, device.is_cpu and 1 or math.min(MOST_MERGING_TEAM, device.max_group)
  while team * PARTS_FOR_EACH_MEMBER < count and 2 * team <= most do
    team = 2 * team
  end
  return team < LEAST_MERGING_TEAM and strategies.serial() or strategies.team(team, 1, 1, 1)
end

--- The kernels in the order of their launches. `strategy` is the way through the steps of one part.
---@param kernel Kernel
---@param chosen table
---@param choice table
---@param call Call
---@param strategy Strategy
---@return Kernel[]
function parts.cut(kernel, chosen, choice, call, strategy)
  local list = {}
  for number, fold in ipairs(chosen) do
    local length = ceil_div(walk.fixed_steps(fold.loop), choice.parts)
    length = length > PART_MULTIPLE and round_up(length, PART_MULTIPLE) or length
    local count = ceil_div(walk.fixed_steps(fold.loop), length)
    local merging = merging_strategy(count, call.device)
    local merging_choice = kernels.with(choice.plain, { group = merging.changes.team and 1 or 0 })
    list[#list + 1] = partial_kernel(kernel, chosen, number, length, count, strategy)
    list[#list + 1] = merging_kernel(kernel, chosen, number, count, merging, merging_choice)
  end
  return list
end

return parts
