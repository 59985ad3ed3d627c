-- Shapes as text, such as "n=1.2M, taps=58", and as tables of values.
local errors = require "errors"
local json = require "json"
local values = require "values"

local shape = {}

local function refuse(...) errors.refuse("shape", ...) end

-- A power of ten and a power of two for each suffix.
local SUFFIXES = {
  [""] = { 0, 0 }, k = { 3, 0 }, K = { 3, 0 }, M = { 6, 0 }, G = { 9, 0 }, T = { 12, 0 },
  Ki = { 0, 10 }, Mi = { 0, 20 }, Gi = { 0, 30 }, Ti = { 0, 40 },
}

-- In integers throughout: 1.1M must not become 1100000.0000000002.
local function parse_size(name, text)
  if #text < 19 and not string.find(text, "%D") then return tonumber(text) end
  local units, fraction, rest = string.match(text, "^(%d[%d_]*)%.?([%d_]*)(.*)$")
  local exponent = rest and string.match(rest, "^[eE]([+-]?%d%d?%d?)$")
  local powers = exponent and { tonumber(exponent), 0 } or SUFFIXES[rest]
  if not powers then refuse("%s=%s is not a size; write it like 1200000, 1.2M, 64Mi or 1e6", name, text) end
  fraction = string.gsub(string.gsub(fraction, "_", ""), "0+$", "")
  local size, tens = 0, powers[1] - #fraction
  local function grow(factor, digit)
    if size > (math.maxinteger - digit) // factor then refuse("%s=%s overflows 63 bits", name, text) end
    size = size * factor + digit
  end
  for digit in string.gmatch(units .. fraction, "%d") do grow(10, tonumber(digit)) end
  grow(1 << powers[2], 0)
  for _ = 1, tens do grow(10, 0) end
  for _ = 1, -tens do
    if size % 10 ~= 0 then refuse("%s=%s is not a whole number", name, text) end
    size = size // 10
  end
  return size
end

local function parse_value(key, text)
  if key.values then
    for _, value in ipairs(key.values) do
      if tostring(value) == text then return value end
    end
    refuse(errors.unknown("value of " .. key.name, text, key.values))
  end
  if string.find(text, "..", 1, true) then
    refuse("%s=%s is a range, which only `kwhet tune` takes", key.name, text)
  end
  local size = parse_size(key.name, text)
  if size < key.min then refuse("%s must be at least %d, but is %d", key.name, key.min, size) end
  if size > key.max then refuse("%s must be at most %d, but is %d", key.name, key.max, size) end
  if size % key.multiple ~= 0 then refuse("%s must be a multiple of %d, but is %d", key.name, key.multiple, size) end
  return size
end

--- The value of every key that `text` gives or that has a default.
---@param template table
---@param text string
---@return table s, table open the keys that `text` left out
function shape.parse_partial(template, text)
  if #text > 4096 then refuse("a shape can have at most 4096 characters") end
  local s, names = {}, values.names(template.keys)
  for item in string.gmatch(string.find(text, "%s") and string.gsub(text, "%s*=%s*", "=") or text, "[^,%s]+") do
    local name, value = string.match(item, "^([^=]+)=(.+)$")
    if not name then refuse("expected key=value in the shape '%s', but found '%s'", text, item) end
    local at = values.index_of(names, name) or refuse(errors.unknown("shape key of " .. template.name, name, names))
    if s[name] ~= nil then refuse("the shape '%s' gives %s twice", text, name) end
    s[name] = parse_value(template.keys[at], value)
  end
  local open = {}
  for _, key in ipairs(template.keys) do
    if s[key.name] == nil then s[key.name], open[key.name] = key.default, true end
    if key.is_leading then s.dense = s.dense ~= false and s[key.name] == 0 end
  end
  if template.alignment then s.unaligned = false end
  return s, open
end

