-- A template at one shape: its arguments, their sizes, and whether the device can hold them.
local constructors = require "constructors"
local errors = require "errors"
local json = require "json"
local shape = require "shape"
local values = require "values"

local problem = {}

local MOST_ARGUMENTS = 64
local DEFAULT_TOLERANCE = { f32 = 2e-5, f64 = 1e-12 }
local DEFAULT_CHANGE = 1e-3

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
    seen[argument.name], writes = true, writes or argument.role == "output" or argument.role == "inout"
  end
  if not writes then fail("`args` has no output or inout, so there is nothing to verify") end
  return list
end

local function element_count(argument, text)
  if values.index_of(argument.extents, 0) then return 0 end
  local count = 1
  for _, extent in ipairs(argument.extents) do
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

local function check_fit(template, result, device)
  local total = 0.0
  for _, argument in ipairs(result.args) do
    if argument.type == "f64" and not device.has_f64 then
      errors.refuse("unsupported", "'%s' is f64, which is unsupported on %s: it has no double precision%s",
        argument.name, device.name, suggest_single(template, result.s))
    end
    if argument.bytes > device.max_buffer_bytes then
      errors.refuse("unsupported", "%s does not fit %s: '%s' takes %s, and its largest buffer is %s", result.text,
        device.name, argument.name, gibibytes(argument.bytes), gibibytes(device.max_buffer_bytes))
    end
    total = total + argument.bytes
  end
  if total > device.memory_bytes then
    errors.refuse("unsupported", "%s does not fit %s: the arguments take %s, and it has %s", result.text,
      device.name, gibibytes(total), gibibytes(device.memory_bytes))
  end
end

local function sized(argument, text)
  local count = element_count(argument, text)
  return {
    name = argument.name, role = argument.role, type = argument.type.name, extents = argument.extents,
    count = count, bytes = count * argument.type.size, stated = argument,
  }
end

local function add_data(a)
  local fills, argument, usual = require "fills", a.stated, DEFAULT_TOLERANCE[a.type]
  local tolerance = argument.tolerance or { relative = usual, typical = usual, change = DEFAULT_CHANGE }
  a.fill, a.edge = fills.compile(argument.fill, argument), argument.edge and fills.compile(argument.edge, argument)
  a.supplied = argument.fill and argument.fill.is_supplied and 1 or 0
  a.absolute, a.relative, a.typical = tolerance.absolute or 0, tolerance.relative or 0, tolerance.typical or 0
  a.least, a.total = tolerance.least or 0, tolerance.total or 0
  a.change = a.role == "inout" and argument.type.is_float and tolerance.change or 0
  a.independent, a.repeatable = argument.independent and 1 or 0, argument.repeatable and 1 or 0
end

local function without_lines(fill) return { fill.given, (string.gsub(fill.code, "#line[^\n]*", "")) } end

-- Stored trials hold a hash of this, so what it gives for a template must never change. Anything
-- new is added only for the arguments that it affects.
local function identity_of(a)
  local fill = without_lines(a.fill)
  local identity = { a.role, a.type, a.count, fill[1], fill[2], a.absolute, a.relative, a.typical }
  local has_more = a.least + a.total > 0 or a.stated.tolerance and a.change > 0
  if has_more or a.relative > 0 and not a.stated.type.is_float then identity[9] = { a.least, a.total, a.change } end
  return identity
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

--- What a plan needs.
---@param template table
---@param device table a strict view
---@param text string a shape
---@return table
function problem.new(template, device, text)
  local s = shape.parse(template, text)
  local result = { s = s, view = values.strict(s, "shape key"), args = {}, positions = {} }
  result.text = shape.text(template, s)
  if template.accepts then
    local accepted, reason = template.accepts(result.view, device)
    if not accepted then
      errors.refuse("shape", "%s does not accept %s%s", template.name, result.text,
        reason and ": " .. tostring(reason) or "")
    end
  end
  for i, argument in ipairs(problem.arguments(template, s)) do
    result.args[i], result.positions[argument.name] = sized(argument, result.text), i
  end
  check_fit(template, result, device)
  return result
end

--- Adds what only the tuner needs: data, tolerances, and the work of a call.
---@param template table
---@param result table
---@return table result
function problem.complete(template, result)
  local identity, hard_identity = {}, {}
  for i, a in ipairs(result.args) do
    add_data(a)
    identity[i], hard_identity[i] = identity_of(a), { a.independent, a.edge and without_lines(a.edge) or false }
  end
  result.json, result.identity = shape.json(template, result.s), json.encode(identity)
  result.hard_identity = json.encode(hard_identity)
  result.flops, result.bytes = work(template, result.view)
  return result
end

return problem
