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
  local key = { name = name, min = 0, max = math.maxinteger, multiple = 1 }
  for option, value in next, check_options(options, "option of dim", { "default", "min", "max", "multiple" }) do
    key[option] = check_size(value, option)
  end
  if key.multiple == 0 then fail("multiple must be at least 1") end
  return make("key", key)
end

function public.choice(name, list)
  check_name(name, "choice")
  list = check_values(list, name)
  for _, value in ipairs(list) do
    if not string.find(tostring(value), "^[%w_.+-]+$") then fail("%s cannot be written in a shape", show(value)) end
  end
  return make("key", { name = name, values = list, default = list[1] })
end

function public.param(name, list, summary)
  check_name(name, "param")
  if summary ~= nil and type(summary) ~= "string" then fail("the summary of '%s' must be a string", name) end
  local where = errors.running_place()
  return make("param", { name = name, values = check_values(list, name), summary = summary, where = where })
end

local TOLERANCES, FILLS = { "absolute", "relative", "typical", "least", "total", "change" }, { "fill", "edge" }

local ARGUMENT_OPTIONS = {
  scalar = { "fill", "edge" },
  input = { "fill", "edge" },
  inout = { "fill", "edge", "tolerance", "independent", "repeatable" },
  output = { "tolerance", "independent" },
}

local function check_tolerance(tolerance)
  tolerance = type(tolerance) == "number" and { absolute = tolerance } or tolerance
  for name, value in next, check_options(tolerance, "kind of tolerance", TOLERANCES) do
    if type(value) ~= "number" or value - value ~= 0 or value < 0 then
      fail("the %s tolerance must be a finite number from 0 up, but is %s", name, show(value))
    end
  end
  return tolerance
end

local function argument(role, name, type_name, extents, options)
  check_name(name, role)
  options = check_options(options, "option of " .. role, ARGUMENT_OPTIONS[role])
  for _, option in ipairs(FILLS) do
    if options[option] ~= nil and constructors.kind_of(options[option]) ~= "fill" then
      fail("%s must come from uniform, integers, indices, constant, formula or supplied", option)
    end
  end
  if type(extents) ~= "table" then fail("'%s' needs a list of extents, such as { s.n }", name) end
  local checked = {}
  for i = 1, #extents do checked[i] = check_size(extents[i], "an extent of '%s'", name) end
  return make("argument", {
    role = role,
    name = name,
    type = types.get(type_name),
    extents = checked,
    fill = options.fill,
    edge = options.edge,
    tolerance = check_tolerance(options.tolerance),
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
  if type(value) ~= "number" then fail("expected a number, but got %s", show(value)) end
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

-- u64(n), f32(x) and so on: a value that a launch passes to its kernel.
for _, element in ipairs(types.all) do
  public[element.name] = function(value)
    return make("value", { bytes = types.pack(value, element), is_float = element.is_float and 1 or 0 })
  end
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
  local name = types.get(type_name).ctype
  if width == nil or width == 1 then return name end
  if not values.index_of({ 2, 3, 4, 8, 16 }, width) then fail("there is no vector of width %s", show(width)) end
  return name .. whole(width)
end

function public.sizeof(type_name) return types.get(type_name).size end

function public.ceil_div(a, b)
  if not whole(a) or not whole(b) or b <= 0 then
    fail("expected a whole number and a positive one, but got %s and %s", show(a), show(b))
  end
  return -(-whole(a) // whole(b))
end

function public.round_up(a, b) return public.ceil_div(a, b) * whole(b) end

public.literal = types.literal

return constructors
