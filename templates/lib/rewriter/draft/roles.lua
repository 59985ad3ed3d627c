-- Which written arrays are outputs: every element is written, and none is read first. That is found by running the
-- kernel's indices and conditions at small shapes. Whatever cannot be told that way is an inout, which is always right.
local lists = require "kwhet.rewriter.tree.lists"
local make = require "kwhet.rewriter.tree.expressions"
local nodes = require "kwhet.rewriter.tree.nodes"
local refusal = require "kwhet.rewriter.tree.refusal"
local rewrite = require "kwhet.rewriter.tree.rewrite"
local sizes = require "kwhet.rewriter.draft.sizes"
local walk = require "kwhet.rewriter.tree.walk"

local MOST_STEPS = 40000

-- `written` holds the byte offsets that are surely written by now, and lists in `added` those of its own branch.
local function run(state, block, r, written)
  for _, s in ipairs(block) do
    state.steps = state.steps + 1
    if state.steps > MOST_STEPS then refusal.raise(nil, "it takes too long") end
    if s.access and s.access.buffer == state.buffer then
      local index, size = r:value(s.args[1]).value, s.access.scalar.size
      if s.kind ~= "store" and not (index and written[index * size]) then refusal.raise(nil, "it is read first") end
      if index then
        written[index * size], written.added[#written.added + 1] = true, index * size
      end
    elseif s.kind == "if" then
      state.branch(s, r, written)
    elseif state.matters[s] then
      local from, to = s.counter and r:value(s.args[1]).value, s.counter and r:value(s.args[2]).value
      for counter = from or 0, from and to and to - 1 or -1 do
        run(state, s.body, rewrite.new(nil, r):bind(s.counter, nodes.constant(s.counter.type, counter)), written)
      end
      if not (from and to) then run(state, s.body, r, state.fork(written)) end
    end
  end
end

local function new_state(body, buffer)
  local state = { buffer = buffer, steps = 0, matters = {} }
  walk.statements(body, function(s, path)
    for _, outer in ipairs(s.access and s.access.buffer == buffer and path or {}) do
      state.matters[outer] = true
    end
  end)
  function state.fork(written) return setmetatable({ added = {} }, { __index = written }) end
  function state.branch(s, r, written)
    local condition = state.matters[s] and r:value(s.args[1])
    if not condition or condition.value then
      return condition and run(state, condition.value == 1 and s.body or s.orelse, r, written)
    end
    local yes, no = state.fork(written), state.fork(written)
    run(state, s.body, r, yes)
    run(state, s.orelse, r, no)
    for _, byte in ipairs(lists.filter(yes.added, function(each) return no[each] end)) do
      written[byte], written.added[#written.added + 1] = true, byte
    end
  end
  return state
end

local function each_item(kernel, items, counts, d, r, fn)
  if d == 0 then return fn(r) end
  local side = items.group and items.group[d] or 1
  for id = 0, round_up(counts[d], side) - 1 do
    local own = rewrite.new(nil, r):bind(items.ids[d], make.int(id))
    own
      :bind(kernel.item_variable("get_local_id", d - 1), make.int(id % side))
      :bind(kernel.item_variable("get_group_id", d - 1), make.int(id // side))
    each_item(kernel, items, counts, d - 1, own, fn)
  end
end

local function is_output_at(kernel, items, array, keys, base)
  local function value_of(variable)
    -- This leaves gaps between the rows.
    local least = variable.at_least and math.tointeger(sizes.value(variable.at_least, value_of))
    if least then return round_up(least + 1, variable.multiple_of or 1) end
    return (variable.multiple_of or 1)
      * (variable.multiple_of and 1 or variable.small or base + lists.position(keys, variable) % 3)
  end
  local r, state, written = rewrite.new(), new_state(items.body, array.buffer), { added = {} }
  for _, variable in ipairs(keys) do
    r:bind(variable, nodes.constant(variable.type, value_of(variable)))
  end
  local counts = lists.map(items.counts, function(count) return math.tointeger(sizes.value(count, value_of)) end)
  each_item(kernel, items, counts, #counts, r, function(own) run(state, items.body, own, written) end)
  local elements = 0
  for _, form in ipairs(array.counts) do
    elements = math.max(elements, sizes.value(form, value_of))
  end
  for element = 0, math.tointeger(elements) - 1 do
    if lists.find(array.offsets, function(offset) return not written[element * array.element.size + offset] end) then
      return false
    end
  end
  return true
end

---@param kernel Kernel
---@param items Items
---@param array table with the `offsets` of the numbers in an element
---@param keys Node[]
---@return boolean
return function(kernel, items, array, keys)
  return refusal.catch(is_output_at, kernel, items, array, keys, 4)
      and refusal.catch(is_output_at, kernel, items, array, keys, 7)
    or false
end
