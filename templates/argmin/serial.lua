local groups = require "kwhet.groups"
local numbers = require "kwhet.numbers"
local shared = require "shared"
local vectors = require "kwhet.vectors"

local WIDTHS, GAPS = numbers.doubling(1, 16), { 1, 4, 16, 64 }
local WHOLE_ROW = 1 << 30
local TILES = { 1 << 11, 1 << 12, 1 << 13, 1 << 14, 1 << 15, 1 << 16, 1 << 18, 1 << 20, WHOLE_ROW }

-- The tile that cuts the matrix into about `wanted` pieces.
local function tile_for(s, wanted)
  local tile = numbers.at_most(TILES, math.max(1.0 * s.rows * s.cols / wanted, 1 << 13))
  return (s.rows >= wanted or tile >= s.cols) and WHOLE_ROW or tile
end

return {
  name = "serial",
  summary = "one item scans a row, or a tile of it, in vectors; suits CPUs",
  params = {
    groups.param { 1, 16, 64, 256 },
    param("tile", TILES, "a longer row is cut into tiles, and a second launch compares those"),
    param("unroll", { 1, 2, 4, 8 }, "loads in a step"),
    param("vector", WIDTHS, "elements in a load"),
    param("streams", { 1, 2, 4 }, "places that an item reads from at once"),
    param("gap", GAPS, "above 1, those places are rows this far apart, which makes longer runs of memory"),
    param("track", { "element", "step" }, "whether the loop notes the best element, or only its step"),
    param("prefetch", { 0, 512, 1024, 2048, 4096 }, "bytes ahead that a CPU asks for memory"),
  },
  constraints = {
    groups.fits,
    function(p, s) return p.tile < s.cols or p.tile == WHOLE_ROW end,
    function(p, s) return p.unroll * p.vector <= s.cols end,
    function(p, s) return p.streams == 1 or p.gap > 1 or p.streams * 128 <= s.cols end,
    function(p, _, device) return p.gap == 1 or device.is_cpu and p.streams > 1 and p.tile == WHOLE_ROW end,
    function(p, s) return p.gap == 1 or p.gap * p.streams <= s.rows end,
    function(p) return p.track == "element" or p.unroll > 1 end,
    function(p, _, device) return p.prefetch == 0 or device.is_cpu end,
    -- On a GPU, items that each walk a long row leave most of it idle.
    function(p, s, device) return not device.is_gpu or s.cols <= 32 or device.max_group < 32 and p.group == 1 end,
  },
  default = function(s, device)
    local vector = numbers.at_most(WIDTHS, math.min(s.cols // 2, vectors.native_width(s.type, device)))
    local long = s.cols >= 256
    local p = {
      group = long and 1 or 64,
      tile = tile_for(s, 8 * device.units),
      unroll = math.min(s.cols, 2),
      streams = long and 2 or 1,
      track = long and "step" or "element",
      vector = vector,
      prefetch = device.is_cpu and 1024 or 0,
    }
    if device.is_cpu and long and s.rows >= math.max(256, 32 * device.units) then
      p.streams, p.gap, p.prefetch = 4, numbers.at_most(GAPS, s.rows // 64), 512
    end
    return p
  end,

  specialize = function(p, s) return { split = s.cols > p.tile } end,
  source = file "serial.cl",
  launch = function(p, s)
    return shared.launches(p.tile, s,
      function(pieces) return p.gap > 1 and ceil_div(pieces, p.gap * p.streams) * p.gap or pieces, p.group end,
      function(rows) return rows, 1 end)
  end,
}
