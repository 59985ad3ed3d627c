-- Which loops of a kernel can be shared out, among lanes, a team or several launches.
local costs = require "kwhet.rewriter.analyses.costs"
local dependence = require "kwhet.rewriter.analyses.dependence"
local folds = require "kwhet.rewriter.analyses.folds"
local forms = require "kwhet.rewriter.analyses.forms"
local independence = require "kwhet.rewriter.analyses.independence"
local lists = require "kwhet.rewriter.tree.lists"
local refusal = require "kwhet.rewriter.tree.refusal"
local types = require "kwhet.rewriter.tree.types"
local walk = require "kwhet.rewriter.tree.walk"

local sharing = {}

local LEAST_STEPS = 4

-- The statement at which one of these sums decides something that does not change smoothly with it: a whole number, an
-- address, or a choice between other values.
local function find_decision(body, sums)
  local depends, found = dependence.on(body, sums, { through_memory = true }), nil
  walk.nodes(body, function(node, s)
    local from_whole = node.op == "load" or node.op == "cast" and node.type.is_float and not node[1].type.is_float
    local chooses = node.op == "select" and not depends(node[2]) and not depends(node[3])
    found = found or (from_whole or chooses) and depends(node[1]) and s or nil
  end)
  return found
    or walk.find(body, function(s, path)
      if s.carried then return dependence.diverges(s, depends) end
      local writes_whole = s.access and s.kind ~= "read" and not s.access.type.is_float
      return s.access and depends(s.args[1])
        or writes_whole and (dependence.any(s.args, depends) or dependence.controls(path, depends))
    end)
end

-- Whether an `int` can number the steps. A loop that goes along an array cannot have more than that has elements.
local function is_countable(loop)
  local follows = dependence.on(loop.body, { loop.counter })
  return loop.args[2].high - loop.args[1].low <= types.int.high
    or lists.find(loop.body, function(s)
      local access, index = walk.access(s)
      return access and (forms.stride(index, loop.counter, follows) or 0) ~= 0
    end)
end

--- The loop as a fold whose steps are otherwise independent. Raises a refusal if it is none.
---@param body Block
---@param loop Statement
---@param call Call
---@param forbids_private boolean
---@return Fold
function sharing.as_fold(body, loop, call, forbids_private)
  if loop.kind ~= "for" then refusal.raise(loop.place, "the loop does not count, or may end early") end
  if costs.steps(loop) < LEAST_STEPS then refusal.raise(loop.place, "the loop is too short") end
  local fold = folds.of(loop)
  independence.require(loop, forbids_private)
  if fold:has_position() and not is_countable(loop) then
    refusal.raise(loop.place, "the loop may have too many steps to number them")
  end
  if fold.rounded[1] and call.is_exact then
    refusal.raise(loop.place, "it would reorder a sum, and the variants are to be exact")
  end
  local decision = fold.rounded[1] and find_decision(body, fold.rounded)
  if decision then
    refusal.raise(decision.place, "a rounding of the sum at %s could change what is decided here", loop.place)
  end
  fold.cost = costs.along(loop.body, loop.counter)
  return fold
end

--- The folds that are best shared, by their loops and in a list: the outermost that run along memory, or else the
--- outermost. Raises the refusal of the heaviest loop if there are none.
---@param body Block
---@param call Call
---@param forbids_private boolean steps may not write private arrays from outside the loop
---@param may_enter fun(s: Statement): boolean whether loops inside the statement can be shared
---@return table
function sharing.choose(body, call, forbids_private, may_enter)
  local why, heaviest = { reason = "it has no loop that all work-items reach" }, 0
  local function choose(block, weight)
    return lists.flatten(lists.map(block, function(s)
      local own_weight, fold, reason, inner = weight * (s.carried and costs.steps(s) or 1), nil, nil, {}
      if s.carried then
        fold, reason = refusal.catch(sharing.as_fold, body, s, call, forbids_private)
      end
      if reason and own_weight > heaviest then
        why, heaviest = reason, own_weight
      end
      if s.body and not (fold and fold.cost <= costs.ALONG_MEMORY) and may_enter(s) then
        inner = lists.join(choose(s.body, own_weight), choose(s.orelse or {}, own_weight))
      end
      return fold and not lists.find(inner, function(other) return other.cost < fold.cost end) and { fold } or inner
    end))
  end
  local chosen = choose(body, 1)
  if #chosen == 0 then refusal.raise(why.place, "%s", why.reason) end
  for _, fold in ipairs(chosen) do
    chosen[fold.loop] = fold
  end
  return chosen
end

return sharing
