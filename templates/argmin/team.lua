local groups = require "kwhet.groups"
local numbers = require "kwhet.numbers"
local shared = require "shared"

local LANES = numbers.doubling(1, 1024)

-- The items that scan one row's results.
local function second_group(p) return math.min(p.group, 128) end

return {
  name = "team",
  summary = "`lanes` items scan a row, or a tile of it, side by side; a group may hold several rows; suits GPUs",
  params = {
    groups.param { 32, 64, 128, 256, 512, 1024 },
    param("lanes", LANES, "items that share a row or a tile"),
    shared.tile,
    param("unroll", { 1, 2, 4, 8 }, "loads in a step"),
    param("vector", { 1, 2, 4 }, "elements in a load"),
  },
  constraints = {
    groups.fits,
    shared.tile_splits,
    function(p) return p.lanes <= p.group end,
    function(p, s) return p.lanes * p.unroll * p.vector <= 2 * math.min(s.cols, p.tile) end,
  },
  default = function(s, device)
    local vector, unroll = s.cols >= 4 and 16 // sizeof(s.type) or 1, s.cols >= 16 and 4 or 1
    local lanes = numbers.at_most(LANES, math.min(s.cols // (vector * unroll), 256))
    local tile = shared.tile_for(s, 32 * device.units)
    return { group = 256, lanes = lanes, tile = tile, unroll = unroll, vector = vector }
  end,

  specialize = function(p, s)
    return { split = s.cols > p.tile, aligned = s.cols % p.vector == 0, second_group = second_group(p) }
  end,
  source = file "team.cl",
  launch = function(p, s)
    return shared.launches(p, s,
      function(pieces) return pieces * p.lanes, p.group end,
      function(rows) return rows * second_group(p), second_group(p) end)
  end,
}
