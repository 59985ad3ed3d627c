-- A good first guess for each family, from a kernel's facts; and the family to start with.
local costs = require "kwhet.rewriter.analyses.costs"
local lists = require "kwhet.rewriter.tree.lists"
local numbers = require "kwhet.numbers"

local defaults = {}

local at_most = numbers.at_most
local POWERS, PARTS = numbers.doubling(1, 512), { 1, 4, 16, 64, 256, 1024, 4096 }
local LAYERS, LEAST_LAYER_STEPS, WARP = { 1, 4, 8, 16 }, 32, 32
-- Operations that take a GPU little longer than a launch does.
local SHORT_LAUNCH = 1 << 28
local WALKS = { 1, 4, 16, 64, 256, 4096, 65536 }
-- An item with less work than this is bound by memory, or by being started.
local LIGHT_WORK = 64
-- Work-items that keep one compute unit busy.
local CPU_ITEMS, GPU_ITEMS = 4, 1024
-- Operations that writing out short loops may add. It is worth more where it turns arrays into registers or constants.
local MOST_ADDED, MOST_ADDED_FOR_ARRAYS = 300, 1000
-- A shorter loop in a CPU's lanes is mostly merging them, and its remainder. A best value's position is slow to merge.
local LEAST_STEPS_IN_LANES, LEAST_STEPS_WITH_POSITION = 8, 32
-- Where more of the work than this goes lane by lane, moving it into and out of vectors costs more than they gain.
local MOST_LANE_BY_LANE = 0.1
-- With more entries than this in a group's copies of tables, too few groups fit a GPU's compute unit.
local MOST_COPIED_ENTRIES = 8192

local function busy_items(device) return device.units * (device.is_cpu and CPU_ITEMS or GPU_ITEMS) end

