-- Element types, and their values as bytes and as OpenCL literals.
local errors = require "errors"
local host = require "host"
local values = require "values"

local types = {}

---@class Type
---@field name string "f32"
---@field ctype string "float"
---@field size integer in bytes

---@type Type[]
types.all = host.types()

local by_name = {}
for _, entry in ipairs(types.all) do
  by_name[entry.name] = entry
  entry.is_float = string.sub(entry.name, 1, 1) == "f"
  entry.is_signed = string.sub(entry.name, 1, 1) ~= "u"
end

---@param name string
---@return Type
function types.get(name) return by_name[name] or errors.fail(errors.unknown("type", name, values.names(types.all))) end

local function check_integer(value, element)
  local whole, bits = values.whole(value), 8 * element.size
  local low = element.is_signed and -(1 << (bits - 1)) or 0
  local high = bits == 64 and math.maxinteger or (1 << (element.is_signed and bits - 1 or bits)) - 1
  if not whole or whole < low or whole > high then
    errors.fail("%s does not fit the type %s", values.show(value), element.name)
  end
  return whole
end

--- `value` as the host stores it.
---@param value number
---@param element Type
---@return string
function types.pack(value, element)
  if not element.is_float then
    return string.pack((element.is_signed and "=i" or "=I") .. element.size, check_integer(value, element))
  end
  if type(value) ~= "number" then errors.fail("expected a number, but got %s", values.show(value)) end
  return string.pack(element.size == 4 and "=f" or "=d", value)
end

local SUFFIXES = { f32 = "f", u32 = "u", i64 = "L", u64 = "UL" }

--- `value` as OpenCL C text of the type called `name`.
---@param value number
---@param name string
---@return string
function types.literal(value, name)
  local element = types.get(name)
  types.pack(value, element)
  if value ~= value then return "NAN" end
  if value == math.huge or value == -math.huge then return value > 0 and "INFINITY" or "-INFINITY" end
  local text = values.number_text(value)
  if element.is_float and not string.find(text, "[.e]") then text = text .. ".0" end
  return text .. (SUFFIXES[name] or "")
end

return types
