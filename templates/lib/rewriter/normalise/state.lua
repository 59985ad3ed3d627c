-- Where normalising has got to: the block that is being filled, and what each of C's variables holds by now. A
-- variable is one cell for each number in it. Branches and loops pass on the values of all cells.
local blocks = require "kwhet.rewriter.tree.blocks"
local lists = require "kwhet.rewriter.tree.lists"
local make = require "kwhet.rewriter.tree.expressions"
local nodes = require "kwhet.rewriter.tree.nodes"
local refusal = require "kwhet.rewriter.tree.refusal"
local syntax = require "kwhet.rewriter.tree.syntax"

---@class State
---@field tree Syntax
---@field kernel Kernel
---@field out Block
---@field cells { name: string?, type: Type, value: Node }[]
---@field places table<string, table> by the id of their declaration
---@field frames table[] what `break`, `continue` and `return` can leave
---@field depth integer of branches and loops
---@field loops integer the depth of loops alone
local State = {}
State.__index = State

local MOST_CELLS, MOST_DEPTH = 1000, 100

---@param reason string a format
function State:refuse(reason, ...) refusal.raise(self.out.place, reason, ...) end

---@param written string|table
---@return Declared
function State:type(written) return syntax.type(self.tree, written) end

--- A new cell, which holds zero.
---@param t Type
---@param name string?
---@return table
function State:cell(t, name)
  if #self.cells == MOST_CELLS then self:refuse("it has more than %d variables at once", MOST_CELLS) end
  local cell = { kind = "cell", type = t, name = name, value = nodes.constant(t, 0) }
  self.cells[#self.cells + 1] = cell
  return cell
end

---@param cell table
---@param value Node
function State:assign(cell, value)
  if value.op == "cast" and value[1].is_of_item then value[1].name = value[1].name or cell.name end
  cell.value = blocks.let(self.out, make.keep(value), cell.name)
end

local function values_of(cells)
  return lists.map(cells, function(cell) return cell.value end)
end

local function restore(cells, values)
  for i, cell in ipairs(cells) do
    cell.value = values[i]
  end
end

--- Runs `fn`, and then forgets the cells that it made.
---@param fn function
---@return any
function State:scope(fn)
  local count = #self.cells
  local result = fn()
  for i = #self.cells, count + 1, -1 do
    self.cells[i] = nil
  end
  return result
end

-- Runs `fn` in a block of its own, from these values of the cells, and returns those that it leaves.
local function within(self, block, values, fn)
  local outer, cells = self.out, lists.join(self.cells)
  self.out, self.depth = block, self.depth + 1
  if self.depth > MOST_DEPTH then self:refuse("its branches and loops are more than %d deep", MOST_DEPTH) end
  restore(cells, values)
  if fn then self:scope(fn) end
  self.out, self.depth = outer, self.depth - 1
  return values_of(cells)
end

local function names_of(cells)
  local names = {}
  for i, cell in ipairs(cells) do
    names[i] = cell.name
  end
  return names
end

---@param condition Node
---@param yes function
---@param no function?
---@param role string?
function State:branch(condition, yes, no, role)
  local before = values_of(self.cells)
  restore(
    self.cells,
    blocks.branch(
      self.out,
      condition,
      function(block) return within(self, block, before, yes) end,
      function(block) return within(self, block, before, no) end,
      names_of(self.cells),
      role
    )
  )
end

--- Repeats `step` until the cell `left` is true.
---@param left table
---@param step function
function State:loop(left, step)
  local at = lists.position(self.cells, left)
  local head = { inits = values_of(self.cells), names = names_of(self.cells) }
  function head.test(carried) return make.negate(carried[at]) end
  self.loops = self.loops + 1
  restore(
    self.cells,
    blocks.repeat_while(self.out, head, function(body, carried) return within(self, body, carried, step) end)
  )
  self.loops = self.loops - 1
end

---@param tree Syntax
---@param kernel Kernel
---@return State
return function(tree, kernel)
  local state = { tree = tree, kernel = kernel, out = kernel.body, cells = {}, places = {}, frames = {} }
  state.depth, state.loops = 0, 0
  return setmetatable(state, State)
end
