-- The constructors of expressions. They simplify integers and conditions, by constants and by ranges, so that a pass
-- only has to substitute. They never change how a float is rounded.
--
-- Operands have one type, since C's conversions are explicit. Comparing scalars gives a bool, and comparing vectors a
-- mask: a vector of 0 and -1.
local integers = require "kwhet.rewriter.tree.integers"
local nodes = require "kwhet.rewriter.tree.nodes"
local types = require "kwhet.rewriter.tree.types"

local make = {}

local constant, intern, known = nodes.constant, nodes.intern, nodes.known
local bool, int = types.bool, types.int

---@param value integer
---@return Node
function make.int(value) return constant(int, value) end

---@param value any
---@return Node
function make.bool(value) return constant(bool, value and 1 or 0) end

local function fits(low, high, t) return low and low >= t.low and high <= t.high end

-- The `int` that has the same value, if the node is just a conversion of one.
local function as_int(node)
  if node.op == "constant" then return fits(node.low, node.high, int) and make.int(node.value) end
  local inner = node.op == "cast" and node[1]
  return inner and inner.type == int and fits(inner.low, inner.high, node.type) and inner
end

local function is_wide(t) return t.is_integer and t.lanes == 1 and t.size >= 4 and t ~= int end

-- Floats in this range with few bits are the same in every precision.
local function is_simple(value) return math.abs(value) <= 2 ^ 14 and value * 256 % 1 == 0 or value == math.huge end

local function cast_constant(t, a)
  if t.is_integer and not a.type.is_float then return constant(t, a.value) end
  if t.is_float and is_simple(a.value) and (a.value >= 0 or a.type ~= types.ulong) then return constant(t, a.value) end
end

--- C's conversion. A scalar becomes a vector by being repeated.
---@param t Type
---@param a Node
---@return Node
function make.cast(t, a)
  if a.type == t then return a end
  if t == bool then return make.compare("!=", a, constant(a.type, 0)) end
  if t.lanes > a.type.lanes then return (intern("cast", "cast", t, { make.cast(t.scalar, a) })) end
  local folded = a.op == "constant" and cast_constant(t, a)
  if folded then return folded end
  local inner = a.op == "cast" and a.low and a[1].low and a[1]
  if inner and (fits(inner.low, inner.high, a.type) or t.is_integer and t.size <= a.type.size) then
    return make.cast(t, inner)
  end
  local node, is_new = intern("cast", "cast", t, { a })
  if is_new then nodes.set_range(node, a.low, a.high) end
  return node
end

-- A dividend as `a * k + rest`, with `rest` from 0 to below k.
local function as_digits(node)
  for i = 1, node.op == "+" and node.low >= 0 and 2 or 0 do
    local product, rest = node[i], node[3 - i]
    local k = product.op == "*" and product[1].low >= 0 and known(product[2])
    if k and rest.low >= 0 and rest.high < k then return product[1], k, rest end
  end
end

