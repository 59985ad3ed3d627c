-- Copying statements while substituting in them, which is how every pass makes its tree. The copy has variables of its
-- own, and the constructors simplify it.
local blocks = require "kwhet.rewriter.tree.blocks"
local lists = require "kwhet.rewriter.tree.lists"
local make = require "kwhet.rewriter.tree.expressions"
local memory = require "kwhet.rewriter.tree.memory"

local rewrite = {}

--- A substitution, for one copy of some statements.
---@class Rewriter
---@field hook (fun(r: Rewriter, s: Statement, out: Block): boolean?)? true if it has dealt with the statement
---@field rebuild (fun(node: Node, operands: Node[]): Node)? takes the place of the constructors
---@field is_scoped boolean? the hook binds nodes that are no variables, which holds only in their block
---@field threaded Node[] values that the hook changes as it goes, and that loops and branches pass on
local Rewriter = {}
Rewriter.__index = Rewriter

--- A rewriter leaves what it does not know to its parent.
---@param hook function?
---@param parent Rewriter?
---@return Rewriter
function rewrite.new(hook, parent)
  local r = { map = {}, oldest = math.maxinteger, hook = hook, parent = parent, threaded = {} }
  return setmetatable(r, Rewriter)
end

--- From now on `node` becomes `value`.
---@param node Node
---@param value Node
---@return Rewriter self
function Rewriter:bind(node, value)
  self.map[node] = value
  if node.newest < self.oldest then self.oldest = node.newest end
  return self
end

---@param variables Node[]
---@param values Node[]
function Rewriter:bind_all(variables, values)
  for i = 1, #variables do
    self:bind(variables[i], values[i])
  end
end

--- A node's operation on other operands.
---@param node Node
---@param operands Node[]
---@return Node
function rewrite.rebuild(node, operands)
  if node.op == "load" then return memory.load(node.access, operands[1], operands[2]) end
  return make.rebuild(node, operands)
end

local function value(r, node)
  local found = r.map[node]
  if found then return found end
  if not node[1] or node.newest < r.oldest and not r.rebuild then return r.parent and value(r.parent, node) or node end
  local operands, differs = {}, r.rebuild
  for i = 1, #node do
    operands[i] = value(r, node[i])
    differs = differs or operands[i] ~= node[i]
  end
  found = differs and (r.rebuild or rewrite.rebuild)(node, operands) or node
  r.map[node] = found
  return found
end

---@type fun(self: Rewriter, node: Node): Node
Rewriter.value = value

---@param list Node[]
---@return Node[]
function Rewriter:values(list)
  local result = {}
  for i = 1, #list do
    result[i] = value(self, list[i])
  end
  return result
end

--- The same access, to the buffer that has taken the place of its own.
---@param access Access
---@return Access
function Rewriter:access(access)
  local buffer = self.map[access.buffer]
  if buffer then return memory.access(buffer, access.scalar, access.type.lanes, access.stride, access.is_aligned) end
  return self.parent and self.parent:access(access) or access
end

--- The variables' names, by position.
---@param variables Node[]
---@return table<integer, string>
function rewrite.names(variables)
  local names = {}
  for i, variable in ipairs(variables) do
    names[i] = variable.name
  end
  return names
end

-- Takes the threaded values off the end of a list that has `count` others.
local function unthread(r, list, count)
  for i = 1, #list - count do
    r.threaded[i] = list[count + i]
  end
  return list
end

