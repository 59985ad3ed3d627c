-- Shares a kernel's loops within one launch. Lanes can take any loop. A team's members all run what lies between the
-- loops, so there only the first of them has effects, and barriers keep the segments in order.
local blocks = require "kwhet.rewriter.tree.blocks"
local dependence = require "kwhet.rewriter.analyses.dependence"
local lists = require "kwhet.rewriter.tree.lists"
local prune = require "kwhet.rewriter.tree.prune"
local refusal = require "kwhet.rewriter.tree.refusal"
local rewrite = require "kwhet.rewriter.tree.rewrite"
local sharing = require "kwhet.rewriter.analyses.sharing"
local strategies = require "kwhet.rewriter.passes.split.strategies"
local walk = require "kwhet.rewriter.tree.walk"

local loops = {}

local GLOBAL_FENCE = 2

--- Raises a refusal unless one work-item can run the statement for others: it must leave nothing that they need.
---@param s Statement
function loops.require_alone(s)
  local is_own = {}
  local obstacle = walk.find({ s }, function(inner)
    is_own[inner.buffer or inner] = true
    return inner.kind == "store" and inner.access.buffer.space == "private" and not is_own[inner.access.buffer]
  end)
  if obstacle or lists.find(s.outs, function(result) return not result.is_unused end) then
    refusal.raise(s.place, "several work-items would need the result of this, and it has effects")
  end
end

local function each_segment(block, chosen, visit, is_repeated)
  for _, s in ipairs(block) do
    local holds_chosen = not chosen[s] and s.body and walk.find(s.body, function(inner) return chosen[inner] end)
    if holds_chosen then
      each_segment(s.body, chosen, visit, true)
    else
      visit(s, is_repeated)
    end
  end
end

--- The folds that will be shared. Raises a refusal if there are none.
---@param kernel Kernel
---@param call Call
---@return table
function loops.choose(kernel, call)
  if call.device.is_cpu then
    return sharing.choose(kernel.body, call, false, function() return true end)
  end
  local ids = lists.map(kernel.dimensions, function(dimension) return dimension.id end)
  local differs = dependence.on(kernel.body, ids, { of_items = true })
  local chosen = sharing.choose(
    kernel.body,
    call,
    true,
    function(s) return s.kind == "for" and not dependence.diverges(s, differs) end
  )
  each_segment(kernel.body, chosen, function(s)
    if not chosen[s] and walk.find({ s }, walk.is_effect) then loops.require_alone(s) end
  end)
  return chosen
end

-- Whether a segment writes to a global array that another one uses, or that it may use itself when it comes again.
local function needs_fences(body, segment, is_repeated)
  return walk.find({ segment }, function(write)
    return walk.is_effect(write)
      and write.access
      and walk.find(body, function(s, path)
        local is_inside = s == segment or lists.position(path, segment)
        return s.access and s.access.buffer == write.access.buffer and (is_repeated or not is_inside)
      end)
  end)
end

---@param kernel Kernel
---@param chosen table
---@param strategy Strategy
---@return Kernel
function loops.share(kernel, chosen, strategy)
  local segments = {}
  each_segment(
    strategy.changes.team and kernel.body or {},
    chosen,
    function(s, is_repeated) segments[s] = { is_repeated = is_repeated } end
  )
  local function share(r, s, out)
    local segment, fold = segments[s], chosen[s]
    if not fold and not (segment and walk.find({ s }, walk.is_effect)) then return end
    local is_fenced = segment and needs_fences(kernel.body, s, segment.is_repeated)
    if is_fenced then blocks.barrier(out, GLOBAL_FENCE) end
    if fold then
      fold:finish(r, strategy.run(strategies.job(fold, r), out, segment and segment.is_repeated), out)
    else
      strategy.once(out, function(block) rewrite.new(nil, r):copy(s, block) end)
    end
    if is_fenced then blocks.barrier(out, GLOBAL_FENCE) end
    return true
  end
  return strategies.apply(kernel, strategy, { body = prune(rewrite.new(share):body(kernel.body)) })
end

return loops