--- The value of every key.
---@param template table
---@param text string
---@return table
function shape.parse(template, text)
  local s, missing = (shape.parse_partial(template, text)), {}
  for _, key in ipairs(template.keys) do
    if s[key.name] == nil then missing[#missing + 1] = key.name end
  end
  if #missing > 0 then
    local example = template.typical[1] and ", as in '" .. template.typical[1] .. "'" or ""
    refuse("the shape of %s must give %s%s", template.name, table.concat(missing, " and "), example)
  end
  return s
end

--- The stored form: keys in the template's order, without those at their default.
---@param template table
---@param s table
---@return string
function shape.text(template, s)
  local parts = {}
  for _, key in ipairs(template.keys) do
    if s[key.name] ~= key.default then parts[#parts + 1] = key.name .. "=" .. tostring(s[key.name]) end
  end
  return table.concat(parts, ",")
end

local SINGLE = { f64 = "f32", c64 = "c32" }

--- The stored form of `s` with single precision for each choice of double, or nil if the template offers none.
---@param template table
---@param s table
---@return string?
function shape.in_single_precision(template, s)
  local single, differs = {}, false
  for _, key in ipairs(template.keys) do
    local other = SINGLE[s[key.name]]
    local changes = other ~= nil and values.index_of(key.values, other) ~= nil
    single[key.name], differs = changes and other or s[key.name], differs or changes
  end
  return differs and shape.text(template, single) or nil
end

--- Every key, as a JSON object.
---@param template table
---@param s table
---@return string
function shape.json(template, s)
  local entries = {}
  for i, key in ipairs(template.keys) do entries[2 * i - 1], entries[2 * i] = key.name, s[key.name] end
  return json.encode(json.object(entries))
end

--- The least size that the other keys leave to this one.
---@param key table
---@param s table
---@return integer
function shape.least(key, s)
  local least = key.at_least and key.at_least(values.strict(s, "shape key")) or 0
  return math.tointeger(least) or errors.refuse("template", "at_least of %s must give a whole number", key.name)
end

local function allowed(key, size)
  return math.min(-(-math.max(size, key.min) // key.multiple), key.max // key.multiple) * key.multiple
end

-- `s` with each size set by `size_of(size, position)`, within what its key allows, and with dense arrays.
local function resized(template, s, size_of)
  local result, position = {}, 0
  for _, key in ipairs(template.keys) do
    result[key.name] = key.is_leading and 0 or s[key.name]
    if key.is_size then
      position = position + 1
      result[key.name] = allowed(key, size_of(s[key.name], position))
    end
  end
  -- Raising one key may raise another's minimum.
  local raised = {}
  for _, key in ipairs(template.keys) do raised[#raised + 1] = key.at_least and key or nil end
  for _ = 1, #raised do
    for _, key in ipairs(raised) do
      result[key.name] = allowed(key, math.max(result[key.name], shape.least(key, result)))
    end
  end
  return shape.text(template, result)
end

--- The stored form of `s` with these sizes, or the nearest that its keys allow.
---@param template table
---@param s table
---@param sizes integer[]
---@return string
function shape.with_sizes(template, s, sizes)
  return resized(template, s, function(_, position) return sizes[position] end)
end

--- The stored form of `s` without its leading dimensions.
---@param template table
---@param s table
---@return string
function shape.dense(template, s)
  local dense = {}
  for _, key in ipairs(template.keys) do dense[key.name] = key.is_leading and 0 or s[key.name] end
  return shape.text(template, dense)
end

--- The stored forms of the two ends of a shape in which sizes may be ranges, as in "m=1..8Ki".
---@param template table
---@param text string
---@return string[]
function shape.ends(template, text)
  if #text > 4096 then refuse("a shape can have at most 4096 characters") end
  local ranged = {}
  local function at_end(which)
    local range = "([%w_]+)%s*=%s*([^,%s=]-)%s*%.%.+%s*([^,%s=]*)"
    return shape.parse(template, (string.gsub(text, range, function(name, ...)
      if select(which, ...) == "" then refuse("the range of %s needs both its ends, as in %s=1..8Ki", name, name) end
      ranged[name] = true
      return name .. "=" .. select(which, ...)
    end)))
  end
  local low, high = at_end(1), at_end(2)
  for _, key in ipairs(template.keys) do
    if ranged[key.name] and not key.is_size then refuse("only a size can be a range, and %s is none", key.name) end
    if ranged[key.name] and low[key.name] > high[key.name] then
      refuse("the range of %s goes down, from %d to %d", key.name, low[key.name], high[key.name])
    end
  end
  return { shape.text(template, low), shape.text(template, high) }
end

local PRIMES = { 7, 3, 13, 5, 11, 17 }

--- Shapes at which a variant tuned for `s` must be right too, in the order of gen_relative.
---@param template table
---@param s table
---@return string[]
function shape.relatives(template, s)
  local largest, at = -1, nil
  resized(template, s, function(size, position)
    if size >= largest then largest, at = size, position end
    return size
  end)
  return {
    resized(template, s, function(size, position) return position == at and size + 1 or size end),
    resized(template, s, function(size) return (size > 512 and size * 3 // 16 or size + 1) | 1 end),
    resized(template, s, function(_, position) return PRIMES[(position - 1) % #PRIMES + 1] end),
    resized(template, s, function() return 1 end),
    resized(template, s, function(size) return size > 256 and 256 or (size + 1) // 2 end),
    resized(template, s, function(size, position) return position == at and 2 * size or size end),
    resized(template, s, function(size) return size // (size > 64 and 8 or 2) | 1 end),
  }
end

--- `s` in the order of gen_gaps. No two keys get the same distance, so that mixing them up shows.
---@param template table
---@param s table
---@param arguments table[] those at `s`
---@return string[]
function shape.with_gaps(template, s, arguments)
  local layouts, count, taken = { {}, {}, {}, {}, {}, {} }, 0, {}
  for _, key in ipairs(template.keys) do
    for _, layout in ipairs(layouts) do layout[key.name] = key.is_leading and 0 or s[key.name] end
    if key.is_leading then
      local length = 0
      for _, argument in ipairs(arguments) do
        if argument.leading == key.name then length = math.max(length, argument.extents[#argument.extents] or 1) end
      end
      local aligned, odd = (length // 32 + 1) * 32, (length + 2) | 1
      while taken[aligned] do aligned = aligned + 32 end
      while taken[odd] do odd = odd + 2 end
      count, taken[aligned], taken[odd] = count + 1, true, true
      layouts[2][key.name], layouts[3][key.name], layouts[math.min(3 + count, #layouts)][key.name] = aligned, odd, odd
    end
  end
  for i, layout in ipairs(layouts) do layouts[i] = shape.text(template, layout) end
  return layouts
end

-- `s` with no size above `cap_at(step, position)`, at the last step that keeps their product within `most`.
local function shrunk(template, s, most, cap_at)
  local text
  for step = 1, 12 do
    local candidate, product = resized(template, s, function(size, position)
      return math.min(size, cap_at(step, position))
    end), 1.0
    local sizes = shape.parse(template, candidate)
    for _, key in ipairs(template.keys) do product = product * (key.is_size and sizes[key.name] or 1) end
    if product <= most or not text then text = candidate end
  end
  return text
end

--- Small shapes like `s`: all ones, small primes, ragged, and even.
---@param template table
---@param s table
---@param most number the greatest product of their sizes
---@return string[]
function shape.samples(template, s, most)
  local relatives = shape.relatives(template, s)
  return {
    relatives[4],
    relatives[3],
    shrunk(template, s, most, function(step, position) return (1 << step) + 2 * position + 1 end),
    shrunk(template, s, most, function(step) return 1 << step end),
  }
end

return shape
