-- What the helpers in templates/lib get beyond a template's globals, as their `...`. It serves the rewriter, and may
-- change in any release.
local constructors = require "constructors"
local errors = require "errors"
local files = require "files"
local host = require "host"
local shape = require "shape"
local source = require "source"
local values = require "values"

local internals = {}

-- What every device has that kwhet runs on.
local USUAL_EXTENSIONS = "-all,+cl_khr_byte_addressable_store,+cl_khr_global_int32_base_atomics,"
  .. "+cl_khr_global_int32_extended_atomics,+cl_khr_local_int32_base_atomics,+cl_khr_local_int32_extended_atomics,"
  .. "+cl_khr_int64_base_atomics,+cl_khr_int64_extended_atomics,+cl_khr_3d_image_writes"

--- Build options as words, where quotes hold a word together, and -D, -U or -I is one with what follows it.
---@param options string
---@return string[]
function internals.words(options)
  local words, quote, is_open = {}, nil, false
  for c in string.gmatch(options, ".") do
    local is_space = not quote and string.find(c, "%s")
    if not is_open and not is_space then words[#words + 1] = "" end
    is_open = not is_space or is_open and string.find(words[#words], "^%-[DUI]$") ~= nil
    if c == quote or not quote and c == '"' then
      quote = not quote and c or nil
    elseif not is_space then
      words[#words] = words[#words] .. c
    end
  end
  return words
end

-- Only the extensions that the source mentions count, so that its tree is the same for most devices.
local function compiler_options(text, options, device)
  local extensions, list, seen =
    USUAL_EXTENSIONS .. (device.has_f64 and ",+cl_khr_fp64" or ""), {}, { cl_khr_fp64 = true }
  for name in string.gmatch(text, "%f[%w_]cl_[%w_]+") do
    if not seen[name] and string.find(" " .. device.extensions .. " ", " " .. name .. " ", 1, true) then
      extensions, list[#list + 1] = extensions .. ",+" .. name, "-D" .. name .. "=1"
    end
    seen[name] = true
  end
  -- Clang 14 declares vload_half, which every device has, only with this extension.
  if string.find(text, "_half", 1, true) and not seen.cl_khr_fp16 then extensions = extensions .. ",+cl_khr_fp16" end
  for _, word in ipairs(internals.words(options)) do
    local changes_meaning = string.find(word, "^%-[DU].")
      or string.find(word, "^%-cl%-std=CL")
      or word == "-cl-single-precision-constant"
      or word == "-cl-fast-relaxed-math"
    list[#list + 1] = changes_meaning and word or nil
  end
  local has_images = string.find(text, "__IMAGE_SUPPORT__", 1, true) and not device.has_images
  return table.concat({
    "-Xclang",
    "-cl-ext=" .. extensions,
    "-D__OPENCL_VERSION__=120",
    has_images and "-U__IMAGE_SUPPORT__" or "-D__IMAGE_SUPPORT__=1",
    table.unpack(list),
  }, "\n")
end

--- A kernel's source as the compiler gets it, and its syntax tree; or the reason why there is none.
---@param code { source: any, defines: any, options: any }
---@param p table
---@param s table
---@return { text: string, options: string, tree: string?, trouble: string? }
function internals.read(code, p, s)
  local is_list = type(code.source) == "table" and constructors.kind_of(code.source) ~= "text"
  local own = { source = is_list and code.source or { code.source }, defines = code.defines, options = code.options }
  local whole = source.expand(source.context, own, p, s)
  local options = compiler_options(whole.text, whole.options, source.context.device)
  whole.tree, whole.trouble =
    host.tree("tree-" .. host.hash_code(whole.text .. "\n" .. options), whole.located, options)
  return whole
end

--- What `kwhet tune` has noted on how the kernel may be rewritten, a line each.
---@return string
function internals.notes() return host.derived("notes") or "" end

--- The one variant that the layer wants of a plain kernel, if it has said so.
---@param globals table a template's
---@return FrozenWinner?
function internals.frozen_winner(globals)
  local code = host.derived("frozen")
  return code and files.compile(code, "a frozen winner", globals)()
end

--- The device, which a template otherwise sees only in its functions.
---@return table
function internals.device() return source.context.device end

--- A source that is taken as it is, line for line.
---@param content string
---@param name string what a compiler's messages call it
---@return Text
function internals.verbatim(content, name)
  return constructors.make("text", { content = content, path = name, line = 1, is_verbatim = true })
end

internals.stands_for, internals.hash = errors.stands_for, host.hash_code

--- The first typical shape of a template that has yet to be checked, if it has a good one.
---@param t table
---@return table?
function internals.typical_shape(t)
  local template = { name = t.name, keys = t.shape or {}, typical = {} }
  local is_good, s = pcall(shape.parse, template, type(t.typical) == "table" and t.typical[1] or "")
  return is_good and values.strict(s, "shape key") or nil
end

--- Turns down a request that the template is not to blame for.
---@param message string
function internals.refuse(message) errors.refuse("invalid", "%s", message) end

return internals
