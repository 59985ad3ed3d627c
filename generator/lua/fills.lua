-- Turns an input generator into the body of an OpenCL function that returns `lane` of element `i`.
-- Ranges and sizes arrive in its argument `given`, so that a new shape compiles nothing.
local constructors = require "constructors"
local errors = require "errors"
local types = require "types"
local values = require "values"

local fills = {}

local public = constructors.public

local function default(role, element)
  if element.kind == "bool" then return public.integers(0, 1) end
  if role == "scalar" then return element.is_float and public.uniform(0.5, 1.5) or public.integers(1, 8) end
  return element.is_float and public.uniform(-1, 1) or public.integers(0, 100)
end

local function bits(value, element) return (string.unpack("=i" .. element.size, types.pack(value, element))) end

local function from_bits(element, position)
  local integer = ({ "char", "short", [4] = "int", [8] = "long" })[element.size]
  return string.format("as_%s((%s)given.s%d)", element.ctype, integer, position)
end

local function formula(fill)
  local lines, given = {}, {}
  for i, name in ipairs(values.keys(fill.sizes)) do
    lines[i], given[i] = string.format("const long %s = given.s%d;", name, i - 1), fill.sizes[name]
  end
  local path, line = string.match(fill.where or "", "^(.*):(%d+)$")
  if path then lines[#lines + 1] = string.format("#line %d %q", line, path) end
  lines[#lines + 1] = "return " .. fill.code .. ";"
  return { code = table.concat(lines, "\n"), given = given, text = "a formula" }
end

-- A list gives each lane its own value.
local function constant_lanes(list, part, element)
  if #list ~= part.lanes then errors.fail("constant needs one number, or a list of %d", part.lanes) end
  local literals = {}
  for i, value in ipairs(list) do literals[i] = types.literal(value, element.name) end
  local text = table.concat(literals, ", ")
  local code = string.format("const %s lanes[] = {%s};\nreturn lanes[lane];", element.ctype, text)
  return { code = code, given = {}, text = "constant { " .. text .. " }" }
end

--- A narrow float is generated as f32, and rounded by the caller.
---@param fill table? what a generator's constructor returned
---@param argument table
---@param part Part of the argument's type
---@return { code: string, given: integer[], text: string, is_range: integer? }
function fills.compile(fill, argument, part)
  local element = types.wide(part.type)
  fill = fill or default(argument.role, element)
  if fill.code then return formula(fill) end
  if type(fill.constant) == "table" then return constant_lanes(fill.constant, part, element) end
  if fill.constant then
    local text = fill.is_supplied and "supplied()" or string.format("constant(%g)", fill.constant)
    return { code = "return " .. from_bits(element, 0) .. ";", given = { bits(fill.constant, element) }, text = text }
  end
  if fill.whole or not element.is_float then
    local low, high = math.ceil(fill.low), math.floor(fill.high)
    types.pack(low, element)
    types.pack(high, element)
    return {
      code = "return given.s0 + random_below(given.s1, 0);", given = { low, high - low + 1 }, is_range = 1,
      text = string.format("integers(%d, %d)", low, high),
    }
  end
  return {
    code = string.format("return %s + %s * random(0);", from_bits(element, 0), from_bits(element, 1)),
    given = { bits(fill.low, element), bits(fill.high - fill.low, element) },
    text = string.format("uniform(%g, %g)", fill.low, fill.high),
  }
end

return fills
