-- How the tuner checks an argument: the data and the tolerance of each of its parts.
local errors = require "errors"
local fills = require "fills"
local types = require "types"

local checks = {}

-- By a float's precision. A narrow one is computed in f32, and its rounding may go either way.
local DEFAULT_TOLERANCE = { [8] = 2 ^ -7, [11] = 2 ^ -10, [24] = 2e-5, [53] = 1e-12 }
local DEFAULT_CHANGE = 1e-3

-- Where an input is all one value, a variant could ignore it or read the wrong element unnoticed. So its
-- hard data lies around that value. Integers may be positions, and are left alone.
local function varied(fill, argument, part)
  local value = fill and not fill.is_supplied and fill.constant
  local applies = argument.role == "input" and part.type.is_float and type(value) == "number"
  if not (applies and math.abs(value) < 1e4) then return nil end
  return { low = value, high = value + (value == 0 and 1 or math.abs(value)) / 2 }
end

-- A field's own options come before the argument's. The argument's tolerance is for floats, if it has any.
local function check_of(argument, part, has_floats)
  local own, usual = part.options or {}, DEFAULT_TOLERANCE[part.type.precision]
  local stated = own.tolerance or (part.type.is_float or not has_floats) and argument.tolerance or nil
  local tolerance = stated or { relative = usual, typical = usual, change = DEFAULT_CHANGE }
  local edge = own.edge or argument.edge or varied(own.fill or argument.fill, argument, part)
  return {
    fill = fills.compile(own.fill or argument.fill, argument, part),
    edge = edge and fills.compile(edge, argument, part),
    absolute = tolerance.absolute or 0, relative = tolerance.relative or 0, typical = tolerance.typical or 0,
    floor = tolerance.floor or 0, total = tolerance.total or 0,
    change = argument.role == "inout" and part.type.is_float and tolerance.change or 0,
    is_stated = stated ~= nil,
  }
end

local function without_lines(fill) return { fill.given, (string.gsub(fill.code, "#line[^\n]*", "")) } end

-- Stored trials hold a hash of this, so what it gives for a template must never change. Anything
-- new is added only for the arguments that it affects.
local function identity_of(a, part, c)
  local fill = without_lines(c.fill)
  local identity = { a.role, part.type.name, a.count, fill[1], fill[2], c.absolute, c.relative, c.typical }
  local has_more = c.floor + c.total > 0 or c.is_stated and c.change > 0
  if has_more or c.relative > 0 and not part.type.is_float then identity[9] = { c.floor, c.total, c.change } end
  return identity
end

local function description_of(a)
  local image, element = a.image or {}, a.type
  return {
    element.name, element.size, image.order or false, image.normalized or element.normalized or false,
    element.address or false, element.filter or false,
    a.stated.compare and require("comparisons").identity(a.stated.compare) or false,
  }
end

--- Completes an argument of a problem.
---@param a table
---@return table identity of what a trial is verified with
---@return table hard_identity of what else a winner is
function checks.add(a)
  local argument, parts, has_floats = a.stated, types.parts(a.type), false
  local identity, hard_identity = {}, { argument.independent and 1 or 0 }
  for _, part in ipairs(parts) do
    has_floats = has_floats or part.type.is_float
    if part.options and part.options.fill and part.options.fill.is_supplied then
      errors.fail("supplied() is for the whole of '%s', and not for its field '%s'", a.name, part.name)
    end
  end
  a.checks = {}
  for i, part in ipairs(parts) do
    local c = check_of(argument, part, has_floats)
    a.checks[i], identity[i] = c, identity_of(a, part, c)
    hard_identity[i + 1] = c.edge and without_lines(c.edge) or false
  end
  a.supplied = argument.fill and argument.fill.is_supplied and 1 or 0
  a.independent, a.repeatable = argument.independent and 1 or 0, argument.repeatable and 1 or 0
  a.has_comparison = argument.compare and 1 or 0
  if argument.compare then require("comparisons").check_size(a) end
  if not (a.type.parts or a.image or argument.compare) then return identity[1], hard_identity end
  return { description_of(a), identity }, hard_identity
end

return checks
