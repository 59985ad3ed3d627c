-- Part of kwhet.pipeline: sorts its stages into kernels, and works out what each name means there.
local groups = require "kwhet.groups"

local plans = {}

local FOLDS = { sum = true, min = true, max = true, moments = true }
local PHASES = { state = 1, map = 2, sum = 2, min = 2, max = 2, moments = 2, set = 3, stop = 3, result = 3 }

local function fail(stage, ...) error(stage.place .. string.format(...), 0) end

local function key_named(spec, name)
  for _, key in ipairs(spec.shape or {}) do
    if key.name == name then return key end
  end
end

local function is_size(spec, name) return key_named(spec, name) and key_named(spec, name).is_size end

--- What is wrong with a pipeline, whatever its shape; or nil.
---@param spec table
---@return string?
function plans.check(spec)
  if not is_size(spec, spec.length) then return "`length` must name a dim of the shape" end
  local passes = spec.passes or 1
  local fewest = is_size(spec, passes) and key_named(spec, passes).min or passes
  if math.type(fewest) ~= "integer" or fewest < 1 then
    return "`passes` must be a number from 1 up, or name a dim with min = 1"
  end
  local phase, kinds, reduces = 1, {}, false
  for _, stage in ipairs(spec.stages) do
    if PHASES[stage.kind] < phase then
      return ("%s '%s' is out of place: states come first, then maps and reductions, then set, stop and result")
        :format(stage.kind, stage.name)
    end
    phase, reduces = PHASES[stage.kind], reduces or FOLDS[stage.kind]
    if stage.kind == "set" and kinds[stage.name] ~= "state" then return "set: '" .. stage.name .. "' is no state" end
    if phase < 3 and kinds[stage.name] then return "two stages are called '" .. stage.name .. "'" end
    if phase < 3 then kinds[stage.name] = stage.kind end
  end
  if not reduces then return "a pipeline needs a sum, min, max or moments" end
end

