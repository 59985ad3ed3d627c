-- The extents of a kernel's arrays, and data for them that keeps it inside those.
local bounds = require "kwhet.rewriter.draft.bounds"
local forms = require "kwhet.rewriter.analyses.forms"
local guards = require "kwhet.rewriter.analyses.guards"
local lists = require "kwhet.rewriter.tree.lists"
local nodes = require "kwhet.rewriter.tree.nodes"
local places = require "kwhet.rewriter.normalise.places"
local sizes = require "kwhet.rewriter.draft.sizes"
local types = require "kwhet.rewriter.tree.types"
local walk = require "kwhet.rewriter.tree.walk"

local arrays = {}

---@class Array
---@field buffer Buffer
---@field element Declared
---@field counts Form[] of elements; the greatest holds
---@field guess string? what the user must confirm
---@field fill string? as Lua

local NEED_POSITIVE =
  lists.set_of "log log2 log10 sqrt rsqrt pow powr native_log native_sqrt native_rsqrt native_powr lgamma"
local KEEPS_SIGN = lists.set_of "+ * / keep cast"

local function offsets_of(t, start, list)
  list[#list + 1] = not places.layout(t) and start or nil
  for _, part in ipairs(places.layout(t) or {}) do
    offsets_of(part.type, start + part.offset, list)
  end
  return list
end

-- A table whose last few elements are not touched still has them. Where rows may overlap, as frames of a signal do,
-- both counts stand.
local function with_whole_rows(count)
  local leading = lists.filter(count, function(term)
    return not lists.find(count, function(other) return #other.atoms > #term.atoms end)
  end)
  local whole = #leading == 1 and #leading[1].atoms > 1 and { constant = 0, leading[1] }
  local is_close = whole and math.abs(sizes.usual(whole) / sizes.usual(count) - 1) < 0.01
  return sizes.greatest(is_close and { whole, count } or { count })
end

-- In `row * length + column`, a column that data decides is taken to lie within its row. Returns the count that
-- follows, the column and how many values it has.
local function count_by_rows(index, facts)
  local form = forms.of(index)
  local column = forms.find(form, function(atom) return guards.varies(atom) and not bounds.count(atom, facts) end)
  if not column then return nil end
  local step, rest = forms.separate(form, column)
  local length
  for _, term in ipairs(rest) do
    local stride = forms.term(term.factor, lists.filter(term.atoms, guards.is_size))
    local is_row = guards.term_varies(term) and #step == 0 and sizes.usual(stride) > step.constant
    length = is_row and (not length or sizes.usual(stride) < sizes.usual(length)) and stride or length
  end
  local rows = length and step.constant > 0 and bounds.greatest(rest, facts)
  if not rows then return nil end
  local beyond = forms.number(math.max(0, rest.constant))
  return forms.add(forms.add(rows, length), beyond, -1), column, sizes.quotient(forms.add(length, beyond, -1), step)
end

local function note_access(array, access, index, facts)
  local count = bounds.count(index, facts)
  if not count then
    local column, values
    count, column, values = count_by_rows(index, facts)
    array.columns[#array.columns + 1] = count and { node = column, values = values }
  end
  local ratio = forms.number(math.max(1, array.element.size // access.scalar.size))
  count = count and forms.add(forms.number(0), count, math.max(1, access.scalar.size // array.element.size))
  count = count and sizes.quotient(forms.add(forms.add(count, ratio), forms.number(-1)), ratio)
  array.counts = lists.join(array.counts, count and with_whole_rows(count) or {})
  array.indices[#array.indices + 1] = index
  if not count then table.insert(array.by_data, index) end
  if bounds.may_be_negative(index, facts) then array.guess = "the kernel seems to reach before its start" end
end

local function note_signs(node, by_buffer)
  local function mark(operand)
    local array = operand.access and by_buffer[operand.access.buffer]
    if array then array.is_positive = true end
    if KEEPS_SIGN[operand.op] and operand[1] ~= operand[2] then lists.map(operand, mark) end
  end
  if NEED_POSITIVE[node.name] and node.op == "call" then mark(node[1]) end
  if node.op == "/" or node.op == "%" then mark(node[2]) end
end

local function loaded_in(node, by_buffer)
  return lists.map(
    nodes.within(node, function(each) return each.access end),
    function(load) return by_buffer[load.access.buffer] end
  )
end

-- An array that data indexes gets a size of its own, which arrays with the same index share.
local function size_by_data(array, by_buffer, loops, keys)
  local function counter_in(node)
    return lists.find(nodes.variables(node), function(variable) return loops[variable] end)
  end
  local index = lists.find(array.by_data, counter_in) or array.by_data[1]
  local counter = counter_in(index)
  local by_bounds = counter and #loaded_in(index, by_buffer) == 0 and loops[counter]
  keys.of_index = keys.of_index or {}
  local stride = forms.separate(forms.of(index), forms.find(forms.of(index), guards.varies))
  stride = not by_bounds and not forms.find(stride, guards.varies) and sizes.usual(stride) > 0 and stride
    or forms.number(1)
  stride = #stride == 0 and forms.number(math.max(1, stride.constant // #array.offsets)) or stride
  local key = keys.of_index[index]
    or array.counts[1]
    or forms.multiply(
      forms.of(keys.add(nil, array.buffer.name .. (sizes.usual(stride) > 1 and "_rows" or "_length"))),
      stride
    )
  array.rows = sizes.quotient(key, stride)
  keys.of_index[index], array.counts = key, sizes.greatest(lists.join(array.counts, { key }))
  array.guess = "data decides how long it is"
  local sources = by_bounds
    and lists.join(loaded_in(by_bounds.args[1], by_buffer), loaded_in(by_bounds.args[2], by_buffer))
  for _, source in ipairs(sources or loaded_in(index, by_buffer)) do
    source.points_into = source.points_into or array
    source.is_ascending = source.is_ascending or by_bounds and true
    if by_bounds and key[1] then key[1].atoms[1].is_long = true end
  end
end

-- The numbers of items along the dimensions that the index follows, the one with the least stride first.
local function sides_of(index, items)
  local function stride(d) return math.abs(sizes.usual((forms.separate(forms.of(index), items.ids[d])))) end
  local followed = lists.map(index and items.ids or {}, function(_, d) return stride(d) > 0 and d or nil end)
  table.sort(followed, function(a, b) return stride(a) < stride(b) end)
  local sides = lists.map(followed, function(d) return items.counts[d] end)
  sides.least_stride = followed[1] and stride(followed[1])
  return sides
end

--- The array of each pointer, by its buffer and in a list.
---@param kernel Kernel
---@param items Items
---@param keys table
---@return table
function arrays.find(kernel, items, keys)
  local found, loops = {}, {}
  for _, param in ipairs(lists.filter(kernel.params, function(each) return each.buffer end)) do
    local element = param.buffer.element
    while element.kind == "array" do
      element = element.of
    end
    element = element.size and element or types.uchar
    found[#found + 1] = {
      buffer = param.buffer,
      element = element,
      offsets = offsets_of(element, 0, {}),
      counts = {},
      indices = {},
      by_data = {},
      columns = {},
    }
    found[param.buffer] = found[#found]
  end
  bounds.each_statement(items.body, items.facts, function(s, facts)
    local access, index = walk.access(s)
    if s.counter and #loaded_in(s.args[1], found) + #loaded_in(s.args[2], found) > 0 then loops[s.counter] = s end
    if access and found[access.buffer] then note_access(found[access.buffer], access, index, facts) end
  end)
  walk.nodes(items.body, function(node) note_signs(node, found) end)
  local all_indices = lists.flatten(lists.map(found, function(array) return array.indices end))
  for _, array in ipairs(found) do
    array.sides = sides_of(array.indices[1], items)
    array.counts, array.all_indices = sizes.greatest(array.counts), all_indices
  end
  for _, array in ipairs(found) do
    for _, column in ipairs(array.columns) do
      array.guess = "data decides where in a row it is used"
      for _, source in ipairs(loaded_in(column.node, found)) do
        source.points_into = source.points_into or { rows = column.values }
      end
    end
    if array.by_data[1] then size_by_data(array, found, loops, keys) end
    array.counts[1] = array.counts[1] or forms.number(1)
  end
  return found
end

local function count_strides(indices)
  local uses = setmetatable({}, { __index = function() return 0 end })
  for _, term in ipairs(lists.flatten(lists.map(indices, forms.of))) do
    for _, atom in ipairs(lists.filter(term.atoms, guards.is_size)) do
      uses[atom] = uses[atom] + 1
    end
  end
  return uses
end

--- Its extents as Lua, outermost first. A size that is a stride of more terms of the indices lies further in. Where its
--- own indices do not tell, those of the other arrays do.
---@param array Array
---@return string[]
function arrays.extents(array)
  local count = array.counts[1]
  if array.counts[2] then return { "math.max(" .. table.concat(lists.map(array.counts, sizes.text), ", ") .. ")" } end
  local factors = sizes.factors(count, array.sides or {})
  local function is_ragged_side(factor) return sizes.is_sum(factor) and lists.position(array.sides, factor) end
  if factors[2] and lists.find(factors, is_ragged_side) then
    local lies_within = not lists.position(array.sides, factors[1])
      and sizes.usual(factors[1]) <= array.sides.least_stride
    if lies_within then table.insert(factors, table.remove(factors, 1)) end
    return lists.map(factors, sizes.count_text)
  end
  if #count ~= 1 or count.constant ~= 0 or #count[1].atoms == 1 and count[1].factor == 1 then
    return { sizes.count_text(count) }
  end
  local atoms, own, all = lists.join(count[1].atoms), count_strides(array.indices), count_strides(array.all_indices)
  table.sort(atoms, function(a, b) return own[a] < own[b] or own[a] == own[b] and all[a] < all[b] end)
  local texts = lists.map(atoms, function(atom) return sizes.count_text(forms.of(atom)) end)
  return lists.join(texts, { count[1].factor ~= 1 and tostring(count[1].factor) or nil })
end

--- Its `fill` as Lua, if the usual one would not do; and whether that is a guess.
---@param array Array
---@return string?, boolean?
function arrays.fill(array)
  local t, target = array.element.scalar, array.points_into
  if not t or not array.indices[1] then return nil end
  if target and t.is_integer and array.is_ascending then
    local numbers = forms.add(forms.number(0), array.counts[1], array.element.lanes)
    local last = forms.add(target.counts[1], forms.number(array.element.lanes == 1 and 0 or -1))
    local position = array.element.lanes == 1 and "i" or "(i * " .. array.element.lanes .. " + lane)"
    return ('formula("%s * last / max(numbers - 1, 1L)", { last = %s, numbers = %s })'):format(
      position,
      sizes.text(last),
      sizes.text(numbers)
    ),
      true
  end
  if target and t.is_integer then return "indices(" .. sizes.text(target.rows) .. ")", true end
  if array.is_positive then return t.is_float and "uniform(0.5, 1.5)" or "integers(1, 100)" end
  return t.name == "uchar" and "integers(0, 255)" or nil
end

return arrays
