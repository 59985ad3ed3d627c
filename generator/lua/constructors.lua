-- The functions that a template describes itself with. Each checks its arguments and returns a
-- table whose kind the rest of the generator asks for with `constructors.kind_of`.
local errors = require "errors"
local types = require "types"
local values = require "values"

local fail, show, whole = errors.fail, values.show, values.whole

local constructors = {}
local public = {}
constructors.public = public

-- A kind is told by a metatable, which a template can neither get nor change.
local metatables = {}

---@param kind string
---@param t table
---@return table t
function constructors.make(kind, t)
  metatables[kind] = metatables[kind] or { __metatable = kind }
  return setmetatable(t, metatables[kind])
end
local make = constructors.make

---@param value any
---@return string?
function constructors.kind_of(value)
  local meta = debug.getmetatable(value)
  return meta and metatables[meta.__metatable] == meta and meta.__metatable or nil
end

-- The same few names are checked for every plan, and a lookup is quicker than a pattern.
local good_names = {}

local function check_name(name, of)
  if good_names[name] then return end
  if type(name) ~= "string" or not string.find(name, "^[%a_][%w_]*$") then
    fail("%s needs a name of letters, digits and underscores, but got %s", of, show(name))
  end
  good_names[name] = true
end

constructors.check_name = check_name

local function check_size(value, what, name)
  local size = whole(value)
  if size and size >= 0 then return size end
  fail("%s must be a whole number from 0 up, but is %s", string.format(what, name), show(value))
end

--- Gives the table of options, which may be nil, after checking that each is in the list `known`.
---@param options any
---@param what string
---@param known string[]
---@return table
function constructors.check_options(options, what, known)
  if options == nil then return {} end
  if type(options) ~= "table" or options[1] ~= nil then
    fail("expected a table of options (%s), but got %s", table.concat(known, ", "), show(options))
  end
  values.check_fields(options, what, known)
  return options
end
local check_options = constructors.check_options

local function check_values(list, name)
  if type(list) ~= "table" or #list == 0 then fail("'%s' needs a list of at least one value", name) end
  local checked, seen = {}, {}
  for i = 1, #list do
    local value = whole(list[i]) or list[i]
    local finite = type(value) == "number" and value - value == 0
    if not finite and type(value) ~= "boolean" and not (type(value) == "string" and utf8.len(value)) then
      fail("a value of '%s' must be a finite number, a string or a boolean, but is %s", name, show(value))
    end
    if seen[value] then fail("'%s' lists %s twice", name, show(value)) end
    checked[i], seen[value] = value, true
  end
  return checked
end

function public.dim(name, options)
  check_name(name, "dim")
  local key = { name = name, is_size = true, min = 0, max = math.maxinteger, multiple = 1 }
  local known = { "default", "min", "max", "multiple", "at_least" }
  for option, value in next, check_options(options, "option of dim", known) do
    if option == "at_least" and type(value) ~= "function" then fail("at_least must be a function of the shape") end
    key[option] = option == "at_least" and value or check_size(value, option)
  end
  if key.multiple == 0 then fail("multiple must be at least 1") end
  return make("key", key)
end

function public.leading(name)
  check_name(name, "leading")
  return make("key", { name = name, is_leading = true, default = 0, min = 0, max = math.maxinteger, multiple = 1 })
end

function public.choice(name, list, options)
  check_name(name, "choice")
  list = check_values(list, name)
  for _, value in ipairs(list) do
    if not string.find(tostring(value), "^[%w_.+-]+$") then fail("%s cannot be written in a shape", show(value)) end
  end
  local explicit = {}
  for _, value in ipairs(check_options(options, "option of choice", { "explicit" }).explicit or {}) do
    explicit[value] = values.index_of(list, value) or fail(errors.unknown("value of " .. name, value, list))
  end
  return make("key", { name = name, values = list, default = list[1], explicit = explicit })
end

function public.param(name, list, summary)
  check_name(name, "param")
  if summary ~= nil and type(summary) ~= "string" then fail("the summary of '%s' must be a string", name) end
  local where = errors.running_place()
  return make("param", { name = name, values = check_values(list, name), summary = summary, where = where })
end

-- What OpenCL promises for all of a kernel's arguments together.
local MOST_SCALAR_BYTES = 1024

local TOLERANCES, FILLS = { "absolute", "relative", "typical", "floor", "total", "change" }, { "fill", "edge" }

local ARGUMENT_OPTIONS = {
  scalar = { "fill", "edge" },
  input = { "fill", "edge", "leading" },
  inout = { "fill", "edge", "leading", "tolerance", "compare", "independent", "repeatable" },
  output = { "leading", "tolerance", "compare", "independent" },
}

local COMPARISONS = { "sum", "unordered" }

---@param tolerance any as a template gives it
---@return table?
function constructors.check_tolerance(tolerance)
  tolerance = type(tolerance) == "number" and { absolute = tolerance } or tolerance
  for name, value in next, check_options(tolerance, "kind of tolerance", TOLERANCES) do
    if type(value) ~= "number" or value - value ~= 0 or value < 0 then
      fail("the %s tolerance must be a finite number from 0 up, but is %s", name, show(value))
    end
  end
  return tolerance
end

--- Checks the options `fill` and `edge`.
---@param options table
function constructors.check_data_options(options)
  for _, option in ipairs(FILLS) do
    if options[option] ~= nil and constructors.kind_of(options[option]) ~= "fill" then
      fail("%s must come from uniform, integers, indices, constant, formula or supplied", option)
    end
  end
end

