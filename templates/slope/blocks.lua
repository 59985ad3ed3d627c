local groups = require "kwhet.groups"
local numbers = require "kwhet.numbers"
local shared = require "shared"

local TILES = numbers.doubling(64, shared.longest_run)
local SUMMARY_DOUBLES = 8

-- The counts of tiles, of leaves, and of levels in the table.
local function sizes(p, s)
  local tiles, levels = ceil_div(shared.reachable(s), p.tile), 1
  while 1 << levels < tiles do levels = levels + 1 end
  return tiles, tiles * (p.tile // p.leaf), levels
end

return {
  name = "blocks",
  summary = [[the samples are summarised once, and a window is put together from four summaries and the samples at
    its two ends, whatever its length]],
  params = {
    groups.param { 1, 32, 64, 128, 256, 512 },
    param("tile", TILES, "samples in a block; a window inside one is summed directly"),
    param("leaf", { 2, 4, 8, 16 }, "samples from one stored sum to the next"),
    param("lanes", numbers.doubling(1, 128), "items that summarise a block"),
  },
  constraints = {
    groups.fits,
    groups.busy,
    function(p) return p.lanes <= math.min(p.group, p.tile // p.leaf) end,
    function(p, _, device) return p.lanes == 1 or 64 * p.group < groups.local_bytes(device) end,
    function(p, s, device)
      local tiles, leaves, levels = sizes(p, s)
      return math.max(32 * leaves, 64 * tiles * levels) <= device.max_buffer_bytes
        and 64 * (leaves + tiles * (levels + 2)) + 16.0 * (s.n + s.windows) <= device.memory_bytes
    end,
  },
  default = function(s, device)
    local tile = numbers.at_most(TILES, s.width // 2 + 12)
    if device.is_cpu then return { group = 32, tile = tile, leaf = 8, lanes = 1 } end
    -- A GPU needs some tens of tiles for each compute unit.
    tile = numbers.at_most(TILES, math.min(tile, math.max(128, s.n // (48 * device.units))))
    return { group = tile > 128 and 128 or 64, tile = tile, leaf = 4, lanes = tile // 4 }
  end,

  specialize = {},
  source = file "blocks.cl",
  launch = function(p, s)
    local tiles, leaves, levels = sizes(p, s)
    if s.windows == 0 or tiles == 1 then tiles, leaves = 0, 0 end
    local before, after = scratch("before", "f64", 4 * leaves), scratch("after", "f64", 4 * leaves)
    local rising = scratch("rising", "f64", SUMMARY_DOUBLES * tiles)
    local falling = scratch("falling", "f64", SUMMARY_DOUBLES * tiles)
    local spans = scratch("spans", "f64", SUMMARY_DOUBLES * tiles * levels)
    local args = { "time", "data", before, after, rising, falling, u32(shared.reachable(s)), u32(tiles) }
    local widen = groups.launch("widen", { rising, falling, spans, u32(tiles), iteration() }, tiles, p.group)
    widen.times = levels
    return {
      groups.launch("summarise_blocks", args, tiles * p.lanes, p.group),
      widen,
      groups.launch("slope", shared.arguments(s, before, after, spans, u32(tiles)), s.windows, p.group),
    }
  end,
}
