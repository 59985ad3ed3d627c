-- Checks the table that a template returns, and gives it a regular form: every template has a
-- list of algorithms, and every algorithm has all its fields.
local constructors = require "constructors"
local errors = require "errors"
local files = require "files"
local values = require "values"

local schema = {}

local MOST_PARAMS, MOST_VALUES = 63, 60000

local CODE = { "source", "launch", "defines", "options", "specialize" }
local ALGORITHM = { "name", "summary", "params", "constraints", "default", table.unpack(CODE) }
local TEMPLATE = { "format", "notes", "scratch", "shape", "typical", "accepts", "args", "work", "algorithms",
  "reference", "precise", "explain", "offsets", "data", table.unpack(ALGORITHM) }

local ALLOWED = {
  name = "string", summary = "string", format = "number", shape = "table", typical = "table", accepts = "function",
  args = "function", work = "function", algorithms = "table", reference = "table or string",
  params = "table", constraints = "table", default = "function or table or string",
  source = "string or table or function", launch = "function",
  defines = "boolean or table or function", options = "string or function", specialize = "table or function",
  notes = "table", scratch = "string", offsets = "boolean or number", precise = "table", explain = "function",
  data = "table",
}

local function fail(t, key, ...) errors.fail_at(files.place_of_field(t, key), ...) end

local function check_fields(t, what, known)
  values.check_fields(t, "field of " .. what, known, function(key) return files.place_of_field(t, key) end)
  for _, key in ipairs(known) do
    if t[key] ~= nil and not string.find(ALLOWED[key], type(t[key]), 1, true) then
      fail(t, key, "`%s` must be a %s, but is %s", key, ALLOWED[key], values.show(t[key]))
    end
  end
end

