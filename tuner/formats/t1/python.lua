-- What the expressions of a T1 file mean. The command and the file's template both run this.
--
-- It is Python, except that a whole number has 64 bits and a list holds no list. True and False are
-- 1 and 0. An expression becomes a tree of closures, so its text never reaches an interpreter.
local parse = require "kwhet_python_parser"

local python = {}

local MOST_STEPS = 1 << 20
local steps = 0

local function fail(format, ...) error(string.format(format, ...), 0) end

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

local function element_of_list(value) return is_list(value) and fail("a list cannot hold a list") or value end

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

local ARITHMETIC = {
  ["+"] = function(a, b) return checked(a + b, a + 0.0 + b) end,
  ["-"] = function(a, b) return checked(a - b, a + 0.0 - b) end,
  ["*"] = multiply,
  ["/"] = function(a, b) return checked(a / divisor(b), a / b) end,
  ["//"] = floor_divide,
  ["%"] = function(a, b) return a % divisor(b) end,
  ["**"] = power,
}

local function join(a, b)
  spend_on_list(#a + #b)
  return table.move(b, 1, #b, #a + 1, table.move(a, 1, #a, 1, {}))
end

local function ordered(op, a, b) return type(a) == type(b) and not is_list(a) or refuse(op) end

local function equal(op, a, b) return (is_list(a) or is_list(b)) and refuse(op) or a == b end

local function contains(op, wanted, list)
  if is_list(wanted) or not is_list(list) then refuse(op) end
  spend(#list)
  for i = 1, #list do
    if list[i] == wanted then return true end
  end
  return false
end

local COMPARISONS = {
  ["<="] = function(op, a, b) return ordered(op, a, b) and a <= b end,
  [">="] = function(op, a, b) return ordered(op, a, b) and a >= b end,
  ["<"] = function(op, a, b) return ordered(op, a, b) and a < b end,
  [">"] = function(op, a, b) return ordered(op, a, b) and a > b end,
  ["=="] = equal,
  ["!="] = function(op, a, b) return not equal(op, a, b) end,
  ["in"] = contains,
  ["not in"] = function(op, a, b) return not contains(op, a, b) end,
}

-- Each of these takes its name and the list of its arguments.
local FUNCTIONS = {}

local function extreme(op, args)
  local list = #args == 1 and is_list(args[1]) and args[1] or args
  local best = list[1] or refuse(op)
  spend(#list)
  for _, value in ipairs(list) do
    if ordered(op, value, best) and (op == "min" and value < best or op == "max" and value > best) then best = value end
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
function FUNCTIONS.list(op, args) return only(op, args, "table") end
function FUNCTIONS.abs(op, args) return checked(math.abs(only(op, args, "number")), math.abs(args[1] + 0.0)) end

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

FUNCTIONS["[]"] = function(_, args)
  for _, value in ipairs(args) do element_of_list(value) end
  return args
end

function FUNCTIONS.index(_, args)
  local list, index = args[1], math.tointeger(args[2])
  if not (is_list(list) and index) then fail("only a list takes an index, and only a whole number is one") end
  return list[index < 0 and #list + 1 + index or index + 1] or fail("an index is outside its list")
end

FUNCTIONS["not"] = function(_, args) return is_true(args[1]) and 0 or 1 end

function FUNCTIONS.negative(_, args) return ARITHMETIC["-"](0, only("-", args, "number")) end

-- Each of these takes a node and its children's closures, and gives its own. A closure takes the
-- table of the free variables.
local FORMS = {}

function FORMS.constant(node)
  local value = node.value
  return function() return value end
end

function FORMS.arithmetic(node, parts)
  local op, left, right, combine = node.op, parts[1], parts[2], ARITHMETIC[node.op]
  return function(variables)
    local a, b = left(variables), right(variables)
    if type(a) == "number" and type(b) == "number" then return combine(a, b) end
    if op == "+" and is_list(a) and is_list(b) then return join(a, b) end
    -- Some files quote their numbers.
    return combine(tonumber(a) or refuse(op), tonumber(b) or refuse(op))
  end
end

function FORMS.call(node, parts)
  local op, apply = node.op, FUNCTIONS[node.op]
  return function(variables)
    local args = {}
    for i = 1, #parts do args[i] = parts[i](variables) end
    return apply(op, args)
  end
end

function FORMS.chain(node, parts)
  local comparisons = node.value
  return function(variables)
    local left = parts[1](variables)
    for i = 1, #comparisons do
      local op, right = comparisons[i], parts[i + 1](variables)
      if not COMPARISONS[op](op, left, right) then return 0 end
      left = right
    end
    return 1
  end
end

FORMS["or"] = function(node, parts)
  local decisive = node.op == "or"
  return function(variables)
    local value
    for i = 1, #parts do
      value = parts[i](variables)
      if is_true(value) == decisive then break end
    end
    return value
  end
end
FORMS["and"] = FORMS["or"]

FORMS["if"] = function(_, parts)
  return function(variables) return parts[is_true(parts[2](variables)) and 1 or 3](variables) end
end

FORMS["for"] = function(node, parts)
  local each, from, filter = parts[1], parts[2], parts[3]
  return function(variables)
    local source, list = from(variables), {}
    if not is_list(source) then fail("'for' needs a list") end
    for _, value in ipairs(source) do
      spend(node[1].size + (filter and node[3].size or 0))
      node.current = value
      if not filter or is_true(filter(variables)) then list[#list + 1] = element_of_list(each(variables)) end
    end
    return list
  end
end

-- Also gives how many comprehensions enclose the variable's own, and -1 if it is free.
local function compile_name(name, scope)
  for i = #scope.loops, 1, -1 do
    local loop = scope.loops[i]
    if loop.value == name then return function() return loop.current end, i - 1 end
  end
  local constant = scope.constants[name]
  if constant then return function() return constant end, math.huge end
  if not scope.free[name] then scope.free[name], scope.names[#scope.names + 1] = true, name end
  return function(variables) return variables[name] or fail("'%s' has no one value here", name) end, -1
end

-- Also gives the level of the outermost variable that it reads. What reads none from outside itself
-- is evaluated only once.
local function compile(node, scope)
  node.size = 1
  if node.op == "name" then return compile_name(node.value, scope) end
  local parts, outermost, level = {}, math.huge, #scope.loops
  for i, child in ipairs(node) do
    scope.loops[level + 1] = node.op == "for" and i ~= 2 and node or nil
    local part, read = compile(child, scope)
    parts[i], outermost, node.size = part, math.min(outermost, read), node.size + child.size
  end
  scope.loops[level + 1] = nil
  local evaluate = (FORMS[node.op] or ARITHMETIC[node.op] and FORMS.arithmetic or FORMS.call)(node, parts)
  if outermost < level or #node == 0 then return evaluate, outermost end
  local value
  return function()
    value = value or evaluate()
    return value
  end, outermost
end

---@param source string
---@param constants table<string, any>? the values of names that never change
---@return fun(variables: table): any, integer evaluate it also gives the steps that it took
---@return string[] names the other names that it uses
function python.compile(source, constants)
  local tree, scope = parse(source), { constants = constants or {}, loops = {}, free = {}, names = {} }
  local evaluate = compile(tree, scope)
  return function(variables)
    steps = tree.size
    return evaluate(variables), steps
  end, scope.names
end

local compiled = {}

--- Compiles an expression at its first use, and evaluates it.
---@param variables table
---@param source string
---@param constants? fun(): table
---@return any
function python.evaluate(variables, source, constants)
  compiled[source] = compiled[source] or python.compile(source, constants and constants())
  return (compiled[source](variables))
end

return python