local function copy_branch(r, s, out)
  local before = lists.join(r.threaded)
  local function copy(block)
    return function(into) return lists.join(unthread(r, before, 0) and r:block(block, into), r.threaded) end
  end
  local results = blocks.branch(out, value(r, s.args[1]), copy(s.body), copy(s.orelse), rewrite.names(s.outs), s.role)
  r:bind_all(s.outs, unthread(r, results, #s.outs))
end

local function copy_loop(r, s, out)
  local carried, outs, nexts, inits = {}, {}, {}, {}
  for i, variable in ipairs(s.carried) do
    local init = value(r, s.inits[i])
    if blocks.is_unchanged(s, i) then
      r:bind(variable, init):bind(s.outs[i], init)
    else
      local at = #carried + 1
      carried[at], outs[at], nexts[at], inits[at] = variable, s.outs[i], s.body.yields[i], init
    end
  end
  local head = { inits = lists.join(inits, r.threaded), names = rewrite.names(carried), role = s.role }
  for i, name in ipairs(r.threaded_names or {}) do
    head.names[#carried + i] = name
  end
  local function copy_body(body)
    local inner = r:for_block()
    inner:statements(s.body, body)
    return lists.join(inner:values(nexts), r.threaded)
  end
  local results
  if s.kind == "for" then
    head.from, head.to, head.name = value(r, s.args[1]), value(r, s.args[2]), s.counter.name
    results = blocks.count(out, head, function(body, counter, variables)
      r:bind(s.counter, counter):bind_all(carried, unthread(r, variables, #carried))
      return copy_body(body)
    end)
  else
    function head.test(variables)
      r:bind_all(carried, unthread(r, variables, #carried))
      return value(r, s.test)
    end
    results = blocks.repeat_while(out, head, copy_body)
  end
  r:bind_all(outs, unthread(r, results, #outs))
end

local COPY = { ["if"] = copy_branch, ["for"] = copy_loop, ["while"] = copy_loop }

function COPY.let(r, s, out) blocks.let(out, value(r, s.args[1]), s.name) end

function COPY.read(r, s, out)
  local args = r:values(s.args)
  r:bind(s.outs[1], blocks.read(out, r:access(s.access), args[1], args[2], s.outs[1].name))
end

function COPY.store(r, s, out) blocks.store(out, r:access(s.access), table.unpack(r:values(s.args))) end

function COPY.atomic(r, s, out)
  r:bind(s.outs[1], blocks.let(out, blocks.atomic(out, s.name, r:access(s.access), r:values(s.args)), s.outs[1].name))
end

function COPY.effect(r, s, out)
  r:bind_all(s.outs, { blocks.effect(out, s.name, r:values(s.args), s.outs[1] and s.outs[1].type) })
end

function COPY.array(r, s, out)
  r.map[s.buffer] = memory.array(s.buffer.name, "private", s.buffer.element, s.buffer.count)
  blocks.declare(out, r.map[s.buffer])
end

--- Copies one statement without asking the hook, which is still asked of those inside.
---@param s Statement
---@param out Block
function Rewriter:copy(s, out)
  out.place = s.place or out.place
  COPY[s.kind](self, s, out)
end

---@param list Statement[]
---@param out Block
function Rewriter:statements(list, out)
  for i = 1, #list do
    local s = list[i]
    out.place = s.place or out.place
    if not (self.hook and self:hook(s, out)) then COPY[s.kind](self, s, out) end
  end
end

--- Copies a block's statements into `out`, and returns what it yields.
---@param block Block
---@param out Block
---@return Node[]
function Rewriter:block(block, out)
  local r = self:for_block()
  r:statements(block, out)
  return r:values(block.yields)
end

--- The rewriter for an inner block: this one, unless its bindings must end with the block.
---@return Rewriter
function Rewriter:for_block()
  if not self.is_scoped then return self end
  local r = rewrite.new(self.hook)
  r.map, r.oldest, r.is_scoped = setmetatable({}, { __index = self.map }), self.oldest, true
  return r
end

--- A copy of a kernel's body.
---@param body Block
---@return Block
function Rewriter:body(body)
  local out = blocks.new()
  self:statements(body, out)
  return out
end

--- Appends one step of a loop, and returns the next values of what it carries, and the rewriter of that step.
---@param loop Statement
---@param counter Node? of a `for`
---@param carried Node[]
---@param out Block
---@return Node[], Rewriter
function Rewriter:step(loop, counter, carried, out)
  local r = rewrite.new(self.hook, self)
  if counter then r:bind(loop.counter, counter) end
  r:bind_all(loop.carried, carried)
  return r:block(loop.body, out), r
end

return rewrite
