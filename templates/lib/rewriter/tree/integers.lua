-- What the operators do to whole numbers, and to ranges of them.
local integers = {}

local floor, max, min = math.floor, math.max, math.min

local function unsigned_quotient(a, b)
  if b < 0 then return math.ult(a, b) and 0 or 1 end
  local half = ((a >> 1) // b) << 1
  return math.ult(a - half * b, b) and half or half + 1
end

local function quotient(t, a, b)
  if not t.is_signed then return unsigned_quotient(a, b) end
  return (a - math.fmod(a, b)) // b
end

--- `a op b` before it is wrapped, or nil for a division by zero.
---@param op string
---@param t Type
---@param a integer
---@param b integer
---@return integer?
function integers.apply(op, t, a, b)
  if op == "+" then return a + b end
  if op == "-" then return a - b end
  if op == "*" then return a * b end
  if op == "&" then return a & b end
  if op == "|" then return a | b end
  if op == "^" then return a ~ b end
  local shift = b & (8 * t.size - 1)
  if op == "<<" then return a << shift end
  if op == ">>" then return t.is_signed and a < 0 and ~(~a >> shift) or a >> shift end
  if b == 0 then return nil end
  return op == "/" and quotient(t, a, b) or a - quotient(t, a, b) * b
end

local function truncated(x) return x < 0 and -floor(-x) or floor(x) end

local function extremes(a, b, c, d) return min(a, b, c, d), max(a, b, c, d) end

local RANGES = {
  ["+"] = function(a, b) return a.low + b.low, a.high + b.high end,
  ["-"] = function(a, b) return a.low - b.high, a.high - b.low end,
  ["*"] = function(a, b) return extremes(a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high) end,
  ["/"] = function(a, b)
    if b.low <= 0 then return end
    local low, high = extremes(a.low / b.low, a.low / b.high, a.high / b.low, a.high / b.high)
    if max(-a.low, a.high) < 2.0 ^ 52 then return truncated(low), truncated(high) end
  end,
  ["%"] = function(a, b)
    if b.low <= 0 then return end
    if a.low == a.high and b.low == b.high then return math.fmod(a.low, b.low), math.fmod(a.low, b.low) end
    return a.low < 0 and 1 - b.high or 0, max(0, min(a.high, b.high - 1))
  end,
  ["&"] = function(a, b)
    if a.low >= 0 or b.low >= 0 then return 0, min(a.low >= 0 and a.high or b.high, b.low >= 0 and b.high or a.high) end
  end,
  ["|"] = function(a, b)
    if a.low >= 0 and b.low >= 0 then return 0, a.high + b.high end
  end,
  ["<<"] = function(a, b)
    if b.low >= 0 and b.high < 31 and a.low >= 0 then return a.low * 2 ^ b.low, a.high * 2 ^ b.high end
  end,
  [">>"] = function(a, b)
    if b.low >= 0 and b.high < 32 and a.low >= 0 then return floor(a.low / 2 ^ b.high), floor(a.high / 2 ^ b.low) end
  end,
  min = function(a, b) return min(a.low, b.low), min(a.high, b.high) end,
  max = function(a, b) return max(a.low, b.low), max(a.high, b.high) end,
  abs = function(a) return 0, max(-a.low, a.high) end,
}
RANGES["^"] = RANGES["|"]

--- The least and the greatest result of an operator or a function, if nothing wraps; or nothing.
---@param name string
---@param a { low: number, high: number }
---@param b { low: number, high: number }?
---@return number?, number?
function integers.range(name, a, b)
  if RANGES[name] then return RANGES[name](a, b) end
end

--- Whether a comparison holds for all values in the ranges, or for none; otherwise nil.
---@param op "<"|"<="|"=="|"!="
---@param a Node
---@param b Node
---@return boolean?
function integers.decide(op, a, b)
  if op == "<" or op == "<=" then
    if a.high < b.low or op == "<=" and (a.high == b.low or a == b) then return true end
    if a.low > b.high or op == "<" and (a.low == b.high or a == b) then return false end
  elseif a.high < b.low or a.low > b.high then
    return op == "!="
  elseif a == b or a.low == b.high and a.high == b.low then
    return op == "=="
  end
end

return integers
