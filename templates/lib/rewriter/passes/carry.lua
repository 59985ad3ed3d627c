-- Along a sliding window on a GPU, each run of steps needs some of the elements that the run before needed. Those are
-- carried over in registers, in whole vectors where they are aligned, so that a run loads only vectors that are new.
--
-- Such a vector may hold elements that only the next run uses. So the last run is done apart, with the loads it had.
local blocks = require "kwhet.rewriter.tree.blocks"
local dependence = require "kwhet.rewriter.analyses.dependence"
local forms = require "kwhet.rewriter.analyses.forms"
local kernels = require "kwhet.rewriter.tree.kernels"
local lists = require "kwhet.rewriter.tree.lists"
local make = require "kwhet.rewriter.tree.expressions"
local memory = require "kwhet.rewriter.tree.memory"
local prune = require "kwhet.rewriter.tree.prune"
local rewrite = require "kwhet.rewriter.tree.rewrite"
local types = require "kwhet.rewriter.tree.types"
local walk = require "kwhet.rewriter.tree.walk"

local VECTOR_BYTES = 16
-- Longer runs load little that is not new, and would be slow to copy. Fewer runs leave no loop.
local MOST_UNROLL, LEAST_RUNS = 8, 4

-- The loads that every run makes, by access and base: `at` has them by their offsets, and `offsets` lists those.
local function streams_of(loop)
  local streams = {}
  for _, s in ipairs(loop.body) do
    local load = s.kind == "let" and s.args[1].op == "load" and s.args[1]
    if load and load.type.lanes == 1 and load.access.scalar ~= types.half and not load.access.buffer.values then
      local base, offset = memory.split(load[1])
      local stream = lists.find(streams, function(each) return each.base == base and each.access == load.access end)
      if not stream then
        stream = { base = base, access = load.access, at = {}, offsets = {} }
        streams[#streams + 1] = stream
      end
      stream.at[offset], stream.offsets[#stream.offsets + 1] = load, offset
    end
  end
  return streams
end

local function loads_from_vector(stream, offset, width)
  return lists.find(stream.offsets, function(other) return other // width == offset // width end)
end

-- The loads from vectors of which the run before has loaded a part.
local function carried_loads(loop)
  local found, is_predictable = {}, walk.predictability(loop)
  for _, stream in ipairs(streams_of(loop)) do
    local base, width = stream.base, VECTOR_BYTES // stream.access.scalar.size
    local stride = is_predictable(base) and forms.stride(base, loop.counter, dependence.on({}, { loop.counter }))
    width = math.min(width, forms.multiple(base))
    for _, offset in ipairs(stride and stride ~= 0 and stride % width == 0 and stream.offsets or {}) do
      if loads_from_vector(stream, offset + stride, width) then
        found[#found + 1] = { load = stream.at[offset], stream = stream, offset = offset, stride = stride }
      end
    end
  end
  return found
end

local function carry(r, loop, list, out)
  local from, last, size = r:value(loop.args[1]), make.subtract(r:value(loop.args[2]), 1), #loop.carried
  local function run(counter, values, block)
    local own = rewrite.new(nil, r):bind(loop.counter, counter)
    own:bind_all(loop.carried, values)
    for i, each in ipairs(list) do
      own:bind(each.load, values[size + i])
    end
    return own:block(loop.body, block), own
  end
  local at_first = rewrite.new(nil, r):bind(loop.counter, from)
  local head = { from = from, to = last, name = loop.counter.name, names = rewrite.names(loop.carried) }
  head.inits = r:values(loop.inits)
  for i, each in ipairs(list) do
    head.inits[size + i] = blocks.evaluate(out, at_first:value(each.load))
    head.names[size + i] = each.load.access.buffer.name
  end
  local values = blocks.count(out, head, function(body, counter, carried)
    local results, own = run(counter, carried, body)
    for i, each in ipairs(list) do
      local next_load = memory.load(each.stream.access, make.add(each.stream.base, each.offset + each.stride))
      results[size + i] = blocks.evaluate(body, own:value(next_load))
    end
    return results
  end)
  r:bind_all(loop.outs, (run(last, values, out)))
end

---@param kernel Kernel
---@param choice table
---@param call Call
---@return Kernel?
return function(kernel, choice, call)
  if call.device.is_cpu or choice.vector == 1 or choice.unroll == 1 or choice.unroll > MOST_UNROLL then return nil end
  local chosen = {}
  walk.statements(kernel.body, function(s)
    local list = s.role == "runs" and (walk.fixed_steps(s) or 0) >= LEAST_RUNS and carried_loads(s)
    chosen[s] = list and list[1] and list or nil
  end)
  if not walk.find(kernel.body, function(s) return chosen[s] end) then return nil end
  local function visit(r, s, out)
    if chosen[s] then carry(r, s, chosen[s], out) end
    return chosen[s]
  end
  local body = prune(rewrite.new(visit):body(kernel.body))
  return kernels.changed(kernel, "a window carried along in registers", { body = body })
end
