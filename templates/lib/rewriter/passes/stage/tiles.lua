-- On a GPU, a loop goes `depth` steps at a time. The group first copies what those steps load into local memory, with
-- neighbouring work-items on neighbouring addresses, and then takes the steps from there.
local blocks = require "kwhet.rewriter.tree.blocks"
local costs = require "kwhet.rewriter.analyses.costs"
local dependence = require "kwhet.rewriter.analyses.dependence"
local forms = require "kwhet.rewriter.analyses.forms"
local kernels = require "kwhet.rewriter.tree.kernels"
local lists = require "kwhet.rewriter.tree.lists"
local make = require "kwhet.rewriter.tree.expressions"
local memory = require "kwhet.rewriter.tree.memory"
local nodes = require "kwhet.rewriter.tree.nodes"
local prune = require "kwhet.rewriter.tree.prune"
local refusal = require "kwhet.rewriter.tree.refusal"
local rewrite = require "kwhet.rewriter.tree.rewrite"
local types = require "kwhet.rewriter.tree.types"
local unroll = require "kwhet.rewriter.passes.unroll"
local walk = require "kwhet.rewriter.tree.walk"

local tiles = {}

local MOST_LOADS, LEAST_STEPS, VECTOR_BYTES = 8, 8, 16

local function stride_of(load, variable) return forms.stride(load[1], variable, dependence.on({}, { variable })) end

-- Which of the axes x and y a load follows: 1, 2, or 0 for neither. Nil if it cannot be copied, or need not be.
local function axis_of(load, loop, ids, differs)
  local axis, has_counter, is_invariant = 0, false, walk.invariance { loop }
  for _, variable in ipairs(nodes.variables(load)) do
    local own = lists.position(ids, variable)
    local is_common = variable == loop.counter or not differs(variable) and is_invariant(variable)
    if own and axis ~= 0 or not own and not is_common then return nil end
    axis, has_counter = own or axis, has_counter or variable == loop.counter
  end
  local is_coalesced = axis == 1 and #ids == 1 and stride_of(load, ids[1]) == 1
  return has_counter and not is_coalesced and axis or nil
end

--- The loads of the loop that has the most work, among those that all items of a group go through together.
---@param body Block
---@param dimensions Dimension[]
---@return table[] with the `loop`
function tiles.loads(body, dimensions)
  local ids = lists.map(lists.slice(dimensions, 1, 2), function(dimension) return dimension.id end)
  local differs, best, place = dependence.on(body, ids, { of_items = true }), { weight = 0 }, nil
  walk.statements(body, function(loop, path)
    place = loop.carried and loop.place or place
    if loop.kind ~= "for" or dependence.diverges(loop, differs) then return false end
    local found = lists.map(costs.steps(loop) >= LEAST_STEPS and loop.body or {}, function(s)
      local load = s.kind == "let" and s.args[1].op == "load" and not s.args[1].access.buffer.values and s.args[1]
      local axis = load and axis_of(load, loop, ids, differs)
      return axis and { load = load, axis = axis } or nil
    end)
    found.loop, found.weight = loop, #found <= MOST_LOADS and #found * costs.weight(path) * costs.steps(loop) or 0
    if found.weight > best.weight then best = found end
  end)
  if not best.loop then
    refusal.raise(
      place,
      "no long loop that all work-items take together has a load that they share or that lies across memory"
    )
  end
  return best
end

--- The elements from one step's row of a tile to the next. Padding spreads a column over the banks of local memory.
---@param block integer
---@param size integer of an element
---@return integer
function tiles.pitch(block, size)
  local vector = VECTOR_BYTES // size
  return block == 1 and 1 or block % vector == 0 and block + vector or block + 1
end

local function new_tile(found, loop, kernel, depth)
  local load, axis = found.load, kernel.axes[found.axis]
  local block = axis and axis.block or 1
  local t =
    { load = load, loop = loop, axis = axis, block = block, depth = depth, pitch = tiles.pitch(block, load.type.size) }
  t.access =
    memory.access(memory.array(load.access.buffer.name .. "_tile", "local", load.type, depth * t.pitch), load.type)
  local along_steps, along_items = stride_of(load, loop.counter), axis and stride_of(load, axis.id)
  t.runs_along_steps = not along_items or along_steps and math.abs(along_steps) < math.abs(along_items)
  t.is_dense = (t.runs_along_steps and along_steps or along_items) == 1
  return t
end

