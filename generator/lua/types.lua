-- Types, and their values as bytes and as OpenCL literals. composites.lua makes the records of
-- structs, images and samplers.
local errors = require "errors"
local host = require "host"
local values = require "values"

local types = {}

---@class Type
---@field name string "f32"
---@field ctype string "float"
---@field size integer in bytes, padding included
---@field align integer
---@field kind "float"|"signed"|"unsigned"|"bool"|"complex"|"vector"|"struct"|"image"|"sampler"
---@field precision integer? of a float: its significant bits
---@field lane Type? of a vector or a complex number, which has `lanes` of them
---@field parts Part[]? of all but a number: where its numbers lie

---@class Part numbers of one type that lie side by side
---@field name string as in "body.mass"; empty outside a struct
---@field type Type
---@field offset integer
---@field lanes integer
---@field is_complex boolean?
---@field options table? of the field that it is in

--- The types of single numbers.
---@type Type[]
types.numbers = host.types()

local by_name, is_record = {}, setmetatable({}, { __mode = "k" })

--- Makes a record acceptable wherever a type's name is.
---@param record Type
---@return Type
function types.register(record)
  is_record[record] = true
  return record
end

for _, entry in ipairs(types.numbers) do
  entry.align, entry.is_float = entry.size, entry.kind == "float"
  entry.is_narrow = entry.is_float and entry.size < 4
  by_name[entry.name] = types.register(entry)
  by_name[entry.ctype] = by_name[entry.ctype] or entry
end

types.WIDTHS = { 2, 3, 4, 8, 16 }

-- A vector of three takes the room of four.
local function of_lanes(name, kind, lane, lanes)
  local size = lane.size * (lanes == 3 and 4 or lanes)
  by_name[name] = by_name[name] or types.register {
    name = name, kind = kind, ctype = lane.ctype .. lanes, size = size, align = size, lane = lane, lanes = lanes,
    parts = { { name = "", type = lane, offset = 0, lanes = lanes, is_complex = kind == "complex" } },
  }
  return by_name[name]
end

of_lanes("c32", "complex", by_name.f32, 2)
of_lanes("c64", "complex", by_name.f64, 2)

-- A vector is spelt as in "f32x4", or as in OpenCL.
local function vector_named(name)
  local lane, lanes = string.match(name, "^(%w+)x(%d%d?)$")
  if not lane then lane, lanes = string.match(name, "^(%a+)(%d%d?)$") end
  lane, lanes = by_name[lane or ""], tonumber(lanes)
  if not lane or lane.parts or lane.kind == "bool" or not values.index_of(types.WIDTHS, lanes) then return end
  by_name[name] = of_lanes(lane.name .. "x" .. lanes, "vector", lane, lanes)
  return by_name[name]
end

--- The record of a type, or nil.
---@param given any its name, or the record itself
---@return Type?
function types.find(given)
  return by_name[given] or is_record[given] and given or type(given) == "string" and vector_named(given) or nil
end

---@param given any
---@return Type
function types.get(given)
  local found = types.find(given)
  if found then return found end
  local names = values.names(types.numbers)
  table.move({ "c32", "c64", "f32x4" }, 1, 3, #names + 1, names)
  errors.fail(errors.unknown("type", type(given) == "table" and values.show(given) or given, names))
end

---@param element Type
---@return Part[]
function types.parts(element) return element.parts or { { name = "", type = element, offset = 0, lanes = 1 } } end

--- The type that a kernel computes in: f32 for a narrow float, and otherwise the type itself.
---@param element Type
---@return Type
function types.wide(element) return element.is_narrow and by_name.f32 or element end

local function check_integer(value, element)
  if element.kind == "bool" and type(value) == "boolean" then return value and 1 or 0 end
  local whole, bits = values.whole(value), element.kind == "bool" and 1 or 8 * element.size
  local is_signed = element.kind == "signed"
  local low = is_signed and -(1 << (bits - 1)) or 0
  local high = bits == 64 and math.maxinteger or (1 << (is_signed and bits - 1 or bits)) - 1
  if not whole or whole < low or whole > high then
    errors.fail("%s does not fit the type %s", values.show(value), element.name)
  end
  return whole
end

--- `value` as the host stores it.
---@param value any a number or, for a composite, a table
---@param element Type
---@return string
function types.pack(value, element)
  if element.parts then return require("composites").pack(value, element) end
  if not element.is_float then
    return string.pack((element.kind == "signed" and "=i" or "=I") .. element.size, check_integer(value, element))
  end
  if type(value) ~= "number" then errors.fail("expected a number, but got %s", values.show(value)) end
  if not element.is_narrow then return string.pack(element.size == 4 and "=f" or "=d", value) end
  return host.pack_float(element.name, value) or errors.fail("%s does not fit the type %s", value, element.name)
end

local SUFFIXES = { f32 = "f", u32 = "u", i64 = "L", u64 = "UL" }

--- `value` as OpenCL C text of a number's type. That of a narrow float is an f32.
---@param value number
---@param name string
---@return string
function types.literal(value, name)
  local element = types.wide(types.get(name))
  if element.parts then errors.fail("a literal is one number, which %s is not", element.name) end
  types.pack(value, element)
  if value ~= value then return "NAN" end
  if value == math.huge or value == -math.huge then return value > 0 and "INFINITY" or "-INFINITY" end
  local text = values.number_text(element.is_float and value or check_integer(value, element))
  if element.is_float and not string.find(text, "[.e]") then text = text .. ".0" end
  return text .. (SUFFIXES[element.name] or "")
end

return types
