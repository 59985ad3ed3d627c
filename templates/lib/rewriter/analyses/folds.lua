-- Which loops are folds, and how parts of one are started and merged.
--
-- A fold carries only values of two kinds. One is combined in each step with something that depends on no carried
-- value, by an operation that can be regrouped. The other is a best value, with companions such as its position, that
-- are replaced together when a comparison says so.
local blocks = require "kwhet.rewriter.tree.blocks"
local dependence = require "kwhet.rewriter.analyses.dependence"
local lists = require "kwhet.rewriter.tree.lists"
local make = require "kwhet.rewriter.tree.expressions"
local nodes = require "kwhet.rewriter.tree.nodes"
local refusal = require "kwhet.rewriter.tree.refusal"
local types = require "kwhet.rewriter.tree.types"
local walk = require "kwhet.rewriter.tree.walk"

local folds = {}

local function by_operator(op, neutral)
  return {
    neutral = neutral,
    merge = function(a, b)
      local t = a.type.lanes == 1 and types.promoted(a.type) or a.type
      return make.cast(a.type, make.binary(op, make.cast(t, a), make.cast(t, b)))
    end,
  }
end

local function by_call(name)
  return { merge = function(a, b) return make.call(name, a.type, { a, b }) end }
end

-- A part starts from the neutral value if the operation has one here, and otherwise from the fold's own first value.
local OPERATIONS = {
  ["+"] = by_operator("+", 0),
  ["*"] = by_operator("*", 1),
  ["^"] = by_operator("^", 0),
  ["&"] = by_operator("&"),
  ["|"] = by_operator("|"),
  ["&&"] = { merge = make.both },
  ["||"] = { merge = make.either },
  min = by_call("min"),
  max = by_call("max"),
  fmin = by_call("fmin"),
  fmax = by_call("fmax"),
}

local function survey(loop)
  local context = { owner = {}, position = {}, depends = dependence.on(loop.body, loop.carried) }
  walk.statements(loop.body, function(s)
    for i, out in ipairs(s.body and s.outs or {}) do
      context.owner[out], context.position[out] = s, i
    end
  end)
  return context
end

-- A `select` or a result of an `if`, as its condition and its two values.
local function as_choice(context, node)
  if node.op == "select" then return node[1], node[2], node[3] end
  local s, i = context.owner[node], context.position[node]
  if s and s.kind == "if" then return s.args[1], s.body.yields[i], s.orelse.yields[i] end
end

local RINGS = lists.set_of "+ * ^ & |"

-- Follows `node` back to `start`. Everything on the way must be one operation, which goes into `found.name`.
local function is_chain(context, node, start, found)
  if node == start then return true end
  local depends, op = context.depends, node.op
  local condition, yes, no = as_choice(context, node)
  if condition then
    return not depends(condition) and is_chain(context, yes, start, found) and is_chain(context, no, start, found)
  end
  local inner, i = context.owner[node], context.position[node]
  if inner then
    return not dependence.diverges(inner, depends)
      and is_chain(context, inner.inits[i], start, found)
      and is_chain(context, inner.body.yields[i], inner.carried[i], found)
  end
  if op == "keep" then return is_chain(context, node[1], start, found) end
  if op == "cast" then
    found.is_converted = true
    local t, from, own = node.type, node[1].type, start.type
    return t.is_float == own.is_float
      and from.is_float == own.is_float
      and math.min(t.size, from.size) >= own.size
      and own ~= types.bool
      and is_chain(context, node[1], start, found)
  end
  local chained = lists.filter(node, depends)
  local name = op == "call" and node.name or op
  if (name == "fma" or name == "mad") and chained[1] == node[3] or name == "-" and chained[1] == node[1] then
    name = "+"
  end
  if #chained ~= 1 or not OPERATIONS[name] or name ~= (found.name or name) then return false end
  found.name = name
  return is_chain(context, chained[1], start, found)
end

local function as_chain(context, loop, i)
  local found = {}
  if not is_chain(context, loop.body.yields[i], loop.carried[i], found) then return nil end
  local name = found.name or "+"
  if found.is_converted and not RINGS[name] then return nil end
  return { members = { i }, operation = OPERATIONS[name], rounds = loop.carried[i].type.is_float and RINGS[name] }
end

-- C compares narrow integers as `int`.
local function unconverted(node)
  local is_widening = node.op == "cast"
    and node.type.size > node[1].type.size
    and node.type.is_float == node[1].type.is_float
  return is_widening and (node.type.is_signed or not node[1].type.is_signed) and node[1] or node
end

