-- What C can assign to, and pointers to it. Vectors, structs and arrays are taken apart into their numbers.
--
-- A value is a node, a list of values with the `kind` "parts", or a pointer. A pointer has a buffer or alternatives,
-- and its offset, in `unit` bytes, is a node. One to a variable lists `places` instead.
local blocks = require "kwhet.rewriter.tree.blocks"
local lists = require "kwhet.rewriter.tree.lists"
local make = require "kwhet.rewriter.tree.expressions"
local memory = require "kwhet.rewriter.tree.memory"
local nodes = require "kwhet.rewriter.tree.nodes"
local refusal = require "kwhet.rewriter.tree.refusal"
local syntax = require "kwhet.rewriter.tree.syntax"
local targets = require "kwhet.rewriter.normalise.targets"
local types = require "kwhet.rewriter.tree.types"

local places = {}

local MOST_PARTS = 1024

--- The type, byte offset and name of each part of a vector, struct or array; nil for a number.
---@param t Declared
---@return { type: Declared, offset: integer, name: string }[]?
function places.layout(t)
  if t.fields or t.lanes == 1 then return t.fields end
  local of = t.scalar or t.of
  return of
    and lists.count(t.lanes or t.count, function(i)
      local name = t.lanes and t.lanes <= 4 and ("xyzw"):sub(i + 1, i + 1)
        or t.lanes and ("s%x"):format(i)
        or tostring(i)
      return { type = of, offset = i * of.size, name = name }
    end)
end

---@param t Declared
---@param list table[]
---@return table
function places.parts(t, list)
  list.kind, list.type = "parts", t
  return list
end

local function layout_of(state, t)
  if t.count and t.count > MOST_PARTS then state:refuse("it copies an array of more than %d elements", MOST_PARTS) end
  if t == types.half then state:refuse("it computes in `half`") end
  if not t.size then state:refuse("it uses a value of the type %s", t.name or t.kind) end
  return places.layout(t)
end

--- The value of that type whose numbers `leaf(type, path)` gives, where `path` lists the parts that lead to it.
---@param state State
---@param t Declared
---@param leaf fun(t: Type, path: table[]): any
---@param path table[]?
---@return table
function places.build(state, t, leaf, path)
  local layout = layout_of(state, t)
  if not layout then return leaf(t, path or {}) end
  return places.parts(
    t,
    lists.map(layout, function(part) return places.build(state, part.type, leaf, lists.join(path or {}, { part })) end)
  )
end

---@param state State
---@param t Declared
---@return table
function places.zero(state, t)
  return places.build(state, t, function(own) return nodes.constant(own, 0) end)
end

--- A new variable.
---@param state State
---@param t Declared
---@param name string?
---@return table
function places.variable(state, t, name)
  if t.kind == "pointer" then
    return {
      kind = "pointer variable",
      type = t,
      cell = state:cell(types.int, name and name .. "_at"),
      which = state:cell(types.int, name and name .. "_array"),
      buffers = {},
      depth = state.depth,
      loops = state.loops,
    }
  end
  if t.kind == "image" or t.kind == "sampler" or t.kind == "void" then return { kind = "value", type = t } end
  return places.build(state, t, function(own, path)
    local words = lists.map(path, function(part) return part.name end)
    return state:cell(own, name and table.concat(lists.join({ name }, words), "_"))
  end)
end

local function grain(state, t)
  local least = 8
  for _, scalar in ipairs(t.kind == "void" and {} or syntax.scalars(t, state.out.place)) do
    least = math.min(least, scalar.size)
  end
  return least
end

