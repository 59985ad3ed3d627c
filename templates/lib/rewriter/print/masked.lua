-- The functions that a source needs for its loads and stores under a mask. Each has a portable form that goes lane by
-- lane, and is not inlined because that would be slow to build. Its branches are hard to predict, so x86 CPUs use their
-- own instructions where they have some.
local elements = require "kwhet.rewriter.print.elements"
local lists = require "kwhet.rewriter.tree.lists"
local types = require "kwhet.rewriter.tree.types"

local AVX_BYTES, AVX_WORDS = 32, 8
local AVX_TYPE = "#ifdef __AVX2__\ntypedef float avx_floats __attribute__((vector_size(32)));\n#endif"
local LOAD_COMMENT = "// The lanes that the mask has, and zero in the others.\n"
local STORE_COMMENT = "// Stores the lanes that the mask has.\n"

local function joined(a, pieces, is_store)
  if is_store then return table.concat(pieces, "\n  ") end
  return "return (" .. a.type.name .. ")(" .. table.concat(pieces, ",\n    ") .. ");"
end

local function one_lane(a, lane, is_store)
  local index, s = elements.lane_index(a, "at", lane), (".s%x"):format(lane)
  if is_store then return "if (mask" .. s .. ") " .. elements.store(a, "to", index, "value" .. s) .. ";" end
  return "mask" .. s .. " ? " .. elements.load(a, "from", index) .. " : 0"
end

local function avx_gather(a, first, lanes)
  local offsets = a.stride and lists.count(AVX_WORDS, function(lane) return (first + lane) * a.stride end)
  local indices = offsets and "at + (int8)(" .. table.concat(offsets, ", ") .. ")" or "at" .. lanes
  local text = "as_%s8(__builtin_ia32_gatherd_ps256((float8)(0), (%s)from, %s, as_float8(mask%s), 4))"
  return text:format(a.scalar.name, elements.pointer_type(a, "float"), indices, lanes)
end

-- The part of the access that the vector register numbered `i` holds.
local function avx_piece(a, i, is_store)
  local width = AVX_BYTES // a.scalar.size
  local lanes = ".s" .. ("0123456789abcdef"):sub(i * width + 1, (i + 1) * width)
  if not elements.is_whole(a) then return avx_gather(a, i * width, lanes) end
  local mask = width == AVX_WORDS and "mask" .. lanes or "as_int8(convert_long4(mask" .. lanes .. "))"
  local address = ("(%s)(%s + at) + %d"):format(elements.pointer_type(a, "avx_floats"), is_store and "to" or "from", i)
  if is_store then
    return ("__builtin_ia32_maskstoreps256(%s, %s, as_float8(value%s));"):format(address, mask, lanes)
  end
  return ("as_%s%d(__builtin_ia32_maskloadps256(%s, %s))"):format(a.scalar.name, width, address, mask)
end

local function with_avx(p, a, is_store)
  local size, registers = a.scalar.size, a.scalar.size * a.type.lanes // AVX_BYTES
  local has_instruction = elements.is_whole(a) and size >= 4 or not is_store and size == 4
  if not p.device.has_clang_builtins or not has_instruction or registers == 0 then return nil end
  if elements.is_whole(a) then p:define("avx_floats", AVX_TYPE) end
  return joined(a, lists.count(registers, function(i) return avx_piece(a, i, is_store) end), is_store)
end

local function shortcut_for_all_lanes(p, a, mask, is_store)
  if not elements.is_whole(a) then return "" end
  local test = "if (" .. p:lane_test("all", mask) .. "(mask)) "
  if not is_store then return test .. "return " .. elements.load_whole(p, a, "from + at") .. ";\n  " end
  return test .. "{\n    " .. elements.store_whole(p, a, "to + at", "value") .. ";\n    return;\n  }\n  "
end

local function name_of(a, is_store)
  local spacing = a.stride and (a.stride < 0 and "back" or "by") .. math.abs(a.stride) or "at"
  return table.concat({ is_store and "store" or "load", a.buffer.space, a.scalar.name .. a.type.lanes, spacing }, "_")
    .. (a.buffer.is_written and not is_store and "_written" or "")
end

--- Defines the function for such an access, and returns its name.
---@param p Printer
---@param a Access
---@param is_store boolean
---@return string
return function(p, a, is_store)
  local name, mask = name_of(a, is_store), types.vector(types.int, a.type.lanes)
  if p.defined[name] then return name end
  local pointer, index = elements.pointer_type(a, a.scalar.name), a.stride and "int" or mask.name
  local head = is_store and ("void %s(%sto, %s at, %s value, "):format(name, pointer, index, a.type.name)
    or ("%s %s(%sfrom, %s at, "):format(a.type.name, name, pointer, index)
  local function definition(body) return head .. mask.name .. " mask) {\n  " .. body .. "\n}" end
  local shortcut, native = shortcut_for_all_lanes(p, a, mask, is_store), with_avx(p, a, is_store)
  local lanes = lists.count(a.type.lanes, function(lane) return one_lane(a, lane, is_store) end)
  local text = (p.device.has_clang_builtins and "__attribute__((noinline)) " or "")
    .. definition(shortcut .. joined(a, lanes, is_store))
  if native then
    -- A masked store is slow on AMD's Zen 3 and older, so it keeps the shortcut.
    text = ("#ifdef __AVX2__\n%s\n#else\n%s\n#endif"):format(definition((is_store and shortcut or "") .. native), text)
  end
  p:define(name, (is_store and STORE_COMMENT or LOAD_COMMENT) .. text)
  return name
end
