-- The ways to go through the steps of a fold: one by one, in the lanes of vectors, or as a team of work-items.
local blocks = require "kwhet.rewriter.tree.blocks"
local kernels = require "kwhet.rewriter.tree.kernels"
local lists = require "kwhet.rewriter.tree.lists"
local make = require "kwhet.rewriter.tree.expressions"
local memory = require "kwhet.rewriter.tree.memory"
local nodes = require "kwhet.rewriter.tree.nodes"
local types = require "kwhet.rewriter.tree.types"
local widen = require "kwhet.rewriter.passes.vector.widen"

local strategies = {}

---@class Job
---@field fold Fold
---@field steps Node how many there are
---@field start Node[]
---@field step fun(out: Block, step: Node, values: Node[]): Node[] for a step counted from 0

---@class Strategy
---@field run fun(job: Job, out: Block, is_repeated: boolean?): Node[] the values of all steps together
---@field once fun(out: Block, build: fun(block: Block)) for effects that are not shared out
---@field changes table what the kernel needs for it
---@field deed string?

--- All steps of a fold's loop, or `steps` of them from the one numbered `first`.
---@param fold Fold
---@param r Rewriter
---@param first Node?
---@param steps Node?
---@return Job
function strategies.job(fold, r, first, steps)
  local from, to = r:value(fold.loop.args[1]), r:value(fold.loop.args[2])
  local origin = first and make.add(from, make.cast(from.type, first)) or from
  local job = { fold = fold, steps = steps or blocks.steps(from, to), start = fold:start(r:values(fold.loop.inits)) }
  function job.step(out, step, values)
    return fold:step(r, make.add(origin, make.cast(from.type, step)), values, out)
  end
  return job
end

--- The merging of `count` parts' values, which lie in `accesses` at the index that `index_of` gives for a part.
---@param fold Fold
---@param start Node[]
---@param count integer
---@param accesses Access[]
---@param index_of fun(part: Node): Node
---@return Job
function strategies.merging_job(fold, start, count, accesses, index_of)
  local job = { fold = fold, steps = make.int(count), start = start }
  function job.step(out, part, values)
    local index = index_of(part)
    local function read(access, i) return make.cast(start[i].type, blocks.read(out, access, index)) end
    return fold:merge(values, lists.map(accesses, read))
  end
  return job
end

local function zero_of(node) return nodes.constant(node.type, 0) end

local function one_by_one(job, from, values, role, out)
  local head = { from = from, to = job.steps, inits = values, names = job.fold.names, name = "step", role = role }
  return blocks.count(out, head, job.step)
end

local function in_turns(out, count, inits, names, build)
  return blocks.count(
    out,
    { from = zero_of(count), to = count, inits = inits, names = names, name = "turn", role = "shared" },
    build
  )
end

local function directly(out, build) build(out) end

local function run_serially(job, out) return one_by_one(job, zero_of(job.steps), job.start, nil, out) end

---@return Strategy
function strategies.serial() return { once = directly, changes = {}, run = run_serially } end

local function merged(fold, a, b, out)
  return lists.map(fold:merge(a, b), function(value, i) return blocks.let(out, make.keep(value), fold.names[i]) end)
end

local function merge_all(fold, parts, out)
  if #parts == 1 then return parts[1] end
  local half = #parts // 2
  return merged(
    fold,
    merge_all(fold, lists.slice(parts, 1, half), out),
    merge_all(fold, lists.slice(parts, half + 1), out),
    out
  )
end

