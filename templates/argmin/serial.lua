local groups = require "kwhet.groups"
local numbers = require "kwhet.numbers"
local shared = require "shared"
local vectors = require "kwhet.vectors"

local WIDTHS = { 1, 2, 4, 8, 16 }

return {
  name = "serial",
  summary = "one item scans a row, or a tile of it, in vectors; suits CPUs",
  params = {
    param("group", { 1, 16, 64, 256 }),
    param("tile", shared.tiles),
    param("unroll", { 1, 2, 4, 8 }),
    param("vector", WIDTHS),
    -- How many bytes ahead to ask for memory.
    param("prefetch", { 0, 512, 1024, 2048, 4096 }),
  },
  constraints = {
    groups.fits,
    shared.tile_splits,
    function(p, s) return p.unroll * p.vector <= s.cols end,
    function(p, _, device) return p.prefetch == 0 or device.is_cpu end,
    -- On a GPU, items that each walk a long row leave most of it idle.
    function(p, s, device) return not device.is_gpu or s.cols <= 1024 or device.max_group < 32 and p.group == 1 end,
  },
  default = function(s, device)
    local vector = numbers.at_most(WIDTHS, math.min(s.cols // 2, vectors.native_width(s.type, device)))
    return {
      group = s.cols < 256 and 64 or 1,
      tile = shared.tile_for(s, 8 * device.units),
      unroll = s.cols >= 2 and 2 or 1,
      vector = vector,
      prefetch = device.is_cpu and 2048 or 0,
    }
  end,

  specialize = function(p, s) return { split = s.cols > p.tile } end,
  source = file "serial.cl",
  launch = function(p, s)
    return shared.launches(p, s,
      function(pieces) return round_up(pieces, p.group), p.group end,
      function(rows) return rows, 1 end)
  end,
}
