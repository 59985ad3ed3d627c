-- What makes a choice of parameters possible, and worth a trial. Each takes the choice `c`, the kernel's facts and the
-- device, and reads few parameters, which keeps a space quick to count.
local privatise = require "kwhet.rewriter.passes.privatise"
local tiles = require "kwhet.rewriter.passes.stage.tiles"

local constraints = {}

-- Operations in a variant's source. More take long to generate and to build, and overflow a GPU's instruction cache.
local MOST_OPERATIONS = 1300
local MOST_CPU_VECTORS, MOST_GPU_ITEMS, LEAST_GPU_GROUP = 32, 128, 32
-- The items of a GPU's work-item along x. No more are merged in all where their loops diverge, or where they come from
-- a group that keeps its local memory.
local MOST_GPU_RUN = 16
-- Vectors that a CPU's work-item folds into at once. More do not fit in its registers.
local MOST_CPU_CHAINS = 16
local CPU_GROUPS = { [0] = true, [1] = true, [4] = true, [16] = true, [64] = true }
local LEAST_PART_STEPS, LEAST_LAYER_STEPS = 32, 8
-- For each compute unit, counting an item once for each layer.
local MOST_LAYERED_ITEMS = 1 << 15
local MOST_UNROLL = 8

local function layout(c, f) return f.layouts[c.x_dimension or f.x_dimension] end

local function size_of(c, f, axis) return layout(c, f).sizes[axis] or 1 end

function constraints.has_layout(c, f) return layout(c, f) ~= nil end

