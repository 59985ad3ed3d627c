-- Finds the inside of each dimension, where guards and clamps always come out the same way, and makes the body that is
-- right there. Tiles that reach beyond it run the `edge`, which is the body as it was.
local kernels = require "kwhet.rewriter.tree.kernels"
local lists = require "kwhet.rewriter.tree.lists"
local loops = require "kwhet.rewriter.normalise.loops"
local nodes = require "kwhet.rewriter.tree.nodes"
local prune = require "kwhet.rewriter.tree.prune"
local rewrite = require "kwhet.rewriter.tree.rewrite"
local types = require "kwhet.rewriter.tree.types"
local walk = require "kwhet.rewriter.tree.walk"

local peel = {}

local TESTS = lists.set_of "< <= == != % & min max"
local MOST_TESTS = 64
-- An edge takes no more than one part in this many.
local EDGE_SHARE = 4

local function tests_of(body, id)
  local tests = {}
  walk.nodes(body, function(node)
    if node[1] and TESTS[node.name or node.op] and node[1].low and #tests < MOST_TESTS and node.newest >= id.id then
      tests[#tests + 1] = lists.position(nodes.variables(node), id) and node or nil
    end
  end)
  return tests
end

-- How many of the tests vanish if the id stays that far from both ends.
local function vanishing(tests, dimension, before, after)
  local r = rewrite.new():bind(dimension.id, nodes.variable(types.int, nil, before, dimension.size - 1 - after))
  return #lists.filter(tests, function(test)
    local result = r:value(test)
    return result.op ~= test.op or result == r:value(test[1]) or result == r:value(test[2])
  end)
end

-- The least margin up to `most` that is enough. Margins are mostly small, so it goes up by doubling first.
local function least_margin(most, is_enough)
  local low, high = -1, 0
  while high < most and not is_enough(high) do
    low, high = high, math.min(most, 2 * high + 1)
  end
  while high - low > 1 do
    local middle = (low + high) // 2
    if is_enough(middle) then
      high = middle
    else
      low = middle
    end
  end
  return high
end

--- How many work-items at the start and at the end of a dimension are not inside; nothing if there are none.
---@param body Block
---@param dimension Dimension
---@return integer?, integer?
function peel.margins(body, dimension)
  local tests, most = tests_of(body, dimension.id), dimension.size // EDGE_SHARE
  local wanted = vanishing(tests, dimension, most, most)
  if wanted == 0 then return end
  local before = least_margin(most, function(margin) return vanishing(tests, dimension, margin, most) == wanted end)
  local after = least_margin(most, function(margin) return vanishing(tests, dimension, before, margin) == wanted end)
  if before + after > 0 then return before, after end
end

--- With "rows", the dimension that runs along memory keeps its guards.
---@param kernel Kernel with its dimensions in the order of the axes
---@param choice table
---@return Kernel?
function peel.run(kernel, choice)
  if choice.peel == "none" then return nil end
  local r, is_peeled = rewrite.new(loops.count), false
  local dimensions = lists.map(kernel.dimensions, function(dimension, axis)
    if axis == 1 and choice.peel == "rows" then return dimension end
    local before, after = peel.margins(kernel.body, dimension)
    if not before then return dimension end
    local id = nodes.variable(types.int, dimension.id.name, before, dimension.size - 1 - after)
    r:bind(dimension.id, id)
    is_peeled = true
    return kernels.with(dimension, { id = id, edge_id = dimension.id, before = before, after = after })
  end)
  if not is_peeled then return nil end
  local changes = { body = prune(r:body(kernel.body)), edge = kernel.body, dimensions = dimensions, is_peeled = true }
  return kernels.changed(kernel, "no guards or clamps away from the edges", changes)
end

return peel
