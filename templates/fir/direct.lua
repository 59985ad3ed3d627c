local groups = require "kwhet.groups"
local numbers = require "kwhet.numbers"
local shared = require "shared"
local vectors = require "kwhet.vectors"

local UNROLLS = numbers.doubling(1, 64)

return {
  name = "direct",
  summary = "each item keeps `tile` vectors of outputs in registers and reads through the cache; suits CPUs",
  params = {
    groups.param { 1, 16, 64, 256 },
    param("tile", { 1, 2, 4, 6, 8, 10, 12, 16, 24 }, "vectors of outputs that an item makes"),
    param("unroll", UNROLLS, "taps in a step; those a vector apart share their loads"),
    param("vector", { 1, 2, 4, 8, 16 }, "samples in a load"),
  },
  constraints = {
    groups.fits,
    function(p, _, device) return not device.is_gpu or p.group > 1 or device.max_group < 16 end,
    function(p, s, device) return p.vector <= 2 * vectors.native_width(s.type, device) end,
    function(p, s) return p.vector <= 8 or not shared.is_complex(s) end,
    function(p) return p.tile * p.unroll <= 768 end,
    -- A GPU has no vector registers, and takes seconds to compile what would only spill.
    function(p, _, device) return not device.is_gpu or p.tile * p.vector <= 16 end,
  },
  default = function(s, device)
    if not device.is_cpu then return { group = 64, tile = s.n < 512 and 1 or 4, unroll = 8, vector = 1 } end
    local width = vectors.native_width(s.type, device)
    local tile = numbers.at_most({ 1, 2, 4, 8 }, s.n // (4 * width))
    -- On PoCL 3.1, a loop that runs once merges with the taps after it, and spills.
    local unroll = numbers.at_most(UNROLLS, (s.taps <= 8 * width and 8 or 4) * width)
    return { group = 1, tile = tile, unroll = unroll, vector = width }
  end,

  specialize = function(_, s) return shared.facts(s) end,
  source = file "direct.cl",
  launch = function(p, s, device)
    local pieces = ceil_div(s.n, p.tile * p.vector)
    return shared.launches(s, device, pieces, pieces * s.channels, p.group)
  end,
}
