-- A template's shape keys, arguments and parameters as JSON, for a shape that may be partial.
local extents = require "extents"
local json = require "json"
local shape = require "shape"

local object = json.object

local function or_null(value)
  if value == nil then return json.null end
  return value
end

-- Prose is broken into lines wherever its author ran out of room.
local function one_line(prose)
  local words = {}
  for word in string.gmatch(prose or "", "%S+") do words[#words + 1] = word end
  return table.concat(words, " ")
end

local function describe_key(key, s)
  return object {
    "name", key.name, "kind", key.values and "choice" or "dim", "values", or_null(key.values),
    "default", or_null(key.default), "value", or_null(s[key.name]),
    "min", or_null(key.min), "max", or_null(key.max ~= math.maxinteger and key.max or nil),
    "multiple", or_null(key.multiple), "leading", key.is_leading or false,
  }
end

local function describe_type(element)
  local entries = { "name", element.name, "kind", element.kind, "size", element.size }
  local function add(key, value) table.move({ key, value }, 1, 2, #entries + 1, entries) end
  if element.lane then
    add("lane", describe_type(element.lane))
    add("lanes", element.lanes)
  end
  local fields = {}
  for i, field in ipairs(element.fields or {}) do
    fields[i] = object {
      "name", field.name, "type", describe_type(field.type), "offset", field.offset, "count", or_null(field.count),
    }
  end
  if element.fields then add("fields", fields) end
  for _, key in ipairs { "precision", "normalized", "address", "filter" } do
    if element[key] ~= nil and element[key] ~= 0 then add(key, element[key]) end
  end
  return object(entries)
end

local function describe_arguments(template, s)
  local list = {}
  for i, argument in ipairs(extents.arguments(template, s)) do
    local shown = {}
    for axis, extent in ipairs(argument.extents) do shown[axis] = extents.show(extent) end
    local image = argument.stated.image
    list[i] = object {
      "name", argument.name, "role", argument.role, "type", argument.type.name, "extents", shown,
      "element", describe_type(argument.type), "leading", or_null(argument.stated.leading),
      "image", image and object { "normalized", image.normalized, "order", image.order } or json.null,
    }
  end
  return list
end

local function describe_algorithm(algorithm)
  local params = {}
  for i, param in ipairs(algorithm.params) do
    params[i] = object { "name", param.name, "values", param.values, "summary", one_line(param.summary) }
  end
  return object { "name", or_null(algorithm.name), "summary", one_line(algorithm.summary), "params", params }
end

---@param template table
---@param text string a shape
---@return string
return function(template, text)
  local s, open = shape.parse_partial(template, text)
  local keys, algorithms, notes, partial = {}, {}, {}, false
  for i, key in ipairs(template.keys) do keys[i], partial = describe_key(key, s), partial or s[key.name] == nil end
  -- While a shape is partial, an array may yet bind a dimension that has a default.
  for _, key in ipairs(template.keys) do
    if partial and open[key.name] and key.is_size then s[key.name] = nil end
  end
  for i, algorithm in ipairs(template.algorithms) do algorithms[i] = describe_algorithm(algorithm) end
  for i, note in ipairs(template.notes) do notes[i] = one_line(note) end
  return json.encode(object {
    "name", template.name, "summary", template.summary, "shape", keys, "args", describe_arguments(template, s),
    "typical", template.typical, "algorithms", algorithms, "notes", notes, "scratch", one_line(template.scratch),
    "offsets", template.alignment ~= nil,
  })
end