local function merge_lanes(job, vectors, width, out)
  if width == 1 then return vectors end
  local function half(which)
    return lists.map(
      vectors,
      function(vector, i)
        return width == 2 and make.cast(job.start[i].type, make.part(vector, which)) or make.part(vector, which)
      end
    )
  end
  return merge_lanes(job, merged(job.fold, half("lo"), half("hi"), out), width // 2, out)
end

--- `unroll` vectors of steps at a time, each with values of its own; then the rest one by one.
---@param width integer
---@param unroll integer
---@return Strategy
function strategies.lanes(width, unroll)
  local function each_vector(fn) return lists.count(unroll, fn) end
  local function run(job, out)
    local size, runs = #job.start, make.divide(job.steps, width * unroll)
    if runs.high < 1 then return run_serially(job, out) end
    local lane, scalar = nodes.variable(types.int, "lane", 0, width - 1), blocks.new(out)
    local function part(list, u) return lists.slice(list, u * size + 1, (u + 1) * size) end
    local function repeated(list)
      return lists.flatten(each_vector(function() return list end))
    end
    scalar.yields = in_turns(scalar, runs, repeated(job.start), repeated(job.fold.names), function(body, turn, carried)
      local first = make.add(make.multiply(turn, width * unroll), make.cast(turn.type, lane))
      return lists.flatten(
        each_vector(function(u) return job.step(body, make.add(first, u * width), part(carried, u)) end)
      )
    end)
    local vectors = widen.run(scalar, lane, width, out)
    local total = merge_all(job.fold, each_vector(function(u) return part(vectors, u) end), out)
    return one_by_one(job, make.multiply(runs, width * unroll), merge_lanes(job, total, width, out), "remainder", out)
  end
  return { run = run, once = directly, changes = { has_lanes = true }, deed = "loops in vectors of " .. width }
end

-- Each member merges the values of up to this many in one round.
local RADIX = 8

-- All members end with the same values, since all merge them in the same order. In each round, runs of `stride` members
-- already agree, and the first of a run speaks for it.
local function exchange(fold, values, local_id, size, members, out)
  local stride = 1
  while stride < size and values[1] do
    local count, before = math.min(RADIX, size // stride), values
    local slots = lists.map(before, function(value, i)
      local t = types.stored(value.type)
      return memory.access(memory.array(fold.names[i] .. "_of", "local", t, members // stride), t)
    end)
    blocks.branch(out, make.compare("==", make.remainder(local_id, stride), 0), function(speaker)
      for i, slot in ipairs(slots) do
        blocks.store(speaker, slot, make.divide(local_id, stride), make.cast(slot.type, before[i]))
      end
    end)
    blocks.barrier(out, 1)
    local span = stride * count
    local first = make.multiply(make.divide(local_id, span), count)
    local function values_of(k)
      return lists.map(
        slots,
        function(slot, i) return make.cast(before[i].type, blocks.read(out, slot, make.add(first, k))) end
      )
    end
    values, stride = merge_all(fold, lists.count(count, values_of), out), span
  end
  return values
end

--- The members take turns at `vector` adjacent steps, `unroll` times in a row, and then at single steps.
---@param size integer of a team
---@param teams integer in a group
---@param vector integer
---@param unroll integer
---@return Strategy
function strategies.team(size, teams, vector, unroll)
  local local_id = nodes.variable(types.int, "in_group", 0, size * teams - 1)
  local member, per_run = make.remainder(local_id, size), size * vector * unroll
  local function run(job, out, is_repeated)
    local own, names = make.cast(job.steps.type, blocks.let(out, member, "member")), job.fold.names
    local runs = per_run > size and make.divide(job.steps, per_run) or zero_of(own)
    local values = in_turns(out, runs, job.start, names, function(body, turn, carried)
      local first = make.add(make.multiply(turn, per_run), make.multiply(own, vector))
      for i = 0, vector * unroll - 1 do
        carried = job.step(body, make.add(first, i // vector * size * vector + i % vector), carried)
      end
      return carried
    end)
    local done = make.multiply(runs, per_run)
    local turns = make.divide(make.subtract(make.add(make.subtract(job.steps, done), size - 1), own), size)
    values = in_turns(
      out,
      turns,
      values,
      names,
      function(body, turn, carried)
        return job.step(body, make.add(make.add(done, own), make.multiply(turn, size)), carried)
      end
    )
    values = exchange(job.fold, values, local_id, size, size * teams, out)
    if is_repeated and values[1] then blocks.barrier(out, 1) end
    return values
  end
  local function once(out, build) blocks.branch(out, make.compare("==", member, 0), build) end
  local changes = { team = size, local_id = local_id, has_barriers = true }
  return { run = run, once = once, changes = changes, deed = "loops shared by teams of " .. size }
end

--- The kernel with what a strategy needs, and with some changes more.
---@param kernel Kernel
---@param strategy Strategy
---@param changes table
---@return Kernel
function strategies.apply(kernel, strategy, changes)
  for key, value in pairs(strategy.changes) do
    changes[key] = value
  end
  return kernels.with(kernel, changes)
end

return strategies
