-- The greatest value of an index, in terms of a kernel's sizes. What varies is eliminated one atom at a time, by the
-- loops and conditions around the access. A fact is a form that is not negative there, or one that `is_not_zero`.
local forms = require "kwhet.rewriter.analyses.forms"
local guards = require "kwhet.rewriter.analyses.guards"
local lists = require "kwhet.rewriter.tree.lists"
local make = require "kwhet.rewriter.tree.expressions"
local sizes = require "kwhet.rewriter.draft.sizes"

local bounds = {}

-- Eliminations for one bound, and the widest range of data that is taken as one.
local MOST_TRIES, MOST_BY_TYPE = 300, 1 << 16
local ZERO, ONE = forms.number(0), forms.number(1)

local function negated(form) return forms.add(ZERO, form, -1) end

--- The facts that an atom lies from 0 to below `count`.
---@param atom Node
---@param count Form?
---@return Form[]
function bounds.below(atom, count)
  return { forms.of(atom), count and forms.add(forms.add(count, ONE, -1), forms.of(atom), -1) }
end

-- An `&&` or `||` whose second part loads or divides is a branch, one side of which gives a constant.
local function as_conjunction(c)
  local is_negated = c.op == "!"
  local choice = (is_negated and c[1] or c).choice
  for side = 2, choice and 3 or 0 do
    if choice[side].value == (is_negated and 1 or 0) then
      local other = choice[5 - side]
      return make.both(side == 2 and make.negate(choice[1]) or choice[1], is_negated and make.negate(other) or other)
    end
  end
end

local function facts_of(condition)
  return lists.flatten(lists.map(make.conjuncts(condition), function(c)
    local conjunction = as_conjunction(c)
    if conjunction then return facts_of(conjunction) end
    if not c[2] or not c[1].type.is_integer then return {} end
    local gap = forms.add(forms.of(c[2]), forms.of(c[1]), -1)
    -- One unsigned comparison often stands for two signed ones.
    local not_negative = c[1].op == "cast" and not c[1].type.is_signed and forms.of(c[1]) or nil
    gap.is_not_zero = c.op == "!="
    return c.op == "<" and { forms.add(gap, ONE, -1), not_negative }
      or c.op == "<=" and { gap, not_negative }
      or c.op == "==" and { gap, negated(gap) }
      or c.op == "!=" and { gap }
      or {}
  end))
end

--- What holds in a block of a statement.
---@param s Statement
---@param block Block
---@return Form[]
function bounds.facts_inside(s, block)
  if s.kind == "if" then return facts_of(block == s.body and s.args[1] or make.negate(s.args[1])) end
  if s.kind == "for" then
    local counter = forms.of(s.counter)
    return {
      forms.add(counter, forms.of(s.args[1]), -1),
      forms.add(forms.add(forms.of(s.args[2]), ONE, -1), counter, -1),
    }
  end
  return lists.join(
    facts_of(s.test),
    lists.map(s.carried, function(variable, i)
      if not variable.type.is_integer then return nil end
      local grown = forms.add(forms.of(variable), forms.of(s.inits[i]), -1)
      local step, next_value = forms.add(forms.of(s.body.yields[i]), forms.of(variable), -1), s.body.yields[i]
      if next_value.op == "/" or next_value.op == ">>" then
        return next_value[1] == variable and negated(grown) or nil
      end
      return not forms.find(step, guards.varies) and (sizes.usual(step) >= 0 and grown or negated(grown)) or nil
    end)
  )
end

--- Calls `visit(statement, facts)` for each statement.
---@param block Block
---@param facts Form[]
---@param visit fun(s: Statement, facts: Form[])
function bounds.each_statement(block, facts, visit)
  for _, s in ipairs(block) do
    visit(s, facts)
    for _, inner in ipairs { s.body, s.orelse } do
      bounds.each_statement(inner, lists.join(facts, bounds.facts_inside(s, inner)), visit)
    end
    for i, out in ipairs(s.kind == "if" and s.outs or {}) do
      out.choice = { s.args[1], s.body.yields[i], s.orelse.yields[i] }
    end
  end
end

local upper

local function extreme(form, sign, facts, effort)
  local found = upper(sign > 0 and form or negated(form), facts, effort)
  return found and (sign > 0 and found or negated(found))
end

local function farther(sign, a, b) return a and b and (sign * sizes.usual(a) >= sign * sizes.usual(b) and a or b) end

-- Bounds that follow from what the atom is: from above if `sign` is 1, and from below if it is -1.
local function by_structure(atom, sign, facts, effort)
  local op, a, b = atom.name or atom.op, atom[1], atom[2]
  local function of(node, more)
    return extreme(forms.of(node), sign, more and lists.join(facts, more) or facts, effort)
  end
  local choice = op == "select" and atom or atom.choice
  if choice then
    return { farther(sign, of(choice[2], facts_of(choice[1])), of(choice[3], facts_of(make.negate(choice[1])))) }
  end
  if not a or not a.type.is_integer then return {} end
  if op == "min" or op == "max" then
    return (op == "min") == (sign > 0) and { forms.of(a), forms.of(b) } or { farther(sign, of(a), of(b)) }
  end
  local rounds_to = op == "&" and b.value and -forms.of(b).constant
  if rounds_to and rounds_to > 0 then
    local whole, is_power = of(a), rounds_to & (rounds_to - 1) == 0
    if not is_power then return { sign < 0 and ZERO or whole or nil } end
    return { whole and forms.add(ZERO, sizes.quotient(whole, forms.number(rounds_to)), rounds_to) }
  end
  if (op == "|" or op == "^") and b.value and b.value >= 0 then
    return { sign < 0 and ZERO or forms.add(forms.of(a), forms.number(b.value)) }
  end
  if op == "%" or op == "&" then
    return { sign < 0 and ZERO or forms.add(forms.of(b), op == "%" and ONE or ZERO, -1) }
  end
  local divisor = op == "/" and guards.is_size(b) and forms.of(b)
    or op == ">>" and b.value and forms.number(1 << b.value)
  local dividend = divisor and of(a)
  return { dividend and sizes.quotient(dividend, divisor) or nil }