-- Appends the entries of the list t[key] to `into`, after checking that `accept` takes each.
local function gather(into, t, key, accept, expected)
  local list = t[key] or {}
  for at, entry in values.sorted_pairs(list) do
    if math.type(at) ~= "integer" or not accept(entry) then fail(t, key, "`%s` must be a list of %s", key, expected) end
    if type(entry) == "table" and entry.name and values.index_of(values.names(into), entry.name) then
      fail(t, key, "`%s` has '%s' twice", key, entry.name)
    end
    into[#into + 1] = entry
  end
  return into
end

local function made_by(kind)
  return function(value) return constructors.kind_of(value) == kind end
end

local function of_type(name)
  return function(value) return type(value) == name end
end

local function check_name(t, what)
  if not t.name or not string.find(t.name, "^[%w_][%w_-]*$") then
    fail(t, "name", "%s needs a `name` of letters, digits, '_' and '-'", what)
  end
end

local function source_pieces(owner)
  local single = type(owner.source) ~= "table" or constructors.kind_of(owner.source) == "text"
  if single then return { owner.source } end
  return gather({}, owner, "source", function(piece)
    return type(piece) == "string" or type(piece) == "function" or constructors.kind_of(piece) == "text"
  end, "strings, files and functions")
end

---@class Code what generates a variant: an algorithm, or the reference
---@field source (string|Text|function)[]
---@field launch function
---@field where string

local function code(t, inherited, what, keys)
  local result = {}
  for _, key in ipairs(CODE) do
    if t[key] == nil then result[key] = inherited[key] else result[key] = t[key] end
  end
  if not result.source or not result.launch then fail(t, nil, "%s needs a `source` and a `launch`", what) end
  local owner = t.source and t or inherited
  result.source, result.where = source_pieces(owner), files.place_of_field(owner, "source")
  for _, name in ipairs(type(result.specialize) == "table" and result.specialize or {}) do
    if not values.index_of(values.names(keys), name) then
      fail(t, "specialize", errors.unknown("shape key", name, values.names(keys)))
    end
  end
  return result
end

-- An algorithm has the template's parameters and constraints, then its own.
local function algorithm(t, shared, keys)
  local result = code(t, shared, t.name and "'" .. t.name .. "'" or "the template", keys)
  result.params, result.constraints = {}, {}
  for _, from in ipairs { shared, t } do
    gather(result.params, from, "params", made_by("param"), "param(...)")
    gather(result.constraints, from, "constraints", of_type("function"), "functions")
  end
  result.default, result.default_where = t.default, files.place_of_field(t, "default")
  return result
end

-- The parameters of all algorithms, each with the values that any of them has.
local function all_params(template)
  local params, by_name = {}, {}
  if template.has_algorithms then params[1] = { name = "algorithm", values = values.names(template.algorithms) } end
  for _, entry in ipairs(template.algorithms) do
    for _, param in ipairs(entry.params) do
      if template.has_algorithms and param.name == "algorithm" then
        errors.fail_at(param.where, "the parameter 'algorithm' comes from the list `algorithms`")
      end
      local merged = by_name[param.name] or { name = param.name, values = {}, has = {} }
      if not by_name[param.name] then params[#params + 1], by_name[param.name] = merged, merged end
      for _, value in ipairs(param.values) do
        if not merged.has[value] then merged.values[#merged.values + 1], merged.has[value] = value, true end
      end
      if #merged.values > MOST_VALUES then errors.fail_at(param.where, "more than %d values", MOST_VALUES) end
      if #params > MOST_PARAMS then errors.fail_at(param.where, "more than %d parameters", MOST_PARAMS) end
    end
  end
  return params
end

-- The largest of OpenCL's types.
local MOST_ALIGNMENT = 128

-- The bytes that an array must start on a multiple of, for a variant that is not `s.unaligned`.
local function alignment_of(t)
  if not t.offsets then return nil end
  local bytes = t.offsets == true and MOST_ALIGNMENT or values.whole(t.offsets)
  if not bytes or bytes < 1 or bytes > MOST_ALIGNMENT or bytes & (bytes - 1) ~= 0 then
    fail(t, "offsets", "`offsets` must be true, or a power of two up to %d", MOST_ALIGNMENT)
  end
  return bytes
end

-- What `s` holds beside the keys. Sources see these whatever `specialize` says.
local function facts_of(t, template)
  local facts = { template.alignment and "unaligned" }
  for _, key in ipairs(template.keys) do template.has_leading = template.has_leading or key.is_leading end
  facts[#facts + 1] = template.has_leading and "dense" or nil
  for _, name in ipairs(facts) do
    if template.key_named[name] then
      fail(t, "shape", "with offsets or leading dimensions, no key can be called '%s'", name)
    end
  end
  return facts
end

---@param t any what the template's file returned
---@return table
function schema.check(t)
  if type(t) ~= "table" then errors.fail("a template must return a table, but this returns %s", values.show(t)) end
  if t.format ~= nil and t.format ~= 1 then
    fail(t, "format", "this template has format %s, but this kwhet reads format 1", values.show(t.format))
  end
  check_fields(t, "a template", TEMPLATE)
  check_name(t, "a template")
  if not t.args then fail(t, nil, "a template needs `args`") end
  local template = {
    name = t.name, summary = t.summary or "", accepts = t.accepts, args = t.args, work = t.work,
    notes = gather({}, t, "notes", of_type("string"), "paragraphs"), scratch = t.scratch or "",
    keys = gather({}, t, "shape", made_by("key"), "dim(...), leading(...) and choice(...)"),
    typical = gather({}, t, "typical", of_type("string"), "shapes"),
    data = gather({}, t, "data", of_type("string"), "folders"),
    typical_where = files.place_of_field(t, "typical"),
    algorithms = {},
    has_algorithms = t.algorithms ~= nil,
    alignment = alignment_of(t),
    key_named = {},
  }
  for _, key in ipairs(template.keys) do template.key_named[key.name] = key end
  template.facts = facts_of(t, template)
  if t.algorithms then
    for i, entry in ipairs(gather({}, t, "algorithms", of_type("table"), "tables")) do
      check_fields(entry, "an algorithm", ALGORITHM)
      check_name(entry, "an algorithm")
      template.algorithms[i] = algorithm(entry, t, template.keys)
      template.algorithms[i].name, template.algorithms[i].summary = entry.name, entry.summary
    end
    if #template.algorithms == 0 then fail(t, "algorithms", "`algorithms` is empty") end
    template.default, template.default_where = t.default, files.place_of_field(t, "default")
  else
    template.algorithms[1] = algorithm(t, {}, template.keys)
  end
  template.has_any_reference = t.reference == "any"
  if type(t.reference) == "string" and not template.has_any_reference then
    fail(t, "reference", "`reference` must be a table or 'any', but is %s", values.show(t.reference))
  elseif type(t.reference) == "table" then
    check_fields(t.reference, "the reference", CODE)
    template.reference = code(t.reference, {}, "the reference", template.keys)
    template.reference.where = files.place_of_field(t, "reference")
  end
  if t.precise then check_fields(t.precise, "`precise`", CODE) end
  template.precise, template.explain = t.precise and code(t.precise, {}, "`precise`", template.keys), t.explain
  template.params = all_params(template)
  return template
end

return schema
