-- The JSON that the generator needs: it writes any value, and reads objects of plain values.
local errors = require "errors"
local values = require "values"

local json = {}

local Object = {}

json.null = {}

--- An object that keeps its order, from a list of keys and values in turn.
---@param entries any[]
---@return table
function json.object(entries) return setmetatable(entries, Object) end

local function escape(character) return string.format("\\u%04x", string.byte(character)) end

--- A table is an array unless `json.object` made it.
---@param value any
---@return string
function json.encode(value)
  if type(value) == "string" then return '"' .. string.gsub(value, '[%c"\\]', escape) .. '"' end
  if type(value) == "number" then return values.number_text(value) end
  if type(value) == "boolean" then return tostring(value) end
  if value == json.null then return "null" end
  local parts = {}
  if getmetatable(value) == Object then
    for i = 1, #value, 2 do parts[#parts + 1] = json.encode(value[i]) .. ":" .. json.encode(value[i + 1]) end
    return "{" .. table.concat(parts, ",") .. "}"
  end
  for i, element in ipairs(value) do parts[i] = json.encode(element) end
  return "[" .. table.concat(parts, ",") .. "]"
end

local ESCAPES = { b = "\b", f = "\f", n = "\n", r = "\r", t = "\t", ['"'] = '"', ["\\"] = "\\", ["/"] = "/" }

-- Each reader returns a value and the position after it, or nothing.
local function read_string(text, at)
  local parts = {}
  at = string.match(text, '^%s*"()', at)
  while at do
    local plain, mark, after = string.match(text, '^([^"\\]*)(["\\])()', at)
    if not plain then return end
    parts[#parts + 1] = plain
    if mark == '"' then return table.concat(parts), after end
    local code = string.match(text, "^u(%x%x%x%x)", after)
    local character = code and utf8.char(tonumber(code, 16)) or ESCAPES[string.sub(text, after, after)]
    parts[#parts + 1] = character
    at = character and after + (code and 5 or 1)
  end
end

local function read_value(text, at)
  local word, after = string.match(text, "^%s*([%w.+-]+)()", at)
  if not word then return read_string(text, at) end
  if word == "true" or word == "false" then return word == "true", after end
  local number = tonumber(word)
  if number then return number, after end
end

--- Reads an object whose values are numbers, strings and booleans.
---@param text string
---@return table
function json.decode(text)
  local object = {}
  if string.find(text, "^%s*{%s*}%s*$") then return object end
  local at = string.match(text, "^%s*{()")
  while at do
    local key, value
    key, at = read_string(text, at)
    at = at and string.match(text, "^%s*:()", at)
    if at then value, at = read_value(text, at) end
    if not at then break end
    object[key] = value
    if string.find(text, "^%s*}%s*$", at) then return object end
    at = string.match(text, "^%s*,()", at)
  end
  errors.refuse("invalid", 'expected a JSON object such as {"group": 64}, but got: %s', text)
end

return json
