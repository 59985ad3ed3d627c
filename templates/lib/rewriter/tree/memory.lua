-- Buffers, and the ways in which they are accessed.
--
-- Every access is to an array of scalars, whatever the buffer was declared as. No buffer of a rewritten kernel has
-- more than MOST_SCALARS of them, so an index is an `int`, and two that agree in their low 32 bits are equal.
local make = require "kwhet.rewriter.tree.expressions"
local nodes = require "kwhet.rewriter.tree.nodes"
local types = require "kwhet.rewriter.tree.types"

local memory = {}

local MOST_OFFSET = 1 << 28
memory.MOST_SCALARS = (1 << 31) - MOST_OFFSET

---@class Buffer
---@field name string
---@field space "global"|"constant"|"local"|"private"
---@field element table its declared type; that of a buffer which is no parameter is a scalar
---@field count integer? of elements
---@field values Node[]? of a table of constants
---@field is_written boolean? if not, its loads are expressions

---@class Access
---@field buffer Buffer
---@field scalar Type what an index counts
---@field type Type of the value
---@field stride integer? from one lane to the next; without it, the index of a vector is a vector
---@field is_aligned boolean? to the vector's size

--- Equal accesses are one table.
---@param buffer Buffer
---@param scalar Type
---@param lanes integer?
---@param stride integer?
---@param is_aligned boolean?
---@return Access
function memory.access(buffer, scalar, lanes, stride, is_aligned)
  local key = lanes and lanes > 1 and scalar.name .. lanes .. " " .. (stride or "") .. (is_aligned and "a" or "")
    or scalar
  buffer.accesses = buffer.accesses or {}
  buffer.accesses[key] = buffer.accesses[key]
    or {
      buffer = buffer,
      scalar = scalar,
      type = types.vector(scalar == types.half and types.float or scalar, lanes or 1),
      stride = key ~= scalar and stride or nil,
      is_aligned = key ~= scalar and is_aligned or nil,
    }
  return buffer.accesses[key]
end

--- A buffer that the kernel itself declares.
---@param name string
---@param space string
---@param scalar Type
---@param count integer
---@return Buffer
function memory.array(name, space, scalar, count)
  return { name = name, space = space, element = scalar, count = count, is_written = true }
end

local function is_word(t) return t.is_integer and t.size >= 4 end

local split

local function split_operation(node)
  local op, t = node.op, node.type
  if op == "constant" then return nodes.constant(t, 0), types.wrap(types.int, node.value) end
  if op == "cast" and is_word(node[1].type) then
    local base, offset = split(node[1])
    return make.cast(t, base), offset
  elseif op == "+" or op == "-" then
    local a, first = split(node[1])
    local b, second = split(node[2])
    return make.binary(op, a, b), op == "+" and first + second or first - second
  elseif op == "*" and node[2].op == "constant" then
    local base, offset = split(node[1])
    return make.multiply(base, node[2]), offset * types.wrap(types.int, node[2].value)
  end
end

-- A node and a number whose sum agrees with `node` in its low 32 bits.
function split(node)
  if not node.base then
    local base, offset = split_operation(node)
    local is_useful = base and math.abs(offset) < MOST_OFFSET
    node.base, node.offset = is_useful and base or node, is_useful and offset or 0
  end
  return node.base, node.offset
end

--- An index as an `int` and a number to add to it. Neighbouring accesses have the same first part.
---@param index Node
---@return Node, integer
function memory.split(index)
  local base, offset = split(make.cast(types.promoted(index.type), index))
  return make.cast(types.int, base), offset
end

--- The index in the one spelling that all its equals have, as far as they differ by moving constants.
---@param index Node
---@return Node
function memory.index(index)
  if index.type.lanes > 1 then return make.cast(types.vector(types.int, index.type.lanes), index) end
  index.as_index = index.as_index or make.add(memory.split(index))
  return index.as_index
end

local function range_of_table(values)
  local low, high = math.huge, -math.huge
  for _, value in ipairs(values) do
    if not value.low then return end
    low, high = math.min(low, value.low), math.max(high, value.high)
  end
  return low, high
end

--- What a buffer that nothing writes holds at `index`. Lanes outside the mask are not read, and are zero.
---@param access Access
---@param index Node
---@param mask Node?
---@return Node
function memory.load(access, index, mask)
  index = memory.index(index)
  local value = access.buffer.values
    and access.type.lanes == 1
    and index.value
    and access.buffer.values[index.value + 1]
  if value then return value end
  local node, is_new = nodes.intern("load", access, access.type, { index, mask })
  node.access, node.is_risky = access, true
  if is_new and access.buffer.values and access.type == access.buffer.element then
    nodes.set_range(node, range_of_table(access.buffer.values))
  end
  return node
end

return memory
