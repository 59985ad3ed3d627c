-- The least values and the multiples that a kernel's strides and divisors must have.
local bounds = require "kwhet.rewriter.draft.bounds"
local forms = require "kwhet.rewriter.analyses.forms"
local guards = require "kwhet.rewriter.analyses.guards"
local lists = require "kwhet.rewriter.tree.lists"
local nodes = require "kwhet.rewriter.tree.nodes"
local sizes = require "kwhet.rewriter.draft.sizes"
local walk = require "kwhet.rewriter.tree.walk"

local strides = {}

-- The sizes in the form that multiply what varies.
local function strides_in(form)
  local found = {}
  for _, term in ipairs(lists.filter(form, guards.term_varies)) do
    for _, atom in ipairs(lists.filter(term.atoms, guards.is_size)) do
      lists.include(found, atom)
    end
  end
  return found
end

-- Where the form is `row * stride + column`, the least stride at which no rows overlap. The column must go by
-- constants, or by the stride `inner`. Sizes that no guard or loop mentions are taken for offsets of the whole table.
local function row_length(form, stride, inner, facts, is_bound)
  local rows, rest = forms.separate(form, stride)
  local unit = (lists.find(rows, guards.term_varies) or {}).factor or 0
  local column = lists.filter(rest, function(term)
    return guards.term_varies(term) or #term.atoms == 1 and is_bound[nodes.variables(term.atoms[1])[1]]
  end)
  local function is_odd(term) return term.factor < 0 or #term.atoms > (lists.position(term.atoms, inner) and 2 or 1) end
  if stride.op ~= "variable" or unit <= 0 then return nil end
  if not lists.find(column, guards.term_varies) or lists.find(column, is_odd) then return nil end
  column.constant = rest.constant
  local last = bounds.greatest(column, facts)
  return last and forms.add(sizes.quotient(last, forms.number(unit)), forms.number(1))
end

local function require_least(stride, length)
  local function mentions(form)
    return lists.find(nodes.variables(sizes.node(form)), function(size)
      return size == stride or size.at_least and mentions(size.at_least)
    end)
  end
  if not length or mentions(length) then return end
  if not stride.at_least or sizes.usual(length) > sizes.usual(stride.at_least) then stride.at_least = length end
end

-- An item that stores 4 numbers if `4 * i < n` would run into the next row of n, unless 4 divides that.
local function require_whole_pieces(stride, length)
  local pieces = length
    and forms.find(length, function(atom)
      return atom.op == "/" and atom[2].value and forms.distance(stride, atom[1]) == 1
    end)
  if pieces and sizes.least(forms.add(forms.of(stride), length, -1)) < 0 then stride.multiple_of = pieces[2].value end
end

-- Of two free strides, that of the third id is taken for the one between whole tables.
local function note_store(form, facts, is_bound, z)
  local free = lists.filter(strides_in(form), function(stride) return not is_bound[stride] end)
  for _, stride in ipairs(#free == 0 and strides_in(form) or {}) do
    require_whole_pieces(stride, row_length(form, stride, nil, facts, is_bound))
  end
  if #free == 1 then return require_least(free[1], row_length(form, free[1], nil, facts, is_bound)) end
  local of_z = z and #free == 2 and forms.separate(form, z)
  local at = of_z and #of_z == 1 and #of_z[1].atoms == 1 and lists.position(free, of_z[1].atoms[1])
  if not at then return end
  local outer, inner = free[at], free[3 - at]
  require_least(inner, row_length(select(2, forms.separate(form, outer)), inner, nil, facts, is_bound))
  require_least(outer, inner.at_least and row_length(form, outer, inner, facts, is_bound))
end

-- Where a pointer to bytes is cast to a wider type, the index is a quotient. Its strides and offsets must keep the
-- access aligned. Returns the position of the access's last byte.
local function note_cast(access, index, is_bound)
  local ratio = access.scalar.size // access.buffer.unit
  if ratio <= 1 or index.op ~= "/" or index[2].value ~= ratio then return nil end
  for _, term in ipairs(forms.of(index[1])) do
    local free = lists.filter(term.atoms, function(atom) return guards.is_size(atom) and not is_bound[atom] end)
    if term.factor % ratio ~= 0 and #free == 1 and free[1].op == "variable" then free[1].multiple_of = ratio end
  end
  return forms.add(forms.of(index[1]), forms.number(ratio - 1))
end

-- A kernel that divides by `a / b` takes that for at least 1.
local function note_divisor(node)
  local by = (node.op == "/" or node.op == "%") and node.low and node[2]
  if not by or by.op ~= "/" or by[1].op ~= "variable" or not guards.is_size(by) then return end
  require_least(by[1], forms.of(by[2]))
end

--- Gives sizes the `at_least` and `multiple_of` that keep stored rows apart, accesses aligned and divisors from zero.
---@param items Items
function strides.mark_limits(items)
  local is_bound = {}
  walk.nodes(items.body, note_divisor)
  bounds.each_statement(items.body, items.facts, function(_, facts)
    for _, term in ipairs(lists.flatten(facts)) do
      for _, variable in ipairs(lists.flatten(lists.map(term.atoms, nodes.variables))) do
        is_bound[variable] = true
      end
    end
  end)
  bounds.each_statement(items.body, items.facts, function(s, facts)
    local access, index = walk.access(s)
    if not access or access.buffer.space ~= "global" then return end
    local form = note_cast(access, index, is_bound) or forms.of(index)
    if s.kind == "store" then note_store(form, facts, is_bound, items.ids[3]) end
  end)
end

return strides
