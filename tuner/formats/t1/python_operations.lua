-- Python's operators and functions, on the values that T1 expressions have: numbers, strings and
-- sequences. A sequence is a table whose `kind` is "tuple", "set", or nil for a list.
local python = {}

local MOST_STEPS = 1 << 20
local steps, cited = 0, nil

local function fail(format, ...)
  error((cited and "in '" .. string.sub(cited, 1, 200) .. "': " or "") .. string.format(format, ...), 0)
end

local function refuse(op) fail("'%s' cannot take these values", op) end

local function out_of_range() fail("a number is out of range") end

-- Each element of a list counts as a step, which bounds the memory too.
local function spend(count)
  steps = steps + count
  if steps > MOST_STEPS then fail("it takes more than %d steps", MOST_STEPS) end
end

local function spend_on_list(count)
  if count > MOST_STEPS then fail("a list has more than %d values", MOST_STEPS) end
  spend(count)
end

---@param value any
---@return boolean
function python.is_true(value) return value ~= 0 and value ~= "" and (type(value) ~= "table" or #value > 0) end

local is_true, number_type = python.is_true, math.type

local function is_list(value) return type(value) == "table" end

local function is_whole(value) return type(value) == "number" and number_type(value) == "integer" end


local function divisor(b) return b == 0 and fail("it divides by zero") or b end

-- An integer result has wrapped if it is far from the same result in floats.
local function checked(result, as_float)
  local off = result - as_float
  return (off > 2.0 ^ 32 or off < -2.0 ^ 32 or off ~= off) and out_of_range() or result
end

local function multiply(a, b) return checked(a * b, (a + 0.0) * b) end

local function power(base, exponent)
  local is_exact = is_whole(base) and is_whole(exponent) and exponent >= 0
  if not is_exact then return checked(base ^ exponent, base ^ exponent) end
  local result = 1
  while exponent > 0 do
    if exponent % 2 == 1 then result = multiply(result, base) end
    if exponent > 1 then base = multiply(base, base) end
    exponent = exponent // 2
  end
  return result
end

-- Lua floors the rounded quotient of floats, and Python the exact one.
local function floor_divide(a, b)
  if is_whole(a) and is_whole(b) then return checked(a // divisor(b), a / b) end
  local quotient = (a - a % divisor(b)) / b
  return checked(math.abs(quotient) < 2.0 ^ 52 and (quotient + 0.5) // 1 or quotient, quotient)
end

local function bitwise(op, combine)
  return function(a, b) return is_whole(a) and is_whole(b) and combine(a, b) or refuse(op) end
end

local ARITHMETIC = {
  ["&"] = bitwise("&", function(a, b) return a & b end),
  ["|"] = bitwise("|", function(a, b) return a | b end),
  ["^"] = bitwise("^", function(a, b) return a ~ b end),
  ["<<"] = bitwise("<<", function(a, b) return b >= 0 and (a == 0 and 0 or multiply(a, power(2, b))) end),
  [">>"] = bitwise(">>", function(a, b) return b >= 0 and (a < 0 and ~(~a >> b) or a >> b) end),
  ["+"] = function(a, b) return checked(a + b, a + 0.0 + b) end,
  ["-"] = function(a, b) return checked(a - b, a + 0.0 - b) end,
  ["*"] = multiply,
  ["/"] = function(a, b) return checked(a / divisor(b), a / b) end,
  ["//"] = floor_divide,
  ["%"] = function(a, b) return a % divisor(b) end,
  ["**"] = power,
}

local equal

local function contains(op, wanted, list)
  if type(wanted) == "string" and type(list) == "string" then return string.find(list, wanted, 1, true) ~= nil end
  if not is_list(list) then refuse(op) end
  spend(#list)
  for i = 1, #list do
    if list[i] == wanted or is_list(wanted) and equal(op, list[i], wanted) then return true end
  end
  return false
end

local function is_subset(op, a, b)
  for _, value in ipairs(a) do
    if not contains(op, value, b) then return false end
  end
  return true
end

-- The first position at which two sequences differ, or at which one has ended.
local function first_difference(op, a, b)
  local i = 1
  spend(math.min(#a, #b))
  while i <= #a and i <= #b and equal(op, a[i], b[i]) do i = i + 1 end
  return i
end

function equal(op, a, b)
  if not (is_list(a) and is_list(b)) then return a == b end
  if a.kind ~= b.kind or #a ~= #b then return false end
  if a.kind == "set" then return is_subset(op, a, b) end
  return first_difference(op, a, b) > #a
end

local function less(op, a, b)
  if type(a) ~= type(b) or is_list(a) and a.kind ~= b.kind then refuse(op) end
  if not is_list(a) then return a < b end
  if a.kind == "set" then return #a < #b and is_subset(op, a, b) end
  local i = first_difference(op, a, b)
  if i > #a or i > #b then return #a < #b end
  return less(op, a[i], b[i])
end

local COMPARISONS = {
  ["<="] = function(op, a, b) return less(op, a, b) or equal(op, a, b) end,
  [">="] = function(op, a, b) return less(op, b, a) or equal(op, a, b) end,
  ["<"] = less,
  [">"] = function(op, a, b) return less(op, b, a) end,
  ["=="] = equal,
  ["!="] = function(op, a, b) return not equal(op, a, b) end,
  ["in"] = contains,
  ["not in"] = function(op, a, b) return not contains(op, a, b) end,
}

-- A sequence of that kind, with those values of `list` that `keeps` takes.
local function sequence(kind, list, keeps)
  local result = { kind = kind }
  spend_on_list(#list)
  for _, value in ipairs(list) do
    local is_kept = (not keeps or keeps(value)) and not (kind == "set" and contains(kind, value, result))
    result[#result + 1] = is_kept and value or nil
  end
  return result
end

local function join(a, b) return table.move(b, 1, #b, #a + 1, sequence(a.kind, a)) end

--- An arithmetic operator on anything but two numbers.
---@param op string
---@return any
function python.combine_others(op, a, b)
  if is_list(a) and is_list(b) and a.kind == b.kind then
    spend_on_list(#b)
    if op == (a.kind == "set" and "|" or "+") then return sequence(a.kind, join(a, b)) end
    if a.kind == "set" and (op == "&" or op == "-") then
      return sequence("set", a, function(value) return contains(op, value, b) == (op == "&") end)
    end
  end
  -- Some files quote their numbers.
  return ARITHMETIC[op](tonumber(a) or refuse(op), tonumber(b) or refuse(op))
end

-- Each of these takes its name and the list of its arguments.
local FUNCTIONS = {}

local function extreme(op, args)
  local list = #args == 1 and is_list(args[1]) and args[1] or args
  local best = list[1] or refuse(op)
  spend(#list)
  for _, value in ipairs(list) do
    if op == "min" and less(op, value, best) or op == "max" and less(op, best, value) then best = value end
  end
  return best
end

local function only(op, args, kind) return #args == 1 and type(args[1]) == kind and args[1] or refuse(op) end

local function rounding(op, args)
  local value = only(op, args, "number")
  local rounded = (op == "ceil" or op == "int" and value < 0) and math.ceil(value) or math.floor(value)
  return is_whole(rounded) and rounded or out_of_range()
end

FUNCTIONS.min, FUNCTIONS.max = extreme, extreme
FUNCTIONS.int, FUNCTIONS.ceil, FUNCTIONS.floor = rounding, rounding, rounding
function FUNCTIONS.len(op, args) return #only(op, args, "table") end
function FUNCTIONS.list(op, args) return sequence(op ~= "list" and op or nil, only(op, args, "table")) end
FUNCTIONS.tuple, FUNCTIONS.set = FUNCTIONS.list, FUNCTIONS.list
function FUNCTIONS.bool(op, args) return #args ~= 1 and refuse(op) or is_true(args[1]) and 1 or 0 end
function FUNCTIONS.float(op, args) return only(op, args, "number") + 0.0 end
function FUNCTIONS.sqrt(op, args) return only(op, args, "number") >= 0 and math.sqrt(args[1]) or refuse(op) end
function FUNCTIONS.log2(op, args) return only(op, args, "number") > 0 and math.log(args[1], 2) or refuse(op) end
function FUNCTIONS.abs(op, args) return checked(math.abs(only(op, args, "number")), math.abs(args[1] + 0.0)) end

-- A half goes to the even neighbour.
function FUNCTIONS.round(op, args)
  local below = rounding("floor", { only(op, args, "number") })
  local fraction = args[1] - below
  return (fraction > 0.5 or fraction == 0.5 and below % 2 == 1) and below + 1 or below
end

function FUNCTIONS.pow(op, args)
  if #args < 2 or #args > 3 then refuse(op) end
  local result = python.combine_others("**", args[1], args[2])
  return args[3] and python.combine_others("%", result, args[3]) or result
end

function FUNCTIONS.gcd(op, args)
  local result = 0
  for _, value in ipairs(args) do
    if not is_whole(value) then refuse(op) end
    while value ~= 0 do result, value = value, result % value end
  end
  return math.abs(result)
end

function FUNCTIONS.sum(op, args)
  local list, result = args[1], args[2] or (op == "sum" and 0 or 1)
  if not is_list(list) or #args > 2 then refuse(op) end
  spend(#list)
  for _, value in ipairs(list) do result = python.combine_others(op == "sum" and "+" or "*", result, value) end
  return result
end
FUNCTIONS.prod = FUNCTIONS.sum

function FUNCTIONS.all(op, args)
  local count = #sequence(nil, only(op, args, "table"), is_true)
  return (op == "all" and count == #args[1] or op == "any" and count > 0) and 1 or 0
end
FUNCTIONS.any = FUNCTIONS.all

function FUNCTIONS.range(op, args)
  local first, limit, step = #args == 1 and 0 or args[1], args[#args == 1 and 1 or 2], args[3] or 1
  if #args > 3 or not (is_whole(first) and is_whole(limit) and is_whole(step)) or step == 0 then refuse(op) end
  spend_on_list(math.max(0, math.ceil((limit + 0.0 - first) / step)))
  local list = {}
  for value = first, limit, step do
    if value ~= limit then list[#list + 1] = value end
  end
  return list
end

FUNCTIONS["[]"] = function(_, args) return args end

function FUNCTIONS.index(_, args)
  local list, index = args[1], math.tointeger(args[2])
  if not (is_list(list) and list.kind ~= "set" and index) then
    fail("only a list takes an index, and only a whole number is one")
  end
  return list[index < 0 and #list + 1 + index or index + 1] or fail("an index is outside its list")
end

FUNCTIONS["~"] = function(op, args) return is_whole(args[1]) and ~args[1] or refuse(op) end

FUNCTIONS["not"] = function(_, args) return is_true(args[1]) and 0 or 1 end

function FUNCTIONS.negative(_, args) return ARITHMETIC["-"](0, only("-", args, "number")) end

python.fail, python.spend, python.is_list = fail, spend, is_list
python.ARITHMETIC, python.COMPARISONS, python.FUNCTIONS = ARITHMETIC, COMPARISONS, FUNCTIONS

--- Begins an evaluation. Its errors cite `source`, if that is given.
---@param first_steps integer
---@param source string?
function python.begin(first_steps, source) steps, cited = first_steps, source end

---@return integer
function python.steps() return steps end

return python