-- Reads a condition as "the candidate is better than `best`", perhaps with further conditions that are free.
local function as_rule(context, condition, best)
  local bound = lists.filter(make.conjuncts(condition), context.depends)
  local comparison = #bound == 1 and bound[1]
  local takes_nan = comparison and comparison.op == "!"
  comparison = takes_nan and comparison[1] or comparison
  if not comparison or comparison.op ~= "<" and comparison.op ~= "<=" then return nil end
  local left, right = unconverted(comparison[1]), unconverted(comparison[2])
  local candidate = left == best and right or right == best and left
  if not candidate or context.depends(candidate) then return nil end
  return {
    candidate = candidate,
    is_least = (right == best) ~= takes_nan,
    is_strict = (comparison.op == "<") ~= takes_nan,
    takes_nan = takes_nan,
  }
end

-- Whether `least` is the best value kept by min or max, beside companions that a comparison replaces.
local function is_extreme_call(node, best, rule, init)
  local name = rule.is_least and "min" or "max"
  local is_same = best.type.is_integer and node.name == name
    or node.name == "f" .. name and init.value and init.value == init.value and not rule.takes_nan
  return node.op == "call"
    and is_same
    and (node[1] == best and node[2] == rule.candidate or node[2] == best and node[1] == rule.candidate)
end