function constraints.group_suits_device(c, f, device)
  if device.is_cpu then return CPU_GROUPS[c.group] and c.group_y == 1 and c.group <= device.max_group end
  local total = c.group * c.group_y * c.team * c.layers
  return c.group == 0 and c.group_y == 1
    or total <= device.max_group and total >= math.min(LEAST_GPU_GROUP, f.items * c.team // 2)
end

-- The passes that work out a work-item's place in its group need to know the group.
function constraints.group_is_known(c, _, device)
  return c.group > 0 or c.table_tiles == 1 and (device.is_cpu or c.team == 1 and c.depth == 0 and c.tile == 1)
end

function constraints.vector_suits_device(c, f, device)
  if device.is_cpu then return c.vector ~= 2 and (c.vector ~= 4 or f.number_size * 4 >= device.vector_bytes // 2) end
  return c.vector * f.number_size <= 64
end

function constraints.order_needs_cpu(c, _, device) return device.is_cpu or c.order == "x" end

function constraints.tile_fits_x(c, f)
  local per_item = (c.shares_loops and 1 or c.vector) * c.tile
  return per_item <= size_of(c, f, 1)
    and (c.group <= 1 or per_item * c.group < 2 * math.max(size_of(c, f, 1), LEAST_GPU_GROUP))
end

function constraints.tile_fits_y(c, f)
  local size = f.rank == 1 and c.parts or size_of(c, f, 2)
  return c.tile_y <= size_of(c, f, 2)
    and (c.group_y == 1 or c.tile_y * c.group_y < 2 * size)
    and c.tile_z <= size_of(c, f, 3)
end

-- A CPU keeps a group's private values on one stack, and the group that its driver chooses may have thousands of items.
function constraints.tile_fits_registers(c, f, device)
  local copies = c.tile * c.tile_y * c.tile_z
  if device.is_cpu and c.group == 0 then return copies * c.vector == 1 end
  if device.is_cpu then return copies <= MOST_CPU_VECTORS and copies * c.group <= 4 * MOST_CPU_VECTORS end
  return c.vector * c.tile <= MOST_GPU_RUN
    and copies * c.vector <= (f.may_diverge and MOST_GPU_RUN or MOST_GPU_ITEMS)
    and copies * c.vector * c.group * c.group_y <= MOST_GPU_ITEMS * 256
end

function constraints.tile_divides_group(c, f, device)
  local x, y, merged = f.sides[1], f.sides[2] or 1, c.vector * c.tile * c.tile_y
  return merged > 1
    and x % (c.vector * c.tile) == 0
    and y % c.tile_y == 0
    and (device.is_cpu and c.tile * c.tile_y <= MOST_CPU_VECTORS or not device.is_cpu and merged <= MOST_GPU_RUN)
end

-- On a GPU, a sliding window may be unrolled further, since consecutive steps share their loads.
function constraints.unrolling_applies(c, f, device)
  local slides = not device.is_cpu and f.rank and (layout(c, f).window or 0) >= c.unroll
  return (not c.unroll_short or f.loops.added)
    and (c.unroll <= MOST_UNROLL or slides)
    and (device.is_cpu or c.vector * c.tile * c.unroll <= (slides and 16 or 4) * MOST_GPU_RUN)
    and (c.unroll == 1 or c.shares_loops or f.loops.innermost[c.unroll_short])
end

function constraints.interleaving_applies(c, f, device)
  if not c.interleave then return true end
  local steps = layout(c, f).window or 0
  return device.is_cpu
    and c.vector > 1
    and c.tile > 1
    and c.unroll > 1
    and c.vector * c.unroll < 2 * steps
    and not c.unroll_short
    and c.parts == 1
end

function constraints.source_is_small(c, f, device)
  local lanes = device.is_cpu and 1 or c.vector
  -- Guards and clamps are about half of a window's operations, and are peeled off before it is written out.
  local size = f.size + (c.unroll_short and f.loops.added or 0) * (c.peel == "all" and 0.5 or 1)
  if c.shares_loops then
    size, lanes = size + f.shared.size * c.unroll * lanes, 1
  elseif c.unroll > 1 then
    size = size + f.loops.innermost[c.unroll_short] * c.unroll * ((c.interleave or c.layers > 1) and 2 or 1)
  end
  local copies = lanes * c.tile * c.tile_y * c.tile_z
  return copies == 1 and size <= 2 * MOST_OPERATIONS or size * copies <= MOST_OPERATIONS * (device.is_cpu and 1 or 2)
end

function constraints.peeling_applies(c, f)
  local edges = c.peel ~= "none" and layout(c, f).has_edges
  return not edges or (c.peel == "all" and edges[1] or c.peel == "rows" and (edges[2] or edges[3]))
end

function constraints.parts_are_long(c, f)
  return c.parts == 1 or f.parts and f.parts.steps >= c.parts * LEAST_PART_STEPS and c.parts * f.items <= 1 << 24
end

-- Layers are for a GPU that the items alone would leave partly idle.
function constraints.layers_apply(c, f, device)
  if c.layers == 1 then return true end
  return not device.is_cpu
    and f.layers
    and f.layers.steps >= c.layers * LEAST_LAYER_STEPS
    and c.layers * f.items <= MOST_LAYERED_ITEMS * device.units
    and c.parts == 1
    and c.group > 0
    and c.table_tiles == 1
end

function constraints.layers_fit(c, f, device)
  return c.layers == 1 or f.layers and c.layers * c.group * c.vector * c.tile * f.layers.bytes <= device.local_bytes
end

function constraints.walk_applies(c, f, device)
  if c.table_tiles == 1 then return true end
  return f.table_entries
    and (not device.is_cpu or c.group == 1)
    and c.table_tiles * c.group * c.vector * c.tile <= size_of(c, f, 1)
end

function constraints.copies_fit(c, f, device)
  if c.table_copies == 1 then return true end
  return not device.is_cpu and c.table_tiles > 1 and 4 * c.table_copies * f.table_entries <= privatise.room(device)
end

function constraints.staging_applies(c, f, device)
  return layout(c, f).staged and (not device.is_cpu or c.depth == 8)
end

-- All work-items of a group must reach its barriers, so a group that sticks out is moved back.
function constraints.staged_group_fits(c, f, device)
  if device.is_cpu then return true end
  local blocks, bytes = { c.group * c.vector * c.tile, c.group_y * c.tile_y, c.tile_z, [0] = 1 }, 0
  for axis, block in ipairs(blocks) do
    local size = size_of(c, f, axis)
    if size % block ~= 0 and not (f.may_repeat and size > block) then return false end
  end
  for _, load in ipairs(layout(c, f).staged) do
    bytes = bytes + c.depth * tiles.pitch(blocks[load.axis], load.size) * load.size
  end
  return bytes <= device.local_bytes and bytes <= 64 * c.group * c.group_y * 4
end

function constraints.sharing_applies(c, f, device)
  if c.unroll > MOST_UNROLL then return false end
  if device.is_cpu then
    return c.team == 1
      and c.vector > 1
      and c.vector * c.unroll <= f.shared.steps // c.parts
      and c.tile * c.unroll <= MOST_CPU_CHAINS
  end
  local per_turn = c.team * c.vector * c.unroll
  return c.team > 1
    and c.tile == 1
    and c.vector * c.unroll <= 2 * MOST_GPU_RUN
    and (per_turn == c.team and c.team < 2 * f.shared.steps or per_turn <= f.shared.steps // c.parts)
end

function constraints.teams_fit(c, f, device) return device.is_cpu or f.may_repeat or size_of(c, f, 1) % c.group == 0 end

return constraints
