-- Why a kernel cannot be read, or why a pass does not apply to it.
local refusal = {}

---@class Refusal
---@field place string? the user's "file:line"
---@field reason string

--- Abandons the work under the nearest `refusal.catch`.
---@param place string?
---@param reason string a format
function refusal.raise(place, reason, ...) error({ place = place, reason = reason:format(...) }, 0) end

--- The result of `fn(...)`, or nil and the refusal that it raised. Any other error goes on up.
---@param fn function
---@return any, Refusal?
function refusal.catch(fn, ...)
  local finished, result = pcall(fn, ...)
  if finished then return result end
  if type(result) ~= "table" or not result.reason then error(result, 0) end
  return nil, result
end

---@param why Refusal
---@return string
function refusal.text(why) return (why.place and why.place .. ": " or "") .. why.reason end

return refusal
