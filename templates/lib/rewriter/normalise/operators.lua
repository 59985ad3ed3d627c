-- C's operators on values, which for vectors go lane by lane.
local blocks = require "kwhet.rewriter.tree.blocks"
local images = require "kwhet.rewriter.tree.images"
local lists = require "kwhet.rewriter.tree.lists"
local make = require "kwhet.rewriter.tree.expressions"
local nodes = require "kwhet.rewriter.tree.nodes"
local places = require "kwhet.rewriter.normalise.places"
local types = require "kwhet.rewriter.tree.types"

local operators = {}

operators.COMPARISONS = lists.set_of "< <= > >= == !="

--- `fn` of the values' numbers at each lane, as a value of the type `t`. A scalar counts in every lane.
---@param t Type
---@param values table[]
---@param fn fun(...: Node): Node
---@return table
function operators.lanewise(t, values, fn)
  if t.lanes == 1 then return fn(table.unpack(values)) end
  return places.parts(
    t,
    lists.count(t.lanes, function(lane)
      return fn(table.unpack(lists.map(values, function(value) return value.kind and value[lane + 1] or value end)))
    end)
  )
end

--- The value of a condition in the type `t`: 1 for a scalar, and -1 in a lane of a vector.
---@param t Type
---@param condition Node
---@return Node
function operators.truth(t, condition)
  local one = make.cast(types.int, condition)
  return make.cast(t.scalar, t.lanes > 1 and make.unary("negative", one) or one)
end

--- Whether a lane of a vector counts as true, which its top bit says.
---@param lane Node
---@return Node
function operators.is_set(lane)
  local inner = lane.op == "cast" and lane[1] or lane
  if inner.op == "negative" and inner[1].op == "cast" and inner[1][1].type == types.bool then return inner[1][1] end
  return make.compare("<", make.cast(types.mask(lane.type), lane), 0)
end

---@param state State
---@param value table
---@return Node
function operators.condition(state, value)
  if value.kind then state:refuse("it tests a pointer") end
  return make.cast(types.bool, value)
end

---@param state State
---@param t Declared
---@param value table
---@return table
function operators.convert(state, t, value)
  if t.kind == "pointer" and value.kind == "pointer" then return places.point(state, value, t.to) end
  if t.kind == "sampler" and value.value then return images.sampler(images.sampling(value.value)) end
  if t.kind == "pointer" or value.kind == "pointer" then state:refuse("it converts between a pointer and a number") end
  if not t.scalar then return value end
  if t.scalar == types.half then state:refuse("it computes in `half`") end
  if t.lanes > 1 and value.op then value = make.keep(value) end
  return operators.lanewise(t, { value }, function(lane) return make.cast(t.scalar, lane) end)
end

local function on_pointers(state, op, t, a, b)
  if a.kind ~= "pointer" then
    a, b = b, a
  end
  if b.kind ~= "pointer" and (op == "+" or op == "-") then
    return places.advance(a, op == "+" and b or make.unary("negative", make.cast(types.int, b)))
  end
  if not a.buffer or a.buffer ~= b.buffer or a.unit ~= b.unit then state:refuse("it compares unrelated pointers") end
  if op ~= "-" then return operators.truth(t, make.compare(op, a.offset, b.offset)) end
  return make.cast(t, make.divide(make.subtract(a.offset, b.offset), a.to.size // a.unit))
end

-- The lanes of a narrow vector are computed as `int` and cut back, which is the same but for the count of a shift.
local function arithmetic(state, op, t, a, b)
  local wide = types.promoted(t)
  if op == "<<" or op == ">>" then
    b = make.cast(wide, b)
    if wide ~= t then b = make.binary("&", b, make.int(8 * t.size - 1)) end
  end
  return make.cast(t, blocks.let(state.out, make.binary(op, make.cast(wide, a), make.cast(wide, b))))
end

--- Any binary operator but the comma, assignments, and the && and || of scalars.
---@param state State
---@param op string
---@param t Declared of the result
---@param a table
---@param b table
---@return table
function operators.binary(state, op, t, a, b)
  if a.kind == "pointer" or b.kind == "pointer" then return on_pointers(state, op, t, a, b) end
  return operators.lanewise(t, { a, b }, function(x, y)
    if operators.COMPARISONS[op] then return operators.truth(t, make.compare(op, x, make.cast(x.type, y))) end
    if op ~= "&&" and op ~= "||" then return arithmetic(state, op, t.scalar, x, y) end
    return operators.truth(
      t,
      (op == "&&" and make.both or make.either)(make.cast(types.bool, x), make.cast(types.bool, y))
    )
  end)
end

--- One of + - ~ !.
---@param state State
---@param op string
---@param t Type
---@param a table
---@return table
function operators.unary(state, op, t, a)
  return op == "+" and a
    or operators.lanewise(t, { a }, function(x)
      if op == "!" then return operators.truth(t, make.negate(operators.condition(state, x))) end
      return make.cast(t.scalar, make.unary(op == "-" and "negative" or op, make.cast(types.promoted(t.scalar), x)))
    end)
end

--- The value after ++ or --.
---@param state State
---@param op string
---@param a table
---@return table
function operators.stepped(state, op, a)
  if a.kind == "pointer" then return places.advance(a, make.int(op == "++" and 1 or -1)) end
  return operators.binary(state, op:sub(1, 1), a.type, a, nodes.constant(types.promoted(a.type.scalar), 1))
end

return operators
