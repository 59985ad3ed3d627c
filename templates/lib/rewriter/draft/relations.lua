-- What a kernel takes for granted of its sizes: that none is negative, that a window is smaller than what it slides
-- over, and that the rows which it writes do not overlap.
local bounds = require "kwhet.rewriter.draft.bounds"
local forms = require "kwhet.rewriter.analyses.forms"
local guards = require "kwhet.rewriter.analyses.guards"
local lists = require "kwhet.rewriter.tree.lists"
local nodes = require "kwhet.rewriter.tree.nodes"
local rewrite = require "kwhet.rewriter.tree.rewrite"
local sizes = require "kwhet.rewriter.draft.sizes"
local walk = require "kwhet.rewriter.tree.walk"

local relations = {}

local function is_varying(atom) return not guards.is_size(atom) end

local function varies(term) return lists.find(term.atoms, is_varying) end

--- The body without those `max` that the keys' signs decide, as in the steps of a loop from 0 to a size.
---@param body Block
---@param keys Node[]
---@return Block
function relations.without_idle_clamps(body, keys)
  local function covers(a, b)
    local gap = forms.add(forms.of(a), forms.of(b), -1)
    return gap.constant >= 0
      and not lists.find(gap, function(term) return term.factor < 0 end)
      and not forms.find(gap, function(atom) return not keys[atom] end)
  end
  local r = rewrite.new()
  function r.rebuild(node, operands)
    local a, b = operands[1], operands[2]
    local is_clamp = node.op == "call" and node.name == "max" and node.low
    return is_clamp and (covers(a, b) and a or covers(b, a) and b) or rewrite.rebuild(node, operands)
  end
  return r:body(body)
end

--- Marks the keys without which there would be no items or an empty array, or that divide. An offset may be 0.
---@param keys Node[]
---@param items Items
---@param arrays Array[]
function relations.mark_positive(keys, items, arrays)
  walk.nodes(items.body, function(node)
    for _, size in ipairs((node.op == "/" or node.op == "%") and node.low and nodes.variables(node[2]) or {}) do
      size.is_positive = true
    end
  end)
  for _, key in ipairs(keys) do
    local function is_empty(count)
      return sizes.value(count, function(size) return size == key and 0 or sizes.usual_value(size) end) <= 0
    end
    key.is_positive = key.is_positive
      or lists.find(items.counts, is_empty)
      or lists.find(arrays, function(array) return lists.find(array.counts, is_empty) end)
  end
end

-- The sizes that are terms of the form with that sign, if others have the opposite one.
local function subtracted(form, sign)
  local own = lists.filter(form, function(term) return not varies(term) end)
  if not lists.find(own, function(term) return term.factor * sign < 0 end) then return {} end
  return lists.map(own, function(term)
    return term.factor * sign > 0 and #term.atoms == 1 and term.atoms[1].op == "variable" and term.atoms[1] or nil
  end)
end

--- The sizes that shorten a count, as `k` does in `i + k <= n`; and `k` and `stride` in `(n - k) / stride`.
---@param body Block
---@return Node[]
function relations.windows(body)
  local found = {}
  walk.nodes(body, function(node)
    if not node[2] or not node[1].type.is_integer or node[1].type.lanes > 1 then return end
    if node.op == "<" or node.op == "<=" then
      local gap = forms.add(forms.of(node[2]), forms.of(node[1]), -1)
      local moving = lists.filter(gap, varies)
      local is_one_way = moving[1] and not lists.find(moving, function(t) return t.factor * moving[1].factor < 0 end)
      found = lists.join(found, is_one_way and subtracted(gap, moving[1].factor) or {})
    elseif node.op == "/" and guards.is_size(node) and subtracted(forms.of(node[1]), -1)[1] then
      local divisor = nodes.variables(node[2])
      local function is_other(size) return not lists.position(divisor, size) end
      local lesser = lists.filter(subtracted(forms.of(node[1]), -1), is_other)
      found = lists.join(found, lesser, lesser[1] and divisor or {})
    end
  end)
  return found
end

-- The sizes in the form that multiply what varies.
local function strides_in(form)
  local strides = {}
  for _, term in ipairs(lists.filter(form, varies)) do
    for _, atom in ipairs(lists.filter(term.atoms, guards.is_size)) do
      lists.include(strides, atom)
    end
  end
  return strides
end

-- Where the form is `row * stride + column`, the least stride at which no rows overlap. The column must go by
-- constants, or by the stride `inner`. Sizes that no guard or loop mentions are taken for offsets of the whole table.
local function row_length(form, stride, inner, facts, is_bound)
  local rows, rest = forms.separate(form, stride)
  local unit = (lists.find(rows, varies) or {}).factor or 0
  local column = lists.filter(rest, function(term)
    return varies(term) or #term.atoms == 1 and is_bound[nodes.variables(term.atoms[1])[1]]
  end)
  local function is_odd(term) return term.factor < 0 or #term.atoms > (lists.position(term.atoms, inner) and 2 or 1) end
  if stride.op ~= "variable" or unit <= 0 or not lists.find(column, varies) or lists.find(column, is_odd) then
    return nil
  end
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
    local free = lists.filter(term.atoms, function(atom) return not is_varying(atom) and not is_bound[atom] end)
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
function relations.mark_limits(items)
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

return relations