local function simplify_division(is_quotient, a, divisor)
  local t = a.type
  if a.low >= 0 and a.low < a.high and a.high < 2.0 ^ 52 and a.low // divisor == a.high // divisor then
    local quotient = math.tointeger(a.low // divisor)
    return is_quotient and constant(t, quotient) or make.add(a, constant(t, -quotient * divisor))
  end
  local high, k, rest = as_digits(a)
  if not high or divisor % k ~= 0 then return nil end
  local result = make.binary(is_quotient and "/" or "%", high, constant(t, divisor // k))
  return is_quotient and result or make.add(make.multiply(result, constant(t, k)), rest)
end

local NEUTRAL = { ["+"] = 0, ["-"] = 0, ["|"] = 0, ["^"] = 0, ["<<"] = 0, [">>"] = 0, ["*"] = 1, ["/"] = 1 }
local COMMUTES = { ["+"] = true, ["*"] = true, ["&"] = true, ["|"] = true, ["^"] = true }

local function simplify_with_constant(op, a, value)
  local t = a.type
  if value == NEUTRAL[op] then return a end
  if value == 0 and (op == "*" or op == "&") or value == 1 and op == "%" then return constant(t, 0) end
  if op == "-" and value ~= t.low then return make.add(a, constant(t, -value)) end
  if (op == "+" or op == "*") and a.op == op and a[2].op == "constant" then
    local low, high = integers.range(op, a[2], constant(t, value))
    if not t.is_signed or low > t.low and high < t.high then
      return make.binary(op, a[1], constant(t, integers.apply(op, t, a[2].value, value)))
    end
  end
  if op == ">>" and value > 0 and value < 31 then return simplify_division(true, a, 1 << value) end
  if op == "&" and value > 0 and value < int.high and value & (value + 1) == 0 then
    return simplify_division(false, a, value + 1)
  end
end

-- Adding an unsigned constant with its top bit set is subtracting.
local function as_term(op, b)
  if op ~= "+" or b.op ~= "constant" or b.type.is_signed then return b end
  return constant(types.mask(b.type), b.value)
end

-- Sizes and positions are often `size_t` or `uint`. Where they fit, `int` is faster and has one spelling.
local function narrow(op, a, b)
  local x, y = as_int(a), as_int(as_term(op, b))
  if not (x and y) then return nil end
  local low, high = integers.range(op, x, y)
  return fits(low, high, int) and fits(low, high, a.type) and make.cast(a.type, make.binary(op, x, y))
end

local function is_condition(node) return node.op == "cast" and node[1].type == bool end

local function simplify_integers(op, a, b)
  local t = a.type
  if a.op == "constant" and b.op == "constant" then
    local value = integers.apply(op, t, a.value, b.value)
    return value and constant(t, value)
  end
  if a.op == "constant" and COMMUTES[op] then return make.binary(op, b, a) end
  if op == "-" and a == b then return constant(t, 0) end
  if op == "-" and a.op == "+" and (a[1] == b or a[2] == b) then return a[a[1] == b and 2 or 1] end
  if (op == "&" or op == "|") and is_condition(a) and is_condition(b) then
    return make.cast(t, (op == "&" and make.both or make.either)(a[1], b[1]))
  end
  local divisor = (op == "/" or op == "%") and known(b)
  -- Such a division is not risky, so its divisor must not be something that a mask could turn into zero.
  if divisor and b.op ~= "constant" and not b.text then return make.binary(op, a, constant(t, divisor)) end
  return is_wide(t) and narrow(op, a, b)
    or b.op == "constant" and simplify_with_constant(op, a, b.value)
    or divisor and divisor > 0 and simplify_division(op == "/", a, divisor)
end

local function new_binary(op, a, b)
  local node, is_new = intern(op, op, a.type, { a, b })
  if not is_new or not a.type.is_integer then return node end
  if a.low then nodes.set_range(node, integers.range(op, a, as_term(op, b))) end
  if op == "/" or op == "%" then
    local divisor = known(b.op == "cast" and b.type.lanes > 1 and b[1] or b)
    node.is_risky = not divisor or divisor == 0 or divisor == -1
  end
  return node
end

--- One of + - * / % & | ^ << >>.
---@param op string
---@param a Node
---@param b Node
---@return Node
function make.binary(op, a, b)
  if not a.low then return new_binary(op, a, b) end
  local results, key = nodes.memo(op), a.id << 20 | b.id
  local node = results[key] or simplify_integers(op, a, b) or new_binary(op, a, b)
  results[key] = node
  return node
end

local function like(a, b) return type(b) == "number" and constant(a.type, b) or b end

-- Shorthands, in which the second operand may be a Lua number.
for name, op in pairs { add = "+", subtract = "-", multiply = "*", divide = "/", remainder = "%" } do
  make[name] = function(a, b) return make.binary(op, a, like(a, b)) end
end

---@param op "negative"|"~"
---@param a Node
---@return Node
function make.unary(op, a)
  if a.op == "constant" then return constant(a.type, op == "~" and ~a.value or -a.value) end
  local node, is_new = intern(op, op, a.type, { a })
  if is_new and a.low and op == "negative" then nodes.set_range(node, -a.high, -a.low) end
  return node
end

local function simplify_comparison(op, a, b)
  local holds = integers.decide(op, a, b)
  if holds ~= nil then return make.bool(holds) end
  if is_condition(a) and b.value == 0 and (op == "!=" or op == "==") then
    return op == "!=" and a[1] or make.negate(a[1])
  end
  local x, y = is_wide(a.type) and as_int(a), is_wide(a.type) and as_int(b)
  return x and y and make.compare(op, x, y)
end

---@param op "<"|"<="|">"|">="|"=="|"!="
---@param a Node
---@param b Node|number
---@return Node
function make.compare(op, a, b)
  b = like(a, b)
  if op == ">" or op == ">=" then
    op, a, b = op == ">" and "<" or "<=", b, a
  end
  return a.low and simplify_comparison(op, a, b)
    or intern(op, op, a.type.lanes > 1 and types.mask(a.type) or bool, { a, b })
end

local OPPOSITE = { ["<"] = ">=", ["<="] = ">", ["=="] = "!=", ["!="] = "==" }

---@param a Node a bool or a mask
---@return Node
function make.negate(a)
  if a.type ~= bool then return a.op == "~" and a[1] or make.unary("~", a) end
  if a.op == "constant" then return make.bool(a.value == 0) end
  if a.op == "!" then return a[1] end
  if OPPOSITE[a.op] and not a[1].type.is_float then return make.compare(OPPOSITE[a.op], a[1], a[2]) end
  if a.op == "&&" or a.op == "||" then
    a.opposite = a.opposite or (a.op == "&&" and make.either or make.both)(make.negate(a[1]), make.negate(a[2]))
    return a.opposite
  end
  return (intern("!", "!", bool, { a }))
end

--- A bool or a mask, as a mask of the type `t`.
---@param t Type
---@param a Node
---@return Node
function make.mask(t, a) return make.cast(t, a.type == bool and make.unary("negative", make.cast(int, a)) or a) end

local function logical(op, bitwise, decisive, a, b)
  if a.type == bool and a.op == "constant" then return a.value == decisive and a or b end
  if b.type == bool and b.op == "constant" then return b.value == decisive and b or a end
  if a == b then return a end
  if a.type == bool and b.type == bool then return (intern(op, op, bool, { a, b })) end
  local t = a.type == bool and b.type or a.type
  return make.binary(bitwise, make.mask(t, a), make.mask(t, b))
end

--- These take bools or masks, and evaluate both.
---@param a Node
---@param b Node
---@return Node
function make.both(a, b) return logical("&&", "&", 0, a, b) end

---@param a Node
---@param b Node
---@return Node
function make.either(a, b) return logical("||", "|", 1, a, b) end

--- The conditions that must all hold for this one to.
---@param condition Node
---@param list Node[]? gains them
---@return Node[]
function make.conjuncts(condition, list)
  list = list or {}
  if condition.op == "&&" then return make.conjuncts(condition[2], make.conjuncts(condition[1], list)) end
  list[#list + 1] = condition
  return list
end

local function simplify_select(condition, yes, no)
  if yes.type == bool and yes.op == "constant" then
    return yes.value == 1 and make.either(condition, no) or make.both(make.negate(condition), no)
  elseif yes.type == bool and no.op == "constant" then
    return no.value == 0 and make.both(condition, yes) or make.either(make.negate(condition), yes)
  elseif yes.op == "select" and yes[3] == no then
    return make.select(make.both(condition, yes[1]), yes[2], no)
  elseif yes.type.is_integer and (condition.op == "<" or condition.op == "<=") then
    if condition[1] == yes and condition[2] == no then return make.call("min", yes.type, { no, yes }) end
    if condition[1] == no and condition[2] == yes then return make.call("max", yes.type, { no, yes }) end
  end
end

--- `condition ? yes : no`, where all three are safe to evaluate. With a mask it chooses lane by lane.
---@param condition Node
---@param yes Node
---@param no Node
---@return Node
function make.select(condition, yes, no)
  if yes == no then return yes end
  if condition.op == "constant" then return condition.value == 1 and yes or no end
  if condition.type ~= bool then condition = make.mask(types.mask(yes.type), condition) end
  local simpler = condition.type == bool and simplify_select(condition, yes, no)
  if simpler then return simpler end
  local node, is_new = intern("select", "select", yes.type, { condition, yes, no })
  if is_new and yes.low then nodes.set_range(node, math.min(yes.low, no.low), math.max(yes.high, no.high)) end
  return node
end

--- A built-in function that has no effects.
---@param name string
---@param t Type
---@param args Node[]
---@return Node
function make.call(name, t, args)
  local a, b = args[1], args[2]
  if t.low and name == "clamp" then return make.least(make.greatest(a, b), args[3]) end
  if t.low and (name == "min" or name == "max") then
    local is_ordered = integers.decide("<=", a, b)
    if is_ordered == nil and integers.decide("<=", b, a) then is_ordered = false end
    if is_ordered ~= nil then return is_ordered == (name == "min") and a or b end
  end
  local node, is_new = intern("call", name, t, args)
  if is_new and t.low and a.low then nodes.set_range(node, integers.range(name, a, b)) end
  node.name, node.is_risky = name, name:sub(1, 10) == "read_image"
  return node
end

---@param a Node an integer
---@param b Node|integer
---@return Node
function make.least(a, b) return make.call("min", a.type, { a, like(a, b) }) end

---@param a Node an integer
---@param b Node|integer
---@return Node
function make.greatest(a, b) return make.call("max", a.type, { a, like(a, b) }) end

--- The value, rounded by itself even if it is a product that is then added.
---@param a Node
---@return Node
function make.keep(a) return nodes.may_fuse(a) and intern("keep", "keep", a.type, { a }) or a end

--- A vector of these scalars, or of these shorter vectors.
---@param t Type
---@param parts Node[]
---@return Node
function make.pack(t, parts) return (intern("pack", "pack", t, parts)) end

--- One lane of a vector, counted from 0; or its half "lo", "hi", "even" or "odd".
---@param a Node
---@param which integer|string
---@return Node
function make.part(a, which)
  local is_half = type(which) == "string"
  local t = types.vector(a.type, is_half and a.type.lanes // 2 or 1)
  if a.op == "cast" and a[1].type.lanes == 1 then return make.cast(t, a[1]) end
  if a.op == "pack" and not is_half and #a == a.type.lanes then return a[which + 1] end
  local node = intern("part", which, t, { a })
  node.which = which
  return node
end

--- The same operation on other operands.
---@param node Node any but a load
---@param operands Node[]
---@return Node
function make.rebuild(node, operands)
  local op, a, b = node.op, operands[1], operands[2]
  if NEUTRAL[op] or op == "%" or op == "&" then return make.binary(op, a, b) end
  if op == "cast" then return make.cast(node.type, a) end
  if OPPOSITE[op] then return make.compare(op, a, b) end
  if op == "select" then return make.select(a, b, operands[3]) end
  if op == "call" then return make.call(node.name, node.type, operands) end
  if op == "keep" then return make.keep(a) end
  if op == "&&" then return make.both(a, b) end
  if op == "||" then return make.either(a, b) end
  if op == "!" then return make.negate(a) end
  if op == "part" then return make.part(a, node.which) end
  if op == "pack" then return make.pack(node.type, operands) end
  return make.unary(op, a)
end

return make
