-- Completes a partial shape from the arrays that a caller has.
local errors = require "errors"
local extents = require "extents"
local shape = require "shape"
local types = require "types"
local values = require "values"

local infer = {}

local function refuse(...) errors.refuse("shape", ...) end

local function read_arrays(text)
  local arrays = {}
  for name, type_name, sizes in string.gmatch(text, "([^\0]*)\0([^\0]*)\0([^\n]*)\n") do
    local array = { name = name, type = type_name ~= "" and type_name or nil, sizes = {} }
    array.is_flat = string.find(sizes, "flat")
    for size in string.gmatch(sizes, "%d+") do
      table.insert(array.sizes, math.tointeger(tonumber(size)) or refuse("'%s' is too large", name))
    end
    arrays[#arrays + 1] = array
  end
  return arrays
end

local function argument_for(array, arguments)
  local names = values.names(arguments)
  return arguments[values.index_of(names, array.name) or errors.refuse("invalid",
    errors.unknown("argument", array.name, names))]
end

local UNSUITABLE = -10000000

-- Best is the very type, then the narrowest of its kind that holds its values, then another that
-- does. Changing values outweighs all that, and does least harm in the widest.
local function number_suitability(wanted, given)
  local bits, alike = 8 * wanted.size, wanted.is_float == given.is_float
  if wanted == given then return 400 end
  -- Such types are for the arrays that have them.
  if wanted.name == "bf16" or wanted.kind == "bool" then return UNSUITABLE end
  local holds = given.kind == "bool" or wanted.size > given.size
    and (wanted.is_float or alike and (wanted.kind == "signed" or given.kind ~= "signed"))
  return holds and (alike and 300 or 200) - bits or (alike and 100 or 0) + bits - 100000
end

-- Real numbers become complex ones only if another array needs that.
local function suitability(wanted, given_name)
  local given = types.find(given_name) or { size = 0, is_float = false }
  if wanted.name == given_name then return 400 end
  if wanted.fields or given.lanes and given.lanes ~= wanted.lanes then return UNSUITABLE end
  local is_promoted = wanted.kind == "complex" and not given.lanes
  return number_suitability(wanted.lane or wanted, given.lane or given) - (is_promoted and 200000 or 0)
end

local function total_suitability(template, s, arrays)
  local arguments, total = extents.arguments(template, s), 0
  for _, array in ipairs(arrays) do
    local wanted = argument_for(array, arguments).type
    total = total + (array.type and suitability(wanted, array.type) or 0)
  end
  return total
end

-- A choice that the caller left open takes the first value that best suits the arrays' types.
local function choose_types(template, s, open, arrays, exactly)
  for _, key in ipairs(template.keys) do
    if key.values and open[key.name] then
      local best, most = s[key.name], total_suitability(template, s, arrays)
      for _, value in ipairs(key.values) do
        s[key.name] = value
        local fits, total = pcall(total_suitability, template, s, arrays)
        if fits and total > most and (exactly or not key.explicit[value]) then best, most = value, total end
      end
      s[key.name] = best
    end
  end
end

local function without_ones(sizes)
  local kept = {}
  for _, size in ipairs(sizes) do kept[#kept + 1] = size ~= 1 and size or nil end
  return kept
end

-- Which axes an array with too few has left out, in the order of likelihood.
local function omissions(template)
  local defaults = {}
  for _, key in ipairs(template.keys) do defaults[key.name] = key.default end
  return {
    function(extent) return extent.size == 1 end,
    function(extent) return extent.key and defaults[extent.key] == 1 end,
    function(extent) return not extent.size end,
  }
end

-- The array's size along each of the argument's axes. It may leave out axes of size 1, or have more.
local function sizes_along(template, array, wanted)
  local sizes, result = #array.sizes > #wanted and without_ones(array.sizes) or array.sizes, {}
  local lacking = #wanted - #sizes
  if lacking < 0 then return end
  for _, may_omit in ipairs(omissions(template)) do
    for axis, extent in ipairs(wanted) do
      if lacking > 0 and not result[axis] and may_omit(extent) then result[axis], lacking = 1, lacking - 1 end
    end
  end
  if lacking > 0 then return end
  local taken = 0
  for axis in ipairs(wanted) do
    if not result[axis] then result[axis], taken = sizes[taken + 1], taken + 1 end
  end
  return result
end

-- Likewise for an array that has only a length. That tells one open size, and leaves more in doubt.
local function flat_sizes(template, array, wanted)
  local sizes, open, rest = {}, {}, array.sizes[1]
  for axis, extent in ipairs(wanted) do
    sizes[axis] = extent.size
    if not extent.size then open[#open + 1] = axis end
    if extent.size and (extent.size == 0 and rest or rest % extent.size) ~= 0 then return end
    rest = extent.size and rest // math.max(extent.size, 1) or rest
  end
  local is_optional = omissions(template)[2]
  for i = #open, 1, -1 do
    if #open > 1 and is_optional(wanted[open[i]]) then sizes[table.remove(open, i)] = 1 end
  end
  if #open == 1 then sizes[open[1]] = rest end
  return (#open > 0 or rest <= 1) and sizes
end

local function refuse_array(array, argument, s, template)
  local wanted, known = {}, {}
  for axis, extent in ipairs(argument.extents) do wanted[axis] = extents.show(extent) end
  for _, key in ipairs(template.keys) do
    if key.is_size and s[key.name] then known[#known + 1] = key.name .. "=" .. s[key.name] end
  end
  refuse("'%s' has the extents [%s], but %s needs [%s]%s", array.name, table.concat(array.sizes, ", "), template.name,
    table.concat(wanted, ", "), #known > 0 and " where " .. table.concat(known, ",") or "")
end

-- Binds the open sizes of one array, and tells whether it had any. Fails if it contradicts the rest.
local function bind(template, s, array)
  local argument = argument_for(array, extents.arguments(template, s))
  local sizes = (array.is_flat and flat_sizes or sizes_along)(template, array, argument.extents)
    or refuse_array(array, argument, s, template)
  for axis, extent in ipairs(argument.extents) do
    if extent.size and extent.size ~= sizes[axis] then refuse_array(array, argument, s, template) end
  end
  local bound = false
  for axis, extent in ipairs(argument.extents) do
    if extent.key and s[extent.key] == nil and sizes[axis] then
      if sizes[axis] < extent.offset then refuse_array(array, argument, s, template) end
      s[extent.key], bound = sizes[axis] - extent.offset, true
    end
  end
  return bound
end

-- An array that has every axis leaves no doubt which is which, so those go first.
local function bind_all(template, s, arrays)
  for _, whole_only in ipairs { true, false } do
    repeat
      local progress, arguments = false, extents.arguments(template, s)
      for _, array in ipairs(arrays) do
        local is_whole = #array.sizes == #argument_for(array, arguments).extents
        if is_whole or not whole_only then progress = bind(template, s, array) or progress end
      end
    until not progress
  end
end

local function with_choices(template, text, arrays, exactly)
  local s, open = shape.parse_partial(template, text)
  for _, key in ipairs(template.keys) do
    if open[key.name] and key.is_size then s[key.name] = nil end
  end
  choose_types(template, s, open, arrays, exactly)
  -- One choice may make an array complex, and so let it weigh on another, which gives the precision.
  for _, array in ipairs(arrays) do
    if (types.find(array.type) or {}).kind == "complex" then choose_types(template, s, open, arrays, exactly) end
  end
  return s
end

---@param template table
---@param text string a partial shape
---@param name string
---@return { type: Type }
function infer.argument_type(template, text, name)
  return argument_for({ name = name }, extents.arguments(template, (shape.parse_partial(template, text))))
end

---@param template table
---@param text string a partial shape
---@param array_list string see gen_shape_infer
---@return string
function infer.choices(template, text, array_list)
  local s, parts = with_choices(template, text, read_arrays(array_list)), {}
  for _, key in ipairs(template.keys) do
    parts[#parts + 1] = key.values and key.name .. "=" .. tostring(s[key.name]) or nil
  end
  return table.concat(parts, ",")
end

---@param template table
---@param text string a partial shape
---@param array_list string
---@param exactly boolean? also take the values that a choice lists as `explicit`
---@return string
function infer.shape(template, text, array_list, exactly)
  local arrays = read_arrays(array_list)
  local s = with_choices(template, text, arrays, exactly)
  bind_all(template, s, arrays)
  for _, key in ipairs(template.keys) do
    if s[key.name] == nil then s[key.name] = key.default end
    if s[key.name] == nil then refuse("the arrays do not tell %s, so the shape must give it", key.name) end
  end
  local stored = shape.text(template, s)
  shape.parse(template, stored)
  bind_all(template, s, arrays)
  return stored
end

return infer
