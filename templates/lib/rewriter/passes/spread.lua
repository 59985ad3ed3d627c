-- Makes a dimension of a loop whose steps are independent, so that it can be mapped, tiled and vectorised too.
local blocks = require "kwhet.rewriter.tree.blocks"
local independence = require "kwhet.rewriter.analyses.independence"
local kernels = require "kwhet.rewriter.tree.kernels"
local lists = require "kwhet.rewriter.tree.lists"
local make = require "kwhet.rewriter.tree.expressions"
local memory = require "kwhet.rewriter.tree.memory"
local nodes = require "kwhet.rewriter.tree.nodes"
local prune = require "kwhet.rewriter.tree.prune"
local refusal = require "kwhet.rewriter.tree.refusal"
local rewrite = require "kwhet.rewriter.tree.rewrite"
local walk = require "kwhet.rewriter.tree.walk"

-- A shorter loop is better unrolled.
local LEAST_STEPS = 5
-- Every step that the bounds allow gets a work-item, however few of them the data has.
local MOST_STEPS_BY_DATA = 256

local function has_bounds_from_data(kernel, loop)
  local ids = lists.map(kernel.dimensions, function(dimension) return dimension.id end)
  local function is_data(node)
    return node.op == "load" or node.op == "variable" and not node.text and not lists.position(ids, node)
  end
  return lists.find(loop.args, function(bound) return nodes.within(bound, is_data)[1] end)
end

-- The loop that has all of the kernel's effects. What comes before it is repeated for each step.
local function find_loop(kernel)
  local loop
  local effect = walk.find(kernel.body, function(s, path)
    loop = lists.find(path, function(outer) return outer.carried end)
    return walk.is_effect(s)
  end)
  if not effect or not loop then refusal.raise((effect or kernel).place, "its results are not written in a loop") end
  local outside = walk.find(
    kernel.body,
    function(s, path)
      return s ~= loop and not lists.position(path, loop) and (s.access or s.carried or s.kind == "effect")
    end
  )
  if outside then
    refusal.raise(outside.place, "this would be repeated for every step of the loop at %s", loop.place)
  end
  return loop
end

local function spread(kernel)
  if #kernel.dimensions == 3 then refusal.raise(kernel.place, "it has three dimensions already") end
  local loop = find_loop(kernel)
  if loop.kind ~= "for" then refusal.raise(loop.place, "the loop does not count, or may end early") end
  if loop.carried[1] then
    refusal.raise(loop.place, "each step needs the `%s` of the one before", loop.carried[1].name or "result")
  end
  local first, size = loop.counter.low, loop.counter.high - loop.counter.low + 1
  if size > MOST_STEPS_BY_DATA and has_bounds_from_data(kernel, loop) then
    refusal.raise(loop.place, "data decides the loop's bounds")
  end
  if math.max(size * kernels.items(kernel), math.abs(first)) > memory.MOST_SCALARS // 2 then
    refusal.raise(loop.place, "it would make too many work-items")
  end
  if size < LEAST_STEPS then refusal.raise(loop.place, "the loop is too short") end
  independence.require(loop, true)
  local params, steps = lists.join(kernel.params), math.tointeger(size)
  local dimension = kernels.dimension(steps, kernels.add_size(params, "steps", steps), loop.counter.name)
  local counter = make.cast(loop.counter.type, make.add(dimension.id, math.tointeger(first)))
  local body = rewrite
    .new(function(r, s, out)
      if s ~= loop then return end
      local is_step =
        make.both(make.compare("<=", r:value(s.args[1]), counter), make.compare("<", counter, r:value(s.args[2])))
      return blocks.branch(out, is_step, function(inside) r:step(loop, counter, {}, inside) end)
    end)
    :body(kernel.body)
  local changes = { body = prune(body), params = params, dimensions = lists.join(kernel.dimensions, { dimension }) }
  return kernels.changed(kernel, "the loop at " .. loop.place .. " spread over work-items", changes)
end

--- Raises a refusal unless one loop can be spread. One inside it follows if it can.
---@param kernel Kernel
---@return Kernel
return function(kernel)
  kernel = spread(kernel)
  return refusal.catch(spread, kernel) or kernel
end
