local numbers = require "kwhet.numbers"
local shared = require "shared"
local vectors = require "kwhet.vectors"

local TILES = numbers.doubling(256, 16384)

return {
  name = "scaled",
  summary = "one item scales a few rows at a time and adds them to a buffer; for `trans=yes`, and suits CPUs",
  params = {
    param("tile", TILES, "columns that an item takes"),
    param("vector", numbers.doubling(1, 16), "elements in a load"),
    param("unroll", { 1, 2, 4, 8 }, "rows in a step"),
    param("prefetch", { 0, 256, 512, 1024, 2048 }, "bytes ahead that memory is asked for"),
    shared.split,
  },
  constraints = {
    function(_, s, device) return s.trans == "yes" and not device.is_gpu end,
    shared.split_pays,
    function(p, s) return p.tile == TILES[1] or p.tile < 2 * s.n end,
    function(p, s, device) return p.tile * numbers.wide_size(s.type) <= device.local_bytes end,
    function(p, _, device) return p.prefetch == 0 or device.is_cpu end,
  },
  default = function(s, device)
    local p = { vector = math.min(16, 2 * vectors.native_width(s.type, device)), unroll = 4, prefetch = 512 }
    p.tile = numbers.at_most(TILES, math.min(2 * s.n - 1, 8192, device.local_bytes // numbers.wide_size(s.type)))
    p.split = shared.split_for(s, ceil_div(s.n, p.tile), 8 * device.units, 64)
    return p
  end,

  specialize = {},
  source = file "scaled.cl",
  launch = function(p, s, device) return shared.launches(p, s, device, ceil_div(s.n, p.tile), 1) end,
}
