-- Expressions and accesses for all lanes at once. What is the same in every lane stays a scalar.
local blocks = require "kwhet.rewriter.tree.blocks"
local forms = require "kwhet.rewriter.analyses.forms"
local lists = require "kwhet.rewriter.tree.lists"
local make = require "kwhet.rewriter.tree.expressions"
local memory = require "kwhet.rewriter.tree.memory"
local nodes = require "kwhet.rewriter.tree.nodes"
local rewrite = require "kwhet.rewriter.tree.rewrite"
local runs = require "kwhet.rewriter.passes.vector.runs"
local types = require "kwhet.rewriter.tree.types"

---@class Lanes
---@field lane Node the variable that tells the lanes apart
---@field width integer
---@field varies fun(node: Node): boolean
---@field uniform Rewriter for what does not vary
---@field known table<Node, Node> the vectors of what does, as far as they are in scope
---@field is_used table<Node, boolean> the nodes of the block
---@field expanded table<Buffer, Buffer> private arrays that have become one for each lane, interleaved
local Lanes = {}
Lanes.__index = Lanes

-- Loads this close together are made whole and taken apart, if the kernel reads all that lies between them.
local MOST_INTERLEAVED = 4
local EACH_BYTE = 0x0101010101010101

--- The type of a value in all lanes. A condition becomes a mask.
---@param t Type
---@return Type
function Lanes:type(t) return types.vector(types.stored(t), self.width) end

--- A scalar or a vector, as a vector of the type that `t` has in all lanes.
---@param t Type
---@param value Node
---@return Node
function Lanes:spread(t, value) return (t == types.bool and make.mask or make.cast)(self:type(t), value) end

