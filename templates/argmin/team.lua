-- The parameters say how much work an item gets, and not how many items a row gets, so that a winner
-- carries over to rows of other lengths and numbers.
local blocks = require "kwhet.blocks"
local groups = require "kwhet.groups"
local numbers = require "kwhet.numbers"
local shared = require "shared"

local LANES = numbers.doubling(1, 1024)
local LEAST_TILE, MOST_TILE = 1 << 11, 1 << 30
-- One compute unit scans this many bytes, times the device's units, in the time of a second launch.
local BYTES_WORTH_A_LAUNCH = 4096

--- The items that share a row or a tile of it, the items in a group, and the elements in a tile.
local function layout(p, s, device)
  local step, to_fill = p.unroll * p.vector, p.items * device.units // math.max(s.rows, 1)
  local is_long = s.cols > math.max(BYTES_WORTH_A_LAUNCH * device.units // sizeof(s.type), LEAST_TILE)
  if is_long and to_fill >= 2 * p.group or s.cols > MOST_TILE then
    local tile = math.min(ceil_div(s.cols, math.max(to_fill // p.group, 1)), MOST_TILE)
    return p.group, p.group, round_up(math.max(tile, LEAST_TILE), p.group * step)
  end
  local wanted = math.max(math.min(s.cols // (step * p.steps), p.group), to_fill)
  local lanes = numbers.at_most(LANES, math.min(wanted, s.cols // step, device.max_group))
  return lanes, math.max(lanes, p.group), MOST_TILE
end

-- The items that scan one row's results.
local function second_group(p) return math.min(p.group, 128) end

return {
  name = "team",
  summary = "several items scan a row, or a tile of it, side by side; a group may hold several rows; suits GPUs",
  params = {
    groups.param { 32, 64, 128, 256, 512, 1024 },
    param("steps", { 1, 2, 4, 8, 32 }, "the steps that an item takes along a row, if there are many rows"),
    param("items", { 1024, 2048, 4096 }, "if there are few, the items that they make for each compute unit"),
    param("unroll", { 1, 2, 4, 8 }, "loads in a step"),
    param("vector", { 1, 2, 4 }, "elements in a load"),
    groups.exchange,
  },
  constraints = {
    groups.fits,
    function(p, s) return p.unroll * p.vector <= 2 * s.cols end,
    function(p, _, device) return p.exchange == "local" or groups.has_shuffles(device) end,
  },
  default = function(s)
    local vector, unroll = s.cols >= 4 and 16 // numbers.wide_size(s.type) or 1, s.cols >= 16 and 2 or 1
    return { group = 256, steps = s.cols > 32 and 2 or 1, items = 2048, unroll = unroll, vector = vector }
  end,

  specialize = function(p, s, device)
    local lanes, group, tile = layout(p, s, device)
    return {
      lanes = lanes, group = group, second_group = second_group(p),
      split = s.cols > tile, aligned = blocks.rows_align(s, device, "lda", s.cols, p.vector),
    }
  end,
  source = file "team.cl",
  launch = function(p, s, device)
    local lanes, group, tile = layout(p, s, device)
    return shared.launches(tile, s,
      function(pieces) return pieces * lanes, group end,
      function(rows) return rows * second_group(p), second_group(p) end)
  end,
}
