-- Arithmetic, in kernels and in defaults.
local numbers = {}

--- The function to use for a*b + c. Where the hardware has it, fma is exact and, on PoCL, faster
--- than mad; elsewhere it is emulated slowly.
---@param device table
---@return string
function numbers.multiply_add(device) return device.has_fma and "fma" or "mad" end

--- The gap between 1 and the next number of a floating-point or complex type.
---@param type_name string
---@return number
function numbers.epsilon(type_name) return 2 ^ (1 - type_info(type_name).precision) end

local NARROW = { f16 = true, bf16 = true }

--- The type that kernels compute in: f32 for f16 and bf16, and otherwise the type itself.
---@param type_name string
---@return string
function numbers.wide(type_name) return NARROW[type_name] and "f32" or type_name end

--- The bytes of that.
---@param type_name string
---@return integer
function numbers.wide_size(type_name) return sizeof(numbers.wide(type_name)) end

--- The tolerance of a result that is computed to within `absolute`. In f16 or bf16 it may then round either way.
---@param type_name string
---@param absolute number
---@return table
function numbers.tolerance(type_name, absolute)
  return { absolute = absolute, relative = NARROW[type_name] and numbers.epsilon(type_name) or nil }
end

--- The key `type`, with these values and then f16 and bf16. Arrays of f16 get it only if the shape says so.
---@param ... string
---@return table
function numbers.float_choice(...)
  local values = { ... }
  table.move({ "f16", "bf16" }, 1, 2, #values + 1, values)
  return choice("type", values, { explicit = { "f16" } })
end

--- The key `type` of a kernel that only moves elements.
---@return table
function numbers.any_choice()
  local explicit = { "f16", "i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64", "bool" }
  return choice("type", { "f32", "f64", "bf16", "c32", "c64", table.unpack(explicit) }, { explicit = explicit })
end

local UNSIGNED = { "u8", "u16", [4] = "u32", [8] = "u64" }

--- The type that such a kernel moves them as. A vector of c64 is at most one wide.
---@param type_name string
---@return string
function numbers.bits_type(type_name)
  local is_kept = type_name == "f32" or type_name == "f64"
  return not is_kept and UNSIGNED[sizeof(type_name)] or type_name
end

--- The powers of two from `first`, which is one of them, up to `last`.
---@param first integer
---@param last integer
---@return integer[]
function numbers.doubling(first, last)
  local values = { first }
  while values[#values] * 2 <= last do values[#values + 1] = values[#values] * 2 end
  return values
end

--- The text of `base + offset`, without a needless zero.
---@param base string
---@param offset integer
---@return string
function numbers.plus(base, offset) return offset == 0 and base or base .. " + " .. offset end

--- The largest of the ascending `values` that is at most `limit`, or else the first.
---@param values number[]
---@param limit number
---@return number
function numbers.at_most(values, limit)
  local found = values[1]
  for _, value in ipairs(values) do
    if value <= limit then found = value end
  end
  return found
end

return numbers
