-- Makes a template from stages that are stated as OpenCL expressions: a loop that maps arrays,
-- reduces them, updates some scalars, and tests whether to go on.
local groups = require "kwhet.groups"
local numbers = require "kwhet.numbers"
local plans = require "kwhet.pipeline_plan"
local sweeps = require "kwhet.sweeps"
local write = require "kwhet.pipeline_source"

local pipeline = {}

local TILES = numbers.doubling(1 << 10, 1 << 20)

local is_stage = {}

-- `given` holds what the caller passed, in the order of `fields`. A field that ends in ? is optional.
local function stage_maker(kind, ...)
  local fields = { ... }
  return function(...)
    -- Some mistakes show only at a shape, and should then cite the caller's line.
    local stage, given = { kind = kind, place = select(2, pcall(error, "", 3)) }, { ... }
    for i, field in ipairs(fields) do
      local name, optional = field:match("^(%a+)(%??)$")
      local wanted = name == "values" and "table" or "string"
      if type(given[i]) ~= wanted and not (given[i] == nil and optional == "?") then
        error(("%s takes (%s), and its %s must be a %s"):format(kind, table.concat(fields, ", "), name, wanted), 2)
      end
      stage[name] = given[i]
    end
    if stage.name and not stage.name:find("^%a[%w_]*$") then error("'" .. stage.name .. "' cannot be a name", 2) end
    is_stage[stage] = true
    return stage
  end
end

pipeline.state = stage_maker("state", "name", "type", "expression")
pipeline.map = stage_maker("map", "name", "type", "expression")
for _, kind in ipairs { "sum", "min", "max", "moments" } do
  pipeline[kind] = stage_maker(kind, "name", "type", "expression", "where?")
end
pipeline.set = stage_maker("set", "name", "expression")
pipeline.stop = stage_maker("stop", "expression")
pipeline.result = stage_maker("result", "name", "values")

local function launches(plan, p, s, tile)
  local length = s[plan.length]
  local pieces = math.max(1, ceil_div(length, tile))
  local state = scratch("state", "u64", #plan.states + 1)
  local partials = scratch("partials", "u64", 4 * #plan.folds * pieces)
  local function launch(kernel, items, group, ...)
    local args = { state, ... }
    for _, name in ipairs(kernel.takes) do
      local symbol = plan.symbols[name]
      args[#args + 1] = symbol.role == "size" and i64(s[name])
        or symbol.role == "map" and scratch("map_" .. name, symbol.type, length) or name
    end
    return groups.launch(kernel.name, args, items, group)
  end
  local pass = { times = type(plan.passes) == "string" and s[plan.passes] or plan.passes }
  for i, kernel in ipairs(plan.sweeps) do
    pass[i] = launch(kernel, pieces * p.group, p.group, partials, u64(length), u64(tile))
  end
  pass[#pass + 1] = launch(plan.update, plan.update.group, plan.update.group, partials, u64(pieces))
  return { launch(plan.begin, 1, 1), pass }
end

-- A plan takes longer to make than all else that a new size needs, so each is made once.
local function planner(spec, fusible, update_group)
  local made = {}
  return function(p, s, device)
    local fused, parts = {}, {}
    for i, name in ipairs(fusible) do fused[name], parts[i] = p[name], p[name] and "1" or "0" end
    for _, key in ipairs(spec.shape) do parts[#parts + 1] = key.values and tostring(s[key.name]) or nil end
    local key = table.concat(parts, ",")
    made[key] = made[key] or plans.new(spec, s, device, fused, update_group)
    return made[key]
  end
end

local PLAIN = { group = 1, access = "blocked", vector = 1, unroll = 1, streams = 1, prefetch = 0 }

local OWN_FIELDS = { length = true, passes = true, stages = true }

--- A template. `spec` has `length`, `stages` and perhaps `passes`, and a template's other fields
--- except those that describe code.
---@param spec table
---@return table
function pipeline.template(spec)
  for i, stage in ipairs(type(spec.stages) == "table" and spec.stages or { false }) do
    if not is_stage[stage] then error("`stages` must list the results of map, sum and so on; see entry " .. i, 2) end
  end
  local problem = plans.check(spec)
  if problem then error(problem, 2) end

  local fusible = plans.fusible(spec)
  local variant_plan, reference_plan = planner(spec, fusible), planner(spec, {}, 1)
  local params = sweeps.params(param("tile", TILES, "elements that a group takes"))
  for _, name in ipairs(fusible) do
    params[#params + 1] = param(name, { true, false }, "whether that stage shares a kernel with the one before")
  end

  local template = {
    params = params,
    constraints = sweeps.constraints("group",
      function(p) return p.unroll * p.vector * p.streams <= math.min(32, p.tile // p.group) end,
      function(p, s, device)
        local plan = reference_plan({}, s, device)
        return p.group == 1 or p.group * plan.summary_bytes < groups.local_bytes(device)
      end
    ),
    default = function(s, device)
      -- A CPU's registers have to hold the widened sums too.
      local p = sweeps.default(device.is_cpu and "f64" or "f32", 1 << 20, device)
      p.tile = numbers.at_most(TILES, math.max(s[spec.length] / (3 * device.units), 1 << 12))
      p.unroll = math.min(2, 32 // (p.vector * (p.streams or 1)))
      return p
    end,
    specialize = {},
    source = function(p, s, device)
      local aligned = not spec.offsets or p.vector == 1 or require("kwhet.blocks").may_align(s, device)
      return write(variant_plan(p, s, device), p, device, aligned)
    end,
    launch = function(p, s, device) return launches(variant_plan(p, s, device), p, s, p.tile) end,
    reference = {
      specialize = {},
      source = function(_, s, device) return write(reference_plan({}, s, device), PLAIN, device, true) end,
      launch = function(_, s, device)
        return launches(reference_plan({}, s, device), PLAIN, s, math.max(256, ceil_div(s[spec.length], 8192)))
      end,
    },
  }
  for field, value in pairs(spec) do
    if template[field] or field == "algorithms" then error("a pipeline makes its own `" .. field .. "`", 2) end
    if not OWN_FIELDS[field] then template[field] = value end
  end
  return template
end

return pipeline
