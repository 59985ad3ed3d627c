-- A template at one shape: its arguments, their sizes, and whether the device can hold them.
local constructors = require "constructors"
local errors = require "errors"
local json = require "json"
local shape = require "shape"
local values = require "values"

local problem = {}

local MOST_ARGUMENTS = 64

--- What follows a shape to make it that of unaligned calls, as in generator/problem.h.
problem.UNALIGNED = " (unaligned)"

local function is_leading(template, name)
  local key = template.key_named[name]
  return key and key.is_leading
end

--- Calls the template's `args`, and checks the list that it returns.
---@param template table
---@param s table
---@return table[]
function problem.arguments(template, s)
  local list, seen, writes = template.args(values.strict(s, "shape key")), {}, false
  local function fail(...) errors.fail_at(errors.place_of(template.args), ...) end
  if type(list) ~= "table" then fail("`args` must return a list, but returns %s", values.show(list)) end
  if #list > MOST_ARGUMENTS then fail("more than %d arguments", MOST_ARGUMENTS) end
  for i = 1, #list do
    local argument = list[i]
    if constructors.kind_of(argument) ~= "argument" then
      fail("argument %d must come from scalar, input, output or inout", i)
    end
    if seen[argument.name] then fail("two arguments are called '%s'", argument.name) end
    if argument.leading ~= nil and not is_leading(template, argument.leading) then
      fail("`leading` of '%s' must name a key from leading(...), but is %s", argument.name,
        values.show(argument.leading))
    end
    seen[argument.name], writes = true, writes or argument.role == "output" or argument.role == "inout"
  end
  if not writes then fail("`args` has no output or inout, so there is nothing to verify") end
  return list
end

local function product(argument, extents, text)
  if values.index_of(extents, 0) then return 0 end
  local count = 1
  for _, extent in ipairs(extents) do
    if count > math.maxinteger // argument.type.size // extent then
      errors.refuse("shape", "at %s, the size of '%s' overflows 63 bits", text, argument.name)
    end
    count = count * extent
  end
  return count
end

local function gibibytes(bytes) return string.format("%.2f GiB", bytes / (1 << 30)) end

local function suggest_single(template, s)
  local single = shape.in_single_precision(template, s)
  return single and "; try " .. single or ""
end

local function has_doubles(element)
  for _, part in ipairs(element.parts or {}) do
    if has_doubles(part.type) then return true end
  end
  return element.is_float and element.size == 8
end

local function check_image(argument, device)
  if not device.has_images then
    errors.refuse("unsupported", "'%s' is an image, and %s has none", argument.name, device.name)
  end
  local most = #argument.extents == 2 and device.max_image_2d or device.max_image_3d
  if math.max(table.unpack(argument.extents)) > most then
    errors.refuse("unsupported", "the image '%s' is %s, and no side of one can exceed %d on %s", argument.name,
      table.concat(argument.extents, " by "), most, device.name)
  end
end

local function check_fit(template, result, device)
  local total = 0.0
  for _, argument in ipairs(result.args) do
    if not device.has_f64 and has_doubles(argument.type) then
      errors.refuse("unsupported", "'%s' is %s, which is unsupported on %s: it has no double precision%s",
        argument.name, argument.type.name, device.name, suggest_single(template, result.s))
    end
    if argument.image then check_image(argument, device) end
    local bytes = argument.span or argument.bytes
    if bytes > device.max_buffer_bytes then
      errors.refuse("unsupported", "%s does not fit %s: '%s' takes %s, and its largest buffer is %s", result.text,
        device.name, argument.name, gibibytes(bytes), gibibytes(device.max_buffer_bytes))
    end
    total = total + argument.bytes
  end
  if total > device.memory_bytes then
    errors.refuse("unsupported", "%s does not fit %s: the arguments take %s, and it has %s", result.text,
      device.name, gibibytes(total), gibibytes(device.memory_bytes))
  end
end

-- The last row has no gap after it.
local function add_gaps(a, argument, pitch, text)
  local length = a.last_extent
  if pitch < length then
    errors.refuse("shape", "%s=%d is too small: the rows of '%s' have %d elements", argument.leading, pitch, a.name,
      length)
  end
  if a.count == 0 then return end
  a.pitch = pitch
  a.span = (product(argument, { a.count // length, pitch }, text) - pitch + length) * argument.type.size
end

local function sized(argument, s, text)
  local count = product(argument, argument.extents, text)
  local a = {
    name = argument.name, role = argument.role, type = argument.type, image = argument.image,
    extents = argument.extents, count = count, bytes = count * argument.type.size, stated = argument,
    last_extent = argument.leading and argument.extents[#argument.extents] or count,
  }
  if argument.leading and s[argument.leading] > 0 then add_gaps(a, argument, s[argument.leading], text) end
  return a
end

local function work(template, s)
  local result, where = template.work and template.work(s) or {}, template.work and errors.place_of(template.work)
  if type(result) ~= "table" then errors.fail_at(where, "`work` must return a table") end
  values.check_fields(result, "field of work", { "flops", "bytes" }, where)
  for key, value in next, result do
    if type(value) ~= "number" then errors.fail_at(where, "%s must be a number", key) end
  end
  return result.flops or 0, result.bytes or 0
end

-- A problem without its arguments. `reads_unaligned` becomes true once the template has asked about that.
local function accepted(template, device, s, text)
  local result = { s = s, text = text, alignment = template.alignment }
  result.view = values.strict(s, "shape key", function() result.reads_unaligned = true end, "unaligned")
  result.dense = s.dense == false and shape.dense(template, s) or nil
  for _, key in ipairs(template.keys) do
    if key.at_least and s[key.name] < shape.least(key, s) then
      errors.refuse("shape", "%s must be at least %d at %s", key.name, shape.least(key, s), text)
    end
  end
  if template.accepts then
    local accepts, reason = template.accepts(result.view, device)
    if not accepts then
      errors.refuse("shape", "%s does not accept %s%s", template.name, text, reason and ": " .. tostring(reason) or "")
    end
  end
  return result
end

--- What a plan needs.
---@param template table
---@param device table a strict view
---@param text string a shape
---@return table
function problem.new(template, device, text)
  local s = shape.parse(template, text)
  local result = accepted(template, device, s, shape.text(template, s))
  result.args, result.positions = {}, {}
  for i, argument in ipairs(problem.arguments(template, s)) do
    result.args[i], result.positions[argument.name] = sized(argument, s, result.text), i
  end
  check_fit(template, result, device)
  return result
end

--- The same problem for unaligned calls, which pass the same arguments.
---@param template table
---@param device table
---@param aligned table from `problem.new`
---@return table
function problem.unaligned(template, device, aligned)
  local s = {}
  for name, value in next, aligned.s do s[name] = value end
  s.unaligned = true
  local result = accepted(template, device, s, aligned.text .. problem.UNALIGNED)
  result.args, result.positions = aligned.args, aligned.positions
  return result
end

--- Adds what only the tuner needs: data, tolerances, and the work of a call.
---@param template table
---@param result table
---@return table result
function problem.complete(template, result)
  local identity, hard_identity = {}, {}
  for i, a in ipairs(result.args) do identity[i], hard_identity[i] = require("checks").add(a) end
  hard_identity[#hard_identity + 1] = template.alignment
  result.json, result.identity = shape.json(template, result.s), json.encode(identity)
  result.hard_identity = json.encode(hard_identity)
  result.flops, result.bytes = work(template, result.view)
  return result
end

return problem
