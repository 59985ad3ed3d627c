-- The arrays that a pointer variable may point into. Where a condition chooses among several, a cell holds the position
-- of the present one, and each access through the pointer becomes a branch.
local lists = require "kwhet.rewriter.tree.lists"
local make = require "kwhet.rewriter.tree.expressions"

local targets = {}

---@class Alternatives what a pointer has in the place of a buffer, if a condition decides that
---@field name string
---@field buffers Buffer[]
---@field which Node the position of the present one

--- The buffers that a pointer may point into.
---@param pointer table
---@return Buffer[]
function targets.of(pointer) return pointer.buffer.buffers or { pointer.buffer } end

--- The `buffer` of the variable's present value.
---@param state State
---@param place table
---@return (Buffer|Alternatives)?
function targets.read(state, place)
  local buffers, which = place.buffers, place.which.value
  place.is_read_in_loop = place.is_read_in_loop or state.loops > place.loops
  if #buffers < 2 or which.value then return buffers[#buffers < 2 and 1 or which.value] end
  return { name = buffers[1].name, buffers = lists.join(buffers), which = which }
end

local function position_of(state, place, buffer)
  local is_new = not lists.position(place.buffers, buffer)
  -- An access that was made earlier in the loop has no branch for this buffer.
  if is_new and place.is_read_in_loop then state:refuse("a loop changes which array a pointer points into") end
  lists.include(place.buffers, buffer)
  return make.int(lists.position(place.buffers, buffer))
end

--- Notes that the variable is given this pointer.
---@param state State
---@param place table
---@param pointer table
function targets.write(state, place, pointer)
  local known = place.pointer
  if state.depth <= place.depth then
    place.buffers, place.is_read_in_loop = {}, false
  elseif known and not (known.buffer and pointer.buffer and known.unit == pointer.unit) then
    state:refuse("what a pointer points to depends on a condition")
  end
  local which = make.int(0)
  for i, buffer in ipairs(pointer.buffer and targets.of(pointer) or {}) do
    local position = position_of(state, place, buffer)
    which = i == 1 and position or make.select(make.compare("==", pointer.buffer.which, i), position, which)
  end
  state:assign(place.which, which)
end

--- Calls `fn` with the pointer as one into each of its buffers, in a branch for each.
---@param state State
---@param pointer table
---@param fn fun(pointer: table)
---@param first integer?
function targets.branch(state, pointer, fn, first)
  first = first or 1
  local buffers = pointer.buffer.buffers
  local function own()
    fn { kind = "pointer", to = pointer.to, buffer = buffers[first], unit = pointer.unit, offset = pointer.offset }
  end
  if first == #buffers then return own() end
  local function others() targets.branch(state, pointer, fn, first + 1) end
  state:branch(make.compare("==", pointer.buffer.which, first), own, others)
end

return targets
