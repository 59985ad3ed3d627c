-- Forms made only of a kernel's sizes: their values at sample shapes, and their text in a template.
local forms = require "kwhet.rewriter.analyses.forms"
local lists = require "kwhet.rewriter.tree.lists"
local make = require "kwhet.rewriter.tree.expressions"
local nodes = require "kwhet.rewriter.tree.nodes"
local rewrite = require "kwhet.rewriter.tree.rewrite"
local types = require "kwhet.rewriter.tree.types"

local sizes = {}

-- A node's value, where `value_of` gives that of each variable. Each is raised to its `at_least` and
-- its `multiple_of`.
local function evaluate(node, value_of)
  local r = rewrite.new()
  for _, variable in ipairs(nodes.variables(node)) do
    local least = variable.at_least and math.tointeger(sizes.value(variable.at_least, value_of)) or 0
    local value = round_up(math.max(least, value_of(variable)), variable.multiple_of or 1)
    r:bind(variable, nodes.constant(variable.type, value))
  end
  return r:value(node).value or 0
end

---@param form Form
---@param value_of fun(variable: Node): integer
---@return number
function sizes.value(form, value_of)
  return forms.value(form, function(atom) return evaluate(atom, value_of) + 0.0 end)
end

--- A size at the usual shape, where all are different, and large unless they are `small`.
---@param variable Node
---@return integer
function sizes.usual_value(variable)
  return variable.small and 20 + variable.id % 13 or 1000 + 7 * (variable.id % 61)
end

--- The value at that shape.
---@param form Form
---@return number
function sizes.usual(form) return sizes.value(form, sizes.usual_value) end

local SAMPLES, SAMPLE_COUNT = { 1, 2, 3, 5, 64, 257 }, 60

