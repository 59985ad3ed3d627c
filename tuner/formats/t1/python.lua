-- What the expressions of a T1 file mean. The command and the file's template both run this.
--
-- It is Python, except that a whole number has 64 bits, and True and False are 1 and 0. An expression
-- becomes a tree of closures, so its text never reaches an interpreter.
local operations = require "kwhet_python_operations"
local parse = require "kwhet_python_parser"

local fail, spend, is_list, is_true = operations.fail, operations.spend, operations.is_list, operations.is_true
local ARITHMETIC, COMPARISONS, FUNCTIONS = operations.ARITHMETIC, operations.COMPARISONS, operations.FUNCTIONS

local python = { is_true = is_true }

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
    return operations.combine_others(op, a, b)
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
      if not filter or is_true(filter(variables)) then list[#list + 1] = each(variables) end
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
---@return fun(variables: table, cited: string?): any, integer evaluate it also gives the steps that it took
---@return string[] names the other names that it uses
function python.compile(source, constants)
  local tree, scope = parse(source), { constants = constants or {}, loops = {}, free = {}, names = {} }
  local evaluate = compile(tree, scope)
  return function(variables, cited)
    operations.begin(tree.size, cited)
    return evaluate(variables), operations.steps()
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
  return (compiled[source](variables, source))
end

return python
