-- Small operations on Lua values that behave the same in every process.
local errors = require "errors"

local values = {}

local function before(a, b)
  if type(a) ~= type(b) then return type(a) < type(b) end
  if type(a) == "boolean" then return b and not a end
  return a < b
end

--- A table's keys in a fixed order.
---@param t table
---@return any[]
function values.keys(t)
  local keys = {}
  for key in next, t do
    local kind = type(key)
    if kind == "table" or kind == "function" then errors.fail("keys that are %ss have no repeatable order", kind) end
    keys[#keys + 1] = key
  end
  table.sort(keys, before)
  return keys
end

--- `pairs`, in the order of `values.keys`.
---@param t table
function values.sorted_pairs(t)
  local keys, i = values.keys(t), 0
  return function()
    i = i + 1
    if keys[i] ~= nil then return keys[i], t[keys[i]] end
  end
end

---@param list any[]
---@param wanted any
---@return integer?
function values.index_of(list, wanted)
  for i, value in ipairs(list) do
    if value == wanted then return i end
  end
end

--- The `name` of each entry.
---@param list table[]
---@return string[]
function values.names(list)
  local names = {}
  for i, entry in ipairs(list) do names[i] = entry.name end
  return names
end

---@param value any
---@return integer? # nil unless `value` is a whole number
function values.whole(value) return type(value) == "number" and math.tointeger(value) or nil end

--- The shortest text that reads back as the finite number `value`. 16/4 gives "4".
---@param value number
---@return string
function values.number_text(value)
  local whole = math.tointeger(value)
  if whole then return string.format("%d", whole) end
  for digits = 15, 16 do
    local text = string.format("%." .. digits .. "g", value)
    if tonumber(text) == value then return text end
  end
  return string.format("%.17g", value)
end

--- A value as an error message shows it.
---@param value any
---@return string
function values.show(value)
  if type(value) == "string" then return "'" .. value .. "'" end
  if type(value) == "table" or type(value) == "function" then return "a " .. type(value) end
  return tostring(value)
end

--- Fails at `where` if the table `t` has a named field that is not in the list `known`.
---@param t table
---@param what string
---@param known string[]
---@param where string|fun(key: string): string|nil
function values.check_fields(t, what, known, where)
  for key in next, t do
    if math.type(key) ~= "integer" and not values.index_of(known, key) then
      errors.fail_at(type(where) == "function" and where(key) or where, errors.unknown(what, key, known))
    end
  end
end

local function read_only(_, key) errors.fail("cannot assign to '%s': the table is read-only", tostring(key)) end

--- A read-only view of `t`, as it is now, in which a misspelt key is an error.
---@param t table
---@param what string what a key is called
---@param on_read fun(key: string)? told of each key before it is read
---@param watched string? the only key that `on_read` needs to be told of
---@return table
function values.strict(t, what, on_read, watched)
  local function read(_, key)
    if on_read then on_read(key) end
    local value = t[key]
    if value == nil then errors.fail(errors.unknown(what, key, values.keys(t))) end
    return value
  end
  local function each()
    local step = values.sorted_pairs(t)
    return function()
      local key = step()
      if key ~= nil then return key, read(nil, key) end
    end
  end
  -- A plan reads these hundreds of times, and a table answers without a call.
  local index = read
  if watched or not on_read then
    index = {}
    for key, value in next, t do index[key] = value end
    if watched then index[watched] = nil end
    setmetatable(index, { __index = read })
  end
  return setmetatable({}, { __index = index, __newindex = read_only, __pairs = each, __metatable = false })
end

return values
