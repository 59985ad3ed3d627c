-- Going through statements without changing them.
local lists = require "kwhet.rewriter.tree.lists"
local nodes = require "kwhet.rewriter.tree.nodes"

local walk = {}

local NONE = {}
local FENCES = lists.set_of "barrier work_group_barrier mem_fence read_mem_fence write_mem_fence"

--- Calls `visit(statement, path)` for each statement, outer ones first. `path` lists the statements around it, and
--- is valid during the call. Those inside a statement are passed over if `visit` returns false.
---@param block Statement[]
---@param visit fun(statement: Statement, path: Statement[]): boolean?
---@param path Statement[]?
function walk.statements(block, visit, path)
  path = path or {}
  for i = 1, #block do
    local s = block[i]
    if visit(s, path) ~= false and s.body then
      path[#path + 1] = s
      walk.statements(s.body, visit, path)
      walk.statements(s.orelse or NONE, visit, path)
      path[#path] = nil
    end
  end
end

--- The first statement, at any depth, that passes the test.
---@param block Statement[]
---@param test fun(statement: Statement, path: Statement[]): any
---@return Statement?
function walk.find(block, test)
  local found
  walk.statements(block, function(s, path)
    found = found or test(s, path) and s or nil
    return not found
  end)
  return found
end

--- Calls `visit` on the expressions of the statement itself, and on what its blocks yield.
---@param s Statement
---@param visit fun(node: Node)
function walk.operands(s, visit)
  for _, list in ipairs { s.args, s.inits or NONE, s.body and s.body.yields or NONE, s.orelse and s.orelse.yields } do
    for i = 1, #list do
      visit(list[i])
    end
  end
  if s.test then visit(s.test) end
end

--- Calls `visit(node, statement)` once for each node, with the first statement that has it.
---@param block Statement[]
---@param visit fun(node: Node, statement: Statement)
function walk.nodes(block, visit)
  local seen, current = {}, nil
  local function visit_one(node) visit(node, current) end
  local function visit_all(node) nodes.each(node, visit_one, seen) end
  walk.statements(block, function(s)
    current = s
    walk.operands(s, visit_all)
  end)
end

--- The variables that the statements define, at any depth.
---@param block Statement[]
---@return Node[]
function walk.definitions(block)
  local list = {}
  walk.statements(block, function(s)
    list[#list + 1] = s.counter
    for _, variable in ipairs(s.carried or NONE) do
      list[#list + 1] = variable
    end
    for _, variable in ipairs(s.outs) do
      list[#list + 1] = variable
    end
  end)
  return list
end

--- A test of whether a node is free of all variables that the statements define. It may err towards false.
---@param block Statement[]
---@return fun(node: Node): boolean
function walk.invariance(block)
  local oldest = math.maxinteger
  for _, variable in ipairs(walk.definitions(block)) do
    oldest = math.min(oldest, variable.id)
  end
  return function(node) return node.newest < oldest end
end

--- A test of whether a node is free of all variables that a `for` defines, but for its counter.
---@param loop Statement
---@return fun(node: Node): boolean
function walk.predictability(loop)
  local is_invariant = walk.invariance { loop }
  local function is_decided_inside(variable) return variable ~= loop.counter and not is_invariant(variable) end
  return function(node) return not lists.find(nodes.variables(node), is_decided_inside) end
end

--- The access that a statement makes, and its index; a `let` of a load counts.
---@param s Statement
---@return Access?, Node?
function walk.access(s)
  local load = s.kind == "let" and s.args[1]
  if load then return load.access, load.access and load[1] end
  return s.access, s.access and s.args[1]
end

--- Whether the statement itself changes something that other work-items could see.
---@param s Statement
---@return boolean
function walk.is_effect(s)
  return s.kind == "atomic" or s.kind == "effect" or s.kind == "store" and s.access.buffer.space ~= "private"
end

--- Whether it is a barrier of the work-group, or a memory fence.
---@param s Statement
---@return boolean
function walk.is_fence(s) return s.kind == "effect" and FENCES[s.name] or false end

--- How many steps a `for` takes, if the shape fixes that.
---@param loop Statement
---@return integer?
function walk.fixed_steps(loop)
  local from, to = nodes.known(loop.args[1]), nodes.known(loop.args[2])
  return from and to and to - from
end

--- Whether it is a loop that surely takes a step.
---@param s Statement
---@return boolean
function walk.surely_runs(s) return s.kind == "for" and s.args[1].high < s.args[2].low end

--- Whether a statement with this path runs whenever the block at its start does.
---@param path Statement[]
---@return boolean
function walk.is_certain(path)
  for i = 1, #path do
    if not walk.surely_runs(path[i]) then return false end
  end
  return true
end

return walk
