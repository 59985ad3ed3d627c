-- Which values depend on some variables, through data or through control.
local walk = require "kwhet.rewriter.tree.walk"

local dependence = {}

---@class DependenceOptions
---@field of_items boolean? the seeds tell work-items apart, so the result of each atomic differs too
---@field through_memory boolean? follow values through all buffers, and not just private ones

local function tester(marked, oldest)
  local memo = {}
  local function depends(node)
    if node.newest < oldest then return false end
    if not node[1] then return marked[node] or false end
    local result = memo[node]
    if result == nil then
      result = false
      for i = 1, #node do
        result = result or depends(node[i])
      end
      memo[node] = result
    end
    return result
  end
  return depends
end

--- Whether a statement's own condition or bounds depend on the seeds.
---@param s Statement
---@param depends fun(node: Node): boolean
---@return boolean
function dependence.diverges(s, depends)
  if s.kind == "while" then return depends(s.test) end
  return s.body ~= nil and (depends(s.args[1]) or s.kind == "for" and depends(s.args[2]))
end

--- Whether any statement of the path diverges.
---@param path Statement[]
---@param depends fun(node: Node): boolean
---@return boolean
function dependence.controls(path, depends)
  for i = 1, #path do
    if dependence.diverges(path[i], depends) then return true end
  end
  return false
end

--- Whether any of the nodes depends on the seeds.
---@param list Node[]
---@param depends fun(node: Node): boolean
---@return boolean
function dependence.any(list, depends)
  for i = 1, #list do
    if depends(list[i]) then return true end
  end
  return false
end

-- A carried variable of a loop that some items leave early is the same in all that go on. But each needs its own
-- copy if it is read afterwards.
local function mark_loop(s, depends, mark)
  local diverges = dependence.diverges(s, depends)
  if s.counter and depends(s.args[1]) then mark(s.counter) end
  for i, variable in ipairs(s.carried) do
    if depends(s.inits[i]) or depends(s.body.yields[i]) or diverges and not s.outs[i].is_unused then
      mark(variable)
      mark(s.outs[i])
    end
  end
end

local function mark_statement(s, path, depends, marked, mark, options)
  if s.carried then
    mark_loop(s, depends, mark)
  elseif s.kind == "if" then
    for i, out in ipairs(s.outs) do
      if depends(s.args[1]) or depends(s.body.yields[i]) or depends(s.orelse.yields[i]) then mark(out) end
    end
  elseif s.kind == "store" then
    local is_followed = options.through_memory or s.access.buffer.space == "private"
    if is_followed and (dependence.any(s.args, depends) or dependence.controls(path, depends)) then
      mark(s.access.buffer)
    end
  elseif s.outs[1] then
    local differs = s.access and marked[s.access.buffer] or s.kind == "atomic" and options.of_items
    if differs or dependence.any(s.args, depends) then mark(s.outs[1]) end
  end
end

--- A test of whether a node of the block depends on the seeds, and the set of the variables and buffers that do.
---@param block Statement[]
---@param seeds Node[]
---@param options DependenceOptions?
---@return fun(node: Node): boolean
---@return table
function dependence.on(block, seeds, options)
  local marked, oldest = {}, math.maxinteger
  local has_changed, depends
  local function mark(thing)
    if marked[thing] then return end
    marked[thing], has_changed, oldest = true, true, math.min(oldest, thing.id or oldest)
    depends = tester(marked, oldest)
  end
  local function current(node) return depends(node) end
  depends = tester(marked, oldest)
  for _, seed in ipairs(seeds) do
    mark(seed)
  end
  repeat
    has_changed = false
    walk.statements(block, function(s, path)
      if s.kind ~= "let" then mark_statement(s, path, current, marked, mark, options or {}) end
    end)
  until not has_changed
  return depends, marked
end

return dependence