--- The least value at shapes with sizes from 1 up, both equal and very unequal.
---@param form Form
---@return number
function sizes.least(form)
  local least = math.huge
  for sample = 0, #form > 0 and SAMPLE_COUNT or 0 do
    least = math.min(
      least,
      sizes.value(form, function(variable)
        local mixed = sample < #SAMPLES and sample
          or (sample * 2654435761 + variable.id * 40503) * (variable.id + sample) >> 7
        return SAMPLES[mixed % #SAMPLES + 1]
      end)
    )
  end
  return least
end

---@param form Form
---@return Node
function sizes.node(form)
  local sum = make.int(0)
  for _, term in ipairs(form) do
    local product = make.int(term.factor)
    for _, atom in ipairs(term.atoms) do
      product = make.multiply(make.cast(types.int, atom), product)
    end
    sum = make.add(sum, product)
  end
  return make.add(sum, form.constant)
end

--- `a / b` if `b` is one term or a number, and divides all of `a`.
---@param a Form
---@param b Form
---@return Form?
function sizes.divide(a, b)
  local factor = b[1] and b[1].factor or b.constant
  if #b > 1 or b[1] and b.constant ~= 0 or factor == 0 then return nil end
  for _, atom in ipairs(b[1] and b[1].atoms or {}) do
    local rest
    a, rest = forms.separate(a, atom)
    if #rest > 0 or rest.constant ~= 0 then return nil end
  end
  if a.constant % factor ~= 0 or lists.find(a, function(term) return term.factor % factor ~= 0 end) then return nil end
  local quotient = lists.map(
    a,
    function(term) return { key = term.key, atoms = term.atoms, factor = term.factor // factor } end
  )
  quotient.constant = a.constant // factor
  return quotient
end

--- `a / b`, rounded down.
---@param a Form
---@param b Form
---@return Form
function sizes.quotient(a, b)
  local rest = #b == 0 and b.constant > 0 and a.constant % b.constant
  local whole = sizes.divide(rest and forms.add(a, forms.number(rest), -1) or a, b)
  local above = not whole and sizes.divide(forms.add(a, forms.number(1)), b)
  return whole or above and forms.add(above, forms.number(-1)) or forms.of(make.divide(sizes.node(a), sizes.node(b)))
end

local LUA_OPERATORS = { ["/"] = "//", ["^"] = "~", ["!="] = "~=", ["&&"] = "and", ["||"] = "or" }

local function atom_text(node)
  if node.op == "variable" then
    return node.key:find("^[%a_][%w_]*$") and "s." .. node.key or ("s[%q]"):format(node.key)
  end
  if node.op == "constant" then return tostring(node.value) end
  local texts = lists.map(node, function(operand)
    if not operand.type.is_integer then return atom_text(operand) end
    local text = sizes.text(forms.of(operand))
    return text:find(" ") and node.op ~= "call" and "(" .. text .. ")" or text
  end)
  if node.op == "cast" then
    return node.type.is_integer and node[1].type.is_float and "math.floor(" .. texts[1] .. ")" or texts[1]
  end
  if node.op == "call" then return "math." .. node.name .. "(" .. table.concat(texts, ", ") .. ")" end
  if node.op == "select" then return ("(%s and %s or %s)"):format(table.unpack(texts)) end
  if #texts == 1 then
    return "("
      .. (node.op == "!" and "not " or node.op == "~" and "~" or node.op == "keep" and "" or "-")
      .. texts[1]
      .. ")"
  end
  return "("
    .. texts[1]
    .. " "
    .. (not node.type.is_float and LUA_OPERATORS[node.op] or node.op)
    .. " "
    .. texts[2]
    .. ")"
end

--- As Lua, in which `s` is the shape. Each variable has the name of its `key`.
---@param form Form
---@return string
function sizes.text(form)
  local terms, text = lists.join(form), ""
  table.sort(
    terms,
    function(a, b) return #a.atoms > #b.atoms or #a.atoms == #b.atoms and a.factor > 0 and b.factor < 0 end
  )
  for _, term in ipairs(lists.join(terms, { form.constant ~= 0 and { factor = form.constant, atoms = {} } or nil })) do
    local factors = lists.map(term.atoms, atom_text)
    if math.abs(term.factor) ~= 1 or #factors == 0 then table.insert(factors, 1, tostring(math.abs(term.factor))) end
    text = text
      .. (term.factor < 0 and (text == "" and "-" or " - ") or text == "" and "" or " + ")
      .. table.concat(factors, " * ")
  end
  return text == "" and "0" or text
end

--- The same for something that is counted, and so is never negative.
---@param form Form
---@return string
function sizes.count_text(form)
  -- Lua rounds a negative quotient down, and C up.
  local function rounds_down(node) return node.op == "/" and node.low and sizes.least(forms.of(node[1])) < 0 end
  local may_be_negative = sizes.least(form) < 0 or nodes.within(sizes.node(form), rounds_down)[1]
  return may_be_negative and "math.max(0, " .. sizes.text(form) .. ")" or sizes.text(form)
end

-- `a / b` for a sum `b`, if that divides it. Each step takes out the highest power of one of its atoms.
local function divide_by_sum(a, b)
  local pivot = lists.find(b, function(term)
    return term.factor == 1 and #term.atoms == 1 and #forms.separate(b, term.atoms[1]) == 0
  end)
  local quotient = forms.number(0)
  while pivot and forms.find(a, function(atom) return atom == pivot.atoms[1] end) do
    local part = forms.separate(a, pivot.atoms[1])
    quotient, a = forms.add(quotient, part), forms.add(a, forms.multiply(part, b), -1)
  end
  return pivot and #a == 0 and a.constant == 0 and quotient or nil
end

---@param form Form
---@return boolean
function sizes.is_sum(form) return #form + (form.constant ~= 0 and 1 or 0) > 1 end

--- The form as a product: of those of the `sums` that divide it, the last first, and of the rest unless that is 1.
---@param form Form
---@param sums Form[]
---@return Form[]
function sizes.factors(form, sums)
  local factors = {}
  for _, sum in ipairs(sums) do
    local quotient = #form > 0 and divide_by_sum(form, sum)
    if quotient then table.insert(factors, 1, sum) end
    form = quotient or form
  end
  return lists.join({ (#form > 0 or form.constant ~= 1 or #factors == 0) and form or nil }, factors)
end

--- As Lua, with those factors drawn out.
---@param form Form
---@param sums Form[]
---@return string
function sizes.product_text(form, sums)
  local factors = sizes.factors(form, sums)
  local function text(factor)
    return (sizes.is_sum(factor) and #factors > 1 and "(%s)" or "%s"):format(sizes.text(factor))
  end
  return table.concat(lists.map(factors, text), " * ")
end

--- Those of the forms that are the greatest at some shape.
---@param list Form[]
---@return Form[]
function sizes.greatest(list)
  local kept = {}
  local function covers(a, b) return sizes.least(forms.add(a, b, -1)) >= 0 end
  for _, form in ipairs(list) do
    if not lists.find(kept, function(other) return covers(other, form) end) then
      kept = lists.join(lists.filter(kept, function(other) return not covers(form, other) end), { form })
    end
  end
  return kept
end

return sizes
