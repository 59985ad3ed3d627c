-- Runs statements for all lanes of a vector at once. Where the lanes part ways, a mask says which of them go along, and
-- the statements run only if some do. A lane outside the mask reads, writes and divides by nothing.
local blocks = require "kwhet.rewriter.tree.blocks"
local dependence = require "kwhet.rewriter.analyses.dependence"
local images = require "kwhet.rewriter.tree.images"
local lists = require "kwhet.rewriter.tree.lists"
local make = require "kwhet.rewriter.tree.expressions"
local memory = require "kwhet.rewriter.tree.memory"
local new_lanes = require "kwhet.rewriter.passes.vector.lanes"
local nodes = require "kwhet.rewriter.tree.nodes"
local pixels = require "kwhet.rewriter.passes.vector.pixels"
local prune = require "kwhet.rewriter.tree.prune"
local rewrite = require "kwhet.rewriter.tree.rewrite"
local types = require "kwhet.rewriter.tree.types"
local walk = require "kwhet.rewriter.tree.walk"

local widen = {}

--- A statement that has no form for vectors, if the block has one.
---@param block Statement[]
---@return Statement?
function widen.obstacle(block)
  return walk.find(block, function(s)
    local access, read = walk.access(s), images.read_of(s)
    return s.kind == "effect" and not walk.is_fence(s) and not images.is_write(s)
      or read and read.type.lanes == 1
      or access and access.type.lanes > 1
  end)
end

local function bind(w, variables, values)
  for i, variable in ipairs(variables) do
    if w.varies(variable) then
      w:remember(variable, w:spread(variable.type, values[i]))
    else
      w.uniform:bind(variable, values[i])
    end
  end
end

-- The values for these variables: vectors for those that vary.
local function values_for(w, variables, list)
  return lists.map(
    variables,
    function(variable, i) return w.varies(variable) and w:vector(list[i]) or w:value(list[i]) end
  )
end

local function any(mask) return make.call("any", types.bool, { mask }) end

local function narrowed(w, mask, condition)
  return w:spread(types.bool, mask and make.both(mask, condition) or condition)
end

local WIDEN = {}

local function widen_block(w, block, out, mask, variables)
  return w:scope(function()
    for _, s in ipairs(block) do
      out.place = s.place
      WIDEN[s.kind](w, s, out, mask, block)
    end
    return values_for(w, variables, block.yields)
  end)
end

function WIDEN.let(w, s, out, mask, block)
  local node = s.args[1]
  if images.read_of(s) and w.varies(node) then return pixels.read(w, node, mask, out) end
  if node.is_risky and w.varies(node) and not w.known[node] then
    if node.op == "load" then
      w:remember(node, w:load(out, node.access, node[1], mask, block))
    elseif mask then
      local divisor = make.select(mask, w:vector(node[2]), w:spread(node.type, nodes.constant(node.type, 1)))
      w:remember(node, make.binary(node.op, w:vector(node[1]), divisor))
    end
  end
  if node.type.lanes == 1 or node.is_risky then blocks.let(out, w:value(node), s.name) end
end

function WIDEN.read(w, s, out, mask)
  if not w.varies(s.outs[1]) then return w.uniform:copy(s, out) end
  bind(w, s.outs, { blocks.let(out, w:load(out, s.access, s.args[1], mask), s.outs[1].name) })
end

function WIDEN.store(w, s, out, mask)
  if not w.expanded[s.access.buffer] and not dependence.any(s.args, w.varies) then return w.uniform:copy(s, out) end
  w:store(out, s.access, s.args[1], s.args[2], mask)
end

function WIDEN.atomic(w, s, out, mask)
  local zero = nodes.constant(s.access.type, 0)
  local olds = lists.count(w.width, function(lane)
    local function update(inside)
      return { blocks.atomic(inside, s.name, s.access, lists.map(s.args, function(arg) return w:at(arg, lane) end)) }
    end
    local is_active = mask and make.cast(types.bool, make.part(mask, lane)) or make.bool(true)
    return blocks.branch(out, is_active, update, function() return { zero } end)[1]
  end)
  bind(w, s.outs, { make.pack(w:type(zero.type), olds) })
end

-- All lanes reach a barrier or a fence.
function WIDEN.effect(w, s, out, mask)
  if dependence.any(s.args, w.varies) then return pixels.write(w, s, mask, out) end
  w.uniform:copy(s, out)
end

function WIDEN.array(w, s, out)
  if not w.marked[s.buffer] then return w.uniform:copy(s, out) end
  w.expanded[s.buffer] = memory.array(s.buffer.name, "private", s.buffer.element, s.buffer.count * w.width)
  blocks.declare(out, w.expanded[s.buffer])
end