local function check_kind(role, name, element, extents, options)
  if element.kind == "sampler" and role ~= "scalar" then fail("the sampler '%s' must be a scalar", name) end
  if element.kind == "image" and (#extents < 2 or #extents > 3 or options.leading) then
    fail("the image '%s' needs two or three extents, and has no leading dimension", name)
  end
  if role == "scalar" and element.size > MOST_SCALAR_BYTES then
    fail("'%s' takes %d bytes, and a scalar can take at most %d", name, element.size, MOST_SCALAR_BYTES)
  end
end

local function argument(role, name, type_name, extents, options)
  check_name(name, role)
  options = check_options(options, "option of " .. role, ARGUMENT_OPTIONS[role])
  constructors.check_data_options(options)
  if type(extents) ~= "table" then fail("'%s' needs a list of extents, such as { s.n }", name) end
  local checked, element, compare = {}, types.get(type_name), options.compare
  for i = 1, #extents do checked[i] = check_size(extents[i], "an extent of '%s'", name) end
  if element.parts then check_kind(role, name, element, checked, options) end
  if compare ~= nil and type(compare) ~= "function" and not values.index_of(COMPARISONS, compare) then
    fail("`compare` must be 'sum', 'unordered' or a function, but is %s", show(compare))
  end
  return make("argument", {
    role = role,
    name = name,
    type = element.pixel or element,
    image = element.pixel and element,
    extents = checked,
    leading = options.leading,
    fill = options.fill,
    edge = options.edge,
    tolerance = constructors.check_tolerance(options.tolerance),
    compare = compare,
    independent = options.independent,
    repeatable = options.repeatable,
  })
end

function public.scalar(name, type_name, options) return argument("scalar", name, type_name, {}, options) end
for _, role in ipairs { "input", "output", "inout" } do
  public[role] = function(...) return argument(role, ...) end
end

local function check_range(low, high)
  if type(low) ~= "number" or type(high) ~= "number" or low ~= low or high ~= high or low > high then
    fail("expected a range from low to high, but got %s and %s", show(low), show(high))
  end
end

function public.uniform(low, high)
  check_range(low, high)
  return make("fill", { low = low, high = high })
end

function public.integers(low, high)
  check_range(whole(low), whole(high))
  return make("fill", { low = whole(low), high = whole(high), whole = true })
end

function public.indices(count) return public.integers(0, math.max(check_size(count, "the count") - 1, 0)) end

function public.constant(value)
  if type(value) ~= "number" and type(value) ~= "table" then fail("expected a number, but got %s", show(value)) end
  return make("fill", { constant = value })
end

function public.supplied() return make("fill", { constant = 0, is_supplied = true }) end

function public.formula(code, sizes)
  if type(code) ~= "string" then fail("formula needs an OpenCL expression, but got %s", show(code)) end
  local given, count = {}, 0
  for name, value in next, sizes or {} do
    check_name(name, "a value of formula")
    given[name], count = whole(value) or fail("'%s' must be a whole number, but is %s", name, show(value)), count + 1
  end
  if count > 4 then fail("a formula takes at most 4 named values") end
  return make("fill", { code = code, sizes = given, where = errors.running_place() })
end

-- A value that a launch passes to its kernel.
function public.typed(type_name, value)
  local element = types.get(type_name)
  if element.size > MOST_SCALAR_BYTES then fail("a value can take at most %d bytes", MOST_SCALAR_BYTES) end
  local number = not element.parts and element.name or nil
  return make("value", { bytes = types.pack(value, element), number = number, value = number and whole(value) })
end

-- u64(n), f32(x) and so on are short for that.
for _, element in ipairs(types.numbers) do
  if not element.is_narrow and element.kind ~= "bool" then
    public[element.name] = function(value)
      return make("value", { bytes = types.pack(value, element), number = element.name, value = whole(value) })
    end
  end
end

for _, name in ipairs { "struct", "field", "typedef", "image", "sampler" } do
  public[name] = function(...) return require("composites")[name](...) end
end

local function bytes_of(type_name, count, what, name)
  local size = types.get(type_name).size
  if check_size(count, what, name) > math.maxinteger // size then fail(what .. " overflows", name) end
  return whole(count) * size
end

function public.scratch(name, type_name, count)
  check_name(name, "scratch")
  return make("scratch", { name = name, size = bytes_of(type_name, count, "the length of '%s'", name) })
end

function public.local_memory(type_name, count)
  return make("local", { size = math.max(1, bytes_of(type_name, count, "the length of local memory")) })
end

function public.iteration() return make("iteration", {}) end

function public.ctype(type_name, width)
  local element = types.get(type_name)
  if not element.ctype then fail("write an image's type in the source, as image2d_t or image3d_t") end
  if width == nil or width == 1 then return element.ctype end
  local lanes = whole(width) and whole(width) * (element.kind == "complex" and 2 or 1)
  if not values.index_of(types.WIDTHS, lanes) or element.parts and element.kind ~= "complex" then
    fail("there is no vector of width %s%s", show(width), element.parts and " of " .. element.name or "")
  end
  return (element.lane or element).ctype .. lanes
end

function public.type_info(type_name)
  local element = types.get(type_name)
  return {
    name = element.name, kind = element.kind, size = element.size, lanes = element.lanes or 1,
    lane = (element.lane or element).name, precision = (element.lane or element).precision or 0,
  }
end

function public.sizeof(type_name) return types.get(type_name).size end

function public.ceil_div(a, b)
  local dividend, divisor = whole(a), whole(b)
  if not dividend or not divisor or divisor <= 0 then
    fail("expected a whole number and a positive one, but got %s and %s", show(a), show(b))
  end
  return -(-dividend // divisor)
end

function public.round_up(a, b) return public.ceil_div(a, b) * whole(b) end

public.literal = types.literal

return constructors
