-- Gives a work-item several of the user's items. Their statements are interleaved and their loops merged, and what
-- they have in common is done once. The user's items have no order, so any interleaving is right.
local blocks = require "kwhet.rewriter.tree.blocks"
local dependence = require "kwhet.rewriter.analyses.dependence"
local kernels = require "kwhet.rewriter.tree.kernels"
local lists = require "kwhet.rewriter.tree.lists"
local make = require "kwhet.rewriter.tree.expressions"
local prune = require "kwhet.rewriter.tree.prune"
local rewrite = require "kwhet.rewriter.tree.rewrite"

local tile = {}

-- Throughout, `t` has a rewriter for each copy, and knows what differs between them.

-- Calls `fn(variable, position, copy)` for each copy of a variable that differs, and once for any other.
local function each_copy(t, variables, fn)
  local results = {}
  for i, variable in ipairs(variables) do
    for k = 1, t.differs(variable) and #t.copies or 1 do
      results[#results + 1] = fn(variable, i, t.copies[k])
    end
  end
  return results
end

local function gather(t, variables, list)
  return each_copy(t, variables, function(_, i, r) return r:value(list[i]) end)
end

local function names_of(t, variables)
  return each_copy(t, variables, function(variable) return variable.name or "value" end)
end

local function scatter(t, variables, values)
  local at = 0
  for _, variable in ipairs(variables) do
    local differs = t.differs(variable)
    for k, r in ipairs(t.copies) do
      r:bind(variable, values[at + (differs and k or 1)])
    end
    at = at + (differs and #t.copies or 1)
  end
end

local merge_block

local function merge_branch(t, s, out)
  local function side(block)
    return function(into)
      merge_block(t, block, into)
      return gather(t, s.outs, block.yields)
    end
  end
  local condition = t.copies[1]:value(s.args[1])
  scatter(t, s.outs, blocks.branch(out, condition, side(s.body), side(s.orelse), names_of(t, s.outs), s.role))
end

local function merge_loop(t, s, out)
  local first, head =
    t.copies[1], { role = s.role, inits = gather(t, s.carried, s.inits), names = names_of(t, s.carried) }
  local function step(body)
    merge_block(t, s.body, body)
    return gather(t, s.carried, s.body.yields)
  end
  if s.kind == "while" then
    function head.test(carried)
      scatter(t, s.carried, carried)
      return first:value(s.test)
    end
    return scatter(t, s.outs, blocks.repeat_while(out, head, step))
  end
  head.from, head.to, head.name = first:value(s.args[1]), first:value(s.args[2]), s.counter.name
  scatter(
    t,
    s.outs,
    blocks.count(out, head, function(body, counter, carried)
      scatter(t, lists.join({ s.counter }, s.carried), lists.join({ counter }, carried))
      return step(body)
    end)
  )
end

-- The copies of a loop that they leave at different times take turns, so that their steps overlap.
local function interleave_loop(t, s, out)
  local size, head, tests = #s.carried, { inits = {}, names = {} }, {}
  local function own(list, k) return lists.slice(list, (k - 1) * size + 1, k * size) end
  for k, r in ipairs(t.copies) do
    head.inits = lists.join(head.inits, r:values(s.inits))
    for i, variable in ipairs(s.carried) do
      head.names[(k - 1) * size + i] = variable.name
    end
  end
  function head.test(carried)
    local any = make.bool(false)
    for k, r in ipairs(t.copies) do
      r:bind_all(s.carried, own(carried, k))
      tests[k] = r:value(s.test)
      any = make.either(any, tests[k])
    end
    return any
  end
  local results = blocks.repeat_while(out, head, function(body, carried)
    return lists.flatten(lists.map(t.copies, function(r, k)
      local function step(inside) return r:block(s.body, inside) end
      return blocks.branch(body, tests[k], step, function() return own(carried, k) end, rewrite.names(s.carried))
    end))
  end)
  for k, r in ipairs(t.copies) do
    r:bind_all(s.outs, own(results, k))
  end
end

local function is_common(t, s)
  local buffer = s.buffer or s.access and s.access.buffer
  return s.kind ~= "atomic" and not (buffer and t.marked[buffer]) and not dependence.any(s.args, t.differs)
end

function merge_block(t, block, out)
  for _, s in ipairs(block) do
    out.place = s.place
    local diverges = dependence.diverges(s, t.differs)
    if s.body and not diverges then
      local merge = s.carried and merge_loop or merge_branch
      merge(t, s, out)
    elseif s.kind == "while" then
      interleave_loop(t, s, out)
    elseif not diverges and is_common(t, s) then
      local first = t.copies[1]
      first:copy(s, out)
      scatter(t, s.outs, first:values(s.outs))
      for _, r in ipairs(s.buffer and t.copies or {}) do
        r.map[s.buffer] = first.map[s.buffer]
      end
    else
      for _, r in ipairs(t.copies) do
        r:copy(s, out)
      end
    end
  end
end

--- A body that does `count` items of an axis, which lie `step` apart.
---@param body Block
---@param axis Axis
---@param count integer
---@param step integer
---@return Block
function tile.merge(body, axis, count, step)
  if count == 1 then return body end
  local t, out = {}, blocks.new()
  t.differs, t.marked = dependence.on(body, { axis.id, axis.offset }, { of_items = true })
  t.copies = lists.count(
    count,
    function(k)
      return rewrite.new():bind(axis.id, make.add(axis.id, k * step)):bind(axis.offset, make.add(axis.offset, k * step))
    end
  )
  merge_block(t, body, out)
  return prune(out)
end

---@param kernel Kernel
---@return Kernel?
function tile.run(kernel)
  local body = kernel.body
  for _, axis in ipairs(kernel.axes) do
    body = tile.merge(body, axis, axis.tile, axis.step)
  end
  return body ~= kernel.body and kernels.with(kernel, { body = body, is_merged = { vector = true, tile = true } })
    or nil
end

return tile
