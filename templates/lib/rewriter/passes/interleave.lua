-- Reorders a fold over a sliding window, such as a filter's, so that the steps in a row lie one vector apart. The
-- vectors of a tile lie as far apart, and so each one that is loaded serves several steps.
local blocks = require "kwhet.rewriter.tree.blocks"
local kernels = require "kwhet.rewriter.tree.kernels"
local lists = require "kwhet.rewriter.tree.lists"
local make = require "kwhet.rewriter.tree.expressions"
local prune = require "kwhet.rewriter.tree.prune"
local refusal = require "kwhet.rewriter.tree.refusal"
local rewrite = require "kwhet.rewriter.tree.rewrite"
local sharing = require "kwhet.rewriter.analyses.sharing"
local walk = require "kwhet.rewriter.tree.walk"
local windows = require "kwhet.rewriter.analyses.windows"

local interleave = {}

--- The folds that slide along the dimension and may take their steps in any order, by their loops and in a list; and
--- the `steps` of the longest. A best value may not, since the order settles its ties.
---@param body Block
---@param dimension Dimension
---@param call Call
---@return table?
function interleave.folds(body, dimension, call)
  local found = { steps = 0 }
  for _, s in ipairs(windows(body, dimension.id)) do
    local fold = refusal.catch(sharing.as_fold, body, s, call, false)
    if fold and not lists.find(fold.groups, function(group) return group.rule end) then
      found[s], found[#found + 1], found.steps = fold, fold, math.max(found.steps, walk.fixed_steps(s))
    end
  end
  return found[1] and found
end

-- For each of `count` steps from `first` on, that step and those a multiple of `gap` later: `depth` in all.
local function sweep(r, loop, first, count, depth, gap, values, out)
  local head = { from = make.int(0), to = make.int(depth > 0 and count or 0), name = "phase", role = "interleaved" }
  head.inits, head.names = values, rewrite.names(loop.carried)
  return blocks.count(out, head, function(body, phase, carried)
    local step = make.add(r:value(loop.args[1]), make.cast(loop.counter.type, make.add(first, phase)))
    for i = 0, depth - 1 do
      carried = r:step(loop, make.add(step, i * gap), carried, body)
    end
    return carried
  end)
end

local function reorder(r, loop, gap, depth, out)
  local runs, left = walk.fixed_steps(loop) // (gap * depth), walk.fixed_steps(loop) % (gap * depth)
  local head = { from = make.int(0), to = make.int(runs), name = "run", role = "interleaved" }
  head.inits, head.names = r:values(loop.inits), rewrite.names(loop.carried)
  local function whole_run(body, run, carried)
    return sweep(r, loop, make.multiply(run, gap * depth), gap, depth, gap, carried, body)
  end
  local values = blocks.count(out, head, whole_run)
  local done, longer = runs * gap * depth, left % gap
  values = sweep(r, loop, make.int(done), longer, left // gap + 1, gap, values, out)
  values = sweep(r, loop, make.int(done + longer), gap - longer, left // gap, gap, values, out)
  r:bind_all(loop.outs, values)
end

---@param kernel Kernel
---@param choice table
---@param call Call
---@return Kernel?
function interleave.run(kernel, choice, call)
  local chosen = choice.interleave and interleave.folds(kernel.body, kernel.axes[1], call)
  if not chosen then return nil end
  local function visit(r, s, out)
    if chosen[s] then reorder(r, s, choice.vector, choice.unroll, out) end
    return chosen[s]
  end
  return kernels.changed(kernel, "a window's steps interleaved, " .. choice.vector .. " apart", {
    body = prune(rewrite.new(visit):body(kernel.body)),
    reorders = kernel.reorders or lists.find(chosen, function(fold) return fold.rounded[1] end) ~= nil,
  })
end

return interleave
