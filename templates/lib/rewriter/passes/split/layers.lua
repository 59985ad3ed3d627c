-- Cuts the one long loop of a kernel with one dimension into parts within a GPU's group, which has a layer of
-- work-items for each part. The layers leave their values in local memory, and after a barrier the `sequel` merges
-- them. The barrier lies outside the body, so that the later passes can still peel and tile that.
local blocks = require "kwhet.rewriter.tree.blocks"
local kernels = require "kwhet.rewriter.tree.kernels"
local lists = require "kwhet.rewriter.tree.lists"
local make = require "kwhet.rewriter.tree.expressions"
local memory = require "kwhet.rewriter.tree.memory"
local nodes = require "kwhet.rewriter.tree.nodes"
local parts = require "kwhet.rewriter.passes.split.parts"
local prune = require "kwhet.rewriter.tree.prune"
local rewrite = require "kwhet.rewriter.tree.rewrite"
local strategies = require "kwhet.rewriter.passes.split.strategies"
local types = require "kwhet.rewriter.tree.types"
local walk = require "kwhet.rewriter.tree.walk"

---@class Layers
---@field count integer
---@field id Node a work-item's layer
---@field origin Node an item's id, less this, is its place among the items of its group
---@field sequel Block

-- A part starts on a multiple of this, which keeps its accesses aligned.
local PART_MULTIPLE = 8

local function index_of(plan, layer) return make.add(make.multiply(layer, plan.items), plan.place) end

-- A shorter last part gets a loop of its own, since later passes do more for a loop whose length they know.
local function run_part(fold, r, plan, out)
  local function loop(first, steps)
    return function(block) return strategies.serial().run(strategies.job(fold, r, first, make.int(steps)), block) end
  end
  local last_first = (plan.count - 1) * plan.length
  local last_steps = walk.fixed_steps(fold.loop) - last_first
  if last_steps == plan.length then return loop(make.multiply(plan.id, plan.length), plan.length)(out) end
  local whole = loop(make.multiply(make.least(plan.id, make.int(plan.count - 2)), plan.length), plan.length)
  local is_whole = make.compare("<", plan.id, plan.count - 1)
  return blocks.branch(out, is_whole, whole, loop(make.int(last_first), last_steps), fold.names)
end

local function partial_body(kernel, chosen, plan)
  local fold, launch = chosen[1], parts.begin(kernel, chosen, 1, strategies.serial(), false)
  local values = run_part(fold, launch.r, plan, launch.body)
  plan.slots = lists.map(values, function(value, i)
    local t = types.stored(value.type)
    local slot = memory.access(memory.array(fold.names[i] .. "_of", "local", t, plan.count * plan.items), t)
    blocks.store(launch.body, slot, index_of(plan, plan.id), make.cast(t, value))
    return slot
  end)
  return prune(launch.body)
end

-- The layers take turns at the items.
local function sequel_of(kernel, chosen, plan)
  local fold, launch, body = chosen[1], parts.begin(kernel, chosen, 1, strategies.serial(), true), blocks.new()
  local r, out = launch.r, launch.body
  local start = fold:start(r:values(fold.loop.inits))
  local job = strategies.merging_job(fold, start, plan.count, plan.slots, function(at) return index_of(plan, at) end)
  fold:finish(r, strategies.serial().run(job, out), out)
  r:statements(lists.slice(kernel.body, lists.position(kernel.body, fold.loop) + 1), out)
  local has_turn = make.compare("==", make.remainder(plan.place, plan.count), plan.id)
  blocks.branch(body, has_turn, function(block) rewrite.new():statements(out, block) end)
  return prune(body)
end

---@param kernel Kernel
---@param chosen table
---@param choice table
---@return Kernel
return function(kernel, chosen, choice)
  local steps, x = walk.fixed_steps(chosen[1].loop), kernel.dimensions[1]
  local plan = { length = round_up(ceil_div(steps, choice.layers), PART_MULTIPLE) }
  plan.count, plan.items = ceil_div(steps, plan.length), choice.group * choice.vector * choice.tile
  plan.id = nodes.variable(types.int, "layer", 0, plan.count - 1)
  plan.origin = nodes.variable(types.int, nil, -plan.items, x.size)
  plan.place = make.subtract(x.id, plan.origin)
  local body = partial_body(kernel, chosen, plan)
  local layers = { count = plan.count, id = plan.id, origin = plan.origin, sequel = sequel_of(kernel, chosen, plan) }
  local deed = "loops cut into " .. plan.count .. " parts, which a group merges"
  return kernels.changed(kernel, deed, { body = body, layers = layers })
end
