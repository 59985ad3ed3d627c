-- The types that a template makes for itself: structs, images and samplers.
local constructors = require "constructors"
local errors = require "errors"
local types = require "types"
local values = require "values"

local fail, show = errors.fail, values.show

local composites = {}

local MOST_PARTS, MOST_BYTES = 256, 1 << 16

local function round_up(size, step) return -(-size // step) * step end

function composites.field(name, type_name, options)
  constructors.check_name(name, "field")
  options = constructors.check_options(options, "option of field", { "count", "fill", "edge", "tolerance" })
  constructors.check_data_options(options)
  local element, count = types.get(type_name), options.count
  if not element.align then fail("the field '%s' cannot be an image or a sampler", name) end
  if count ~= nil and not (values.whole(count) and count >= 1 and count <= MOST_BYTES) then
    fail("the count of '%s' must be a whole number from 1 to %d, but is %s", name, MOST_BYTES, show(count))
  end
  local own = { fill = options.fill, edge = options.edge, tolerance = constructors.check_tolerance(options.tolerance) }
  return constructors.make("field", { name = name, type = element, count = values.whole(count), options = own })
end

-- An inner field's own options come before those of the field that holds it.
local function add_part(parts, field, inner, name, offset, lanes)
  local options = {}
  for _, from in ipairs { field.options, inner.options or {} } do
    for key, value in next, from do options[key] = value end
  end
  if #parts == MOST_PARTS then fail("a struct can have at most %d fields, with those of inner ones", MOST_PARTS) end
  parts[#parts + 1] = {
    name = inner.name == "" and name or name .. "." .. inner.name, type = inner.type, offset = offset + inner.offset,
    lanes = lanes, is_complex = inner.is_complex, options = options,
  }
end

-- An array of numbers, or of vectors without padding, is one part.
local function add_parts(parts, field, offset)
  local inner, count = types.parts(field.type), field.count or 1
  if field.type.kind ~= "struct" and inner[1].lanes * inner[1].type.size == field.type.size then
    return add_part(parts, field, inner[1], field.name, offset, count * inner[1].lanes)
  end
  for i = 0, count - 1 do
    local name = field.count and string.format("%s[%d]", field.name, i) or field.name
    for _, part in ipairs(inner) do add_part(parts, field, part, name, offset + i * field.type.size, part.lanes) end
  end
end

--- A struct whose fields lie as OpenCL C lays them out.
function composites.struct(name, list, options)
  constructors.check_name(name, "struct")
  if types.find(name) then fail("a struct cannot be called '%s', which is a type already", name) end
  if type(list) ~= "table" or #list == 0 then fail("'%s' needs a list of at least one field(...)", name) end
  local aligned = constructors.check_options(options, "option of struct", { "aligned" }).aligned
  if aligned ~= nil and not values.index_of({ 1, 2, 4, 8, 16, 32, 64, 128 }, aligned) then
    fail("`aligned` must be a power of two up to 128, but is %s", show(aligned))
  end
  local record = {
    name = name, ctype = name, kind = "struct", aligned = values.whole(aligned), fields = {}, parts = {},
  }
  local size, align = 0, record.aligned or 1
  for i, field in ipairs(list) do
    if constructors.kind_of(field) ~= "field" then fail("entry %d of '%s' must come from field(...)", i, name) end
    if values.index_of(values.names(record.fields), field.name) then fail("'%s' has '%s' twice", name, field.name) end
    local offset = round_up(size, field.type.align)
    record.fields[i] = { name = field.name, type = field.type, count = field.count, offset = offset }
    size, align = offset + (field.count or 1) * field.type.size, math.max(align, field.type.align)
    if size > MOST_BYTES then fail("a struct can take at most %d KiB", MOST_BYTES >> 10) end
    add_parts(record.parts, field, offset)
  end
  record.size, record.align = round_up(size, align), align
  return types.register(record)
end

--- The OpenCL C that defines a struct, after any inner ones. It may stand more than once in a source.
function composites.typedef(given)
  local element = types.get(given)
  if element.kind ~= "struct" then return "" end
  local before, lines = {}, {}
  for i, field in ipairs(element.fields) do
    local lane = field.type.lane or field.type
    -- A device without arithmetic in f16 allows `half` only behind a pointer.
    local ctype = lane.is_narrow and "ushort" .. (field.type.lanes or "") or field.type.ctype
    before[i] = field.type.kind == "struct" and composites.typedef(field.type) or ""
    lines[i] = string.format("  %s %s%s;\n", ctype, field.name, field.count and "[" .. field.count .. "]" or "")
  end
  local guard, attribute = "KWHET_HAS_" .. element.name, ""
  if element.aligned then attribute = string.format("__attribute__((aligned(%d))) ", element.aligned) end
  return string.format("%s#ifndef %s\n#define %s\ntypedef struct %s{\n%s} %s;\n#endif\n", table.concat(before), guard,
    guard, attribute, table.concat(lines), element.name)
end

local function pack_list(list, element, count, what)
  if type(list) ~= "table" or #list ~= count then fail("%s needs a list of %d values", what, count) end
  local bytes = {}
  for i = 1, count do bytes[i] = types.pack(list[i], element) end
  return table.concat(bytes)
end

local function padded(bytes, size) return bytes .. string.rep("\0", size - #bytes) end

--- The bytes of a list of lanes, or of a table with a value for each field. Padding is zero.
---@param value any
---@param element Type
---@return string
function composites.pack(value, element)
  if element.lanes then return padded(pack_list(value, element.lane, element.lanes, element.name), element.size) end
  if not element.fields then fail("an image or a sampler must be one of the caller's arguments") end
  if type(value) ~= "table" then fail("%s needs a table of its fields, but got %s", element.name, show(value)) end
  values.check_fields(value, "field of " .. element.name, values.names(element.fields))
  local bytes = ""
  for _, field in ipairs(element.fields) do
    local given, what = value[field.name], "the field '" .. field.name .. "'"
    if given == nil then fail("%s of %s has no value", what, element.name) end
    bytes = padded(bytes, field.offset)
      .. (field.count and pack_list(given, field.type, field.count, what) or types.pack(given, field.type))
  end
  return padded(bytes, element.size)
end

local function check_word(options, key, words)
  if options[key] == nil then return words[1] end
  return words[values.index_of(words, options[key]) or fail(errors.unknown("value of " .. key, options[key], words))]
end

function composites.image(pixel_name, options)
  options = constructors.check_options(options, "option of image", { "normalized", "order" })
  local pixel = types.get(pixel_name)
  local lane, lanes = pixel.lane or pixel, pixel.lanes or 1
  local is_integer = lane.kind == "signed" or lane.kind == "unsigned"
  local has_channel = is_integer and lane.size <= 4 or lane.name == "f32" or lane.name == "f16"
  if not has_channel or not values.index_of({ 1, 2, 4 }, lanes) then
    fail("a pixel is 1, 2 or 4 of f32, f16 or an integer of up to 32 bits, which %s is not", pixel.name)
  end
  local normalized = check_word(options, "normalized", { false, true })
  local order = check_word(options, "order", { "rgba", "bgra" })
  if normalized and not (is_integer and lane.size <= 2) then fail("only integers of 8 or 16 bits can be normalized") end
  if order == "bgra" and (lanes ~= 4 or lane.size ~= 1) then fail("only a pixel of four bytes can be in bgra order") end
  return types.register {
    name = "image of " .. pixel.name, kind = "image", size = pixel.size, parts = {},
    pixel = pixel, normalized = normalized, order = order,
  }
end

function composites.sampler(options)
  options = constructors.check_options(options, "option of sampler", { "normalized", "address", "filter" })
  local record = {
    name = "sampler", ctype = "sampler_t", kind = "sampler", size = string.packsize("T"), parts = {},
    normalized = check_word(options, "normalized", { false, true }),
    address = check_word(options, "address", { "clamp_to_edge", "clamp", "none", "repeat", "mirrored_repeat" }),
    filter = check_word(options, "filter", { "nearest", "linear" }),
  }
  if string.find(record.address, "repeat") and not record.normalized then
    fail("a sampler that repeats needs `normalized = true`")
  end
  return types.register(record)
end

return composites