WIDEN["if"] = function(w, s, out, mask)
  local condition, names = w:value(s.args[1]), rewrite.names(s.outs)
  local function side(block, own_mask)
    return function(into) return widen_block(w, block, into, own_mask, s.outs) end
  end
  if not w.varies(s.args[1]) then
    return bind(w, s.outs, blocks.branch(out, condition, side(s.body, mask), side(s.orelse, mask), names, s.role))
  end
  local function zeros()
    return lists.map(s.outs, function(result) return w:spread(result.type, nodes.constant(result.type, 0)) end)
  end
  local function for_some(block, own_mask)
    if #block == 0 and not s.role then return values_for(w, s.outs, block.yields) end
    return blocks.branch(out, any(own_mask), side(block, own_mask), zeros, names, s.role)
  end
  local yes = for_some(s.body, narrowed(w, mask, condition))
  local no = for_some(s.orelse, narrowed(w, mask, make.negate(condition)))
  bind(
    w,
    s.outs,
    lists.map(yes, function(_, i) return blocks.let(out, make.select(condition, yes[i], no[i]), names[i]) end)
  )
end

local function loop_head(w, s)
  return { inits = values_for(w, s.carried, s.inits), names = rewrite.names(s.carried), role = s.role }
end

WIDEN["for"] = function(w, s, out, mask)
  local head = loop_head(w, s)
  head.from, head.to, head.name = w:value(s.args[1]), w:value(s.args[2]), s.counter.name
  bind(
    w,
    s.outs,
    blocks.count(out, head, function(body, counter, carried)
      w.uniform:bind(s.counter, counter)
      bind(w, s.carried, carried)
      return widen_block(w, s.body, body, mask, s.carried)
    end)
  )
end

local function new_variable(w, t, varies)
  local variable = nodes.variable(t)
  w.marked[variable] = varies
  return variable
end

-- The loop's test, if its carried variables had these values.
local function test_at(w, s, values)
  local stand_ins = lists.map(
    s.carried,
    function(variable) return new_variable(w, variable.type, w.varies(variable)) end
  )
  local r = rewrite.new()
  r:bind_all(s.carried, stand_ins)
  bind(w, stand_ins, values)
  return w:value(r:value(s.test))
end

-- A lane that has left the loop keeps the values that are read after it.
WIDEN["while"] = function(w, s, out, mask)
  local head, diverges, last = loop_head(w, s), w.varies(s.test), #s.carried + 1
  if diverges then
    head.inits[last], head.names[last] = narrowed(w, mask, test_at(w, s, head.inits)), "active"
  end
  function head.test(carried)
    bind(w, s.carried, carried)
    return diverges and any(carried[last]) or w:value(s.test)
  end
  bind(
    w,
    s.outs,
    blocks.repeat_while(out, head, function(body, carried)
      local active = carried[last]
      local nexts = widen_block(w, s.body, body, active or mask, s.carried)
      if not diverges then return nexts end
      nexts[last] = narrowed(w, active, test_at(w, s, nexts))
      for i, result in ipairs(s.outs) do
        if not result.is_unused then nexts[i] = make.select(active, nexts[i], carried[i]) end
      end
      return nexts
    end)
  )
end

-- A `for` whose bounds differ between lanes becomes a `while` over the steps that they have taken.
local function without_divergent_counting(block, lane)
  local varies = dependence.on(block, { lane }, { of_items = true })
  local function diverges(s) return s.kind == "for" and dependence.diverges(s, varies) end
  local function as_while(r, s, out)
    if not diverges(s) then return end
    local from, last = r:value(s.args[1]), #s.carried + 1
    local steps = blocks.let(out, blocks.steps(from, r:value(s.args[2])), "steps")
    local head =
      { inits = lists.join(r:values(s.inits), { nodes.constant(from.type, 0) }), names = rewrite.names(s.carried) }
    head.names[last], head.test = "step", function(carried) return make.compare("<", carried[last], steps) end
    r:bind_all(
      s.outs,
      blocks.repeat_while(out, head, function(body, carried)
        local nexts = r:step(s, make.add(from, carried[last]), carried, body)
        return lists.join(nexts, { make.add(carried[last], 1) })
      end)
    )
    return true
  end
  if not walk.find(block, diverges) then return block end
  local copy = blocks.new(block.parent)
  copy.yields = rewrite.new(as_while):block(block, copy)
  return prune(copy)
end

--- Appends the block for `width` values of the variable `lane` at once. Returns what it yields, as vectors.
---@param block Block
---@param lane Node
---@param width integer
---@param out Block
---@return Node[]
function widen.run(block, lane, width, out)
  block = without_divergent_counting(prune(block), lane)
  local varies, marked = dependence.on(block, { lane }, { of_items = true })
  local w = new_lanes(lane, width, varies)
  w.marked, w.is_used = marked, {}
  walk.nodes({ { args = {}, body = block } }, function(node) w.is_used[node] = true end)
  return widen_block(
    w,
    block,
    out,
    nil,
    lists.map(block.yields, function(value) return new_variable(w, value.type, true) end)
  )
end

return widen
