-- Vector types, and their loads and stores. A width of 1 is the scalar type.
local vectors = {}

---@class Vector
---@field name string such as "float4"
---@field scalar string such as "float"
---@field width integer
local Vector = {}
Vector.__index = Vector

--- Vectors in global memory. `aligned` promises that each starts at a multiple of its width from
--- the start of its buffer.
---@param type_name string
---@param width integer
---@param device table
---@param aligned boolean?
---@return Vector
function vectors.new(type_name, width, device, aligned)
  local v = { name = ctype(type_name, width), scalar = ctype(type_name), width = width, size = sizeof(type_name) }
  -- A CPU's buffer can be any host memory, so nothing is assumed of it. On PoCL 3.1 a pointer of
  -- low alignment is 1.5 times as fast as vloadn.
  if width > 1 and device.is_cpu and device.has_clang_builtins then
    v.pointee, v.needs_typedef = "unaligned_" .. v.name, true
  elseif aligned and not device.is_cpu then
    v.pointee = v.name
  end
  return setmetatable(v, Vector)
end

--- The widest vector that the device handles in one instruction.
---@param type_name string
---@param device table
---@return integer
function vectors.native_width(type_name, device)
  local bytes = device.is_cpu and device.vector_bytes or 16
  return math.max(1, math.min(16, bytes // sizeof(type_name)))
end

--- What must stand once at the top of a source that loads or stores; often nothing.
---@return string
function Vector:declaration()
  if not self.needs_typedef then return "" end
  return ("typedef %s __attribute__((aligned(%d))) %s;"):format(self.name, self.size, self.pointee)
end

local function address(pointer, offset)
  if offset == 0 then return pointer end
  if type(offset) == "number" and offset < 0 then return pointer .. " - " .. -offset end
  return pointer .. " + " .. offset
end

--- An expression for the vector at `pointer[offset]`.
---@param pointer string to global scalars
---@param offset string|integer
---@return string
function Vector:load(pointer, offset)
  if self.width == 1 then return ("%s[%s]"):format(pointer, offset) end
  if self.pointee then return ("*(global const %s *)(%s)"):format(self.pointee, address(pointer, offset)) end
  return ("vload%d(0, %s)"):format(self.width, address(pointer, offset))
end

--- A statement that stores `value` at `pointer[offset]`.
---@param pointer string to global scalars
---@param offset string|integer
---@param value string
---@return string
function Vector:store(pointer, offset, value)
  if self.width == 1 then return ("%s[%s] = %s;"):format(pointer, offset, value) end
  if self.pointee then return ("*(global %s *)(%s) = %s;"):format(self.pointee, address(pointer, offset), value) end
  return ("vstore%d(%s, 0, %s);"):format(self.width, value, address(pointer, offset))
end

--- Like `store`, past the cache. It is for CPUs, and the address must be a multiple of the vector's size.
---@param pointer string to global scalars
---@param offset string|integer
---@param value string
---@return string
function Vector:stream(pointer, offset, value)
  return ("__builtin_nontemporal_store(%s, (global %s *)(%s));"):format(value, self.name, address(pointer, offset))
end

--- An expression for element `i`, from 0, of the vector variable `name`.
---@param name string
---@param i integer
---@return string
function Vector:lane(name, i) return self.width == 1 and name or ("%s.s%x"):format(name, i) end

--- An expression for the sum of the elements of the vector variable `name`, added in halves.
---@param name string
---@return string
function Vector:total(name)
  local function sum(first, gap)
    if gap == self.width then return self:lane(name, first) end
    return (gap == 1 and "%s + %s" or "(%s + %s)"):format(sum(first, 2 * gap), sum(first + gap, 2 * gap))
  end
  return sum(0, 1)
end

--- A vector of the expressions that `element(i)` gives for i from 0.
---@param element fun(i: integer): string|integer
---@return string
function Vector:build(element)
  local parts = {}
  for i = 1, self.width do parts[i] = tostring(element(i - 1)) end
  return self.width == 1 and parts[1] or ("(%s)(%s)"):format(self.name, table.concat(parts, ", "))
end

return vectors