local function cpu_lanes(f, device, most)
  local lanes = at_most({ 1, 4, 8, 16 }, math.min(most, math.max(4, device.vector_bytes // math.min(f.number_size, 4))))
  return lanes == 4 and f.number_size * 8 < device.vector_bytes and 1 or lanes
end

-- Enough parts to keep the device busy with this many work-items.
local function parts_for(f, work_items, device)
  if not f.parts or work_items * 2 >= busy_items(device) then return 1 end
  return at_most(PARTS, math.min(2 * busy_items(device) / work_items, f.parts.steps / 64))
end

local function cpu_tile(f, layout, device)
  local is_mostly_atomics = f.has_atomics and f.work < LIGHT_WORK
  local p = { vector = is_mostly_atomics and 1 or cpu_lanes(f, device, layout.sizes[1]), group = 1 }
  local across = layout.sizes[1] // p.vector
  if f.work < LIGHT_WORK then
    p.group = at_most({ 1, 4, 16 }, across)
  elseif f.may_diverge then
    p.tile = at_most({ 1, 2 }, across)
  elseif f.rank > 1 and f.size < 40 then
    local has_32_registers = device.vector_bytes >= 64
    p.tile = not layout.has_edges[1] and at_most({ 1, 2, has_32_registers and 4 or 2 }, across) or 1
    -- Each row also keeps what its items share in a register, so six rows of two vectors would spill from 16.
    local takes_six = not layout.has_edges[2] and (has_32_registers or p.tile == 1)
    p.tile_y = at_most({ 1, 2, 4, takes_six and 6 or nil }, layout.sizes[2])
  elseif f.size < 40 then
    p.tile = at_most({ 1, 2, 4 }, layout.cost > costs.ALONG_MEMORY and 2 or across // device.units)
  end
  return p
end

-- Items whose loops diverge would wait for each other in one work-item, so those get one each.
local function gpu_tile(f, layout, device)
  local spare = f.may_diverge and 1 or f.items // (2 * busy_items(device))
  local is_light = f.work < LIGHT_WORK
  local widest = (f.table_entries or layout.cost <= 1.5) and 16 // f.number_size or 1
  local most = is_light and layout.has_edges[1] and f.rank > 1 and 2 or is_light and not f.table_entries and 16 or 4
  local p = { vector = at_most(POWERS, math.min(widest, most, f.parts and 4 or spare, layout.sizes[1] // 32)) }
  local spread_thin = f.parts and not layout.window and 256 or math.max(32, f.items // (4 * p.vector * device.units))
  p.group = at_most(POWERS, math.min(f.rank > 1 and 32 or 256, spread_thin, 2 * layout.sizes[1] // p.vector - 1))
  p.group_y = f.rank > 1 and at_most(POWERS, math.min(256 // p.group, 32, layout.sizes[2])) or 1
  spare = spare // p.vector
  if f.rank == 3 and layout.has_edges[3] then
    p.tile_z = at_most({ 1, 2, 4 }, math.min(spare, layout.sizes[3] // 8))
  elseif f.rank > 1 and (not is_light or layout.has_edges[2]) then
    p.tile_y = at_most({ 1, 2, 4 }, math.min(spare, layout.sizes[2] // p.group_y))
  elseif f.rank == 1 and (f.work >= 16 * LIGHT_WORK or layout.window) then
    p.tile = at_most({ 1, 2 }, spare)
  end
  return p
end

-- Where a GPU is bound by memory, a guard costs less than fetching the ends of the rows apart from the rest.
local function peeling(f, layout, device)
  local has_edge_rows = layout.has_edges[2] or layout.has_edges[3]
  local keeps_ends = not device.is_cpu and f.rank > 1 and f.work < LIGHT_WORK
  return layout.has_edges[1] and not keeps_ends and "all" or has_edge_rows and "rows" or "none"
end

-- A busy GPU hides the wait for a load, and takes short runs with a wide tile. An idle one needs long runs.
local function slide_on_gpu(p, f, layout, device)
  local is_busy = f.items >= 8 * p.vector * busy_items(device)
  p.tile = is_busy and f.rank == 1 and 4 or p.tile
  p.unroll = at_most({ 4, 8, 16, 32 }, math.min(layout.window // 2, is_busy and 8 or 32 // (p.tile_y or 1)))
  p.parts = parts_for(f, f.items, device)
end

-- Layers save the second launch, and with it most of the time of a short one. They make no more groups, though.
local function use_layers(p, f, device)
  local work_items = f.items // (p.vector * (p.tile or 1))
  local count = at_most(LAYERS, math.min(busy_items(device) / work_items, f.layers.steps / LEAST_LAYER_STEPS))
  local is_long = p.parts > 1 and f.items * f.work > SHORT_LAUNCH
  if count == 1 or is_long or work_items < WARP * device.units // 2 then return end
  p.layers, p.parts, p.group = count, 1, math.max(WARP, math.min(p.group, 256 // count))
  p.unroll = math.min(p.unroll, 8)
end

-- Where each item goes along its own row, several steps at a time let the lanes load runs. Transposing those takes
-- most of the registers, so each step gets one.
local function take_runs(p, f, device)
  if f.may_diverge or not (f.loops.added or f.loops.innermost[false]) then return end
  local size = f.loops.innermost[p.unroll_short]
  p.tile, p.vector = 1, math.min(p.vector, math.max(4, device.vector_bytes // f.number_size))
  p.unroll = size and at_most({ 1, 4, 8 }, MOST_ADDED // (size * (p.tile_y or 1))) or 1
end

local function interleave_on_cpu(p, layout)
  p.interleave, p.unroll_short, p.tile_y = true, false, 1
  p.tile, p.unroll = at_most({ 2, 4, 8 }, layout.sizes[1] // (4 * p.vector)), 4
end

local function copy_tables(p, f, tiles, device)
  if device.is_cpu then
    p.table_tiles = at_most(WALKS, tiles // (8 * device.units))
    p.group = p.table_tiles > 1 and 1 or p.group
    return
  end
  p.table_tiles = at_most(WALKS, math.max(tiles // (4 * p.group * device.units), math.min(4, tiles // p.group)))
  local updates = p.table_tiles * p.group * p.vector
  p.table_copies = at_most({ 1, 8, 32 }, math.min(MOST_COPIED_ENTRIES, updates // 16) // f.table_entries)
end

---@param f Facts
---@param device table
---@return table
function defaults.tiled(f, device)
  local layout = f.layouts[f.x_dimension]
  local p = (device.is_cpu and cpu_tile or gpu_tile)(f, layout, device)
  local per_item = p.vector * (p.tile or 1) * (p.tile_y or 1)
  local most_added = f.has_small_arrays and MOST_ADDED_FOR_ARRAYS or device.is_cpu and MOST_ADDED or 2 * MOST_ADDED
  p.x_dimension, p.unroll_short = f.x_dimension, f.loops.added ~= nil and f.loops.added <= most_added
  p.peel, p.parts = peeling(f, layout, device), parts_for(f, f.items // per_item, device)
  p.unroll = not device.is_cpu and f.loops.innermost[p.unroll_short] and per_item <= 4 and 4 or 1
  if device.is_cpu and p.vector > 1 and layout.cost > costs.ALONG_MEMORY then take_runs(p, f, device) end
  if layout.window and not device.is_cpu and not p.unroll_short then
    slide_on_gpu(p, f, layout, device)
  elseif layout.window and device.is_cpu and layout.window >= 2 * p.vector and p.vector > 1 and p.parts == 1 then
    interleave_on_cpu(p, layout)
  end
  if f.layers and not device.is_cpu and not f.table_entries and not p.unroll_short then use_layers(p, f, device) end
  if f.table_entries then copy_tables(p, f, layout.sizes[1] // per_item, device) end
  return p
end

---@param f Facts
---@param device table
---@return table
function defaults.staged(f, device)
  local sizes = f.layouts[f.x_dimension].sizes
  if device.is_cpu then
    local p = cpu_tile(f, f.layouts[f.x_dimension], device)
    p.x_dimension, p.group, p.depth, p.order = f.x_dimension, 1, 8, f.rank > 1 and "y" or "x"
    return p
  end
  if f.rank == 1 then return { group = at_most(POWERS, math.min(128, sizes[1])), depth = 16 } end
  local side =
    at_most({ 1, 2, 4, 8 }, math.min(sizes[1] // 16, sizes[2] // 16, math.sqrt(f.items / (256 * device.units))))
  local vector = math.min(side, 4)
  return {
    x_dimension = f.x_dimension,
    vector = vector,
    tile = side // vector,
    tile_y = side,
    depth = 16,
    group = at_most(POWERS, math.min(16, sizes[1])),
    group_y = at_most(POWERS, math.min(16, sizes[2])),
  }
end

---@param f Facts
---@param device table
---@return table
function defaults.split(f, device)
  local steps = f.shared.steps
  if device.is_cpu then
    local vector =
      math.max(8, at_most({ 8, 16 }, math.min(steps // 4, 2 * device.vector_bytes // math.max(f.number_size, 4))))
    local unroll = at_most({ 1, 2, 4 }, math.min(steps // (8 * vector), 4 // math.max(1, f.shared.carried)))
    local p = { vector = vector, unroll = unroll }
    if not f.rank then return p end
    local across = f.layouts[f.x_dimension].sizes[1] // busy_items(device)
    p.parts, p.tile = parts_for(f, f.items, device), f.work < 4 * LIGHT_WORK and at_most({ 1, 2 }, across) or 1
    p.group = at_most({ 1, 4, 16, 64 }, math.min(across // p.tile, 64 * LIGHT_WORK / f.work))
    return p
  end
  local vector = steps >= 512 and f.shared.cost <= 1.5 and math.max(1, 16 // math.max(4, f.number_size)) or 1
  local team = at_most({ 4, 8, 16, 32, 64, 128, 256 }, math.min(device.max_group, steps // math.max(8, 4 * vector)))
  local group = at_most(POWERS, math.min((f.may_diverge and 512 or 128) // team, f.layouts[f.x_dimension].sizes[1]))
  return {
    team = team,
    group = group,
    vector = vector,
    unroll = steps >= 8 * team * vector and 4 or steps >= 1024 and 2 or 1,
    parts = parts_for(f, f.items * team, device),
  }
end

---@param f Facts
---@return table
function defaults.unrolled(f) return { unroll_short = f.loops.added ~= nil, unroll = f.loops.added and 1 or 4 } end

-- The greatest of the values up to `most` that divides the side.
local function dividing(values, side, most)
  return at_most(lists.filter(values, function(value) return side % value == 0 end), most)
end

---@param f Facts
---@param device table
---@return table
function defaults.coarsened(f, device)
  local x, y = f.sides[1], f.sides[2] or 1
  local p = { unroll_short = f.loops.added ~= nil }
  p.vector = device.is_cpu and dividing({ 1, 8, 16 }, x, cpu_lanes(f, device, x)) or 1
  p.tile_y = dividing(POWERS, y, device.is_cpu and 8 or 4)
  p.tile = p.tile_y == 1 and dividing(POWERS, x // p.vector, 2) or 1
  return p
end

-- How well the items of a kernel go along memory, and whether its tiles share what they load.
local function appraise(f)
  local layout = f.layouts[f.x_dimension]
  return layout.cost, layout.staged and f.rank > 1 and f.work >= 2 * LIGHT_WORK
end

local function suits_lanes(f)
  return f.shared.steps >= (f.shared.has_position and LEAST_STEPS_WITH_POSITION or LEAST_STEPS_IN_LANES)
    and f.shared.lane_by_lane <= MOST_LANE_BY_LANE
end

--- The families that suit a kernel, the best first. The first of them that has a variant is the default, and
--- without one the kernel as written is.
---@param found Survey
---@param device table
---@return string[]
function defaults.preferences(found, device)
  local f = found.plain
  if found.keeps_groups then
    local has_long_folds = f.shared and f.shared.cost <= costs.ALONG_MEMORY and f.shared.steps >= LIGHT_WORK
    return { has_long_folds and "lanes" or "", device.is_cpu and "coarsened" or "", "unrolled" }
  end
  local cost, shares = appraise(f)
  local spread_cost, spread_shares = math.huge, false
  if found.spread then
    spread_cost, spread_shares = appraise(found.spread)
  end
  local is_idle = f.items < busy_items(device) and not (f.parts and cost <= costs.ALONG_MEMORY)
  local splits = f.shared
    and f.shared.work > f.work / 2
    and (f.shared.cost < cost - 1 or is_idle)
    and not f.table_entries
    and (is_idle or not device.is_cpu or suits_lanes(f))
  -- A loop that jumps through memory, as one over a whole grid does, visits it in order once it is spread.
  local jumps = found.spread and spread_cost <= cost and found.spread.layouts[f.rank].cost >= costs.SCATTERED
  local spreads = spread_cost < cost - 1 or jumps or found.spread and is_idle
  return lists.filter({
    "unpacked",
    spread_shares and "spread-staged" or "",
    shares and "staged" or "",
    spreads and not (splits and f.shared.cost < spread_cost) and "spread" or "",
    splits and "split" or "",
    device.is_cpu and f.lane_by_lane > MOST_LANE_BY_LANE and "" or "tiled",
  }, function(name) return name ~= "" end)
end

return defaults
