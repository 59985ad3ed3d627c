-- Parses the part of Python that T1 files use. It reads by bytes and not by patterns, which a
-- template's sandbox makes slow on long texts.

---@class Node its children are its elements
---@field op string
---@field value any a constant, or the name of a variable
---@field depth integer

local MOST_NESTING = 64

local function set_of(characters)
  local set = {}
  for i = 1, #characters do set[string.byte(characters, i)] = true end
  return set
end

local BLANK, DIGIT, HEX = set_of " \t\r\n", set_of "0123456789", set_of "0123456789abcdefABCDEF"
local NAME_PART = set_of "0123456789_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
local FUNCTIONS = {
  "min", "max", "abs", "int", "ceil", "floor", "len", "list", "range", "sum", "prod", "all", "any", "pow", "round",
  "float", "bool", "sqrt", "log2", "gcd", "tuple", "set",
}
local COMPARISONS, PRODUCTS, SUMS = { "<=", ">=", "==", "!=", "<", ">", "in" }, { "//", "*", "/", "%" }, { "+", "-" }

local source, at, nesting

local function fail(format, ...) error(string.format(format, ...), 0) end

local function refuse(expected)
  if at > #source then fail("expected %s at its end", expected) end
  fail("expected %s before '%s'", expected, string.sub(source, at, at + 19))
end

local function past(set, from)
  while set[string.byte(source, from)] do from = from + 1 end
  return from
end

local function take(word)
  at = past(BLANK, at)
  local after = at + #word
  if string.sub(source, at, after - 1) ~= word then return nil end
  if NAME_PART[string.byte(word, -1)] and NAME_PART[string.byte(source, after)] then return nil end
  at = after
  return word
end

local function expect(word) return take(word) or refuse(word) end

local function take_one_of(words)
  for _, word in ipairs(words) do
    if take(word) then return word end
  end
end

local function check_depth(depth)
  if depth > MOST_NESTING then fail("it is nested more than %d deep", MOST_NESTING) end
end

local function new_node(op, first) return { first, op = op, depth = first and first.depth + 1 or 0 } end

local function add_child(node, rule)
  nesting = nesting + 1
  check_depth(nesting)
  local child = rule()
  nesting = nesting - 1
  node[#node + 1], node.depth = child, math.max(node.depth, child.depth + 1)
  check_depth(node.depth)
  return node
end

local function leaf(op, value) return { op = op, value = value, depth = 0 } end

local conditional, disjunction, unary

local function number()
  local is_hex = string.lower(string.sub(source, at, at + 1)) == "0x" and HEX[string.byte(source, at + 2)]
  local whole_end = is_hex and past(HEX, at + 2) or past(DIGIT, at)
  local after = whole_end
  if not is_hex and string.sub(source, after, after) == "." then after = past(DIGIT, after + 1) end
  local exponent = string.match(string.sub(source, after, after + 2), "^([eE][+-]?)%d")
  if exponent then after = past(DIGIT, after + #exponent) end
  local digits = string.sub(source, at, after - 1)
  local value = tonumber(digits) or refuse("a number")
  -- Lua wraps a hexadecimal integer that is too large, and makes a float of a decimal one.
  local wraps = is_hex and (value < 0 or tonumber(digits .. "p0") >= 2.0 ^ 64)
  if wraps or value == math.huge or after == whole_end and math.type(value) == "float" then
    refuse("a smaller number")
  end
  at = after
  return value
end

local function name()
  local from = past(BLANK, at)
  at = past(NAME_PART, from)
  if at == from then refuse("a value") end
  return string.sub(source, from, at - 1)
end

-- After an opening bracket: values up to the closing one, or a comprehension. Also tells whether
-- there was a comma.
local function items(closing)
  local list, has_comma = new_node("[]"), false
  while not take(closing) do
    add_child(list, conditional)
    if not has_comma and take("for") then
      list.op, list.value = "for", name()
      expect("in")
      add_child(list, disjunction)
      if take("if") then add_child(list, disjunction) end
    end
    if list.op == "for" or not take(",") then
      expect(closing)
      break
    end
    has_comma = true
  end
  return list, has_comma
end

local function call()
  local start = at
  if take("math") or take("np") then take(".") end
  local op = take_one_of(FUNCTIONS)
  if not (op and take("(")) then
    at = start
    return nil
  end
  local node = items(")")
  if node.op == "for" then node = new_node(op, node) end
  node.op = op
  return node
end

local function atom()
  if take("[") then return (items("]")) end
  if take("{") then return new_node("set", (items("}"))) end
  if take("(") then
    local list, has_comma = items(")")
    return list.op == "[]" and not has_comma and list[1] or new_node("tuple", list)
  end
  local quote = take("'") or take('"')
  if quote then
    local from = at
    at = string.find(source, quote, at, true) or #source + 1
    local content = string.sub(source, from, at - 1)
    expect(quote)
    return leaf("constant", content)
  end
  if DIGIT[string.byte(source, at)] or string.sub(source, at, at) == "." then return leaf("constant", number()) end
  local truth = take("True") and 1 or take("False") and 0
  return truth and leaf("constant", truth) or call() or leaf("name", name())
end

local function power()
  local node = atom()
  while take("[") do
    node = add_child(new_node("index", node), conditional)
    expect("]")
  end
  if node.op == "name" and take("(") then fail("there is no function '%s'", node.value) end
  return take("**") and add_child(new_node("**", node), unary) or node
end

function unary()
  take("+")
  local op = take("-") and "negative" or take("~")
  return op and add_child(new_node(op), unary) or power()
end

local function left_to_right(operators, operand)
  return function()
    local node = operand()
    for op in take_one_of, operators do node = add_child(new_node(op, node), operand) end
    return node
  end
end

-- Each level binds less tightly than the one before.
local operation = unary
for _, operators in ipairs { PRODUCTS, SUMS, { "<<", ">>" }, { "&" }, { "^" }, { "|" } } do
  operation = left_to_right(operators, operation)
end

local function take_comparison()
  local start = at
  if take("not") and take("in") then return "not in" end
  at = start
  return take_one_of(COMPARISONS)
end

-- The value of a chain is the list of the comparisons between its children.
local function negation()
  if take("not") then return add_child(new_node("not"), negation) end
  local chain, comparisons = new_node("chain", operation()), {}
  for op in take_comparison do
    comparisons[#comparisons + 1] = op
    add_child(chain, operation)
  end
  chain.value = comparisons
  return chain[2] and chain or chain[1]
end

local function series(op, operand)
  return function()
    local node = new_node(op, operand())
    while take(op) do add_child(node, operand) end
    return node[2] and node or node[1]
  end
end

disjunction = series("or", series("and", negation))

function conditional()
  local node = disjunction()
  if not take("if") then return node end
  node = add_child(new_node("if", node), disjunction)
  expect("else")
  return add_child(node, conditional)
end

---@param text string
---@return Node
return function(text)
  source, at, nesting = text, 1, 0
  local tree = conditional()
  at = past(BLANK, at)
  if at <= #source then refuse("an operator") end
  return tree
end
