-- Keeps in a register an element that a loop updates, and moves out of loops what they do not change.
local blocks = require "kwhet.rewriter.tree.blocks"
local forms = require "kwhet.rewriter.analyses.forms"
local kernels = require "kwhet.rewriter.tree.kernels"
local lists = require "kwhet.rewriter.tree.lists"
local make = require "kwhet.rewriter.tree.expressions"
local nodes = require "kwhet.rewriter.tree.nodes"
local prune = require "kwhet.rewriter.tree.prune"
local rewrite = require "kwhet.rewriter.tree.rewrite"
local walk = require "kwhet.rewriter.tree.walk"

local hoist = {}

local MOST_REGISTERS = 64

-- Empties a block, and returns its statements.
local function take_all(block)
  local statements = lists.join(block)
  for i = #block, 1, -1 do
    block[i] = nil
  end
  return statements
end

local function move_invariants(block)
  for _, s in ipairs(take_all(block)) do
    for _, inner in ipairs { s.body, s.orelse } do
      move_invariants(inner)
    end
    local is_invariant = walk.surely_runs(s) and walk.invariance { s }
    for _, inner in ipairs(is_invariant and take_all(s.body) or {}) do
      table.insert(inner.kind == "let" and is_invariant(inner.args[1]) and block or s.body, inner)
    end
    block[#block + 1] = s
  end
  return block
end

--- Loads and named values go before the loops that do not change them, if those surely run. The kernel's body must be
--- a fresh copy, which this changes.
---@param kernel Kernel
---@return Kernel
function hoist.invariants(kernel) return kernels.with(kernel, { body = move_invariants(kernel.body) }) end

-- The accesses to a buffer in a block, by element; or nil if two of them may or may not be the same.
local function elements_of(block, buffer)
  local elements, is_possible = { first = math.huge, last = 0 }, true
  for at, top in ipairs(block) do
    walk.statements({ top }, function(s, path)
      if not s.access or s.access.buffer ~= buffer then return end
      local index, own = s.args[1], nil
      for _, element in ipairs(elements) do
        local distance = element.access == s.access and forms.distance(index, element.index)
        is_possible, own = is_possible and distance, distance == 0 and element or own
      end
      is_possible = is_possible and s.kind ~= "atomic" and s.access.scalar == s.access.type
      own = own or { access = s.access, index = index, starts_with_store = s.kind == "store" and #path == 0 }
      lists.include(elements, own)
      own.is_surely_read = own.is_surely_read or s.kind == "read" and walk.is_certain(path)
      own.is_surely_stored = own.is_surely_stored or s.kind == "store" and walk.is_certain(path)
      elements[s], elements.first, elements.last = own, math.min(elements.first, at), at
      elements.pays = elements.pays or lists.find(path, function(outer) return outer.carried end)
    end)
  end
  return is_possible and elements.pays and #elements <= MOST_REGISTERS and elements or nil
end

-- The first load must be one that the user's kernel makes too, at an index that is known by then.
local function can_promote(block, elements)
  local range = lists.slice(block, elements.first, elements.last)
  local is_invariant, is_inside = walk.invariance(range), {}
  walk.statements(range, function(s, path)
    if s.kind == "let" and #path > 0 then is_inside[s.args[1]] = true end
  end)
  if walk.find(range, function(s) return s.kind == "effect" end) then return false end
  return not lists.find(elements, function(element)
    return not is_invariant(element.index)
      or not (element.starts_with_store or element.is_surely_read)
      or nodes.within(element.index, function(node) return node.is_risky and is_inside[node] end)[1]
  end)
end

-- Threads a value for each element, and whether it has been stored to.
local function promote(r, block, elements, out)
  r:statements(lists.slice(block, 1, elements.first - 1), out)
  local hook, threaded = r.hook, r.threaded
  r.threaded_names = {}
  for i, element in ipairs(elements) do
    element.at, element.flag = 2 * i - 1, 2 * i
    threaded[element.at] = element.starts_with_store and nodes.constant(element.access.type, 0)
      or blocks.read(out, element.access, blocks.evaluate(out, r:value(element.index)))
    threaded[element.flag] = make.bool(element.is_surely_stored)
    r.threaded_names[element.at], r.threaded_names[element.flag] = element.access.buffer.name, "is_changed"
  end
  function r.hook(_, s)
    local element = elements[s]
    if element and s.kind == "read" then
      r:bind(s.outs[1], threaded[element.at])
    elseif element then
      threaded[element.at], threaded[element.flag] = make.keep(r:value(s.args[2])), make.bool(true)
    end
    return element
  end
  r:statements(lists.slice(block, elements.first, elements.last), out)
  for _, element in ipairs(elements) do
    blocks.branch(
      out,
      threaded[element.flag],
      function(changed)
        blocks.store(changed, element.access, blocks.evaluate(changed, r:value(element.index)), threaded[element.at])
      end
    )
  end
  r.hook, r.threaded, r.threaded_names = hook, {}, nil
  r:statements(lists.slice(block, elements.last + 1), out)
end

local function promotion_of(statements, buffer)
  local elements = elements_of(statements, buffer)
  return elements
    and can_promote(statements, elements)
    and { kind = "promotion", statements = lists.join(statements), elements = elements }
end

-- Replaces the outermost blocks or single loops in which the buffer can be promoted by statements that stand for that.
local function plan(block, buffer)
  local whole, found = promotion_of(block, buffer), false
  if whole then
    take_all(block)
    block[1] = whole
    return true
  end
  for i, s in ipairs(block) do
    local single = s.carried and promotion_of({ s }, buffer)
    block[i], found = single or s, found or single
    for _, inner in ipairs(single and {} or { s.body, s.orelse }) do
      found = plan(inner, buffer) or found
    end
  end
  return found
end

local function run_promotion(r, s, out)
  if s.kind == "promotion" then promote(r, s.statements, s.elements, out) end
  return s.kind == "promotion"
end

-- Why an element that a loop keeps storing to is still in memory.
local function find_unhoisted(body)
  local store = walk.find(body, function(s, path)
    return s.kind == "store"
      and s.access.buffer.space == "global"
      and lists.find(path, function(outer) return outer.carried and walk.invariance({ outer })(s.args[1]) end)
  end)
  return store
    and {
      place = store.place,
      reason = ("this element of `%s` may meet another access, or may never be read"):format(store.access.buffer.name),
    }
end

local function copied(body, hook) return prune(rewrite.new(hook):body(body)) end

--- An element of a global array that a loop reads or writes is loaded before it, and stored after it.
---@param kernel Kernel
---@return Kernel
function hoist.registers(kernel)
  local body, kept = copied(move_invariants(kernel.body)), {}
  for _, param in ipairs(kernel.params) do
    local buffer = param.buffer
    if buffer and buffer.is_written and buffer.space == "global" and plan(body, buffer) then
      body, kept[#kept + 1] = copied(copied(body, run_promotion)), buffer.name
    end
  end
  local changes = { body = body, not_hoisted = find_unhoisted(body) }
  return kernels.changed(kernel, kept[1] and lists.quoted(kept) .. " kept in a register", changes)
end

return hoist
