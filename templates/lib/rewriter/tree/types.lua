-- OpenCL's numbers and vectors. Each type exists once, so they are compared with `==`.
local types = {}

---@class Type
---@field name string as in OpenCL C
---@field size integer in bytes
---@field lanes integer
---@field scalar Type the type of a lane
---@field short string? kwhet's name for a number, such as "i32"
---@field is_float boolean?
---@field is_integer boolean? which `bool` is not
---@field is_signed boolean?
---@field low number? the least value of an integer
---@field high number?

local named = {}

local function add_scalar(t)
  t.lanes, t.scalar, t.vectors = 1, t, { t }
  for _, lanes in ipairs { 2, 3, 4, 8, 16 } do
    t.vectors[lanes] = {
      name = t.name .. lanes,
      size = t.size * (lanes == 3 and 4 or lanes),
      lanes = lanes,
      scalar = t,
      is_float = t.is_float,
      is_integer = t.is_integer,
      is_signed = t.is_signed,
    }
    named[t.name .. lanes] = t.vectors[lanes]
  end
  types[t.name], named[t.name] = t, t
  return t
end

local signed = {}
for i, name in ipairs { "char", "short", "int", "long" } do
  local size = 1 << (i - 1)
  local bits = 8 * size
  signed[size] = add_scalar {
    name = name,
    short = "i" .. bits,
    size = size,
    is_integer = true,
    is_signed = true,
    low = -2.0 ^ (bits - 1),
    high = 2.0 ^ (bits - 1) - 1,
  }
  signed[size].unsigned = add_scalar {
    name = "u" .. name,
    short = "u" .. bits,
    size = size,
    is_integer = true,
    low = 0.0,
    high = 2.0 ^ bits - 1,
  }
end
add_scalar { name = "half", short = "f16", size = 2, is_float = true }
add_scalar { name = "float", short = "f32", size = 4, is_float = true }
add_scalar { name = "double", short = "f64", size = 8, is_float = true }
add_scalar { name = "bool", short = "bool", size = 1, low = 0.0, high = 1.0 }

--- What an image or a sampler is: it can only be passed on.
types.opaque = { name = "opaque", lanes = 1 }

---@param name string
---@return Type?
function types.named(name) return named[name] end

---@param t Type a scalar or a vector of it
---@param lanes integer
---@return Type
function types.vector(t, lanes) return t.scalar.vectors[lanes] end

--- The signed integers that have the same sizes, which is what comparing vectors gives.
---@param t Type
---@return Type
function types.mask(t) return signed[t.scalar.size].vectors[t.lanes] end

--- What C computes in: `int` for anything narrower.
---@param t Type a scalar
---@return Type
function types.promoted(t) return not t.is_float and t.size < 4 and types.int or t end

--- A whole number as that type holds it. A `ulong` keeps its bits in Lua's signed integer.
---@param t Type
---@param value integer
---@return integer
function types.wrap(t, value)
  if t.size == 8 then return value end
  local bits = 8 * t.size
  value = value & ((1 << bits) - 1)
  return t.is_signed and value >> (bits - 1) == 1 and value - (1 << bits) or value
end

--- The type in which memory holds such a value.
---@param t Type
---@return Type
function types.stored(t) return t == types.bool and types.int or t end

return types
