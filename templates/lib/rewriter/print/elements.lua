-- The text of an access to one element, or to adjacent ones as a vector, given the text of its address.
local types = require "kwhet.rewriter.tree.types"

local elements = {}

---@param a Access
---@param pointee string
---@return string
function elements.pointer_type(a, pointee)
  local buffer = a.buffer
  return buffer.space .. ((buffer.is_written or buffer.space == "constant") and " " or " const ") .. pointee .. " *"
end

---@param a Access
---@param pointer string
---@param index string
---@return string
function elements.load(a, pointer, index)
  return a.scalar == types.half and "vload_half(" .. index .. ", " .. pointer .. ")" or pointer .. "[" .. index .. "]"
end

---@param a Access
---@param pointer string
---@param index string
---@param value string
---@return string
function elements.store(a, pointer, index, value)
  if a.scalar == types.half then return "vstore_half(" .. value .. ", " .. index .. ", " .. pointer .. ")" end
  return pointer .. "[" .. index .. "] = " .. value
end

--- Whether its lanes can be accessed as one vector.
---@param a Access
---@return boolean
function elements.is_whole(a) return a.stride == 1 and a.scalar ~= types.half end

-- The vector at an address as something to assign to, if it can be. On PoCL 3.1 a pointer of low alignment is 1.5
-- times as fast as vloadn.
local function in_place(p, a, address)
  local pointee = a.type.name
  if not a.is_aligned then
    if not p.device.has_clang_builtins then return nil end
    pointee = "unaligned_" .. pointee
    p:define(pointee, ("typedef %s __attribute__((aligned(%d))) %s;"):format(a.type.name, a.scalar.size, pointee))
  end
  return "*(" .. elements.pointer_type(a, pointee) .. ")(" .. address .. ")"
end

---@param p Printer
---@param a Access
---@param address string
---@return string
function elements.load_whole(p, a, address)
  return in_place(p, a, address) or "vload" .. a.type.lanes .. "(0, " .. address .. ")"
end

---@param p Printer
---@param a Access
---@param address string
---@param value string
---@return string
function elements.store_whole(p, a, address, value)
  local place = in_place(p, a, address)
  return place and place .. " = " .. value or "vstore" .. a.type.lanes .. "(" .. value .. ", 0, " .. address .. ")"
end

--- The index of one lane, given that of the access.
---@param a Access
---@param index string
---@param lane integer
---@return string
function elements.lane_index(a, index, lane)
  if not a.stride then return ("%s.s%x"):format(index, lane) end
  local offset = lane * a.stride
  return offset == 0 and index or index .. (offset < 0 and " - " or " + ") .. math.abs(offset)
end

return elements