--- The names of the parameters that tell whether a stage joins the kernel of the one before.
---@param spec table
---@return string[]
function plans.fusible(spec)
  local names = {}
  for _, stage in ipairs(spec.stages) do
    if PHASES[stage.kind] == 2 then names[#names + 1] = "fuse_" .. stage.name end
  end
  return table.move(names, 2, #names, 1, {})
end

---@class Symbol what a name in an expression stands for
---@field role "size"|"scalar"|"array"|"state"|"map"|"fold"|"index"|"pass"
---@field type string
---@field each boolean? an array that has an element for each position of the sweep
---@field written boolean? an array that the caller gets back

local HOLDERS = { size = "a size", scalar = "an argument", array = "an argument" }

local function declare(plan, stage, name, symbol)
  if plan.symbols[name] then
    fail(stage, "the name '%s' is taken by %s", name, HOLDERS[plan.symbols[name].role] or "the pipeline")
  end
  plan.symbols[name] = symbol
  return symbol
end

local function arguments_at(spec, s, scale)
  local made_up = {}
  for i, key in ipairs(spec.shape) do made_up[key.name] = key.values and s[key.name] or scale * i + i * i end
  return spec.args(made_up), made_up[spec.length]
end

-- A source may not depend on sizes, so the arguments are compared at two sets of made-up ones.
local function declare_arguments(plan, spec, s)
  local whole = { place = "" }
  for _, key in ipairs(spec.shape) do
    if not key.values then declare(plan, whole, key.name, { role = "size", type = "i64" }) end
  end
  local args, length = arguments_at(spec, s, 4096)
  local others, other_length = arguments_at(spec, s, 5000)
  for i, arg in ipairs(args) do
    local extent, other = #arg.extents == 1 and arg.extents[1], others[i].extents[1]
    declare(plan, whole, arg.name, {
      role = arg.role == "scalar" and "scalar" or "array", type = arg.type.name, is_output = arg.role == "output",
      each = extent == length and other == other_length, fixed_count = extent == other and extent,
      written = arg.role == "output" or arg.role == "inout",
    })
  end
end

local function take(kernel, name)
  if not kernel.has[name] then kernel.has[name], kernel.takes[#kernel.takes + 1] = true, name end
end

local function new_kernel(name) return { name = name, takes = {}, has = {}, steps = {}, loads = {}, holds = {} } end

-- An expression, with the names in it that `kernel` can see. The compiler reports any others.
local function expression(plan, kernel, stage, name, text, type_name)
  local result, seen = { name = name, text = text, type = type_name, uses = {} }, {}
  for word in (" " .. text):gmatch("[^%w_.](%a[%w_]*)") do
    local symbol = not seen[word] and plan.symbols[word]
    local by_element = symbol and (symbol.role == "map" or symbol.role == "index" or symbol.each and kernel.sweeps)
    if symbol and (kernel.sweeps and symbol.role ~= "fold" or not kernel.sweeps and not by_element) then
      if symbol.is_output and not symbol.mapped then fail(stage, "'%s' has no value yet", word) end
      seen[word] = true
      table.insert(result.uses, { name = word, symbol = symbol, by_element = by_element, held = kernel.holds[word] })
      if by_element and symbol.role ~= "index" and not kernel.holds[word] then
        if not kernel.has[word] then kernel.loads[#kernel.loads + 1] = word end
        symbol.stored = true
        take(kernel, word)
      elseif symbol.role == "size" or symbol.role == "scalar" or symbol.role == "array" and not by_element then
        take(kernel, word)
      end
    end
  end
  plan.expressions[#plan.expressions + 1] = result
  return result
end

local function add_map(plan, kernel, stage, type_name)
  local value = expression(plan, kernel, stage, stage.name .. "_value", stage.expression, type_name)
  local symbol = plan.symbols[stage.name]
  if symbol and symbol.each and symbol.written then
    if symbol.type ~= type_name then fail(stage, "'%s' must have its array's type, %s", stage.name, symbol.type) end
    symbol.stored, symbol.mapped = true, true
  else
    symbol = declare(plan, stage, stage.name, { role = "map", type = type_name })
  end
  kernel.holds[stage.name] = true
  kernel.steps[#kernel.steps + 1] = { stage = stage, value = value, symbol = symbol }
end

local function add_fold(plan, kernel, stage, type_name)
  local step = { stage = stage, type = type_name }
  step.value = expression(plan, kernel, stage, stage.name .. "_value", stage.expression, type_name)
  step.where = stage.where and expression(plan, kernel, stage, stage.name .. "_counts", stage.where)
  for _, suffix in ipairs(stage.kind == "moments" and { "_mean", "_deviation" } or { "" }) do
    declare(plan, stage, stage.name .. suffix, { role = "fold", type = type_name })
  end
  kernel.steps[#kernel.steps + 1], plan.folds[#plan.folds + 1] = step, step
  plan.summary_bytes = plan.summary_bytes + sizeof(type_name) * (stage.kind == "moments" and 4 or 1)
  if stage.kind ~= "moments" then return end
  -- An f32 cannot count past 2^24.
  local count = { kind = "sum", name = stage.name .. "_count", expression = "1" }
  count.where, count.place = stage.where, stage.place
  if type_name == "f32" then return add_fold(plan, kernel, count, "i64") end
  declare(plan, stage, count.name, { role = "fold", type = "i64" })
end

local function add_update(plan, stage)
  local kernel, symbol = plan.update, plan.symbols[stage.name or ""]
  local function add(target, text)
    local name = ("%s_%d"):format(stage.name or "stops", #kernel.steps + 1)
    local value = expression(plan, kernel, stage, name, text, symbol and symbol.type)
    kernel.steps[#kernel.steps + 1] = { stage = stage, target = target, value = value }
  end
  if stage.kind ~= "result" then return add(stage.name, stage.expression) end
  if not (symbol and symbol.written and not symbol.each) then
    fail(stage, "'%s' must be an output that does not have the pipeline's length", stage.name)
  end
  if symbol.fixed_count and #stage.values > symbol.fixed_count then
    fail(stage, "%d values are too many for '%s'", #stage.values, stage.name)
  end
  take(kernel, stage.name)
  for i, text in ipairs(stage.values) do add(i - 1, text) end
end

local function type_of(stage, spec, s, device)
  if stage.type == "wide" then return device.has_f64 and "f64" or "f32" end
  local name = key_named(spec, stage.type) and not is_size(spec, stage.type) and s[stage.type] or stage.type
  if not pcall(sizeof, name) or type_info(name).name ~= name or type_info(name).lanes > 1 then
    fail(stage, "'%s' is not a type such as f32, a choice of types, or wide", name)
  end
  if FOLDS[stage.kind] and sizeof(name) < 4 then fail(stage, "a reduction needs a type of 32 or 64 bits") end
  if stage.kind == "moments" and type_info(name).kind ~= "float" then
    fail(stage, "moments need a floating-point type")
  end
  return name
end

--- The kernels of one variant. `fused` has the values of the parameters from `plans.fusible`.
---@param spec table
---@param s table of which only the choices are read
---@param device table
---@param fused table<string, boolean>
---@param update_group integer?
---@return table
function plans.new(spec, s, device, fused, update_group)
  local plan = {
    length = spec.length, passes = spec.passes or 1, summary_bytes = 0,
    aliases = {}, expressions = {}, states = {}, folds = {},
    symbols = { i = { role = "index", type = "i64" }, pass = { role = "pass", type = "u32" } },
    begin = new_kernel("begin"), sweeps = {}, update = new_kernel("update"),
  }
  plan.update.group = update_group or device.is_cpu and 1 or groups.plain(device)
  declare_arguments(plan, spec, s)
  for _, stage in ipairs(spec.stages) do
    local type_name = stage.type and type_of(stage, spec, s, device)
    if type_name ~= stage.type then plan.aliases[stage.type] = type_name end
    if stage.kind == "state" then
      local value = expression(plan, plan.begin, stage, stage.name .. "_first", stage.expression, type_name)
      declare(plan, stage, stage.name, { role = "state", type = type_name })
      plan.states[#plan.states + 1] = { name = stage.name, value = value }
    elseif PHASES[stage.kind] == 2 then
      if #plan.sweeps == 0 or not fused["fuse_" .. stage.name] then
        plan.sweeps[#plan.sweeps + 1] = new_kernel("sweep_" .. stage.name)
        plan.sweeps[#plan.sweeps].sweeps = true
      end
      (FOLDS[stage.kind] and add_fold or add_map)(plan, plan.sweeps[#plan.sweeps], stage, type_name)
    else
      add_update(plan, stage)
    end
  end
  for _, kernel in ipairs(plan.sweeps) do
    for _, step in ipairs(kernel.steps) do
      if step.symbol and step.symbol.stored then take(kernel, step.stage.name) end
    end
  end
  return plan
end

return plans