-- The load for an element of the tile, and its place there.
local function element(t, r, first_step, along, across)
  local item, step = across, along
  if not t.runs_along_steps then
    item, step = along, across
  end
  local own = rewrite.new(nil, r):bind(t.loop.counter, make.add(first_step, make.cast(first_step.type, step)))
  if t.axis then own:bind(t.axis.id, make.add(t.axis.start, item)) end
  return own:value(t.load), make.add(make.multiply(step, t.pitch), item)
end

-- How many adjacent elements a work-item copies: a vector if that is aligned, and leaves none of the group idle.
local function copy_width(t, r, first_step, members)
  local length = t.runs_along_steps and t.depth or t.block
  local first = element(t, r, first_step, make.int(0), nodes.variable(types.int, nil, 0, t.depth + t.block))
  local width = t.is_dense and math.min(VECTOR_BYTES // t.load.type.size, forms.multiple(first[1])) or 1
  while width > 1 and (length % width ~= 0 or t.block * t.depth < width * members) do
    width = width // 2
  end
  return width, length // width
end

-- Appends the loads of a work-item's share. Their stores are returned as functions, to come after all loads.
local function copy(t, r, first_step, member, members, out)
  local width, per_row = copy_width(t, r, first_step, members)
  local pieces, stores, takes_whole_rows = t.block * t.depth // width, {}, members % per_row == 0
  for first = 0, pieces - 1, members do
    local piece = make.add(member, first)
    local along = make.multiply(make.remainder(takes_whole_rows and member or piece, per_row), width)
    local across = takes_whole_rows and make.add(make.divide(member, per_row), first // per_row)
      or make.divide(piece, per_row)
    blocks.branch(out, make.compare("<", piece, pieces), function(inside)
      for lane = 0, width - 1 do
        local value, place = element(t, r, first_step, make.add(along, lane), across)
        local function store() blocks.store(inside, t.access, place, value) end
        blocks.evaluate(inside, value)
        if inside == out then
          stores[#stores + 1] = store
        else
          store()
        end
      end
    end)
  end
  return stores
end

local function take_steps(r, list, first_step, carried, out)
  local loop = list[1].loop
  local head = {
    from = make.int(0),
    to = make.int(list[1].depth),
    inits = carried,
    names = rewrite.names(loop.carried),
    name = "step",
    role = "unrolled",
  }
  return blocks.count(out, head, function(body, step, values)
    local staged = rewrite.new(nil, r):bind(loop.counter, make.add(first_step, make.cast(first_step.type, step)))
    staged:bind_all(loop.carried, values)
    for _, t in ipairs(list) do
      local place = make.add(make.multiply(step, t.pitch), t.axis and t.axis.offset or 0)
      staged:bind(t.load, blocks.read(body, t.access, place, nil, t.load.access.buffer.name))
    end
    return staged:block(loop.body, body)
  end)
end

local function stage_loop(r, list, member, members, out)
  local loop, depth = list[1].loop, list[1].depth
  local from, to = r:value(loop.args[1]), r:value(loop.args[2])
  local rounds = make.divide(blocks.steps(from, to), depth)
  local head = {
    from = nodes.constant(from.type, 0),
    to = rounds,
    inits = r:values(loop.inits),
    names = rewrite.names(loop.carried),
    name = "slice",
    role = "staged",
  }
  local values = blocks.count(out, head, function(body, round, carried)
    local first_step =
      blocks.let(body, make.add(from, make.multiply(round, depth)), "first_" .. (loop.counter.name or "step"))
    local stores = lists.map(list, function(t) return copy(t, r, first_step, member, members, body) end)
    for _, store in ipairs(lists.flatten(stores)) do
      store()
    end
    blocks.barrier(body, 1)
    carried = take_steps(r, list, first_step, carried, body)
    blocks.barrier(body, 1)
    return carried
  end)
  unroll.remainder(r, loop, make.add(from, make.multiply(rounds, depth)), values, out)
end

---@param kernel Kernel
---@param choice table
---@return Kernel
function tiles.run(kernel, choice)
  local found, names = tiles.loads(kernel.body, kernel.axes), {}
  local list = lists.map(found, function(each)
    lists.include(names, each.load.access.buffer.name)
    return new_tile(each, found.loop, kernel, choice.depth)
  end)
  local body = rewrite
    .new(function(r, s, out)
      if s == found.loop then stage_loop(r, list, kernel.local_id, choice.group * choice.group_y, out) end
      return s == found.loop
    end)
    :body(kernel.body)
  return kernels.changed(kernel, lists.quoted(names) .. " staged in local memory", { body = prune(body) })
end

return tiles
