local blocks = require "kwhet.blocks"
local groups = require "kwhet.groups"
local numbers = require "kwhet.numbers"
local shared = require "shared"

-- A longer filter is applied in several passes, so that local memory stays small.
local TAPS_PER_PASS = 512

local function pass_taps(s) return math.min(s.taps, TAPS_PER_PASS) end

return {
  name = "staged",
  summary = "a group copies its samples to local memory, and each item makes `tile` outputs in a row; suits GPUs",
  params = {
    groups.param { 32, 64, 128, 256, 512 },
    -- An odd number of vectors to an item spreads a group's reads over all banks.
    param("tile", { 4, 6, 8, 10, 12, 14, 20, 28, 36 }, "outputs that an item makes"),
    param("unroll", { 8, 16, 32, 64, 128 }, "taps in a step"),
    param("vector", { 1, 2, 4 }, "samples in a load"),
    param("store", { "direct", "staged" }, "whether outputs leave through local memory too"),
    param("rounds", { 1, 2, 3 }, "windows that a group takes in turn, loading each while it filters the one before"),
  },
  constraints = {
    groups.fits,
    function(p, s) return p.tile % p.vector == 0 and p.vector * numbers.wide_size(s.type) <= 16 end,
    function(p) return p.tile * p.unroll <= 2560 end,
    -- With few items to a unit, nothing hides the fetching of a long step: about 3 us on an H100.
    function(p, s, device)
      local is_busy = 1.0 * s.n * s.channels >= 256 * p.tile * device.units
      return not device.is_gpu or is_busy or p.tile * math.min(p.unroll, s.taps) <= 768
    end,
    function(p, _, device) return p.rounds == 1 or not device.is_cpu and p.store == "staged" end,
    function(p, s) return p.rounds == 1 or s.taps <= TAPS_PER_PASS and p.vector * numbers.wide_size(s.type) == 16 end,
    function(p, s, device)
      local samples = p.group * p.tile * math.min(p.rounds, 2)
      return (samples + 2 * pass_taps(s) + 8) * numbers.wide_size(s.type) <= groups.local_bytes(device)
    end,
  },
  default = function(s)
    local width = 16 // numbers.wide_size(s.type)
    local tile = 3 * math.max(width, 2)
    return { group = s.n < 4096 and 32 or 128, tile = tile, unroll = 32, vector = width, store = "staged" }
  end,

  specialize = function(p, s, device)
    local facts = shared.facts(s)
    facts.aligned = p.vector == 1 or (s.channels <= 1 or s.n % p.vector == 0) and blocks.may_align(s, device)
    facts.pass = pass_taps(s)
    return facts
  end,
  source = file "staged.cl",
  launch = function(p, s, device)
    local pieces = ceil_div(s.n, p.group * p.tile * p.rounds)
    return shared.launches(s, device, pieces, pieces * s.channels * p.group, p.group)
  end,
}