-- The rule by which `values`, the next ones of the `members`, replace them. The first member is the best value.
local function find_rule(context, loop, members, values)
  local best = loop.carried[members[1]]
  local condition = as_choice(context, values[#values])
  if not condition then return nil end
  local arms, kept = { {}, {} }, { true, true }
  for k, value in ipairs(values) do
    local own, yes, no = as_choice(context, value)
    if own ~= condition and k > 1 then return nil end
    arms[1][k], arms[2][k] = own == condition and yes or value, own == condition and no or best
    for arm = 1, 2 do
      kept[arm] = kept[arm] and arms[arm][k] == loop.carried[members[k]]
    end
  end
  if kept[1] == kept[2] then return nil end
  local taken, is_plain = arms[kept[2] and 1 or 2], as_choice(context, values[1]) == condition
  if not context.depends(condition) then
    local rule = is_plain and find_rule(context, loop, members, taken)
    if rule then rule.condition = nil end
    return rule and rule.is_strict and not rule.takes_nan and rule or nil
  end
  condition = kept[2] and condition or make.negate(condition)
  local rule = as_rule(context, condition, best)
  if not rule or dependence.any(lists.slice(taken, 2), context.depends) then return nil end
  rule.condition = condition
  if is_plain then return taken[1] == rule.candidate and rule or nil end
  return #make.conjuncts(condition) == 1 and is_extreme_call(values[1], best, rule, loop.inits[members[1]]) and rule
    or nil
end

-- The companions of a best value are the others that depend on it.
local function as_best(context, loop, i)
  local follows = dependence.on(loop.body, { loop.carried[i] })
  local members = { i }
  for k, value in ipairs(loop.body.yields) do
    members[#members + 1] = k ~= i and follows(value) and k or nil
  end
  local rule = find_rule(context, loop, members, lists.map(members, function(k) return loop.body.yields[k] end))
  return rule and { members = members, rule = rule }
end

local function find_groups(loop)
  local context, groups, is_taken = survey(loop), {}, {}
  for _, recognise in ipairs { as_best, as_chain } do
    for i = 1, #loop.carried do
      local group = not is_taken[i] and recognise(context, loop, i)
      groups[#groups + 1] = group or nil
      for _, k in ipairs(group and group.members or {}) do
        is_taken[k] = true
      end
    end
  end
  local stray = lists.find(loop.carried, function(_, i) return not is_taken[i] end)
  if stray then refusal.raise(loop.place, "each step needs the `%s` of the one before", stray.name or "result") end
  -- A part has a best value of its own, and would access or divide at steps where the whole loop does not.
  local user = walk.find(loop.body, function(s, path)
    local is_risky = s.access or s.kind == "while" or s.kind == "let" and s.args[1].is_risky
    return is_risky and (dependence.any(s.args, context.depends) or dependence.controls(path, context.depends))
  end)
  if user then refusal.raise(user.place, "the loop uses its result before that is complete") end
  return groups
end

--- A loop as a fold. The values of a part of it are those that the loop carries, and after them some for each rule:
--- the step that last replaced the best value, and perhaps whether there was a NaN.
---@class Fold
---@field loop Statement
---@field rounded Node[] the results that regrouping changes, which are sums and products of floats
---@field names table<integer, string>
local Fold = {}
Fold.__index = Fold

--- Raises a refusal if the `for` is no fold. One that carries nothing is.
---@param loop Statement
---@return Fold
function folds.of(loop)
  local fold = setmetatable({ loop = loop, groups = find_groups(loop), rounded = {}, names = {} }, Fold)
  for i, variable in ipairs(loop.carried) do
    fold.names[i] = variable.name or "part"
  end
  for _, group in ipairs(fold.groups) do
    fold.rounded[#fold.rounded + 1] = group.rounds and loop.outs[group.members[1]] or nil
    if group.rule then
      group.when = #fold.names + 1
      fold.names[group.when] = "best_step"
      fold.names[group.when + 1] = group.rule.takes_nan and "saw_nan" or nil
      fold.may_repeat = fold.may_repeat or group.rule.takes_nan
    end
  end
  if fold.may_repeat and walk.find(loop.body, function(s) return s.access and s.kind ~= "read" end) then
    refusal.raise(loop.place, "a NaN would make the loop start again, and it writes to memory")
  end
  return fold
end

local function is_nan(value) return make.compare("!=", value, value) end

--- The values that a part starts from.
---@param inits Node[] the loop's
---@return Node[]
function Fold:start(inits)
  local values = lists.join(inits)
  for _, group in ipairs(self.groups) do
    local i, neutral = group.members[1], group.operation and group.operation.neutral
    if neutral then
      values[i] = nodes.constant(inits[i].type, neutral == 0 and inits[i].type.is_float and -0.0 or neutral)
    end
    if group.rule then values[group.when] = make.int(-1) end
    if group.rule and group.rule.takes_nan then values[group.when + 1] = is_nan(inits[i]) end
  end
  return values
end

--- Whether a part must remember the step at which it took a best value.
---@return boolean
function Fold:has_position()
  return lists.find(self.groups, function(group) return group.rule end) ~= nil
end

local function is_better(rule, a, b) return make.compare(rule.is_least and "<" or ">", a, b) end

--- Appends one step of a part, and returns its next values. A part's steps must come in their own order.
---@param r Rewriter of the statements around the loop
---@param counter Node
---@param values Node[]
---@param out Block
---@return Node[]
function Fold:step(r, counter, values, out)
  local nexts, own = r:step(self.loop, counter, values, out)
  for _, group in ipairs(self.groups) do
    local rule, i = group.rule, group.members[1]
    if rule then
      local replaces = rule.condition and own:value(rule.condition) or is_better(rule, nexts[i], values[i])
      local step = make.cast(types.int, make.subtract(counter, r:value(self.loop.args[1])))
      nexts[group.when] = make.select(replaces, step, values[group.when])
      if rule.takes_nan then nexts[group.when + 1] = make.either(values[group.when + 1], is_nan(nexts[i])) end
    end
  end
  return nexts
end

--- The values of two parts together, in either order. They may be vectors.
---@param a Node[]
---@param b Node[]
---@return Node[]
function Fold:merge(a, b)
  local merged = {}
  for _, group in ipairs(self.groups) do
    local rule, i, when = group.rule, group.members[1], group.when
    if rule then
      local wins_tie = make.compare(rule.is_strict and "<" or ">", b[when], a[when])
      local wins = make.either(is_better(rule, b[i], a[i]), make.both(make.compare("==", b[i], a[i]), wins_tie))
      for _, k in ipairs(lists.join(group.members, { when })) do
        merged[k] = make.select(wins, b[k], a[k])
      end
      if rule.takes_nan then merged[when + 1] = make.either(a[when + 1], b[when + 1]) end
    else
      merged[i] = group.operation.merge(a[i], b[i])
    end
  end
  return merged
end

--- Binds the loop's results, given the values of all its parts together. A rule that lets a NaN replace the best value
--- depends on the order, so if there was one, the loop runs again as written.
---@param r Rewriter
---@param total Node[]
---@param out Block
function Fold:finish(r, total, out)
  local loop, inits, repeats = self.loop, r:values(self.loop.inits), make.bool(false)
  local results = lists.slice(total, 1, #inits)
  for _, group in ipairs(self.groups) do
    local i, operation = group.members[1], group.operation
    if operation and operation.neutral then results[i] = make.keep(operation.merge(inits[i], total[i])) end
    if group.rule and group.rule.takes_nan then repeats = make.either(repeats, total[group.when + 1]) end
  end
  results = blocks.branch(out, repeats, function(again)
    local head = {
      from = r:value(loop.args[1]),
      to = r:value(loop.args[2]),
      inits = inits,
      names = self.names,
      name = loop.counter.name,
      role = "rare",
    }
    return blocks.count(again, head, function(body, counter, carried) return (r:step(loop, counter, carried, body)) end)
  end, function() return results end, self.names)
  for i, variable in ipairs(loop.outs) do
    r:bind(variable, blocks.let(out, results[i], variable.name))
  end
end

--- The operation by which a loop's carried value can be regrouped without changing any bit, if there is one.
---@param loop Statement
---@return (fun(a: Node, b: Node): Node)? merge
function folds.exact_operation(loop)
  local group = #loop.carried == 1 and as_chain(survey(loop), loop, 1)
  return group and not group.operation.neutral and group.operation.merge or nil
end

return folds
