-- OpenCL's built-in functions. Those on vectors become functions of numbers, and those that move data become accesses.
local blocks = require "kwhet.rewriter.tree.blocks"
local lists = require "kwhet.rewriter.tree.lists"
local make = require "kwhet.rewriter.tree.expressions"
local memory = require "kwhet.rewriter.tree.memory"
local nodes = require "kwhet.rewriter.tree.nodes"
local operators = require "kwhet.rewriter.normalise.operators"
local places = require "kwhet.rewriter.normalise.places"
local types = require "kwhet.rewriter.tree.types"

local lanewise = operators.lanewise

-- These have an overload for vectors that does the same in each lane.
local LANEWISE = lists.set_of [[
  abs acos acosh acospi add_sat asin asinh asinpi atan atan2 atan2pi atanh atanpi bitselect cbrt ceil clamp clz
  copysign cos cosh cospi degrees divide erf erfc exp exp10 exp2 expm1 fabs fdim floor fma fmax fmin fmod hadd hypot
  ilogb ldexp lgamma log log10 log1p log2 logb mad mad_hi mad_sat max maxmag min minmag mix mul_hi nextafter popcount
  pow pown powr radians recip remainder rhadd rint rootn rotate round rsqrt sign sin sinh sinpi smoothstep sqrt step
  sub_sat tan tanh tanpi tgamma trunc upsample]]

local RELATIONS = {
  isequal = "==",
  isnotequal = "!=",
  isless = "<",
  islessequal = "<=",
  isgreater = ">",
  isgreaterequal = ">=",
}

local function magnitude(x) return make.call("fabs", x.type, { x }) end

local TESTS = {
  isnan = function(x) return make.compare("!=", x, x) end,
  isinf = function(x) return make.compare("==", magnitude(x), math.huge) end,
  isfinite = function(x) return make.compare("<", magnitude(x), math.huge) end,
  signbit = function(x) return make.compare("<", make.call("as_", types.mask(x.type), { x }), 0) end,
}

local function lanes_of(value) return value.kind and value or { value } end

local function fold(list, fn)
  local result = list[1]
  for i = 2, #list do
    result = fn(result, list[i])
  end
  return result
end

local function dot(a, b)
  return make.keep(fold(lists.map(lanes_of(a), function(x, i) return make.multiply(x, lanes_of(b)[i]) end), make.add))
end

local function packed(value) return value.kind and make.pack(value.type, lists.join(value)) or value end

local function unpacked(node)
  if node.type.lanes == 1 then return node end
  return places.parts(node.type, lists.count(node.type.lanes, function(lane) return make.part(node, lane) end))
end

-- The sum of squares serves unless it leaves the range of its type. Then the function itself is called.
local function by_squares(state, name, t, v, from_squares)
  local squares, result = blocks.let(state.out, dot(v, v), "squares"), places.variable(state, t)
  local is_ordinary = make.both(make.compare(">", squares, 2.0 ^ -100), make.compare("<", squares, math.huge))
  state:branch(
    is_ordinary,
    function() places.write(state, result, from_squares(squares)) end,
    function() places.write(state, result, unpacked(make.call(name, t, { packed(v) }))) end,
    "rare"
  )
  return places.read(state, result)
end

local FUNCTIONS = {}

function FUNCTIONS.dot(_, _, a, b) return dot(a, b) end

function FUNCTIONS.cross(_, t, a, b)
  return places.parts(
    t,
    lists.count(t.lanes, function(i)
      local j, k = (i + 1) % 3 + 1, (i + 2) % 3 + 1
      return i == 3 and nodes.constant(t.scalar, 0)
        or make.subtract(make.multiply(a[j], b[k]), make.multiply(a[k], b[j]))
    end)
  )
end

function FUNCTIONS.length(state, t, v)
  return not v.kind and magnitude(v)
    or by_squares(state, "length", t, v, function(squares) return make.call("sqrt", t, { squares }) end)
end

function FUNCTIONS.normalize(state, t, v)
  return not v.kind and make.call("sign", t, { v })
    or by_squares(
      state,
      "normalize",
      t,
      v,
      function(squares) return operators.binary(state, "*", t, v, make.call("rsqrt", t.scalar, { squares })) end
    )
end

function FUNCTIONS.distance(state, t, a, b)
  return FUNCTIONS.length(state, t, operators.binary(state, "-", a.type, a, b))
end

function FUNCTIONS.fast_length(_, t, v) return make.call("sqrt", t, { dot(v, v) }) end

function FUNCTIONS.fast_distance(state, t, a, b)
  return FUNCTIONS.fast_length(state, t, operators.binary(state, "-", a.type, a, b))
end

FUNCTIONS.fast_normalize = FUNCTIONS.normalize

function FUNCTIONS.any(_, t, v) return make.cast(t, fold(lists.map(lanes_of(v), operators.is_set), make.either)) end

function FUNCTIONS.all(_, t, v) return make.cast(t, fold(lists.map(lanes_of(v), operators.is_set), make.both)) end

function FUNCTIONS.select(_, t, ...)
  return lanewise(t, { ... }, function(no, yes, choice)
    local condition = t.lanes > 1 and operators.is_set(choice) or make.cast(types.bool, choice)
    return make.select(condition, make.keep(yes), make.keep(no))
  end)
end

