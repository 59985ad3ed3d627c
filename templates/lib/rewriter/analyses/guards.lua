-- The guards at the top of a kernel, beyond which its work-items do nothing.
local forms = require "kwhet.rewriter.analyses.forms"
local lists = require "kwhet.rewriter.tree.lists"
local make = require "kwhet.rewriter.tree.expressions"
local walk = require "kwhet.rewriter.tree.walk"

local guards = {}

---@class Bound
---@field form Form which the id is below
---@field node Node? the same, if the source spells it out
---@field is_safe boolean a work-item beyond it does not even read memory

--- Whether an integer is made only of the kernel's arguments and constants.
---@param node Node
---@return boolean
function guards.is_size(node)
  if node.op == "variable" then return node.text ~= nil and not node.is_of_item end
  for i = 1, #node do
    if not guards.is_size(node[i]) then return false end
  end
  return node.op ~= "load"
end

--- Whether an integer is no size.
---@param node Node
---@return boolean
function guards.varies(node) return not guards.is_size(node) end

--- Whether any atom of a term varies.
---@param term Term
---@return boolean
function guards.term_varies(term) return lists.find(term.atoms, guards.varies) ~= nil end

-- The `if` that holds all effects of the block.
local function only_guard(block)
  local guard
  for _, s in ipairs(block) do
    if walk.find({ s }, walk.is_effect) then
      if guard or s.kind ~= "if" or walk.find(s.orelse, walk.is_effect) then return nil end
      guard = s
    end
  end
  return guard
end

local function is_risky_outside(block, guard)
  local function is_risky(s) return s.access or s.carried or s.kind == "let" and s.args[1].is_risky end
  return walk.find(guard.orelse, is_risky)
    or walk.find(block, function(s, path) return path[1] ~= guard and is_risky(s) end)
end

local function note_bound(kernel, bounds, condition, is_safe)
  if condition.op ~= "<" and condition.op ~= "<=" or not condition[1].type.is_integer then return end
  local right, is_strict = forms.of(condition[2]), condition.op == "<"
  for d = 1, forms.find(right, guards.varies) and 0 or 3 do
    local added = forms.distance(condition[1], kernel.item_variable("get_global_id", d - 1))
    -- An unsigned difference would wrap.
    if added and (added >= 0 or condition[1].type.is_signed) and not bounds[d] then
      local form = forms.add(right, forms.number(is_strict and added or added - 1), -1)
      bounds[d] = { form = form, node = added == 0 and is_strict and condition[2] or nil, is_safe = is_safe }
    end
  end
end

--- The bound of each dimension that has one, by its number from 1.
---@param kernel Kernel
---@param body Block
---@return table<integer, Bound>
function guards.bounds(kernel, body)
  local bounds, guard, is_safe = {}, only_guard(body), true
  while guard do
    is_safe = is_safe and not is_risky_outside(body, guard)
    for _, condition in ipairs(make.conjuncts(guard.args[1])) do
      note_bound(kernel, bounds, condition, is_safe)
    end
    body = guard.body
    guard = only_guard(body)
  end
  return bounds
end

return guards