--- The same address, as a pointer to another type.
---@param state State
---@param pointer table
---@param to Declared
---@return table
function places.point(state, pointer, to)
  if pointer.places then
    if to ~= pointer.to and to.kind ~= "void" then
      state:refuse("it reads a variable through a pointer of another type")
    end
    return pointer
  end
  local unit = math.min(pointer.unit or 8, grain(state, to))
  for _, buffer in ipairs(targets.of(pointer)) do
    local is_own = buffer.space == "private" or buffer.is_declared_local or buffer.values
    for _, scalar in ipairs(is_own and to.kind ~= "void" and syntax.scalars(to) or {}) do
      if (scalar == types.bool and types.uchar or scalar) ~= buffer.element then
        state:refuse("it reads `%s` through a pointer of another type", buffer.name)
      end
    end
    buffer.unit = math.min(buffer.unit or unit, unit)
  end
  local offset = make.multiply(pointer.offset, (pointer.unit or unit) // unit)
  return { kind = "pointer", to = to, buffer = pointer.buffer, unit = unit, offset = offset }
end

--- A pointer to the start of a buffer.
---@param state State
---@param buffer Buffer
---@param to Declared
---@return table
function places.start(state, buffer, to) return places.point(state, { buffer = buffer, offset = make.int(0) }, to) end

--- The pointer moved on by `count` elements.
---@param pointer table
---@param count Node
---@return table
function places.advance(pointer, count)
  local step =
    make.multiply(make.cast(types.int, count), pointer.places and 1 or (pointer.to.size or 1) // pointer.unit)
  return {
    kind = "pointer",
    to = pointer.to,
    buffer = pointer.buffer,
    unit = pointer.unit,
    places = pointer.places,
    offset = make.add(pointer.offset, step),
  }
end

---@param state State
---@param pointer table
---@return table place
function places.target(state, pointer)
  if not pointer.places then return { kind = "memory", type = pointer.to, pointer = pointer } end
  return pointer.offset.value and pointer.places[pointer.offset.value + 1]
    or state:refuse("it indexes a vector, or an array in a struct variable, by something that varies")
end

--- The part of a place at that position.
---@param state State
---@param place table
---@param i integer from 1
---@return table
function places.part(state, place, i)
  if place.kind == "parts" then return place[i] or state:refuse("it uses the unused lane of a vector of three") end
  if place.kind == "value" then return { kind = "value", type = place.value[i].type, value = place.value[i] } end
  local t, pointer = place.type, place.pointer
  local part = t.fields and t.fields[i] or { type = t.scalar or t.of, offset = (i - 1) * (t.scalar or t.of).size }
  return places.target(state, {
    kind = "pointer",
    to = part.type,
    buffer = pointer.buffer,
    unit = pointer.unit,
    offset = make.add(pointer.offset, part.offset // pointer.unit),
  })
end

--- A pointer to a place, or with `of`, to the first of its elements, which have that type.
---@param state State
---@param place table
---@param of Declared?
---@return table
function places.address(state, place, of)
  if place.kind == "memory" then return of and places.point(state, place.pointer, of) or place.pointer end
  local list = of
    and lists.count(place.type.count or place.type.lanes, function(i) return places.part(state, place, i + 1) end)
  return { kind = "pointer", to = of or place.type, places = list or { place }, offset = make.int(0) }
end

local function divide_exactly(node, by)
  if by == 1 or node.op == "constant" then return make.divide(node, by) end
  if node.op == "*" and node[2].value and node[2].value % by == 0 then
    return make.multiply(node[1], node[2].value // by)
  end
  if node.op == "+" and (node[2].value or 1) % by == 0 then
    return make.add(divide_exactly(node[1], by), node[2].value // by)
  end
  return make.divide(node, by)
end

--- The access to a number in memory, and its index.
---@param pointer table
---@return Access, Node
function places.access(pointer)
  if pointer.buffer.buffers then
    refusal.raise(nil, "a condition chooses the array of an atomic, or of a load or store of `half`")
  end
  local scalar = pointer.to == types.bool and types.uchar or pointer.to
  return memory.access(pointer.buffer, scalar), divide_exactly(pointer.offset, scalar.size // pointer.unit)
end

local function read_alternatives(state, place)
  return state:scope(function()
    local result = places.variable(state, place.type)
    targets.branch(
      state,
      place.pointer,
      function(pointer) places.write(state, result, places.read(state, places.target(state, pointer))) end
    )
    return places.read(state, result)
  end)
end

---@param state State
---@param place table
---@return table value
function places.read(state, place)
  if place.kind == "cell" or place.kind == "value" then return place.value end
  if place.kind == "pointer variable" then
    local known = place.pointer or state:refuse("it uses a pointer that has no value")
    return {
      kind = "pointer",
      to = place.type.to,
      buffer = targets.read(state, place),
      unit = known.unit,
      places = known.places,
      offset = known.places and known.offset or place.cell.value,
    }
  end
  if place.pointer and place.pointer.buffer.buffers then return read_alternatives(state, place) end
  local layout = layout_of(state, place.type)
  if layout then
    return places.parts(
      place.type,
      lists.map(layout, function(_, i) return places.read(state, places.part(state, place, i)) end)
    )
  end
  if place.pointer.buffer.is_volatile then state:refuse("it reads the volatile `%s`", place.pointer.buffer.name) end
  return make.cast(place.type, blocks.read(state.out, places.access(place.pointer)))
end

local function write_pointer(state, place, pointer)
  targets.write(state, place, pointer)
  place.pointer = pointer
  state:assign(place.cell, pointer.offset)
end

---@param state State
---@param place table
---@param value table
function places.write(state, place, value)
  if place.kind == "cell" then return state:assign(place, value) end
  if place.kind == "pointer variable" then return write_pointer(state, place, value) end
  if place.kind == "value" then
    if place.value and place.value ~= value then state:refuse("it assigns an image or a sampler") end
    place.value = value
  elseif place.pointer and place.pointer.buffer.buffers then
    local function write_to(pointer) places.write(state, places.target(state, pointer), value) end
    targets.branch(state, place.pointer, write_to)
  elseif value.kind == "parts" then
    for i, part in ipairs(value) do
      places.write(state, places.part(state, place, i), part)
    end
  else
    local access, index = places.access(place.pointer)
    if place.type == types.half then state:refuse("it computes in `half`") end
    access.buffer.is_stored_to = true
    blocks.store(state.out, access, index, make.cast(access.type, value))
  end
end

return places