-- PoCL's own form for vectors goes lane by lane.
function FUNCTIONS.abs_diff(_, t, ...)
  return lanewise(t, { ... }, function(a, b)
    local wide = types.promoted(t.scalar).unsigned or t.scalar
    return make.cast(t.scalar, make.subtract(make.cast(wide, make.greatest(a, b)), make.cast(wide, make.least(a, b))))
  end)
end

-- These two are defined only where the product needs no more than 24 bits of each factor.
function FUNCTIONS.mul24(state, t, a, b) return operators.binary(state, "*", t, a, b) end

function FUNCTIONS.mad24(state, t, a, b, c)
  return operators.binary(state, "+", t, FUNCTIONS.mul24(state, t, a, b), c)
end

function FUNCTIONS.sincos(state, t, x, cosine)
  local function of(name)
    return lanewise(t, { x }, function(lane) return make.call(name, t.scalar, { lane }) end)
  end
  places.write(state, places.target(state, cosine), of("cos"))
  return of("sin")
end

function FUNCTIONS.prefetch() end

for _, name in ipairs { "inff", "inf", "huge_valf", "huge_val" } do
  FUNCTIONS["__builtin_" .. name] = function(_, t) return nodes.constant(t, math.huge) end
end

local function work_item(state, name, t, dimension)
  local variable = dimension and dimension.value and state.kernel.item_variable(name, dimension.value)
  local offset = variable and state.offsets[dimension.value + 1] or 0
  if offset > 0 and (name == "get_global_id" or name == "get_global_offset") then
    variable = make.add(variable, offset)
  end
  return variable and make.cast(t, variable) or state:refuse("it calls %s in a way that cannot be followed", name)
end

local function move(state, name, t, args)
  local direction, half, lanes = name:match("^v(%a+)(_?h?a?l?f?)(%d*)$")
  if direction ~= "load" and direction ~= "store" then state:refuse("it calls %s", name) end
  local pointer, count = args[#args], tonumber(lanes) or 1
  local first = make.multiply(make.cast(types.int, args[#args - 1]), count)
  local values = lists.count(count, function(lane)
    local at = places.advance(pointer, make.add(first, lane))
    local value = direction == "store" and lanes_of(args[1])[lane + 1]
    if half == "" then return (value and places.write or places.read)(state, places.target(state, at), value) end
    if not at.buffer or value and value.type ~= types.float then state:refuse("it calls %s on such values", name) end
    if not value then return blocks.read(state.out, places.access(at)) end
    local access, index = places.access(at)
    at.buffer.is_stored_to = true
    return blocks.store(state.out, access, index, value)
  end)
  return direction == "load" and (count == 1 and values[1] or places.parts(t, values)) or nil
end

local function atomic(state, name, args)
  local pointer = table.remove(args, 1)
  if not pointer.buffer then state:refuse("it calls %s on a variable", name) end
  local access, index = places.access(pointer)
  pointer.buffer.is_stored_to = true
  return blocks.atomic(state.out, name, memory.access(access.buffer, access.scalar), lists.join({ index }, args))
end

local function starts(name, prefix) return name:sub(1, #prefix) == prefix end

local function with_effects(state, name, t, args)
  if lists.find(args, function(value) return value.kind == "pointer" end) then state:refuse("it calls %s", name) end
  if not starts(name, "write_image") then state.kernel.keep_groups(state.out.place, "it calls " .. name) end
  local result = blocks.effect(state.out, name, lists.map(args, packed), t.scalar and t)
  return result and unpacked(result)
end

local function on_lanes(name, t, args)
  local conversion = name:match("^convert_%a+%d*(.*)$")
  local is_exact = conversion == "" or conversion == "_rtz" and t.is_integer
  local base = name:match("^native_(.*)$") or name:match("^half_(.*)$") or name
  if not (conversion or RELATIONS[name] or TESTS[name] or LANEWISE[base]) then return nil end
  return lanewise(t, args, function(...)
    if is_exact then return make.keep(make.cast(t.scalar, (...))) end
    if conversion then return make.call("convert_" .. conversion, t.scalar, { ... }) end
    if RELATIONS[name] then return operators.truth(t, make.compare(RELATIONS[name], ...)) end
    return TESTS[name] and operators.truth(t, TESTS[name](...)) or make.call(name, t.scalar, { ... })
  end)
end

--- What calling a built-in function gives. A conversion's name leaves out its type, as "convert__sat" and "as_" do.
---@param state State
---@param name string
---@param t Declared of the result
---@param args table[]
---@return table?
return function(state, name, t, args)
  if t.scalar == types.half then state:refuse("it computes in `half`") end
  if FUNCTIONS[name] then return FUNCTIONS[name](state, t, table.unpack(args)) end
  if starts(name, "read_image") or starts(name, "get_image") then
    return unpacked(blocks.let(state.out, make.call(name, t, lists.map(args, packed))))
  end
  local is_collective = name:find("group_") and not starts(name, "get_group") or name:find("_sub_group")
  if is_collective or name == "barrier" or name:find("mem_fence$") or starts(name, "write_image") then
    return with_effects(state, name, t, args)
  end
  if starts(name, "get_") then return work_item(state, name, t, args[1]) end
  if starts(name, "vload") or starts(name, "vstore") then return move(state, (name:gsub("_rte$", "")), t, args) end
  if starts(name, "atomic_") or starts(name, "atom_") then return atomic(state, name, args) end
  return t.scalar and on_lanes(name, t, args) or state:refuse("it calls %s", name)
end
