-- Expressions as text.
local access = require "kwhet.rewriter.print.access"
local types = require "kwhet.rewriter.tree.types"

local expression = {}

-- C's precedence. A greater number binds tighter.
local PRIMARY, UNARY, CHOICE = 15, 14, 2
local BINARY = {
  ["*"] = 13,
  ["/"] = 13,
  ["%"] = 13,
  ["+"] = 12,
  ["-"] = 12,
  ["<<"] = 11,
  [">>"] = 11,
  ["<"] = 10,
  ["<="] = 10,
  ["=="] = 9,
  ["!="] = 9,
  ["&"] = 8,
  ["^"] = 7,
  ["|"] = 6,
  ["&&"] = 5,
  ["||"] = 4,
}
local PREFIX = { negative = "-", ["~"] = "~", ["!"] = "!" }
local SUFFIX = { uint = "u", long = "L", ulong = "UL", float = "f", int = "", double = "" }
local MIRRORED = { ["<"] = ">", ["<="] = ">=" }

local function float_text(t, value)
  if value == math.huge or value == -math.huge then
    return (value < 0 and "-" or "") .. (t == types.double and "(double)" or "") .. "INFINITY"
  end
  local text = ("%.15g"):format(value)
  if tonumber(text) ~= value then text = ("%.17g"):format(value) end
  return text .. (text:find("[.e]") and "" or ".0") .. SUFFIX[t.name]
end

local function constant_text(t, value)
  if t.is_float then return float_text(t, value) end
  if t == types.bool then return value == 1 and "true" or "false" end
  if not SUFFIX[t.name] then return "(" .. t.name .. ")" .. value end
  if t.is_signed and value == t.low then return "(" .. value + 1 .. SUFFIX[t.name] .. " - 1)" end
  return (value < 0 and not t.is_signed and ("0x%x"):format(value) or value) .. SUFFIX[t.name]
end

local function is_splat(node) return node.op == "cast" and node.type.lanes > node[1].type.lanes end

local text_of

local function operand(p, node, least)
  local text, precedence = text_of(p, node)
  return precedence < least and "(" .. text .. ")" or text
end

-- A scalar beside a vector is repeated by itself. Whatever is below a sum is bracketed, for the reader.
local function binary(p, node)
  local op, a, b = node.op, node[1], node[2]
  local precedence = BINARY[op]
  if a.type.scalar.size >= 4 and is_splat(a) ~= is_splat(b) then
    a, b = is_splat(a) and op ~= "<<" and op ~= ">>" and a[1] or a, is_splat(b) and b[1] or b
  end
  local term = op == "+" and b.op == "constant" and b.type.is_integer and types.wrap(types.mask(b.type), b.value)
  if term and term < 0 and term > types.int.low then
    return operand(p, a, precedence) .. " - " .. constant_text(b.type, -term), precedence
  end
  if MIRRORED[op] and a.op == "constant" then
    op, a, b = MIRRORED[op], b, a
  end
  local least = precedence >= BINARY["+"] and precedence or precedence <= BINARY["&&"] and BINARY["=="] or UNARY
  if precedence == BINARY["<"] or precedence == BINARY["=="] then least = BINARY["+"] end
  local left = operand(p, a, a.op == node.op and precedence ~= BINARY["<"] and precedence or least)
  return left .. " " .. op .. " " .. operand(p, b, math.max(least, precedence + 1)), precedence
end

local function listed(p, node)
  local texts = {}
  for i = 1, #node do
    texts[i] = text_of(p, node[i])
  end
  return "(" .. table.concat(texts, ", ") .. ")"
end

local PRINT = {}

function PRINT.constant(_, node)
  local text = constant_text(node.type, node.value)
  return text, text:byte() >= 48 and PRIMARY or UNARY
end

function PRINT.variable(p, node)
  if node.sampling and not node.text then return p:sampler(node.sampling), PRIMARY end
  return node.text or node.name or "?", node.text and node.text:byte() == 40 and UNARY or PRIMARY
end

function PRINT.cast(p, node)
  if node.type.lanes == 1 then return "(" .. node.type.name .. ")" .. operand(p, node[1], UNARY), UNARY end
  if is_splat(node) then return "(" .. node.type.name .. ")" .. listed(p, node), UNARY end
  return "convert_" .. node.type.name .. listed(p, node), PRIMARY
end

-- C's ?: promotes narrow scalars, which would choose another overload of a function.
function PRINT.select(p, node)
  local text = operand(p, node[1], CHOICE + 1)
    .. " ? "
    .. operand(p, node[2], CHOICE + 1)
    .. " : "
    .. operand(p, node[3], CHOICE)
  if node.type.is_integer and node.type.size < 4 and node.type.lanes == 1 then
    return "(" .. node.type.name .. ")(" .. text .. ")", UNARY
  end
  return text, CHOICE
end

function PRINT.call(p, node)
  local name = node.name
  if (name == "any" or name == "all") and node[1].type.lanes > 1 then
    return p:lane_test(name, node[1].type) .. listed(p, node), PRIMARY
  end
  if name == "abs" and node.type.lanes > 1 and node[1].type ~= node.type then
    return p:magnitude(node[1].type, node.type) .. listed(p, node), PRIMARY
  end
  if name == "as_" then name = name .. node.type.name end
  if name:sub(1, 8) == "convert_" then name = "convert_" .. node.type.name .. name:sub(9) end
  p.taken[name] = true
  return name .. listed(p, node), PRIMARY
end

function PRINT.keep(p, node) return text_of(p, node[1]) end

function PRINT.pack(p, node) return "(" .. node.type.name .. ")" .. listed(p, node), UNARY end

function PRINT.part(p, node)
  local which = type(node.which) == "string" and node.which or ("s%x"):format(node.which)
  return operand(p, node[1], PRIMARY) .. "." .. which, PRIMARY
end

function PRINT.load(p, node)
  local text = access.load(p, node.access, node[1], node[2])
  return text, node.type.lanes == 1 and PRIMARY or UNARY
end

-- Two minus signs in a row would be another operator.
local function prefixed(p, node) return PREFIX[node.op] .. operand(p, node[1], PRIMARY), UNARY end

function text_of(p, node)
  local name = p.named[node]
  if not name then return (PRINT[node.op] or PREFIX[node.op] and prefixed or binary)(p, node) end
  p.last_reader[name] = p.reader
  return name, PRIMARY
end

--- The text of a node, in which those that the printer has named are their names; and its precedence.
---@type fun(p: Printer, node: Node): string, integer
expression.text = text_of

--- The same as the right operand of `+=`, `+` or `-`, where it needs brackets only around a choice or a sum.
---@param p Printer
---@param node Node
---@return string
function expression.term(p, node) return operand(p, node, BINARY["*"]) end

expression.is_splat = is_splat

return expression
