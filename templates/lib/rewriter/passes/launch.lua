-- Binds a kernel's ids to those of a launch, and puts its body, its edge and what surrounds them together.
local blocks = require "kwhet.rewriter.tree.blocks"
local border = require "kwhet.rewriter.passes.peel.border"
local kernels = require "kwhet.rewriter.tree.kernels"
local lists = require "kwhet.rewriter.tree.lists"
local make = require "kwhet.rewriter.tree.expressions"
local prune = require "kwhet.rewriter.tree.prune"
local rewrite = require "kwhet.rewriter.tree.rewrite"
local walk = require "kwhet.rewriter.tree.walk"

local LETTERS = { "x", "y", "z" }
local LOCAL_AND_GLOBAL_FENCE = 3

local item = kernels.work_item

-- An axis in the launch: its number of groups, and the ids of a work-item. A team's members lie along x.
local function place_axis(axis, d, team, turns)
  local groups = ceil_div(ceil_div(axis.size, axis.vector * axis.tile * axis.group), turns)
  local at = { axis = axis, groups = groups, side = axis.group * team, group_id = item("get_group_id", d, groups) }
  at.flat_id = item("get_local_id", d, at.side)
  at.local_id = make.divide(at.flat_id, team)
  at.global_id = team * turns == 1 and item("get_global_id", d, groups * axis.group)
  return at
end

-- Works out a work-item's `first` item, and the conditions for its having any, and for its whole tile being inside.
local function locate(at, name, has_barriers, out)
  local axis = at.axis
  local per_item = axis.vector * axis.tile
  local within = make.multiply(at.local_id, axis.is_strided and axis.vector or per_item)
  local origin = make.multiply(at.group_id, per_item * axis.group)
  local own = axis.is_grouped and origin
    or at.global_id and not axis.is_strided and make.multiply(at.global_id, per_item)
    or make.add(origin, within)
  at.own = blocks.let(out, own, axis.is_moved and "own_" .. name or nil)
  at.start = axis.is_moved and make.least(own, make.subtract(axis.count, axis.block)) or own
  at.offset = axis.is_grouped and within or make.int(0)
  at.first = blocks.let(out, make.add(at.start, at.offset), per_item > 1 and "first_" .. name or name)
  at.has_items = has_barriers and make.bool(true) or make.compare("<", axis.is_moved and own or at.first, axis.count)
  at.is_inside = axis.before and make.compare(">=", at.first, axis.before) or make.bool(true)
  local fits_anyway = axis.is_moved or per_item == 1 or not axis.is_strided and not axis.is_ragged
  if (axis.after or 0) > 0 or not fits_anyway then
    local last = make.add(at.first, (axis.tile - 1) * axis.step + axis.vector - 1)
    at.is_inside = make.both(at.is_inside, make.compare("<", last, make.subtract(axis.count, axis.after or 0)))
  end
end

