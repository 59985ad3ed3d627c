-- Turns a guard around all of a loop's work into the loop's bounds, where it only holds the counter to a range. The
-- steps that are left load without a test, and so several can be under way at once.
local blocks = require "kwhet.rewriter.tree.blocks"
local dependence = require "kwhet.rewriter.analyses.dependence"
local forms = require "kwhet.rewriter.analyses.forms"
local lists = require "kwhet.rewriter.tree.lists"
local make = require "kwhet.rewriter.tree.expressions"
local nodes = require "kwhet.rewriter.tree.nodes"
local prune = require "kwhet.rewriter.tree.prune"
local rewrite = require "kwhet.rewriter.tree.rewrite"
local types = require "kwhet.rewriter.tree.types"
local walk = require "kwhet.rewriter.tree.walk"

-- Sums of a few numbers below this cannot wrap.
local SMALL = 1 << 28

local function is_small(node) return node.type == types.int and node.low > -SMALL and node.high < SMALL end

-- The loop's one `if`, the condition for its work and the block that has it, if the other steps change nothing.
local function only_guard(loop)
  local others = lists.filter(loop.body, function(s) return s.kind ~= "let" or s.args[1].is_risky end)
  local guard = #others == 1 and others[1].kind == "if" and others[1]
  if not guard or #guard.body > 0 and #guard.orelse > 0 then return end
  local idle = #guard.orelse == 0 and guard.orelse or guard.body
  for i, variable in ipairs(loop.carried) do
    local at = lists.position(guard.outs, loop.body.yields[i])
    if (at and idle.yields[at] or loop.body.yields[i]) ~= variable then return end
  end
  if idle == guard.orelse then return guard, guard.args[1], guard.body end
  return guard, make.negate(guard.args[1]), guard.orelse
end

-- By how much `b - a` of a test `a < b` or `a <= b` changes with each step, if that is 1 or -1.
local function slope_of(test, loop)
  if test.op ~= "<" and test.op ~= "<=" or not (is_small(test[1]) and is_small(test[2])) then return nil end
  if not walk.predictability(loop)(test) or nodes.within(test, function(node) return node.is_risky end)[1] then
    return nil
  end
  local slope = forms.stride(make.subtract(test[2], test[1]), loop.counter, dependence.on({}, { loop.counter }))
  return (slope == 1 or slope == -1) and slope or nil
end

local function clip(r, loop, out)
  if loop.kind ~= "for" or not (is_small(loop.args[1]) and is_small(loop.args[2])) then return end
  local guard, condition, work = only_guard(loop)
  if not guard or not walk.surely_runs(loop) then return end
  local first, rest = r:value(loop.args[1]), make.bool(true)
  local at_first = rewrite.new(nil, r):bind(loop.counter, first)
  local head = { from = first, to = r:value(loop.args[2]), name = loop.counter.name }
  local has_clipped = false
  for _, test in ipairs(make.conjuncts(condition)) do
    local slope = slope_of(test, loop)
    local gap = slope and make.subtract(at_first:value(test[2]), at_first:value(test[1]))
    local slack = slope and make.subtract(gap, test.op == "<" and 1 or 0)
    if slope == 1 then
      head.from = make.greatest(head.from, make.subtract(first, slack))
    elseif slope == -1 then
      head.to = make.least(head.to, make.add(make.add(first, slack), 1))
    else
      rest = make.both(rest, test)
    end
    has_clipped = has_clipped or slope
  end
  if not has_clipped then return end
  head.inits, head.names = r:values(loop.inits), rewrite.names(loop.carried)
  local results = blocks.count(out, head, function(body, counter, carried)
    local own = rewrite.new(clip, r):bind(loop.counter, counter)
    own:bind_all(loop.carried, carried)
    local function worked(inside)
      own:bind_all(guard.outs, own:block(work, inside))
      return own:values(loop.body.yields)
    end
    return blocks.branch(body, own:value(rest), worked, function() return carried end, head.names)
  end)
  r:bind_all(loop.outs, results)
  return true
end

---@param body Block
---@return Block
return function(body) return prune(rewrite.new(clip):body(body)) end