---@param node Node
---@param value Node
function Lanes:remember(node, value)
  self.known[node], self.log[#self.log + 1] = value, node
end

--- Runs `fn`, and forgets the vectors that it made, since they may hold only for its mask.
---@param fn function
---@return any
function Lanes:scope(fn)
  local depth = #self.log
  local result = fn()
  for i = #self.log, depth + 1, -1 do
    self.known[self.log[i]], self.log[i] = nil, nil
  end
  return result
end

-- Whether the lane is all that makes it vary, so that it can be had for any one lane by substituting.
local function is_direct(self, node)
  if node == self.lane or not self.varies(node) then return true end
  if self.direct[node] == nil then
    self.direct[node] = node.op ~= "variable"
      and not node.is_risky
      and not lists.find(node, function(operand) return not is_direct(self, operand) end)
  end
  return self.direct[node]
end

---@type fun(self: Lanes, node: Node): boolean
Lanes.is_direct = is_direct

-- It has to do with the user's own vectors, and so goes lane by lane.
local function is_opaque(node)
  return node.type.lanes > 1 or lists.find(node, function(operand) return operand.type.lanes > 1 end)
end

--- The node's value in one lane. Where it is direct, the lane may be a node too.
---@param node Node
---@param lane integer|Node
---@return Node
function Lanes:at(node, lane)
  if is_direct(self, node) then
    self.at_lane[lane] = self.at_lane[lane]
      or rewrite.new(nil, self.uniform):bind(self.lane, type(lane) == "number" and make.int(lane) or lane)
    return self.at_lane[lane]:value(node)
  end
  if is_opaque(node) and not self.known[node] then
    return make.rebuild(node, lists.map(node, function(operand) return self:at(operand, lane) end))
  end
  return make.cast(node.type, make.part(self:value(node), lane))
end

--- The node as a vector, even if it does not vary.
---@param node Node
---@return Node
function Lanes:vector(node) return self:spread(node.type, self:value(node)) end

-- A product that may fuse stays a product of vectors, even if it is the same in all lanes.
local function term(self, node)
  if self.varies(node) or not nodes.may_fuse(node) then return self:vector(node) end
  return make.rebuild(node, lists.map(node, function(operand) return term(self, operand) end))
end

-- Drivers count a vector's bits lane by lane. This adds neighbouring fields of 1, 2 and 4 bits in all lanes at once,
-- and then the bytes.
local function count_bits(self, node)
  local t = node.type.unsigned or node.type
  local function number(n) return self:spread(t, nodes.constant(t, types.wrap(t, n))) end
  local function shifted(value, by) return make.binary(">>", value, number(by)) end
  local function masked(value, byte) return make.binary("&", value, number(byte * EACH_BYTE)) end
  local bits = make.cast(self:type(t), self:vector(node))
  local twos = make.subtract(bits, masked(shifted(bits, 1), 0x55))
  local fours = make.add(masked(twos, 0x33), masked(shifted(twos, 2), 0x33))
  local bytes = masked(make.add(fours, shifted(fours, 4)), 0x0f)
  return make.cast(self:type(node.type), shifted(make.multiply(bytes, number(EACH_BYTE)), 8 * t.size - 8))
end

local function compute(self, node)
  local op, t = node.op, self:type(node.type)
  if node == self.lane or is_opaque(node) then
    return make.pack(t, lists.count(self.width, function(lane) return self:at(node, lane) end))
  elseif op == "cast" then
    local from = self:value(node[1])
    return make.cast(t, node[1].type == types.bool and make.unary("negative", from) or from)
  elseif op == "&&" or op == "||" or op == "!" then
    return make.rebuild(node, lists.map(node, function(operand) return self:value(operand) end))
  elseif op == "select" then
    return make.select(self:value(node[1]), self:vector(node[2]), self:vector(node[3]))
  elseif op == "call" and node.name == "popcount" then
    return count_bits(self, node[1])
  end
  local is_sum = op == "+" or op == "-"
  local operands = lists.map(node, function(operand) return is_sum and term(self, operand) or self:vector(operand) end)
  return op == "call" and make.call(node.name, t, operands) or make.rebuild(node, operands)
end

--- The node in all lanes: a vector if it varies, and otherwise a scalar.
---@param node Node
---@return Node
function Lanes:value(node)
  if not self.varies(node) then return self.uniform:value(node) end
  if not self.known[node] then self:remember(node, compute(self, node)) end
  return self.known[node]
end

-- The access for all lanes, and its index: that of the first lane if they are evenly spaced.
local function address(self, access, index)
  local expanded = self.expanded[access.buffer]
  if expanded then index = make.add(make.multiply(index, self.width), self.lane) end
  local stride = is_direct(self, index) and forms.stride(index, self.lane, self.varies) or nil
  local buffer = expanded or self.uniform:access(access).buffer
  return memory.access(buffer, access.scalar, self.width, stride), stride and self:at(index, 0) or self:vector(index)
end

-- The same element of each lane's private array. If one lane has it, all do, and no other work-item can see it.
local function is_own_row(self, access, wide) return self.expanded[access.buffer] and wide.stride == 1 end

local function load_whole(self, out, wide, first, count, position_of)
  local whole, width = memory.access(wide.buffer, wide.scalar, self.width, 1), self.width
  local vectors = lists.count(count, function(i) return blocks.read(out, whole, make.add(first, i * width)) end)
  return make.pack(
    wide.type,
    lists.count(
      width,
      function(lane) return make.part(vectors[position_of(lane) // width + 1], position_of(lane) % width) end
    )
  )
end

--- Loads for the lanes of the mask, or for all. `block` is the one that the user's load is in.
---@param out Block
---@param access Access
---@param index Node
---@param mask Node?
---@param block Block?
---@return Node
function Lanes:load(out, access, index, mask, block)
  local wide, first = address(self, access, index)
  if is_own_row(self, access, wide) then mask = nil end
  local stride = not mask and wide.stride
  if wide.stride == 0 then
    return self:spread(access.type, blocks.read(out, memory.access(wide.buffer, wide.scalar), first))
  end
  if stride == -1 then
    return load_whole(
      self,
      out,
      wide,
      make.add(first, 1 - self.width),
      1,
      function(lane) return self.width - 1 - lane end
    )
  end
  if mask or not block or stride == 1 then return blocks.read(out, wide, first, mask) end
  local length, place = runs.around(block, access, index)
  if stride and stride > 1 and stride <= MOST_INTERLEAVED and place // stride < length // stride then
    place = place % stride
    return load_whole(self, out, wide, make.add(first, -place), stride, function(lane) return lane * stride + place end)
  end
  return runs.load(self, out, wide, index, length, place) or blocks.read(out, wide, first)
end

--- Stores for the lanes of the mask, or for all. Those that lie close together are left for `coalesce` to join.
---@param out Block
---@param access Access
---@param index Node
---@param value Node
---@param mask Node?
function Lanes:store(out, access, index, value, mask)
  local wide, first = address(self, access, index)
  if mask and is_own_row(self, access, wide) then
    return blocks.store(out, wide, first, make.select(mask, self:vector(value), blocks.read(out, wide, first)))
  end
  if mask or not wide.stride or wide.stride < 2 or wide.stride > MOST_INTERLEAVED then
    return blocks.store(out, wide, first, self:vector(value), mask)
  end
  local single = memory.access(wide.buffer, wide.scalar)
  for lane = 0, self.width - 1 do
    blocks.store(out, single, make.add(first, lane * wide.stride), make.part(self:vector(value), lane))
  end
end

---@param lane Node
---@param width integer
---@param varies fun(node: Node): boolean
---@return Lanes
return function(lane, width, varies)
  local lanes = { lane = lane, width = width, varies = varies, uniform = rewrite.new() }
  lanes.known, lanes.log, lanes.direct, lanes.at_lane, lanes.expanded = {}, {}, {}, {}, {}
  return setmetatable(lanes, Lanes)
end