-- Loops over the items of the tile, but for those that `is_merged` says the body takes together.
local function each_item(out, placed, is_merged, offsets, fn)
  local at = placed[#placed - #offsets]
  if not at then return fn(out, offsets) end
  local axis = at.axis
  local function over(block, count, build)
    blocks.count(block, { from = make.int(0), to = make.int(count), name = "item", role = "rare" }, build)
  end
  over(out, is_merged.tile and 1 or axis.tile, function(runs, run)
    over(
      runs,
      is_merged.vector and 1 or axis.vector,
      function(lanes, lane)
        each_item(lanes, placed, is_merged, lists.join({ make.add(make.multiply(run, axis.step), lane) }, offsets), fn)
      end
    )
  end)
end

local function run_inside(kernel, r, placed, out)
  each_item(out, placed, kernel.is_merged or {}, {}, function(block, offsets)
    local own = rewrite.new(nil, r)
    for i, at in ipairs(placed) do
      own:bind(at.axis.id, make.add(at.first, offsets[i])):bind(at.axis.offset, make.add(at.offset, offsets[i]))
      own:bind(at.axis.start, at.start):bind(at.axis.own, at.own)
      if at.axis.edge_id then own:bind(at.axis.edge_id, own:value(at.axis.id)) end
    end
    own:statements(kernel.body, block)
  end)
end

local function run_edge(kernel, r, placed, out)
  each_item(out, placed, {}, {}, function(block, offsets)
    local own, is_own = rewrite.new(nil, r), make.bool(true)
    for i, at in ipairs(placed) do
      local id = blocks.let(block, make.add(at.first, offsets[i]), at.axis.id.name)
      own:bind(at.axis.edge_id or at.axis.id, id)
      is_own =
        make.both(is_own, at.axis.is_moved and make.compare(">=", id, at.own) or make.compare("<", id, at.axis.count))
    end
    blocks.branch(block, is_own, function(inside) own:statements(kernel.edge, inside) end)
  end)
end

local function run_tile(kernel, r, placed, out)
  local has_items, is_inside = make.bool(true), make.bool(true)
  for i, at in ipairs(placed) do
    locate(at, at.axis.id.name or LETTERS[i], kernel.has_barriers, out)
    has_items, is_inside = make.both(has_items, at.has_items), make.both(is_inside, at.is_inside)
  end
  local function inside(block) run_inside(kernel, r, placed, block) end
  local function edge(block) run_edge(kernel, r, placed, block) end
  blocks.branch(out, has_items, function(block) blocks.branch(block, is_inside, inside, edge) end)
end

-- The border's work-items come first along the last axis, so that the slowest start first. `items` grows by them.
local function place_border(kernel, placed, items)
  local last, across = placed[#placed], 1
  for d = 1, #placed - 1 do
    across = across * items[d]
  end
  local groups = ceil_div(kernel.border.count, across * last.side)
  last.border_rows = groups * last.side
  items[#placed] = items[#placed] + last.border_rows
  last.row = item("get_global_id", #placed, items[#placed])
  last.global_id = make.greatest(make.subtract(last.row, last.border_rows), 0)
  last.group_id = make.greatest(make.subtract(item("get_group_id", #placed, groups + last.groups), groups), 0)
end

local function run_with_border(kernel, r, placed, items, out)
  local row, rows = placed[#placed].row, placed[#placed].border_rows
  local names = lists.map(placed, function(at, i) return at.axis.id.name or LETTERS[i] end)
  local function in_border(block)
    local number = make.least(row, rows - 1)
    for d = #placed - 1, 1, -1 do
      number = make.add(make.multiply(number, items[d]), placed[d].global_id)
    end
    local is_in_border = make.compare("<", blocks.let(block, number, "in_border"), kernel.border.count)
    blocks.branch(block, is_in_border, function(inside)
      local own = rewrite.new(nil, r)
      for i, id in ipairs(border.ids(kernel.border, number, names, inside)) do
        own:bind(placed[i].axis.edge_id or placed[i].axis.id, id)
      end
      if kernel.layers then
        local x = placed[1]
        own:bind(kernel.layers.origin, make.subtract(own:value(x.axis.edge_id or x.axis.id), x.local_id))
      end
      own:statements(kernel.edge, inside)
    end)
  end
  blocks.branch(out, make.compare("<", row, rows), in_border, function(block)
    local has_items = make.bool(true)
    for i, at in ipairs(placed) do
      locate(at, names[i], false, block)
      has_items = at.axis.is_moved and make.both(has_items, at.has_items) or has_items
    end
    local is_inside = border.encloses(kernel.border, lists.map(placed, function(at) return at.first end))
    blocks.branch(block, make.both(has_items, is_inside), function(inside) run_inside(kernel, r, placed, inside) end)
  end)
end

-- A work-item goes through its items twice: for its part of their loops, and then for the sequel.
local function run_in_layers(kernel, r, x, run, out)
  local layers, axis = kernel.layers, x.axis
  r:bind(layers.id, blocks.let(out, item("get_local_id", 2, layers.count), "layer"))
  r:bind(layers.origin, make.multiply(x.group_id, axis.group * axis.vector * axis.tile))
  run(kernel, out)
  blocks.barrier(out, LOCAL_AND_GLOBAL_FENCE)
  run(kernels.with(kernel, { body = layers.sequel, edge = layers.sequel, is_merged = {} }), out)
end

local function bind(kernel, choice)
  local team, turns, body, r = kernel.team or 1, kernel.walk or 1, blocks.new(), rewrite.new()
  local is_swapped, placed, items, group = choice.order == "y" and kernel.axes[2], {}, {}, {}
  for i, axis in ipairs(kernel.axes) do
    local d = is_swapped and i < 3 and 3 - i or i
    placed[i] = place_axis(axis, d, i == 1 and team or 1, i == 1 and turns or 1)
    items[d], group[d] = placed[i].groups * placed[i].side, placed[i].side
  end
  local x, y = placed[1], placed[2]
  local local_id, group_id = y and make.add(make.multiply(y.flat_id, x.side), x.flat_id) or x.flat_id, x.group_id
  r:bind(kernel.local_id, blocks.let(body, local_id, "in_group"))
  if kernel.border then place_border(kernel, placed, items) end
  local function run(phase, out)
    if kernel.border then return run_with_border(phase, r, placed, items, out) end
    run_tile(phase, r, placed, out)
  end
  if kernel.layers then
    items[2], group[2] = kernel.layers.count, kernel.layers.count
    run_in_layers(kernel, r, x, run, body)
    return prune(body), items, group
  end
  r:statements(kernel.before or {}, body)
  blocks.count(body, { from = make.int(0), to = make.int(turns), name = "turn" }, function(block, turn)
    if turns > 1 then x.group_id = make.add(make.multiply(group_id, turns), turn) end
    run(kernel, block)
  end)
  r:statements(kernel.after or {}, body)
  return prune(body), items, choice.group > 0 and group or nil
end

local function used_params(kernel, body)
  local is_used = {}
  walk.nodes(body, function(node) is_used[node.access and node.access.buffer or node] = true end)
  walk.statements(body, function(s) is_used[s.access and s.access.buffer or s] = true end)
  return lists.filter(
    kernel.params,
    function(param) return not param.is_added or is_used[param.buffer or param.variable] end
  )
end

--- A kernel that has been neither mapped nor coarsened keeps the user's launch.
---@param kernel Kernel
---@param choice table
---@param call Call
---@return Kernel
return function(kernel, choice, call)
  local body, items, group = nil, kernel.global_size or call.items, kernel.group or call.group
  if kernel.axes then
    body, items, group = bind(kernel, choice)
  end
  body = body or prune(rewrite.new():body(kernel.body))
  return kernels.with(
    kernel,
    { body = body, global_size = items, group = group or false, params = used_params(kernel, body) }
  )
end
