-- The nodes of expressions. A node never changes and has no effects, and equal expressions are one node. So `==`
-- compares them, and whatever two of them have in common is shared. expressions.lua has the constructors.
local refusal = require "kwhet.rewriter.tree.refusal"
local types = require "kwhet.rewriter.tree.types"

local nodes = {}

---@class Node its operands are its entries from 1
---@field op string "constant", "variable", "load", "cast", "select", "call", "keep", "pack", "part", or an operator
---@field type Type
---@field id integer nodes are numbered as they are made
---@field newest integer the greatest id of a variable in it, or 0
---@field low number? no value of a scalar integer or bool is below this
---@field high number?
---@field value number? of a constant
---@field name string? of a variable or a function; of a part, its selector
---@field is_risky boolean? it may be evaluated only where the user's kernel evaluates it, as a load or a division

local MOST_NODES = 200000
-- Ranges are floats, which count exactly up to here.
local LARGEST_EXACT = 2.0 ^ 52

local count, shelves = 0, {}

--- Forgets all nodes. Those made before must not be used again.
function nodes.reset()
  count, shelves = 0, {}
end

--- The id of the latest node.
---@return integer
function nodes.latest() return count end

local function next_id()
  count = count + 1
  if count > MOST_NODES then refusal.raise(nil, "it takes more than %d operations", MOST_NODES) end
  return count
end

--- Sets a scalar's range. One that the type cannot hold may wrap, and becomes the type's own.
---@param node Node
---@param low number?
---@param high number?
function nodes.set_range(node, low, high)
  local t = node.type
  if not t.low then return end
  if low and low >= t.low and high <= t.high and low > -LARGEST_EXACT and high < LARGEST_EXACT then
    node.low, node.high = low + 0.0, high + 0.0
  else
    node.low, node.high = t.low, t.high
  end
end

--- A variable. It is defined once, by a statement or from outside the kernel's body.
---@param t Type
---@param name string?
---@param low number?
---@param high number?
---@return Node
function nodes.variable(t, name, low, high)
  local id = next_id()
  local node = { op = "variable", type = t, name = name, id = id, newest = id }
  nodes.set_range(node, low, high)
  return node
end

local function table_for(kind, t)
  local by_type = shelves[kind]
  if by_type and by_type[t] then return by_type[t] end
  by_type = by_type or {}
  shelves[kind], by_type[t] = by_type, {}
  return by_type[t]
end

--- A scalar. That of a `bool` is 0 or 1.
---@param t Type
---@param value number
---@return Node
function nodes.constant(t, value)
  value = t.is_float and value * 1.0 or types.wrap(t, value)
  local known, key = table_for("constant", t), t.is_float and ("%a"):format(value) or value
  if not known[key] then
    known[key] = { op = "constant", type = t, value = value, id = next_id(), newest = 0 }
    nodes.set_range(known[key], value, value)
  end
  return known[key]
end

--- The node with these operands, and whether it has just been made. `kind` tells it from others of that `op`.
---@param op string
---@param kind any
---@param t Type
---@param operands Node[]
---@return Node, boolean
function nodes.intern(op, kind, t, operands)
  local key, size = 0, #operands
  for i = 1, size do
    key = size > 3 and key .. " " .. operands[i].id or key << 20 | operands[i].id
  end
  local known = table_for(kind, t)
  local node = known[key]
  if node then return node, false end
  -- With all its fields from the start, a table is allocated once.
  node = { operands[1], operands[2], op = op, type = t, id = next_id(), newest = 0, low = t.low, high = t.high }
  local newest = 0
  for i = 1, size do
    local operand = operands[i]
    node[i] = operand
    if operand.newest > newest then newest = operand.newest end
  end
  node.newest, known[key] = newest, node
  return node, true
end

--- A table in which a constructor may keep its results for one operator, until the nodes are forgotten.
---@param op string
---@return table
function nodes.memo(op) return table_for("memo", op) end

--- The one value that an integer can have, if there is just one. A size of the shape has one without being a constant.
---@param node Node
---@return integer?
function nodes.known(node) return node.low and node.low == node.high and math.tointeger(node.low) or nil end

--- Calls `visit` on the node and everything in it, operands first, but on none that is in `seen`.
---@param node Node
---@param visit fun(node: Node)
---@param seen table<Node, boolean>
function nodes.each(node, visit, seen)
  if seen[node] then return end
  seen[node] = true
  for i = 1, #node do
    nodes.each(node[i], visit, seen)
  end
  visit(node)
end

--- The node itself or those in it that pass the test.
---@param node Node
---@param test fun(node: Node): any
---@return Node[]
function nodes.within(node, test)
  local found = {}
  nodes.each(node, function(each) found[#found + 1] = test(each) and each or nil end, {})
  return found
end

---@param node Node
---@return Node[]
function nodes.variables(node)
  return nodes.within(node, function(each) return each.op == "variable" end)
end

--- Whether a compiler may fuse it into an addition that it is an operand of, which changes the rounding. So no pass
--- moves such a product into or out of an addition: one that the user's source rounds is inside a `keep`.
---@param node Node
---@return boolean
function nodes.may_fuse(node)
  if node.op == "negative" then node = node[1] end
  return node.op == "*" and node.type.is_float or false
end

return nodes
