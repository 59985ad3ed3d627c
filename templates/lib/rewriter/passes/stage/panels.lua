-- On a CPU, an earlier launch packs what a loop loads into scratch memory: a panel for each tile, in which the tile's
-- items are adjacent and the steps follow one another. That pays where other tiles, or an outer loop, read it again.
local blocks = require "kwhet.rewriter.tree.blocks"
local costs = require "kwhet.rewriter.analyses.costs"
local dependence = require "kwhet.rewriter.analyses.dependence"
local forms = require "kwhet.rewriter.analyses.forms"
local guards = require "kwhet.rewriter.analyses.guards"
local kernels = require "kwhet.rewriter.tree.kernels"
local lists = require "kwhet.rewriter.tree.lists"
local make = require "kwhet.rewriter.tree.expressions"
local memory = require "kwhet.rewriter.tree.memory"
local nodes = require "kwhet.rewriter.tree.nodes"
local prune = require "kwhet.rewriter.tree.prune"
local refusal = require "kwhet.rewriter.tree.refusal"
local rewrite = require "kwhet.rewriter.tree.rewrite"
local walk = require "kwhet.rewriter.tree.walk"

local panels = {}

local MOST_LOADS, LEAST_STEPS, LEAST_REUSE = 4, 4, 8
local MOST_NUMBERS = 1 << 26
local PACKING_GROUP = 16

-- A load that follows x, or follows y and lies across the loop. It may follow z too, which then has panels of its own.
local function as_packed(load, loop, path, dimensions)
  local follows, reuse, numbers = {}, costs.weight(path) / costs.steps(loop), costs.steps(loop)
  for _, variable in ipairs(nodes.variables(load)) do
    local _, axis = lists.find(dimensions, function(dimension) return dimension.id == variable end)
    if not axis and variable ~= loop.counter and not guards.is_size(variable) then return nil end
    follows[axis or variable] = true
  end
  for axis, dimension in ipairs(dimensions) do
    if follows[axis] then
      numbers = numbers * dimension.size
    else
      reuse = reuse * dimension.size
    end
  end
  local is_in_order = not follows[1] and forms.stride(load[1], loop.counter, dependence.on({}, { loop.counter })) == 1
  local pays = follows[loop.counter] and follows[1] ~= follows[2] and not is_in_order and reuse >= LEAST_REUSE
  return pays
      and numbers <= MOST_NUMBERS
      and { load = load, loop = loop, axis = follows[1] and 1 or 2, follows_z = follows[3] }
    or nil
end

local function has_fixed_length(loop)
  return nodes.known(loop.args[1]) and nodes.known(loop.args[2]) and costs.steps(loop) >= LEAST_STEPS
end

---@param body Block
---@param dimensions Dimension[]
---@return table[]
function panels.loads(body, dimensions)
  local found, place = {}, nil
  walk.statements(body, function(s, path)
    local loop, load = path[#path], s.kind == "let" and s.args[1].op == "load" and s.args[1]
    place = s.carried and s.place or place
    if load and loop and #found < MOST_LOADS and walk.is_certain(path) and has_fixed_length(loop) then
      found[#found + 1] = as_packed(load, loop, path, dimensions)
    end
  end)
  if #found == 0 then
    refusal.raise(place, "no loop of a fixed length surely makes a load that other tiles make too")
  end
  return found
end

local function position(plan, panel, step, item)
  return make.add(make.multiply(make.add(make.multiply(panel, plan.steps), step), plan.axis.block), item)
end

local function fixed_dimension(size, name) return kernels.dimension(size, make.int(size), name) end

-- Its dimensions are the items of a tile, the steps, and the panels.
local function packing_kernel(kernel, plan, choice)
  local axis, params, body, t = plan.axis, lists.join(kernel.params), blocks.new(), plan.load.type
  local packed = memory.access(kernels.add_scratch(params, plan.key, t, plan.numbers, true), t)
  local item, step = fixed_dimension(axis.block, "item"), fixed_dimension(plan.steps, "step")
  local panel = fixed_dimension(plan.panels * plan.layers, "panel")
  local own = make.multiply(make.remainder(panel.id, plan.panels), axis.block)
  local r = rewrite.new():bind(axis.id, make.add(make.least(own, make.subtract(axis.count, axis.block)), item.id))
  r:bind(plan.loop.counter, make.add(plan.first, make.cast(plan.first.type, step.id)))
  if plan.z then r:bind(plan.z.id, make.divide(panel.id, plan.panels)) end
  blocks.store(body, packed, position(plan, panel.id, step.id, item.id), blocks.evaluate(body, r:value(plan.load)))
  return {
    name = kernel.name .. "_" .. plan.key,
    place = kernel.place,
    params = params,
    body = body,
    dimensions = { item, step, panel },
    is_helper = true,
    choice = kernels.with(
      choice.plain,
      { vector = axis.vector, tile = axis.tile, group_y = math.min(PACKING_GROUP, plan.steps) }
    ),
  }
end

local function new_plan(found, axes, key)
  local axis, z, first = axes[found.axis], found.follows_z and axes[3], nodes.known(found.loop.args[1])
  local plan = kernels.with(found, { axis = axis, z = z, layers = z and z.size or 1, key = key })
  plan.first, plan.steps = nodes.constant(found.loop.counter.type, first), nodes.known(found.loop.args[2]) - first
  plan.panels = axis.is_moved and ceil_div(axis.size, axis.block) or axis.size // axis.block
  plan.numbers = plan.layers * plan.panels * plan.steps * axis.block
  return plan
end

--- The kernels that pack, and then the one that reads the panels.
---@param kernel Kernel
---@param choice table
---@return Kernel[]
function panels.run(kernel, choice)
  local params, plans, names, result = lists.join(kernel.params), {}, {}, {}
  for i, found in ipairs(panels.loads(kernel.body, kernel.axes)) do
    local plan, t = new_plan(found, kernel.axes, "packed_" .. i), found.load.type
    if plan.numbers > 0 then
      plan.access = memory.access(kernels.add_scratch(params, plan.key, t, plan.numbers, false), t)
      plans[found.load], result[#result + 1] = plan, packing_kernel(kernel, plan, choice)
      lists.include(names, found.load.access.buffer.name)
    end
  end
  local body = rewrite
    .new(function(r, s, out)
      local plan = s.kind == "let" and plans[s.args[1]]
      if not plan then return end
      local axis = plan.axis
      local panel = make.add(make.divide(axis.own, axis.block), plan.z and make.multiply(plan.z.id, plan.panels) or 0)
      local step = make.cast(panel.type, make.subtract(r:value(plan.loop.counter), plan.first))
      return r:bind(plan.load, blocks.read(out, plan.access, position(plan, panel, step, axis.offset), nil, s.name))
    end)
    :body(kernel.body)
  local deed = names[1] and lists.quoted(names) .. " packed into panels"
  return lists.join(result, { kernels.changed(kernel, deed, { body = prune(body), params = params }) })
end

return panels
