-- Arithmetic, in kernels and in defaults.
local numbers = {}

--- The function to use for a*b + c. Where the hardware has it, fma is exact and, on PoCL, faster
--- than mad; elsewhere it is emulated slowly.
---@param device table
---@return string
function numbers.multiply_add(device) return device.has_fma and "fma" or "mad" end

--- The gap between 1 and the next number of a floating-point type.
---@param type_name "f32"|"f64"
---@return number
function numbers.epsilon(type_name) return type_name == "f32" and 2 ^ -23 or 2 ^ -52 end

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
