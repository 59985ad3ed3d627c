-- Checks what a template's `launch` returns, and flattens it for the host.
local constructors = require "constructors"
local errors = require "errors"
local values = require "values"

local launches = {}

local MOST_LAUNCHES = 4096
local FIELDS = { "kernel", "args", "items", "group", "offset", "times" }

local function sizes(list, what, least, state)
  if type(list) ~= "table" or #list < 1 or #list > 3 then state.fail("`%s` must be a list of 1 to 3 sizes", what) end
  local checked = {}
  for i = 1, #list do
    checked[i] = values.whole(list[i])
    if not checked[i] or checked[i] < least then
      state.fail("`%s` must hold whole numbers from %d up, but has %s", what, least, values.show(list[i]))
    end
  end
  return checked
end

-- Scratch buffers of one name are one buffer, as large as the largest.
local function scratch_position(scratch, state)
  local at = values.index_of(values.names(state.scratch), scratch.name) or #state.scratch + 1
  local size = state.scratch[at] and state.scratch[at].size or 0
  state.scratch[at] = { name = scratch.name, size = math.max(size, scratch.size) }
  return at
end

local function binding(value, state)
  if type(value) == "string" then
    local at = state.problem.positions[value]
      or state.fail(errors.unknown("argument", value, values.names(state.problem.args)))
    return { kind = "argument", index = at - 1 }
  end
  local kind = constructors.kind_of(value)
  if kind == "value" then return { kind = kind, bytes = value.bytes, number = value.number } end
  if kind == "scratch" then return { kind = kind, index = scratch_position(value, state) - 1 } end
  if kind == "local" or kind == "iteration" then return { kind = kind, size = value.size } end
  state.fail("a kernel's argument must be a name, a typed value such as u64(n), scratch, local_memory or "
    .. "iteration, but is %s", values.show(value))
end

local function add_launch(entry, state)
  if type(entry) ~= "table" then state.fail("a launch must be a table, but is %s", values.show(entry)) end
  values.check_fields(entry, "field of a launch", FIELDS, state.where)
  if type(entry.kernel) ~= "string" or not string.find(entry.kernel, "^[%a_][%w_]*$") then
    state.fail("a launch needs `kernel`, the name of a kernel")
  end
  if type(entry.args) ~= "table" then state.fail("the launch of '%s' needs a list `args`", entry.kernel) end
  local launch = { kernel = entry.kernel, items = sizes(entry.items, "items", 0, state), bindings = {} }
  launch.group = entry.group and sizes(entry.group, "group", 1, state) or {}
  if entry.group and #launch.group ~= #launch.items then state.fail("`items` and `group` differ in length") end
  launch.offset = entry.offset and sizes(entry.offset, "offset", 0, state) or {}
  if entry.offset and #launch.offset ~= #launch.items then state.fail("`items` and `offset` differ in length") end
  for i = 1, #entry.args do launch.bindings[i] = binding(entry.args[i], state) end
  if #state.launches == MOST_LAUNCHES then state.fail("more than %d launches; use `times`", MOST_LAUNCHES) end
  if not values.index_of(launch.items, 0) then table.insert(state.launches, launch) end
end

-- An entry is a launch or a list of launches, and runs `times` times.
local function add_entry(entry, state)
  local first, is_list = #state.launches, type(entry) == "table" and entry.kernel == nil and entry[1] ~= nil
  if is_list then values.check_fields(entry, "field of a list of launches", { "times" }, state.where) end
  for _, launch in ipairs(is_list and entry or { entry }) do
    if is_list and type(launch) == "table" and launch.times then state.fail("`times` cannot be nested") end
    add_launch(launch, state)
  end
  local times = values.whole(entry.times or 1)
  if not times or times < 0 or times > 0xffffffff then
    state.fail("`times` must be a whole number from 0 to 2^32 - 1, but is %s", values.show(entry.times))
  end
  if times == 0 then table.move({}, 1, #state.launches - first, first + 1, state.launches) end
  if #state.launches > first then
    table.insert(state.loops, { first = first, count = #state.launches - first, times = times })
  end
end

---@param code Code
---@param p table a view
---@param problem table
---@param device table
---@return { launches: table[], loops: table[], scratch: table[] }
function launches.generate(code, p, problem, device)
  local state = { launches = {}, loops = {}, scratch = {}, problem = problem, where = errors.place_of(code.launch) }
  function state.fail(...) errors.fail_at(state.where, ...) end
  local list = code.launch(p, problem.view, device)
  if type(list) ~= "table" or list.kernel then state.fail("`launch` must return a list of launches") end
  for i = 1, #list do add_entry(list[i], state) end
  return state
end

return launches
