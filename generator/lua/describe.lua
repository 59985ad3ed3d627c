-- A template's shape keys, arguments and parameters as JSON, for a shape that may be partial.
local json = require "json"
local problem = require "problem"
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
    "multiple", or_null(key.multiple),
  }
end

-- The arguments with a stand-in for each missing size, of which `moved` is raised by `step`.
local function probe(template, s, moved, step)
  local full = {}
  for i, key in ipairs(template.keys) do
    full[key.name] = s[key.name]
    if s[key.name] == nil then full[key.name] = 4096 * i + (key.name == moved and step or 0) end
  end
  return problem.arguments(template, full), full
end

-- An extent is a number if it depends on no missing size, text such as "n" or "taps-1" if it
-- follows one, and "?" otherwise.
local function describe_extent(template, s, position, axis)
  local base, sizes = probe(template, s)
  local extent = base[position].extents[axis]
  local result = extent
  for _, key in ipairs(template.keys) do
    local function change(step)
      local argument = probe(template, s, key.name, step)[position]
      return (argument and argument.extents[axis] or -1) - extent
    end
    if s[key.name] == nil and change(4095) ~= 0 then
      local offset = extent - sizes[key.name]
      if result ~= extent or change(1) ~= 1 or change(4095) ~= 4095 then return "?" end
      result = key.name .. (offset == 0 and "" or string.format("%+d", offset))
    end
  end
  return result
end

local function describe_arguments(template, s)
  local list = {}
  for i, argument in ipairs((probe(template, s))) do
    local extents = {}
    for axis in ipairs(argument.extents) do extents[axis] = describe_extent(template, s, i, axis) end
    list[i] = object { "name", argument.name, "role", argument.role, "type", argument.type.name, "extents", extents }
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
  local s, defaulted = shape.parse_partial(template, text)
  local keys, algorithms, notes, partial = {}, {}, {}, false
  for i, key in ipairs(template.keys) do keys[i], partial = describe_key(key, s), partial or s[key.name] == nil end
  -- While a shape is partial, an array may yet bind a dimension that has a default.
  for name, open in next, defaulted do
    if open and partial then s[name] = nil end
  end
  for i, algorithm in ipairs(template.algorithms) do algorithms[i] = describe_algorithm(algorithm) end
  for i, note in ipairs(template.notes) do notes[i] = one_line(note) end
  return json.encode(object {
    "name", template.name, "summary", template.summary, "shape", keys, "args", describe_arguments(template, s),
    "typical", template.typical, "algorithms", algorithms, "notes", notes, "scratch", one_line(template.scratch),
  })
end
