-- How a template declares and passes each argument of a captured launch.
local lists = require "kwhet.rewriter.tree.lists"
local refusal = require "kwhet.rewriter.tree.refusal"
local spelling = require "kwhet.rewriter.draft.spelling"
local types = require "kwhet.rewriter.tree.types"

local quoted, listed = spelling.quoted, spelling.listed

---@class CapturedArgument
---@field kind "value"|"nothing"|"buffer"|"image"|"sampler" "nothing" is local memory, or a null pointer
---@field bytes integer
---@field same_as integer the position of the first argument that is the same object
---@field overlapping integer a bit for each other earlier one that shares memory with it
---@field varies boolean between launches
---@field value string? its bytes
---@field f32 number[]? the range of its numbers, were they of that type; `f16` and `f64` are alike
---@field format integer[] an image's type, order and channel type, as OpenCL numbers them
---@field extents integer[] the width first
---@field sampling integer[] whether a sampler is normalized, its addressing and its filter

---@class CapturedParameter
---@field name string
---@field binding string what the launch passes
---@field facts string all that a launch must agree in
---@field size integer? the value of a key of the shape
---@field declaration string? as an argument of the template
---@field real string? the same without random data
---@field needs_data boolean?

-- By OpenCL's numbers.
local RANKS = { [0x10F1] = 2, [0x10F2] = 3 }
local ORDERS = { [0x10B0] = "", [0x10B2] = "x2", [0x10B5] = "x4", [0x10B6] = "x4" }
local BGRA, LAST_NORMALIZED, LINEAR = 0x10B6, 0x10D3, 0x1141
local CHANNELS = {
  [0x10D0] = "i8", [0x10D1] = "i16", [0x10D2] = "u8", [0x10D3] = "u16", [0x10D7] = "i8", [0x10D8] = "i16",
  [0x10D9] = "i32", [0x10DA] = "u8", [0x10DB] = "u16", [0x10DC] = "u32", [0x10DD] = "f16", [0x10DE] = "f32",
}
local ADDRESSING = {
  [0x1130] = "none", [0x1131] = "clamp_to_edge", [0x1132] = "clamp", [0x1133] = "repeat", [0x1134] = "mirrored_repeat",
}

local SUPPLIED = "supplied()"
local SMALL_INTEGERS =
  { u8 = "integers(0, 255)", i8 = "integers(-128, 127)", u16 = "integers(0, 65535)", i16 = "integers(-32768, 32767)" }

-- Random numbers in the range of the real ones, so that they take the kernel's usual paths.
local function random_fill(given, number)
  if not number:find("^f") then return SMALL_INTEGERS[number] or "integers(0, 100)" end
  local low, high = table.unpack(given[number] or { 0, 0 })
  low, high = tonumber(("%.2g"):format(low)), tonumber(("%.2g"):format(high))
  if low == high then
    low, high = math.min(low, 0), low == 0 and 1 or math.max(high, 0)
  end
  return ("uniform(%s, %s)"):format(low, high)
end

-- An array that is only written is an inout all the same, since a kernel may write a part of it.
local function declare_array(p, given, use, type_text, number, extents)
  local role = use.is_written and "inout" or "input"
  local head = ("%s(%s, %s, %s"):format(role, quoted(p.name), type_text, listed(extents))
  local function with(fill)
    return ("%s, { %s })"):format(head, use.is_read and "fill = " .. fill or "repeatable = true")
  end
  p.facts, p.needs_data = head, use.is_read
  if not use.is_read and not use.is_written then
    p.declaration, p.real = head .. ")", head .. ")"
  else
    p.declaration, p.real = with(number and not use.steers and random_fill(given, number) or SUPPLIED), with(SUPPLIED)
  end
end

local function describe_image(p, given, use)
  local rank, lanes, channel = RANKS[given.format[1]], ORDERS[given.format[2]], CHANNELS[given.format[3]]
  if not (rank and lanes and channel) then refusal.raise(nil, "a template cannot describe the image `%s`", p.name) end
  local options = lists.join(
    { given.format[3] <= LAST_NORMALIZED and "normalized = true" or nil },
    { given.format[2] == BGRA and 'order = "bgra"' or nil }
  )
  local type_text = ("image(%s%s)"):format(quoted(channel .. lanes), options[1] and ", " .. listed(options) or "")
  declare_array(p, given, use, type_text, channel, lists.count(rank, function(i) return given.extents[rank - i] end))
end

