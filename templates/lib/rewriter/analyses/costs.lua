-- Rough figures of a kernel's work, by which passes and defaults choose. Nothing's legality rests on them.
local dependence = require "kwhet.rewriter.analyses.dependence"
local forms = require "kwhet.rewriter.analyses.forms"
local rewrite = require "kwhet.rewriter.tree.rewrite"
local walk = require "kwhet.rewriter.tree.walk"

local costs = {}

-- The steps that a loop is taken to have when data decides, and the most that bounds can plausibly say.
local USUAL_STEPS, MOST_STEPS = 64, 1 << 30
-- What an access costs whose neighbours are far apart, where one to adjacent elements costs 1.
costs.SCATTERED = 8
-- Accesses that cost no more than this on average run along memory.
costs.ALONG_MEMORY = 2

---@param loop Statement
---@return number
function costs.steps(loop)
  if loop.kind ~= "for" then return USUAL_STEPS end
  local from, to = loop.args[1], loop.args[2]
  if to.high - from.low > MOST_STEPS then return forms.distance(to, from) or USUAL_STEPS end
  return math.max(1, (to.low + to.high - from.low - from.high) / 2)
end

--- How often a statement with this path runs.
---@param path Statement[]
---@return number
function costs.weight(path)
  local weight = 1
  for i = 1, #path do
    weight = weight * (path[i].carried and costs.steps(path[i]) or 1)
  end
  return weight
end

--- The operations that one run of the block takes, and the number that it is written with.
---@param block Statement[]
---@return number work, integer size
function costs.operations(block)
  local weights, work, size = {}, 0, 0
  walk.statements(block, function(s, path) weights[s] = costs.weight(path) * (s.carried and costs.steps(s) or 1) end)
  walk.nodes(block, function(node, s)
    if node[1] and (node.op == "load" or not node.low or node.op ~= "+" and node.op ~= "*") then
      work, size = work + weights[s], size + 1
    end
  end)
  return work, size + #block
end

-- The stride that an index has wherever its clamps change nothing.
local function usual_stride(index, variable, depends)
  local r = rewrite.new()
  function r.rebuild(node, operands)
    local is_clamp = node.op == "call" and (node.name == "min" or node.name == "max")
    if is_clamp and depends(node[1]) ~= depends(node[2]) then return operands[depends(node[1]) and 1 or 2] end
    return rewrite.rebuild(node, operands)
  end
  return forms.stride(index, variable, depends) or forms.stride(r:value(index), variable, depends)
end

-- Visits each access that is not private, with the distance between its elements at adjacent values of `variable`.
local function each_stride(block, variable, depends, visit)
  walk.statements(block, function(s, path)
    local access, index = walk.access(s)
    if not access or access.buffer.space == "private" or index.type.lanes > 1 then return end
    visit(s, path, math.abs(usual_stride(index, variable, depends) or costs.SCATTERED))
  end)
end

--- The mean cost of the block's global accesses, if neighbours differ by one in `variable`. Where they all access the
--- same element, it is 0.
---@param block Statement[]
---@param variable Node
---@return number
function costs.along(block, variable)
  local total, weights = 0, 0
  each_stride(block, variable, dependence.on(block, { variable }), function(s, path, stride)
    local weight = costs.weight(path) * (s.kind == "store" and 1.5 or 1)
    total, weights = total + weight * math.min(stride, costs.SCATTERED), weights + weight
  end)
  return weights > 0 and total / weights or 0
end

--- The accesses that a CPU would still make one by one, if its lanes took adjacent values of `variable`: the scattered
--- ones that only some lanes make.
---@param block Statement[]
---@param variable Node
---@return number
function costs.lane_by_lane(block, variable)
  local depends, total = dependence.on(block, { variable }), 0
  each_stride(block, variable, depends, function(_, path, stride)
    total = total + (stride > 1 and dependence.controls(path, depends) and costs.weight(path) or 0)
  end)
  return total
end

--- The size in bytes of the numbers that the block mostly moves or carries.
---@param block Statement[]
---@return integer
function costs.number_size(block)
  local heaviest, size = 0, 4
  walk.statements(block, function(s, path)
    local access = walk.access(s)
    local t = access and access.type.scalar or s.carried and s.carried[1] and s.carried[1].type.scalar
    local weight = t and costs.weight(path) * (s.carried and costs.steps(s) / 2 or 1) * t.size or 0
    if weight > heaviest then
      heaviest, size = weight, t.size
    end
  end)
  return size
end

return costs
