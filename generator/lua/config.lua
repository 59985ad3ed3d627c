-- Configurations: a value for each parameter of one algorithm.
local errors = require "errors"
local json = require "json"
local values = require "values"

local config = {}

local function algorithm_named(template, name, complain)
  local names = values.names(template.algorithms)
  return template.algorithms[values.index_of(names, name) or complain(errors.unknown("algorithm", name, names))]
end

-- Copies `given` over `p`, after checking it against the algorithm's parameters.
local function assign(p, given, algorithm, complain)
  local names = values.names(algorithm.params)
  for name, value in values.sorted_pairs(given) do
    if name ~= "algorithm" or not algorithm.name then
      local param = algorithm.params[values.index_of(names, name) or complain(errors.unknown("parameter", name, names))]
      p[name] = param.values[values.index_of(param.values, value)
        or complain(errors.unknown("value of " .. name, value, param.values))]
    end
  end
end

-- What the `default` of a template or algorithm gives, and how to complain of it.
local function stated_default(owner, problem, device)
  local given, where = owner.default or {}, owner.default_where
  if type(given) == "function" then given, where = given(problem.view, device), errors.place_of(given) end
  local function complain(message) errors.fail_at(where, "in the default: %s", message) end
  if type(given) == "string" then given = { algorithm = given } end
  if type(given) ~= "table" then complain("expected a table, but got " .. values.show(given)) end
  return given, complain
end

--- The default, which may break a constraint. What it leaves out takes its first value.
---@param template table
---@param problem table
---@param device table
---@param wanted table? an algorithm, if not the template's choice
---@return table p, table algorithm
function config.default(template, problem, device, wanted)
  local overall, complain = stated_default(template, problem, device)
  local named = template.has_algorithms and overall.algorithm
  local chosen = named and algorithm_named(template, named, complain) or template.algorithms[1]
  local algorithm = wanted or chosen
  local p = { algorithm = algorithm.name }
  for _, param in ipairs(algorithm.params) do p[param.name] = param.values[1] end
  local own, complain_of_own = stated_default(algorithm, problem, device)
  assign(p, own, algorithm, complain_of_own)
  if algorithm == chosen then assign(p, overall, algorithm, complain) end
  return p, algorithm
end

local function refuse(message) errors.refuse("invalid", message) end

-- The latest configurations that left nothing to the default, and so mean the same at every shape.
local MOST_KEPT = 64
local kept, kept_count = {}, 0

--- Reads a configuration from JSON. What it leaves out comes from the default.
---@param template table
---@param problem table
---@param device table
---@param text string
---@return table p not to be changed
---@return table algorithm
---@return string json of all of `p`
---@return table view of `p`, for the template
function config.parse(template, problem, device, text)
  if kept[text] then return table.unpack(kept[text]) end
  local given = json.decode(text)
  local wanted = template.has_algorithms and given.algorithm and algorithm_named(template, given.algorithm, refuse)
  local p, algorithm = config.default(template, problem, device, wanted or nil)
  assign(p, given, algorithm, refuse)
  local canonical, view = config.json(template, p), values.strict(p, "parameter")
  if canonical == text then
    if kept_count == MOST_KEPT then kept, kept_count = {}, 0 end
    kept[text], kept_count = { p, algorithm, canonical, view }, kept_count + 1
  end
  return p, algorithm, canonical, view
end

local unknown_device = setmetatable({}, { __index = function() error("there is no device") end })

--- Refuses a configuration that is outside the space at the shape `s` on every device. A constraint
--- that asks about the device is taken to hold.
---@param template table
---@param s table
---@param text string
function config.admit(template, s, text)
  local given, p = json.decode(text), {}
  local algorithm = template.algorithms[1]
  if template.has_algorithms then algorithm = algorithm_named(template, given.algorithm, refuse) end
  assign(p, given, algorithm, refuse)
  p.algorithm = algorithm.name or p.algorithm
  for _, constraint in ipairs(algorithm.constraints) do
    local answered, holds = pcall(constraint, values.strict(p, "parameter"), values.strict(s, "key"), unknown_device)
    if answered and not holds then refuse("it breaks the constraint at " .. (errors.place_of(constraint) or "?")) end
  end
end

--- Where the first constraint that a configuration breaks was written, or nil.
---@param algorithm table
---@param view table
---@param problem table
---@param device table
---@return string?
function config.broken_constraint(algorithm, view, problem, device)
  for _, constraint in ipairs(algorithm.constraints) do
    if not constraint(view, problem.view, device) then return errors.place_of(constraint) or errors.fallback end
  end
end

---@param template table
---@param p table
---@return string
function config.json(template, p)
  local entries = {}
  for _, param in ipairs(template.params) do
    if p[param.name] ~= nil then table.move({ param.name, p[param.name] }, 1, 2, #entries + 1, entries) end
  end
  return json.encode(json.object(entries))
end

return config
