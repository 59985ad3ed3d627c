-- What a kernel takes for granted of its sizes: that none is negative, that some are not 0, and that a window is
-- smaller than what it slides over.
local forms = require "kwhet.rewriter.analyses.forms"
local guards = require "kwhet.rewriter.analyses.guards"
local lists = require "kwhet.rewriter.tree.lists"
local nodes = require "kwhet.rewriter.tree.nodes"
local rewrite = require "kwhet.rewriter.tree.rewrite"
local sizes = require "kwhet.rewriter.draft.sizes"
local walk = require "kwhet.rewriter.tree.walk"

local relations = {}

--- The body without those `max` that the keys' signs decide, as in the steps of a loop from 0 to a size.
---@param body Block
---@param keys Node[]
---@return Block
function relations.without_idle_clamps(body, keys)
  local function covers(a, b)
    local gap = forms.add(forms.of(a), forms.of(b), -1)
    return gap.constant >= 0
      and not lists.find(gap, function(term) return term.factor < 0 end)
      and not forms.find(gap, function(atom) return not keys[atom] end)
  end
  local r = rewrite.new()
  function r.rebuild(node, operands)
    local a, b = operands[1], operands[2]
    local is_clamp = node.op == "call" and node.name == "max" and node.low
    return is_clamp and (covers(a, b) and a or covers(b, a) and b) or rewrite.rebuild(node, operands)
  end
  return r:body(body)
end

--- Marks the keys without which there would be no items or an empty array, or that divide. An offset may be 0.
---@param keys Node[]
---@param items Items
---@param arrays Array[]
function relations.mark_positive(keys, items, arrays)
  walk.nodes(items.body, function(node)
    for _, size in ipairs((node.op == "/" or node.op == "%") and node.low and nodes.variables(node[2]) or {}) do
      size.is_positive = true
    end
  end)
  for _, key in ipairs(keys) do
    local function is_empty(count)
      return sizes.value(count, function(size) return size == key and 0 or sizes.usual_value(size) end) <= 0
    end
    key.is_positive = key.is_positive
      or lists.find(items.counts, is_empty)
      or lists.find(arrays, function(array) return lists.find(array.counts, is_empty) end)
  end
end

-- The sizes that are terms of the form with that sign, if others have the opposite one.
local function subtracted(form, sign)
  local own = lists.filter(form, function(term) return not guards.term_varies(term) end)
  if not lists.find(own, function(term) return term.factor * sign < 0 end) then return {} end
  return lists.map(own, function(term)
    return term.factor * sign > 0 and #term.atoms == 1 and term.atoms[1].op == "variable" and term.atoms[1] or nil
  end)
end

--- The sizes that shorten a count, as `k` does in `i + k <= n`; and `k` and `stride` in `(n - k) / stride`.
---@param body Block
---@return Node[]
function relations.windows(body)
  local found = {}
  walk.nodes(body, function(node)
    if not node[2] or not node[1].type.is_integer or node[1].type.lanes > 1 then return end
    if node.op == "<" or node.op == "<=" then
      local gap = forms.add(forms.of(node[2]), forms.of(node[1]), -1)
      local moving = lists.filter(gap, guards.term_varies)
      local is_one_way = moving[1] and not lists.find(moving, function(t) return t.factor * moving[1].factor < 0 end)
      found = lists.join(found, is_one_way and subtracted(gap, moving[1].factor) or {})
    elseif node.op == "/" and guards.is_size(node) and subtracted(forms.of(node[1]), -1)[1] then
      local divisor = nodes.variables(node[2])
      local function is_other(size) return not lists.position(divisor, size) end
      local lesser = lists.filter(subtracted(forms.of(node[1]), -1), is_other)
      found = lists.join(found, lesser, lesser[1] and divisor or {})
    end
  end)
  return found
end

return relations
