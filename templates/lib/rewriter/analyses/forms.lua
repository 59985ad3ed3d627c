-- Integers as polynomials, so that addresses are compared by what they are and not by how they are spelt. A node and
-- its form agree in their low 32 bits, which for an index is all there is.
local lists = require "kwhet.rewriter.tree.lists"
local nodes = require "kwhet.rewriter.tree.nodes"
local types = require "kwhet.rewriter.tree.types"

local forms = {}

---@class Form its entries are terms, in the order of their keys
---@field constant integer

---@class Term a factor times some atoms, which are nodes that the form cannot look into
---@field key string
---@field atoms Node[]
---@field factor integer

local MOST_TERMS = 64

local function wrap(value) return types.wrap(types.int, value) end

---@param value integer
---@return Form
function forms.number(value) return { constant = value } end

--- The form of one term.
---@param factor integer
---@param atoms Node[] in any order
---@return Form
function forms.term(factor, atoms)
  if #atoms == 0 or factor == 0 then return forms.number(factor) end
  if #atoms > 1 then table.sort(atoms, function(a, b) return a.id < b.id end) end
  local key = table.concat(lists.map(atoms, function(atom) return atom.id end), "*")
  return { constant = 0, { key = key, atoms = atoms, factor = factor } }
end

--- `a + scale * b`.
---@param a Form
---@param b Form
---@param scale integer?
---@return Form
function forms.add(a, b, scale)
  scale = scale or 1
  local sum, i, j = forms.number(wrap(a.constant + scale * b.constant)), 1, 1
  while a[i] or b[j] do
    local x, y = a[i], b[j]
    if not y or x and x.key < y.key then
      sum[#sum + 1], i = x, i + 1
    else
      local is_shared = x and x.key == y.key
      local factor = wrap((is_shared and x.factor or 0) + scale * y.factor)
      sum[#sum + 1] = factor ~= 0 and { key = y.key, atoms = y.atoms, factor = factor } or nil
      i, j = is_shared and i + 1 or i, j + 1
    end
  end
  return sum
end

---@param a Form
---@param b Form
---@return Form
function forms.multiply(a, b)
  local product = forms.add(forms.number(0), a, b.constant)
  for _, y in ipairs(b) do
    product = forms.add(product, { constant = 0, y }, a.constant)
    for _, x in ipairs(a) do
      product = forms.add(product, forms.term(wrap(x.factor * y.factor), lists.join(x.atoms, y.atoms)))
    end
  end
  return product
end

local function expand(node)
  local op, a, b = node.op, node[1], node[2]
  if op == "constant" then return forms.number(wrap(node.value)) end
  if not node.type.is_integer or node.type.size < 4 then return nil end
  if op == "cast" then return a.type.is_integer and a.type.size >= 4 and forms.of(a) end
  if op == "+" or op == "-" then return forms.add(forms.of(a), forms.of(b), op == "+" and 1 or -1) end
  if op == "negative" then return forms.add(forms.number(0), forms.of(a), -1) end
  if op == "<<" and b.value and b.value >= 0 and b.value < 31 then
    return forms.add(forms.number(0), forms.of(a), 1 << b.value)
  end
  return op == "*" and #forms.of(a) * #forms.of(b) <= MOST_TERMS and forms.multiply(forms.of(a), forms.of(b))
end

---@param node Node a scalar integer
---@return Form
function forms.of(node)
  node.form = node.form or expand(node) or forms.term(1, { node })
  return node.form
end

--- `a - b`, if that is a constant.
---@param a Node
---@param b Node
---@return integer?
function forms.distance(a, b)
  local difference = forms.add(forms.of(a), forms.of(b), -1)
  return #difference == 0 and difference.constant or nil
end

--- The form as `atom * coefficient + rest`, where the rest is free of that atom.
---@param form Form
---@param atom Node
---@return Form coefficient, Form rest
function forms.separate(form, atom)
  local coefficient, rest = forms.number(0), forms.number(form.constant)
  for _, term in ipairs(form) do
    local at = lists.position(term.atoms, atom)
    if at then
      local others = lists.filter(term.atoms, function(_, i) return i ~= at end)
      coefficient = forms.add(coefficient, forms.term(term.factor, others))
    else
      rest[#rest + 1] = term
    end
  end
  return coefficient, rest
end

--- The form's value, where `value_of` gives that of each atom; or nil if one has none.
---@param form Form
---@param value_of (fun(atom: Node): number?)? by default, its known value
---@return number?
function forms.value(form, value_of)
  local total = form.constant
  for _, term in ipairs(form) do
    local product = term.factor
    for _, atom in ipairs(term.atoms) do
      local value = (value_of or nodes.known)(atom)
      if not value then return nil end
      product = product * value
    end
    total = total + product
  end
  return total
end

--- The first atom that passes the test.
---@param form Form
---@param test fun(atom: Node): any
---@return Node?
function forms.find(form, test)
  for _, term in ipairs(form) do
    local atom = lists.find(term.atoms, test)
    if atom then return atom end
  end
end

--- By how much an index grows when a variable does by one, if that is a known number.
---@param index Node
---@param variable Node
---@param depends fun(node: Node): boolean on that variable
---@return integer?
function forms.stride(index, variable, depends)
  local coefficient, rest = forms.separate(forms.of(index), variable)
  return not forms.find(rest, depends) and not forms.find(coefficient, depends) and forms.value(coefficient) or nil
end

-- Nothing is aligned to more elements than this.
local MOST_MULTIPLE = 1 << 10

--- A power of two that surely divides an integer. A variable may state its own as `multiple`.
---@param node Node
---@return integer
function forms.multiple(node)
  if node.multiple then return node.multiple end
  local op, value, result = node.op, nodes.known(node), 1
  if value then
    result = value == 0 and MOST_MULTIPLE or value & -value
  elseif op == "*" then
    result = forms.multiple(node[1]) * forms.multiple(node[2])
  elseif op == "<<" and node[2].value and node[2].value >= 0 and node[2].value < 31 then
    result = forms.multiple(node[1]) << node[2].value
  elseif op == "+" or op == "-" or op == "select" or op == "call" and (node.name == "min" or node.name == "max") then
    result = math.min(forms.multiple(node[#node - 1]), forms.multiple(node[#node]))
  elseif op == "cast" and node[1].type.is_integer then
    result = forms.multiple(node[1])
  end
  node.multiple = math.min(result, MOST_MULTIPLE)
  return node.multiple
end

return forms