-- Bytes that are only accessed as some other numbers are taken for those, which lets floats be compared as floats.
local function element_of(use)
  local declared = use.type.to
  while declared.kind == "array" do
    declared = declared.of
  end
  if declared.size and declared.size > 1 then return declared end
  return use.scalar or declared.size and declared or types.uchar
end

local function describe_buffer(p, given, use, structs)
  local is_null = given.kind == "nothing" or given.kind == "value" and not given.value:find("[^\0]")
  if given.kind ~= "buffer" and not is_null then
    refusal.raise(nil, "`%s` is memory that an extension has made", p.name)
  end
  local element = element_of(use)
  local type_text, count = spelling.type(element, structs), is_null and 0 or given.bytes // element.size
  if count == 0 then
    p.declaration = ("input(%s, %s, { 0 })"):format(quoted(p.name), type_text)
    p.real, p.facts = p.declaration, p.declaration
    return
  end
  declare_array(p, given, use, type_text, element.scalar and element.scalar.short, { count })
end

local function describe_sampler(p, given)
  local address = given.kind == "sampler" and ADDRESSING[given.sampling[2]]
    or refusal.raise(nil, "a template cannot describe the sampler `%s`", p.name)
  p.declaration = ("scalar(%s, sampler { normalized = %s, address = %s, filter = %s })"):format(
    quoted(p.name),
    given.sampling[1] ~= 0,
    quoted(address),
    quoted(given.sampling[3] == LINEAR and "linear" or "nearest")
  )
  p.real, p.facts = p.declaration, p.declaration
end

-- The lowest byte comes first.
local function integer_of(bytes, t)
  local value = 0
  for i = #bytes, 1, -1 do
    value = value << 8 | bytes:byte(i)
  end
  local is_negative = t.is_signed and #bytes < 8 and bytes:byte(-1) >= 128
  return is_negative and value - (1 << 8 * #bytes) or value
end

local function describe_scalar(p, given, use, structs)
  local t = use.type
  if given.kind ~= "value" or given.bytes ~= t.size then
    refusal.raise(nil, "the program passes %d bytes for `%s`, which Clang reads as another type", given.bytes, p.name)
  end
  local value = use.is_size and not given.varies and integer_of(given.value, t)
  if value and (value >= 0 or t.is_signed) then
    p.size = value >= 0 and value or nil
    p.binding, p.facts = ("%s(%s)"):format(t.short, p.size and spelling.key(p.name) or value), value
    return
  end
  p.declaration = ("scalar(%s, %s, { fill = %s })"):format(quoted(p.name), spelling.type(t, structs), SUPPLIED)
  p.real, p.facts, p.needs_data = p.declaration, p.declaration, true
end

-- An object that is passed twice is one argument of the template, with the uses of both parameters.
local function merge_twins(arguments, uses)
  for i, given in ipairs(arguments) do
    local first, use = uses[given.same_as], uses[i]
    if first ~= use then
      first.is_read, first.is_written = first.is_read or use.is_read, first.is_written or use.is_written
      first.steers = first.steers or use.steers or first.scalar ~= use.scalar
    end
  end
  for i, given in ipairs(arguments) do
    for j = 1, i - 1 do
      local is_written = uses[given.same_as].is_written or uses[arguments[j].same_as].is_written
      if given.overlapping >> (j - 1) & 1 == 1 and is_written then
        refusal.raise(nil, "`%s` and `%s` overlap, and one is written", uses[j].name, uses[i].name)
      end
    end
  end
end

--- The result also has the definitions of its `structs`.
---@param arguments CapturedArgument[]
---@param uses Uses
---@return CapturedParameter[]
return function(arguments, uses)
  local parameters = { structs = {} }
  merge_twins(arguments, uses)
  for i, given in ipairs(arguments) do
    local use = uses[i]
    local p, kind = { name = use.name, binding = quoted(uses[given.same_as].name), facts = "" }, use.type.kind
    if kind == "pointer" and use.type.space == "local" then
      p.binding = ('local_memory("u8", %d)'):format(given.bytes)
    elseif given.same_as == i then
      local describe = kind == "pointer" and describe_buffer
        or kind == "image" and describe_image
        or kind == "sampler" and describe_sampler
        or describe_scalar
      describe(p, given, use, parameters.structs)
    end
    parameters[i] = p
  end
  if not lists.find(parameters, function(p) return p.declaration and p.declaration:find("^inout") end) then
    refusal.raise(nil, "it writes to no array")
  end
  return parameters
end
