-- Runs through C's statements and inlines functions. Nothing jumps in the result: `break`, `continue` and `return` set
-- a flag in each frame that they leave, and what follows is guarded by that.
local blocks = require "kwhet.rewriter.tree.blocks"
local lists = require "kwhet.rewriter.tree.lists"
local make = require "kwhet.rewriter.tree.expressions"
local memory = require "kwhet.rewriter.tree.memory"
local nodes = require "kwhet.rewriter.tree.nodes"
local places = require "kwhet.rewriter.normalise.places"
local syntax = require "kwhet.rewriter.tree.syntax"
local types = require "kwhet.rewriter.tree.types"
local values = require "kwhet.rewriter.normalise.values"

local statements = {}

local MOST_STATEMENTS = 5000

local RUN = {}

local function run(state, s)
  state.statement_count = (state.statement_count or 0) + 1
  if state.statement_count > MOST_STATEMENTS then
    state:refuse("it has more than %d statements, with its functions inlined", MOST_STATEMENTS)
  end
  if not s[1] then return end
  state.out.place = s[2]
  if not RUN[s[1]] then state:refuse("it uses %s", s[3]) end
  RUN[s[1]](state, s)
end

-- Runs `fn` unless the innermost frame has been left.
local function unless_left(state, fn)
  local left = state.frames[#state.frames].left
  if left.value.value == 0 then return fn() end
  state:branch(make.negate(left.value), function()
    left.value = make.bool(false)
    fn()
  end, function() left.value = make.bool(true) end)
end

local function sequence(state, list, first)
  for i = first, #list do
    run(state, list[i])
    if state.frames[#state.frames].left.value.value ~= 0 then
      return i < #list and unless_left(state, function() sequence(state, list, i + 1) end)
    end
  end
end

local function in_frame(state, frame, fn)
  state:scope(function()
    frame.left, state.frames[#state.frames + 1] = state:cell(types.bool, frame.flag), frame
    fn(frame.left)
    state.frames[#state.frames] = nil
  end)
end

local function leave(state, is_target)
  for i = #state.frames, 1, -1 do
    state.frames[i].left.value = make.bool(true)
    if is_target(state.frames[i]) then return end
  end
end

RUN["break"] = function(state)
  leave(state, function(frame) return frame.ends_at_break end)
end

function RUN.continue(state)
  leave(state, function(frame) return frame.is_step end)
end

RUN["return"] = function(state, s)
  local value = s[3] and values.of(state, s[3])
  leave(state, function(frame)
    if frame.result and value then places.write(state, frame.result, value) end
    return frame.result
  end)
end

function RUN.block(state, s)
  state:scope(function() sequence(state, s, 3) end)
end

function RUN.expression(state, s) values.of(state, s[3]) end

RUN["if"] = function(state, s)
  state:branch(values.condition(state, s[3]), function() run(state, s[4]) end, function() run(state, s[5] or {}) end)
end

-- A step of a loop with a test is an `if` with the role "test", which loops.lua looks for.
local function loop(state, test, body, increment, tests_last)
  local place = state.out.place
  in_frame(state, { ends_at_break = true, flag = "is_done" }, function(left)
    local function step()
      left.value = make.bool(false)
      in_frame(state, { is_step = true }, function() run(state, body) end)
      state.out.place = place
      unless_left(state, function()
        if increment[1] then values.of(state, increment) end
        if tests_last then left.value = make.negate(values.condition(state, test)) end
      end)
    end
    if tests_last and test[1] == "integer" and tonumber(test[3]) == 0 then return step() end
    state:loop(left, function()
      if tests_last or not test[1] then return step() end
      state:branch(values.condition(state, test), step, function() left.value = make.bool(true) end, "test")
    end)
  end)
end

RUN["for"] = function(state, s)
  state:scope(function()
    run(state, s[3])
    loop(state, s[4], s[6], s[5])
  end)
end

RUN["while"] = function(state, s) loop(state, s[3], s[4], {}) end

RUN["do"] = function(state, s) loop(state, s[4], s[3], {}, true) end

-- The statements of a switch, in runs that each start at some labels.
local function cases_of(state, body)
  local cases = {}
  for _, s in ipairs(body[1] == "block" and lists.slice(body, 3) or { body }) do
    if s[1] == "case" or s[1] == "default" then cases[#cases + 1] = { labels = {} } end
    local case = cases[#cases] or state:refuse("a `switch` has a statement before its first case")
    while s[1] == "case" or s[1] == "default" do
      case.labels[#case.labels + 1], case.is_default =
        s[1] == "case" and s[3] or nil, case.is_default or s[1] == "default"
      s = s[#s]
    end
    case[#case + 1] = s
  end
  return cases
end

-- What a case declares ends with its branch here, although C lets the later cases use it.
local function forget_declared(state, case)
  for _, s in ipairs(case) do
    for _, variable in ipairs(s[1] == "declare" and lists.slice(s, 3) or {}) do
      state.places[variable[2]] = nil
    end
  end
end

function RUN.switch(state, s)
  local chosen, cases, matches_any = values.of(state, s[3]), cases_of(state, s[4]), make.bool(false)
  for _, case in ipairs(cases) do
    case.matches = make.bool(false)
    for _, label in ipairs(case.labels) do
      case.matches =
        make.either(case.matches, make.compare("==", chosen, make.cast(chosen.type, values.of(state, label))))
    end
    matches_any = make.either(matches_any, case.matches)
  end
  in_frame(state, { ends_at_break = true }, function(left)
    local has_begun = make.bool(false)
    for _, case in ipairs(cases) do
      has_begun =
        make.either(has_begun, case.is_default and make.either(case.matches, make.negate(matches_any)) or case.matches)
      state:branch(make.both(has_begun, make.negate(left.value)), function()
        left.value = make.bool(false)
        sequence(state, case, 1)
      end)
      forget_declared(state, case)
    end
  end)
end

local function flatten(value, list)
  if not value.kind then list[#list + 1] = value end
  for _, part in ipairs(value.kind and value or {}) do
    flatten(part, list)
  end
  return list
end

local function needs_running(value)
  return value.newest > 0 or nodes.within(value, function(node) return node.op == "call" or node.op == "load" end)[1]
end

local function values_as(t, list)
  return lists.map(list, function(value) return make.cast(t, value) end)
end

-- A constant array whose values are known becomes a table.
local function declare_array(state, name, space, t, init, is_constant)
  local scalars = syntax.scalars(t, state.out.place)
  if #scalars > 1 or scalars[1] == types.half then
    state:refuse("the array `%s` holds numbers of several types", name)
  end
  local scalar = scalars[1] == types.bool and types.uchar or scalars[1]
  local buffer, known = memory.array(name, space, scalar, t.size // scalar.size), init and flatten(init, {})
  if is_constant and known and #known == buffer.count and not lists.find(known, needs_running) then
    buffer.space, buffer.values, buffer.is_written, init = "constant", values_as(scalar, known), false, nil
  elseif space == "private" then
    blocks.declare(state.out, buffer)
  elseif space == "local" then
    buffer.is_declared_local = true
    state.kernel.keep_groups(state.out.place, "it has local memory")
  else
    state:refuse("the constant `%s` has gaps between its numbers", name)
  end
  local place = places.target(state, places.start(state, buffer, t))
  if init then places.write(state, place, init) end
  return place
end

local function declare(state, variable)
  local id, name, space, qualifier = table.unpack(variable, 2, 5)
  local t = state:type(variable[6])
  if space == "global" then state:refuse("it uses the global variable `%s`", name) end
  if t.kind == "array" or space == "local" then
    local init = variable[7] and values.of(state, variable[7])
    state.places[id] = declare_array(state, name, space, t, init, space == "constant" or qualifier == "const")
  elseif space == "constant" then
    state.places[id] = { kind = "value", type = t, value = values.of(state, variable[7]) }
  else
    state.places[id] = places.variable(state, t, name)
    if variable[7] then places.write(state, state.places[id], values.of(state, variable[7])) end
  end
  return state.places[id]
end

function RUN.declare(state, s)
  for i = 3, #s do
    declare(state, s[i])
  end
end

--- The place of a variable outside any function.
---@param state State
---@param id string
---@return table
function statements.declare_global(state, id)
  return declare(state, state.tree.globals[id] or state:refuse("it uses a variable of another file or `case`"))
end

--- Runs a function's body on these arguments, and returns its result.
---@param state State
---@param f table
---@param args table[]
---@return table?
function statements.inline(state, f, args)
  if lists.find(state.frames, function(frame) return frame.of == f end) then
    state:refuse("`%s` is recursive", f.name)
  end
  local place = state.out.place
  return state:scope(function()
    local result = places.variable(state, state:type(f.result), f.name)
    in_frame(state, { of = f, result = result }, function()
      for i, param in ipairs(f.params) do
        state.places[param[2]] = places.variable(state, state:type(param[6]), param[3])
        places.write(state, state.places[param[2]], args[i])
      end
      run(state, f.body)
    end)
    state.out.place = place
    return places.read(state, result)
  end)
end

return statements
