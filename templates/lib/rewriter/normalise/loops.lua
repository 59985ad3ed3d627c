-- Turns loops that count into `for`, however they were written. Each step here is a hook for a rewriter.
local blocks = require "kwhet.rewriter.tree.blocks"
local forms = require "kwhet.rewriter.analyses.forms"
local lists = require "kwhet.rewriter.tree.lists"
local make = require "kwhet.rewriter.tree.expressions"
local nodes = require "kwhet.rewriter.tree.nodes"
local rewrite = require "kwhet.rewriter.tree.rewrite"
local types = require "kwhet.rewriter.tree.types"
local walk = require "kwhet.rewriter.tree.walk"

local loops = {}

-- A test is printed without temporaries, so it must be small.
local MOST_TEST_NODES = 40

-- The `if` that makes up a loop's step, if failing it ends the loop, and nothing risky leads up to it but what is the
-- same in every step.
local function liftable_test(loop)
  local test, is_invariant = loop.body[#loop.body], walk.invariance { loop }
  if not test or test.role ~= "test" or #test.orelse > 0 or loop.test.op ~= "!" then return nil end
  for i = 1, #loop.body - 1 do
    local s = loop.body[i]
    if s.kind ~= "let" or s.args[1].is_risky and not is_invariant(s.args[1]) then return nil end
  end
  local varying = nodes.within(test.args[1], function(node) return not is_invariant(node) end)
  local rounds = lists.find(varying, function(node) return node.op == "keep" end)
  return #varying <= MOST_TEST_NODES and not rounds and test or nil
end

-- A test that fails may still change something, as `k-- > 0` does. One that a `break` skips does not.
local function after_last_test(r, loop, test, results, out)
  local last = rewrite.new(nil, r)
  last:bind_all(loop.carried, results)
  last:bind_all(test.outs, last:values(test.orelse.yields))
  local has_failed = last:value(loop.test)
  return lists.map(results, function(result, i)
    if loop.carried[i] == loop.test[1] then return result end
    return blocks.let(out, make.select(has_failed, last:value(loop.body.yields[i]), result), loop.carried[i].name)
  end)
end

--- Moves the condition that a step starts with into the loop's own test.
---@param r Rewriter
---@param loop Statement
---@param out Block
---@return boolean?
function loops.lift_test(r, loop, out)
  local test = loop.kind == "while" and liftable_test(loop)
  if not test then return end
  r:statements(lists.filter(loop.body, function(s) return s ~= test and s.args[1].is_risky end), out)
  local head = { inits = r:values(loop.inits), names = rewrite.names(loop.carried) }
  function head.test(carried)
    r:bind_all(loop.carried, carried)
    return make.both(r:value(loop.test), r:value(test.args[1]))
  end
  local results = blocks.repeat_while(out, head, function(body)
    r:bind_all(test.outs, r:block(test.body, body))
    return r:values(loop.body.yields)
  end)
  r:bind_all(loop.outs, after_last_test(r, loop, test, results, out))
  return true
end

-- What a carried value becomes if the loop goes on, where that is simpler than what it becomes in any case.
local function continuing_value(loop, i)
  local value = loop.body.yields[i]
  for _, conjunct in ipairs(value.op == "select" and value[3] == loop.carried[i] and make.conjuncts(loop.test) or {}) do
    local flag = conjunct.op == "!" and lists.position(loop.carried, conjunct[1])
    if flag and value[1] == make.negate(loop.body.yields[flag]) then return value[2] end
  end
end

--- A `break` skips the increment, which matters only after the loop. So the counter gets a twin that is always
--- incremented, and is the same for all work-items that go on.
---@param r Rewriter
---@param loop Statement
---@param out Block
---@return boolean?
function loops.separate_exits(r, loop, out)
  local twins = loop.kind == "while"
    and lists.map(loop.carried, function(_, i) return continuing_value(loop, i) and i end)
  if not twins or #twins == 0 then return end
  local function doubled(list)
    return lists.join(list, lists.map(twins, function(i) return list[i] end))
  end
  local head = { inits = r:values(doubled(loop.inits)), names = rewrite.names(doubled(loop.carried)) }
  function head.test(carried)
    r:bind_all(doubled(loop.carried), carried)
    return r:value(loop.test)
  end
  r:bind_all(
    loop.outs,
    blocks.repeat_while(out, head, function(body)
      return lists.join(
        r:block(loop.body, body),
        lists.map(twins, function(i) return r:value(continuing_value(loop, i)) end)
      )
    end)
  )
  return true
end

-- What the sum has besides `own`, and whether that is subtracted. A row's pointer may be advanced in several places.
local function growth(sum, own, is_invariant)
  if sum.op ~= "+" and sum.op ~= "-" then return nil end
  local side = is_invariant(sum[2]) and 1 or sum.op == "+" and is_invariant(sum[1]) and 2
  if not side then return nil end
  if sum[side] == own then return sum[3 - side], sum.op == "-" end
  local earlier, is_subtracted = growth(sum[side], own, is_invariant)
  local op = is_subtracted == (sum.op == "-") and "+" or "-"
  return earlier and make.binary(op, earlier, sum[3 - side]), is_subtracted
end

-- What a carried integer grows by in each step, and whether that is subtracted. The step is used outside the loop, so
-- `out` must already have evaluated everything risky in it.
local function step_of(r, loop, i, is_invariant, out)
  local variable, value = loop.carried[i], loop.body.yields[i]
  if not variable.type.is_integer or variable.type.size < 4 then return nil end
  if value.op == "cast" and value[1].type.is_integer and value[1].type.size >= variable.type.size then
    value = value[1]
  end
  local step, is_subtracted = growth(value, make.cast(value.type, variable), is_invariant)
  if not step then return nil end
  step = r:value(make.cast(variable.type, step))
  local missing = nodes.within(step, function(node) return node.is_risky and not blocks.let_of(out, node) end)
  return not missing[1] and step or nil, is_subtracted
end

local function signed(step) return step.value and make.cast(types.mask(step.type), step) or step end

-- Whether a counter of the type `t` cannot stride over its bound and wrap, and its distance from that fits in a number.
local function stays_in_range(p, t)
  local distance = p.rises and p.bound.high - p.first.low or p.first.high - p.bound.low
  return distance <= p.first.type.high and (t.is_signed or p.bound.high + p.stride.high < t.high)
end

-- The loop's first value, its last bound and its stride, in the type that the test compares in.
local function progression(r, loop, is_invariant, out)
  local test = loop.test
  if test.op ~= "<" and test.op ~= "<=" and test.op ~= "!=" or not test[1].type.is_integer then return nil end
  local side = is_invariant(test[2]) and 1 or is_invariant(test[1]) and 2
  local moving, offset = side and test[side], 0
  if moving and moving.op == "+" and moving[2].value and moving.type.is_signed then
    moving, offset = moving[1], moving[2].value
  end
  local i = moving and lists.position(loop.carried, moving.op == "cast" and moving[1] or moving)
  local step, is_subtracted = step_of(r, loop, i or 1, is_invariant, out)
  if not i or not step or moving.type.size < step.type.size then return nil end
  local t, init = moving.type, r:value(loop.inits[i])
  step = signed(step)
  if step.low <= 0 and step.high >= 0 then return nil end
  local rises = (step.low > 0) ~= is_subtracted
  -- A signed counter that is compared as unsigned must not pass through zero.
  if t ~= init.type and not t.is_signed and init.type.is_signed and not (rises and init.low >= 0) then return nil end
  local stride = make.cast(t, step.low > 0 and step or make.unary("negative", step))
  local first, bound = make.add(make.cast(t, init), offset), r:value(test[3 - side])
  -- An unsigned counter that starts beyond its bound wraps around to it.
  local is_signed = t.is_signed and init.type.is_signed
  local is_before_bound = rises and first.high <= bound.low or not rises and bound.high <= first.low
  local meets = stride.value == 1 and (is_signed or is_before_bound)
  if test.op == "!=" and not meets or test.op ~= "!=" and rises ~= (side == 1) then return nil end
  -- An unsigned counter that falls by more than one, or down to its bound, may wrap and go on.
  if not rises and not is_signed and (stride.value ~= 1 or test.op == "<=" and bound.low == 0) then return nil end
  if test.op == "<=" then bound = make.add(bound, rises and 1 or -1) end
  local p = { position = i, first = first, bound = bound, stride = stride, rises = rises, is_plain = offset == 0 }
  return (stride.value == 1 or r.states_bounds or stays_in_range(p, init.type)) and p or nil
end

local function bounds_of(p, states_bounds, out)
  if p.rises and p.stride.value == 1 and p.is_plain then return p.first, p.bound end
  local low, high = p.rises and p.first or p.bound, p.rises and p.bound or p.first
  local distance, zero = blocks.steps(low, high), nodes.constant(low.type, 0)
  if p.stride.value == 1 then return zero, distance end
  -- This would overflow near the end of its type, but is plainer in a template.
  local rounded_up = states_bounds and make.add(make.subtract(high, low), make.subtract(p.stride, 1))
  if rounded_up then return zero, blocks.let(out, make.divide(rounded_up, p.stride)) end
  local whole = blocks.let(out, make.divide(make.subtract(make.greatest(distance, 1), 1), p.stride))
  return zero, make.select(make.compare("<", low, high), make.add(whole, 1), zero)
end

-- A `while` that counts, or a `for`, with every integer that grows evenly computed from the counter.
local function count(r, loop, out, from, to, p)
  local is_invariant, steps, kept = walk.invariance { loop }, {}, {}
  for i = 1, #loop.carried do
    local step, is_subtracted = step_of(r, loop, i, is_invariant, out)
    steps[i] = step and { size = step, op = is_subtracted and "-" or "+" }
    kept[#kept + 1] = not step and i or nil
  end
  if loop.counter and #kept == #loop.carried then return end
  local function pick(list)
    return lists.map(kept, function(i) return list[i] end)
  end
  local function bind_grown(variables, taken, block)
    for i, variable in ipairs(variables) do
      local step = steps[i]
      local grown = step and make.multiply(make.cast(variable.type, taken), step.size)
      if grown then
        r:bind(variable, blocks.let(block, make.binary(step.op, r:value(loop.inits[i]), grown), variable.name))
      end
    end
  end
  local own = p and from == p.first and p.rises and p.stride.value == 1 and p.is_plain and loop.carried[p.position]
  local head = {
    from = from,
    to = to,
    inits = r:values(pick(loop.inits)),
    names = rewrite.names(pick(loop.carried)),
    name = (own or loop.counter or { name = "step" }).name,
  }
  local results = blocks.count(out, head, function(body, counter, carried)
    bind_grown(loop.carried, make.subtract(counter, from), body)
    if own or loop.counter then r:bind(own or loop.counter, make.cast((own or loop.counter).type, counter)) end
    r:bind_all(pick(loop.carried), carried)
    if p and r.states_bounds and p.stride.value ~= 1 then
      local holds = r:value(loop.test)
      return blocks.branch(
        body,
        holds,
        function(inner) return pick(r:block(loop.body, inner)) end,
        function() return carried end
      )
    end
    r:statements(loop.body, body)
    return r:values(pick(loop.body.yields))
  end)
  r:bind_all(pick(loop.outs), results)
  bind_grown(loop.outs, blocks.steps(from, to), out)
  return true
end

-- A `for` whose bounds move together counts from zero, so that all work-items take the same steps.
local function rebase(r, loop, out, from, to)
  local does_not_wrap = from.low > from.type.low and to.high < to.type.high
  local steps = does_not_wrap and not nodes.known(from) and forms.value(forms.add(forms.of(to), forms.of(from), -1))
  -- Forms agree only in their low 32 bits.
  if not steps or math.max(to.high - from.low - steps, from.high - to.low + steps) >= 2 ^ 32 then return end
  local head = {
    from = make.int(0),
    to = make.int(steps),
    inits = r:values(loop.inits),
    name = "step",
    names = rewrite.names(loop.carried),
  }
  r:bind_all(
    loop.outs,
    blocks.count(out, head, function(body, step, carried)
      r:bind(loop.counter, blocks.let(body, make.add(from, make.cast(from.type, step)), loop.counter.name))
      r:bind_all(loop.carried, carried)
      return r:block(loop.body, body)
    end)
  )
  return true
end

--- With `states_bounds` in the rewriter, a step that does not go by ones repeats the original test as a condition.
---@param r Rewriter
---@param loop Statement
---@param out Block
---@return boolean?
function loops.count(r, loop, out)
  if loop.kind == "for" then
    local from, to = r:value(loop.args[1]), r:value(loop.args[2])
    return count(r, loop, out, from, to) or rebase(r, loop, out, from, to)
  end
  local p = loop.kind == "while" and loop.carried[1] and progression(r, loop, walk.invariance { loop }, out)
  if not p then return end
  local from, to = bounds_of(p, r.states_bounds, out)
  return count(r, loop, out, from, to, p)
end

return loops
