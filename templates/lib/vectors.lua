-- Vector types, and their loads and stores. A width of 1 is the scalar type. Elements of f16 and bf16 become
-- f32 as they are loaded, and a complex element takes two of OpenCL's lanes.
local numbers = require "kwhet.numbers"

local vectors = {}

---@class Vector
---@field name string such as "float4"
---@field scalar string such as "float"
---@field stored string what pointers point to: the same, or "half" for f16 and "ushort" for bf16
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
  local wide, info = numbers.wide(type_name), type_info(type_name)
  local v = { name = ctype(wide, width), scalar = ctype(wide), stored = ctype(type_name), width = width }
  v.size, v.is_complex = sizeof(info.lane), info.kind == "complex"
  if wide ~= type_name then
    v.narrow, v.is_aligned = type_name, aligned and not device.is_cpu
    v.needs_copies = type_name == "f16" and width > 1 and device.is_cpu
    -- NVIDIA's compiler splits vloada_halfn and vstorea_halfn into single accesses, so it converts a private copy.
    v.moves_bits = type_name == "f16" and v.is_aligned and device.compute_capability > 0
    return setmetatable(v, Vector)
  end
  v.number = v.is_complex and ctype(info.lane)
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
  return math.max(1, math.min(16, bytes // numbers.wide_size(type_name)))
end

-- PoCL 3.1 crashes in vload_halfn and vstore_halfn unless the vector is aligned. So a CPU converts a private copy.
local HALF_COPIES = [[
float# load_half#(global const half *from) {
  const ushort# bits = vload#(0, (global const ushort *)from);
  return vload_half#(0, (private const half *)&bits);
}

void store_half#(float# value, global half *to) {
  ushort# bits;
  vstore_half#_rte(value, 0, (private half *)&bits);
  vstore#(bits, 0, (global ushort *)to);
}]]

--- What must stand once at the top of a source that loads or stores; often nothing.
---@return string
function Vector:declaration()
  if self.needs_copies then return (HALF_COPIES:gsub("#", self.width)) end
  if not self.needs_typedef then return "" end
  return ("typedef %s __attribute__((aligned(%d))) %s;"):format(self.name, self.size, self.pointee)
end

local function address(pointer, offset)
  if offset == 0 then return pointer end
  if type(offset) == "number" and offset < 0 then return pointer .. " - " .. -offset end
  return pointer .. " + " .. offset
end

-- The bits of a narrow vector, as something to read or assign; or nil if it is not aligned.
local function bits_at(v, width, pointer, offset)
  if width == 1 then return ("%s[%s]"):format(pointer, offset) end
  return v.is_aligned and ("*(global ushort%d *)(%s)"):format(width, address(pointer, offset)) or nil
end

local function load_narrow(v, width, pointer, offset)
  local N, at = width > 1 and width or "", address(pointer, offset)
  if v.needs_copies and width > 1 then return ("load_half%d(%s)"):format(width, at) end
  if v.moves_bits and width > 1 then
    local text = "({ const ushort%d half_bits = %s; vload_half%d(0, (const half *)&half_bits); })"
    return text:format(width, bits_at(v, width, pointer, offset), width)
  end
  if v.narrow == "f16" then return ("vload%s_half%s(0, %s)"):format(v.is_aligned and width > 1 and "a" or "", N, at) end
  local bits = bits_at(v, width, pointer, offset) or ("vload%d(0, %s)"):format(width, at)
  return ("as_float%s(convert_uint%s(%s) << 16)"):format(N, N, bits)
end

-- To the nearest, and ties to even. A NaN must not carry into the sign.
local ROUND_TO_BF16 = "convert_ushort#(select((wide_bits + 0x7fff + (wide_bits >> 16 & 1)) >> 16, (uint#)0x7fc0, "
  .. "(wide_bits & 0x7fffffff) > 0x7f800000))"

local function store_narrow(v, width, pointer, offset, value)
  local N, at = width > 1 and width or "", address(pointer, offset)
  value = ("(float%s)(%s)"):format(N, value)
  if v.needs_copies and width > 1 then return ("store_half%d(%s, %s);"):format(width, value, at) end
  if v.moves_bits and width > 1 then
    local text = "{ ushort%d half_bits; vstore_half%d_rte(%s, 0, (half *)&half_bits); %s = half_bits; }"
    return text:format(width, width, value, bits_at(v, width, pointer, offset))
  end
  if v.narrow == "f16" then
    return ("vstore%s_half%s_rte(%s, 0, %s);"):format(v.is_aligned and width > 1 and "a" or "", N, value, at)
  end
  local rounded, to = (ROUND_TO_BF16:gsub("#", N)), bits_at(v, width, pointer, offset)
  local store = to and to .. " = " .. rounded or ("vstore%d(%s, 0, %s)"):format(width, rounded, at)
  return ("{ const uint%s wide_bits = as_uint%s(%s); %s; }"):format(N, N, value, store)
end

-- The width and the pointer that vloadn and vstoren take.
local function in_lanes(v, pointer, offset)
  if not v.is_complex then return v.width, address(pointer, offset) end
  return 2 * v.width, ("(global %s *)(%s)"):format(v.number, address(pointer, offset))
end

--- An expression for the single element `pointer[offset]`.
---@param pointer string to global scalars
---@param offset string|integer
---@return string
function Vector:read(pointer, offset)
  return self.narrow and load_narrow(self, 1, pointer, offset) or ("%s[%s]"):format(pointer, offset)
end

--- A statement that stores the single element `value` there.
---@param pointer string to global scalars
---@param offset string|integer
---@param value string
---@return string
function Vector:write(pointer, offset, value)
  if self.narrow then return store_narrow(self, 1, pointer, offset, value) end
  return ("%s[%s] = %s;"):format(pointer, offset, value)
end

--- An expression for the vector at `pointer[offset]`.
---@param pointer string to global scalars
---@param offset string|integer
---@return string
function Vector:load(pointer, offset)
  if self.width == 1 then return self:read(pointer, offset) end
  if self.narrow then return load_narrow(self, self.width, pointer, offset) end
  if self.pointee then return ("*(global const %s *)(%s)"):format(self.pointee, address(pointer, offset)) end
  return ("vload%d(0, %s)"):format(in_lanes(self, pointer, offset))
end

--- A statement that stores `value` at `pointer[offset]`.
---@param pointer string to global scalars
---@param offset string|integer
---@param value string
---@return string
function Vector:store(pointer, offset, value)
  if self.width == 1 then return self:write(pointer, offset, value) end
  if self.narrow then return store_narrow(self, self.width, pointer, offset, value) end
  if self.pointee then return ("*(global %s *)(%s) = %s;"):format(self.pointee, address(pointer, offset), value) end
  local lanes, at = in_lanes(self, pointer, offset)
  return ("vstore%d(%s, 0, %s);"):format(lanes, value, at)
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
function Vector:lane(name, i)
  if self.width == 1 then return name end
  return self.is_complex and ("%s.s%x%x"):format(name, 2 * i, 2 * i + 1) or ("%s.s%x"):format(name, i)
end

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
