-- Evaluates C's expressions: each gives a value or a place, and appends its effects to the state's block.
local builtins = require "kwhet.rewriter.normalise.builtins"
local lists = require "kwhet.rewriter.tree.lists"
local make = require "kwhet.rewriter.tree.expressions"
local nodes = require "kwhet.rewriter.tree.nodes"
local operators = require "kwhet.rewriter.normalise.operators"
local places = require "kwhet.rewriter.normalise.places"
local types = require "kwhet.rewriter.tree.types"

local values = {}

local VALUE, PLACE = {}, {}

--- A place that is used as a value is read.
---@param state State
---@param e table
---@return table?
function values.of(state, e)
  if VALUE[e[1]] then return VALUE[e[1]](state, e) end
  return places.read(state, values.place(state, e))
end

---@param state State
---@param e table
---@return table
function values.place(state, e)
  if PLACE[e[1]] then return PLACE[e[1]](state, e) end
  if not VALUE[e[1]] then state:refuse("it uses %s", e[2]) end
  local value = values.of(state, e)
  return { kind = "value", type = value.type, value = value }
end

---@param state State
---@param e table
---@return Node
function values.condition(state, e) return operators.condition(state, values.of(state, e)) end

function PLACE.name(state, e) return state.places[e[2]] or state:declare_global(e[2]) end

function PLACE.target(state, e) return places.target(state, values.of(state, e[2])) end

function PLACE.index(state, e)
  local base, index = values.place(state, e[2]), values.of(state, e[3])
  base = base.type and base.type.lanes and base.type.lanes > 1 and places.address(state, base, base.type.scalar)
    or places.read(state, base)
  return places.target(state, operators.binary(state, "+", nil, base, index))
end

function PLACE.member(state, e)
  local whole = values.place(state, e[3])
  local _, at = lists.find(whole.type.fields or {}, function(field) return field.name == e[2] end)
  return places.part(state, whole, at or state:refuse("it uses a member of %s", whole.type.name or "a union"))
end

