-- Writes short loops out whole, and takes several steps of the innermost long ones at a time.
local blocks = require "kwhet.rewriter.tree.blocks"
local clip = require "kwhet.rewriter.passes.peel.clip"
local costs = require "kwhet.rewriter.analyses.costs"
local folds = require "kwhet.rewriter.analyses.folds"
local kernels = require "kwhet.rewriter.tree.kernels"
local lists = require "kwhet.rewriter.tree.lists"
local make = require "kwhet.rewriter.tree.expressions"
local nodes = require "kwhet.rewriter.tree.nodes"
local prune = require "kwhet.rewriter.tree.prune"
local rewrite = require "kwhet.rewriter.tree.rewrite"
local walk = require "kwhet.rewriter.tree.walk"

local unroll = {}

-- Of a nest of loops that is written out.
local MOST_STEPS, MOST_OPERATIONS = 256, 1200
-- What is left after longer runs than the first of these is taken in runs of the second.
local LONG_RUN, SHORT_RUN = 8, 4

-- PoCL has miscompiled barriers in unrolled code, up to version 7.1.
local function is_plain(loop)
  return loop.kind == "for" and not loop.role and not walk.find(loop.body, function(s) return s.kind == "effect" end)
end

local function is_short(loop)
  local most = 0
  local obstacle = walk.find({ loop }, function(s, path)
    if not s.carried then return false end
    most = math.max(most, costs.weight(path) * costs.steps(s))
    return not is_plain(s) or not nodes.known(s.args[1]) or not nodes.known(s.args[2])
  end)
  return not obstacle and most <= MOST_STEPS and costs.operations { loop } <= MOST_OPERATIONS
end

local function is_innermost(loop, writes_out)
  return is_plain(loop)
    and not walk.find(loop.body, function(s) return s.carried and not (writes_out and is_short(s)) end)
end

--- What unrolling would come to: the operations that the short loops add if they are written out, and those in the
--- innermost loops that stay, by whether they are. Each is nil if there is no such loop.
---@param body Block
---@return { added: number?, innermost: table<boolean, number> }
function unroll.survey(body)
  local found = { innermost = {} }
  for _, writes_out in ipairs { false, true } do
    walk.statements(body, function(s)
      if writes_out and s.carried and is_short(s) then
        found.added = (found.added or 0) + costs.operations { s }
        return false
      elseif s.carried and is_innermost(s, writes_out) then
        found.innermost[writes_out] = (found.innermost[writes_out] or 0) + math.max(1, (costs.operations(s.body)))
      end
    end)
  end
  return found
end

-- The least or the greatest of integers starts afresh, and is merged afterwards. That changes no bit, and lets the
-- items of a tile share what their windows have in common.
local function write_out(r, loop, out)
  local values, next_value = r:values(loop.inits), loop.body.yields[1]
  local before = values[1]
  local is_extreme = before and before.type.is_integer and before.type.size < 8 and next_value.op == "call"
  local merge = is_extreme and folds.exact_operation(loop)
  if merge then
    values[1] = nodes.constant(before.type, math.tointeger(before.type[next_value.name == "min" and "high" or "low"]))
  end
  for counter = nodes.known(loop.args[1]), nodes.known(loop.args[2]) - 1 do
    values = r:step(loop, nodes.constant(loop.counter.type, counter), values, out)
  end
  r:bind_all(loop.outs, merge and { merge(before, values[1]) } or values)
end

--- Appends the steps of a `for` from `from` on, as they are, and binds its results.
---@param r Rewriter
---@param loop Statement
---@param from Node
---@param values Node[] what it carries by then
---@param out Block
function unroll.remainder(r, loop, from, values, out)
  local head = {
    from = from,
    to = r:value(loop.args[2]),
    inits = values,
    names = rewrite.names(loop.carried),
    name = loop.counter.name,
    role = "remainder",
  }
  r:bind_all(
    loop.outs,
    blocks.count(out, head, function(body, counter, carried) return (r:step(loop, counter, carried, body)) end)
  )
end

local function in_runs(r, loop, from, inits, factor, out)
  local runs = make.divide(blocks.steps(from, r:value(loop.args[2])), factor)
  local head = { from = nodes.constant(from.type, 0), to = runs, name = "run", role = "runs" }
  head.inits, head.names = inits, rewrite.names(loop.carried)
  local values = blocks.count(out, head, function(body, run, carried)
    local first = blocks.let(body, make.add(from, make.multiply(run, factor)), loop.counter.name)
    for i = 0, factor - 1 do
      carried = r:step(loop, make.add(first, i), carried, body)
    end
    return carried
  end)
  local rest = make.add(from, make.multiply(runs, factor))
  if factor > LONG_RUN then return in_runs(r, loop, rest, values, SHORT_RUN, out) end
  unroll.remainder(r, loop, rest, values, out)
end

local function unrolled(body, factor, writes_out, deeds)
  local is_written_out = {}
  local function visit(r, s, out)
    if s.kind ~= "for" then return end
    is_written_out[s] = is_written_out[s] or writes_out and is_short(s)
    if is_written_out[s] then
      write_out(r, s, out)
    elseif factor > 1 and is_innermost(s, writes_out) then
      in_runs(r, s, r:value(s.args[1]), r:values(s.inits), factor, out)
    else
      return
    end
    lists.include(deeds, is_written_out[s] and "short loops written out" or "loops unrolled by " .. factor)
    return true
  end
  return prune(rewrite.new(visit):body(body))
end

--- A small launch on a GPU takes as long as its slowest work-item, so there the edges' long loops are unrolled too.
---@param kernel Kernel
---@param choice table
---@param call Call
---@return Kernel?
function unroll.run(kernel, choice, call)
  if choice.unroll == 1 and not choice.unroll_short then return nil end
  local deeds = {}
  local changes = { body = unrolled(kernel.body, choice.unroll, choice.unroll_short, deeds) }
  if kernel.is_peeled and not call.device.is_cpu and not choice.unroll_short then
    changes.edge = unrolled(clip(kernel.edge), choice.unroll, false, {})
  end
  return deeds[1] and kernels.changed(kernel, table.concat(deeds, "; "), changes)
end

return unroll