end

local function is_zero(form) return #form == 0 and form.constant == 0 end

-- A bound that the atom is known not to equal moves in by one.
local function exclude(bound, atom, sign, facts)
  local gap = forms.add(forms.of(atom), bound.form, -1)
  local is_excluded = lists.find(
    facts,
    function(fact) return fact.is_not_zero and (is_zero(forms.add(fact, gap)) or is_zero(forms.add(fact, gap, -1))) end
  )
  bound.form = is_excluded and forms.add(bound.form, ONE, -sign) or bound.form
  return bound
end

-- Bounds on `times * atom`, each as a `form` and its `factor`, which is `times` unless one is given.
local function candidates(atom, times, sign, facts, effort)
  local found = lists.map(facts, function(fact)
    local coefficient, rest = forms.separate(fact, atom)
    local size = #coefficient == 0 and -sign * coefficient.constant or 0
    if size <= 0 or fact.is_not_zero then return nil end
    local others, bound = lists.filter(facts, function(other) return other ~= fact end), rest
    local factor = size > 1 and sizes.divide(times, forms.number(size)) or nil
    if size > 1 and not factor then
      bound = upper(rest, others, effort)
      bound = bound and sizes.quotient(bound, forms.number(size))
    end
    return bound and { form = sign > 0 and bound or negated(bound), facts = others, factor = factor }
  end)
  for _, form in ipairs(by_structure(atom, sign, facts, effort)) do
    found[#found + 1] = { form = form, facts = facts }
  end
  local by_type = sign > 0 and atom.high or atom.low
  if by_type and math.abs(by_type) <= MOST_BY_TYPE and not (atom.is_of_item and sign > 0) then
    found[#found + 1] = { form = forms.number(math.tointeger(by_type)), facts = facts, is_last_resort = #found > 0 }
  end
  return lists.map(found, function(bound) return bound.factor and bound or exclude(bound, atom, sign, facts) end)
end

local function is_of_sizes(form) return #form > 0 and not forms.find(form, guards.varies) end

-- Where the shape decides which is less, a bound that one fact states in sizes beats one that takes several.
local function is_tighter(a, b)
  local gap = forms.add(b.form, a.form, -1)
  local is_never_greater = sizes.least(gap) >= 0
  if a.is_stated ~= b.is_stated and not is_never_greater and sizes.least(negated(gap)) < 0 then return a.is_stated end
  return sizes.usual(gap) > 0 or sizes.usual(gap) == 0 and not is_zero(gap) and is_never_greater
end

function upper(form, facts, effort)
  local atoms, best = {}, nil
  for _, term in ipairs(form) do
    for _, atom in ipairs(lists.filter(term.atoms, guards.varies)) do
      lists.include(atoms, atom)
    end
  end
  if #atoms == 0 then return form end
  table.sort(atoms, function(a, b) return a.id > b.id end)
  for _, atom in ipairs(atoms) do
    effort.left = effort.left - 1
    if best or effort.left < 0 then break end
    local coefficient, rest = forms.separate(form, atom)
    local sign = forms.value(
      coefficient,
      function(each) return guards.varies(each) and 1000 or sizes.usual(forms.of(each)) end
    ) >= 0 and 1 or -1
    for _, bound in ipairs(candidates(atom, coefficient, sign, facts, effort)) do
      local without = forms.add(rest, forms.multiply(bound.factor or coefficient, bound.form))
      local found = not (bound.is_last_resort and best) and upper(without, bound.facts, effort)
      local is_stated = bound.facts ~= facts and (is_of_sizes(without) or is_of_sizes(bound.form))
      found = found and { form = found, is_stated = is_stated }
      best = found and (not best or is_tighter(found, best)) and found or best
    end
  end
  return best and best.form
end

--- The form's greatest value, or nil if data decides that.
---@param form Form
---@param facts Form[]
---@return Form?
function bounds.greatest(form, facts) return upper(form, facts, { left = MOST_TRIES }) end

--- One more than the greatest value of the node, or nil if data decides that.
---@param node Node
---@param facts Form[]
---@return Form?
function bounds.count(node, facts)
  local greatest = bounds.greatest(forms.of(node), facts)
  return greatest and forms.add(greatest, ONE)
end

--- Whether the facts let the node be negative. One that data decides is taken not to be.
---@param node Node
---@param facts Form[]
---@return boolean
function bounds.may_be_negative(node, facts)
  local least = extreme(forms.of(node), -1, facts, { left = MOST_TRIES })
  return least ~= nil and sizes.usual(least) < 0
end

return bounds