local function lanes_named(selector, lanes)
  local half = (lanes + 1) // 2
  local first = ({ lo = 0, hi = half, even = 0, odd = 1 })[selector]
  if first then
    return lists.count(half, function(i) return first + i * (#selector == 2 and 1 or 2) end)
  end
  local digits = selector:match("^[sS](%x+)$")
  return lists.count(#(digits or selector), function(i)
    if digits then return tonumber(digits:sub(i + 1, i + 1), 16) end
    return (("xyzwrgba"):find(selector:sub(i + 1, i + 1), 1, true) - 1) % 4
  end)
end

function PLACE.swizzle(state, e)
  local whole = values.place(state, e[3])
  if whole.kind == "value" then whole.value = places.parts(whole.type, lists.map(whole.value, make.keep)) end
  local parts = lists.map(lanes_named(e[2], whole.type.lanes), function(lane)
    if lane >= whole.type.lanes then state:refuse("it uses the unused lane of a vector of three") end
    return places.part(state, whole, lane + 1)
  end)
  return #parts == 1 and parts[1] or places.parts(types.vector(whole.type, #parts), parts)
end

function VALUE.integer(state, e) return nodes.constant(state:type(e[2]), tonumber(e[3])) end

function VALUE.real(state, e)
  if e[2] == "half" then state:refuse("it computes in `half`") end
  return nodes.constant(state:type(e[2]), tonumber(e[3]) or math.huge)
end

function VALUE.zero(state, e) return places.zero(state, state:type(e[2])) end

function VALUE.size(state, e)
  return nodes.constant(types.ulong, state:type(e[2]).size or state:refuse("it takes the size of a pointer or a union"))
end

function VALUE.read(state, e) return places.read(state, values.place(state, e[2])) end

function VALUE.address(state, e) return places.address(state, values.place(state, e[2])) end

function VALUE.elements(state, e)
  local array = values.place(state, e[2])
  return places.address(state, array, array.type.of)
end

function VALUE.cast(state, e)
  local t, value = state:type(e[2]), values.of(state, e[3])
  return t.kind ~= "void" and operators.convert(state, t, value) or nil
end

-- The same bits as another type. Lanes are taken to be stored from the least significant end.
function VALUE.bits(state, e)
  local t, value = state:type(e[2]), values.of(state, e[3])
  if not value.type or not value.type.scalar or t.scalar == types.half then
    state:refuse("it reinterprets such a value")
  end
  local from = value.type
  if from.lanes == t.lanes then
    return operators.lanewise(
      t,
      { value },
      function(lane)
        return t.is_integer and from.is_integer and make.cast(t.scalar, lane) or make.call("as_", t.scalar, { lane })
      end
    )
  end
  local whole = make.call("as_", t, { value.kind and make.pack(from, lists.join(value)) or value })
  return t.lanes == 1 and whole
    or places.parts(t, lists.count(t.lanes, function(lane) return make.part(whole, lane) end))
end

function VALUE.list(state, e)
  local t, given = state:type(e[2]), {}
  for i = 3, #e do
    local value = values.of(state, e[i])
    for _, part in ipairs(t.lanes and value.kind and value or { value }) do
      given[#given + 1] = part.op and make.keep(part) or part
    end
  end
  if t.lanes == 1 then return given[1] or nodes.constant(t, 0) end
  local zero = places.zero(state, t)
  return places.parts(t, lists.map(zero, function(part, i) return given[i] or part end))
end

function VALUE.unary(state, e) return operators.unary(state, e[2], state:type(e[3]), values.of(state, e[4])) end

function VALUE.step(state, e)
  local place = values.place(state, e[4])
  local before = places.read(state, place)
  local after = operators.stepped(state, e[2], before)
  places.write(state, place, after)
  return e[3] == "after" and before or after
end

function VALUE.binary(state, e)
  local op, t, a = e[2], state:type(e[3]), values.of(state, e[4])
  if op == "," then return values.of(state, e[5]) end
  if op ~= "&&" and op ~= "||" or t.lanes > 1 then return operators.binary(state, op, t, a, values.of(state, e[5])) end
  return state:scope(function()
    local result, first = state:cell(types.bool), operators.condition(state, a)
    local function decided() result.value = make.bool(op == "||") end
    local function rest() result.value = values.condition(state, e[5]) end
    state:branch(first, op == "&&" and rest or decided, op == "&&" and decided or rest)
    return make.cast(t, result.value)
  end)
end

local function assign(state, place, value)
  value = value.type and value.type.scalar and operators.lanewise(value.type, { value }, make.keep) or value
  places.write(state, place, value)
  return value
end

function VALUE.assign(state, e)
  local value = values.of(state, e[3])
  return assign(state, values.place(state, e[2]), value)
end

function VALUE.update(state, e)
  local t, value, place = state:type(e[3]), values.of(state, e[5]), values.place(state, e[4])
  local old = places.read(state, place)
  if old.kind == "pointer" then return assign(state, place, operators.binary(state, e[2], t, old, value)) end
  local result = operators.binary(state, e[2], t, operators.convert(state, t, old), value)
  return assign(state, place, operators.convert(state, old.type, result))
end

function VALUE.choose(state, e)
  local t, condition = state:type(e[2]), values.of(state, e[3])
  if condition.kind == "parts" then
    return operators.lanewise(
      t,
      { condition, values.of(state, e[4]), values.of(state, e[5]) },
      function(lane, yes, no)
        return make.select(
          operators.is_set(lane),
          make.keep(make.cast(t.scalar, yes)),
          make.keep(make.cast(t.scalar, no))
        )
      end
    )
  end
  return state:scope(function()
    local result = places.variable(state, t)
    local function arm(at)
      return function() places.write(state, result, values.of(state, e[at])) end
    end
    state:branch(operators.condition(state, condition), arm(4), arm(5))
    return places.read(state, result)
  end)
end

function VALUE.call(state, e)
  local args = lists.map(lists.slice(e, 4), function(arg) return values.of(state, arg) end)
  local own = state.tree.functions[e[2]]
  if own then return state:inline(own, args) end
  return state:scope(function() return builtins(state, e[2], state:type(e[3]), args) end)
end

return values
