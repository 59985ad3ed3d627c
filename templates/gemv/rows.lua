local groups = require "kwhet.groups"
local numbers = require "kwhet.numbers"
local shared = require "shared"
local sweeps = require "kwhet.sweeps"

local LANES, TILES, GAPS = numbers.doubling(1, 1024), { 1, 2, 4, 8 }, { 1, 4, 16, 64 }

return {
  name = "rows",
  summary = "a team goes along a few rows and `x` together; for `trans=no`",
  params = sweeps.params(
    param("lanes", LANES, "items that share those rows"),
    param("tile", TILES, "rows that share each load of x"),
    param("gap", GAPS, "from one of those rows to the next; a CPU then reads longer runs of memory"),
    groups.exchange,
    shared.split
  ),
  constraints = sweeps.constraints("lanes",
    function(_, s) return s.trans == "no" end,
    shared.split_pays,
    groups.can_exchange,
    function(p) return p.lanes <= p.group and (p.lanes == 1 or p.access == "strided") and p.streams == 1 end,
    function(p, s) return p.tile * p.unroll <= 16 and p.tile <= math.max(s.m, 1) end,
    function(p, _, device) return p.gap == 1 or device.is_cpu and p.tile > 1 and p.lanes == 1 and p.split == 1 end,
    function(p, s) return p.gap == 1 or p.gap * p.tile <= s.m end,
    function(p, s) return p.lanes * p.unroll * p.vector * p.split <= math.max(2 * s.n, 1) end,
    function(p, s, device) return p.group * p.tile * numbers.wide_size(s.type) < groups.local_bytes(device) end,
    -- One item of a GPU takes seconds over millions of elements.
    function(p, s, device) return not device.is_gpu or s.n <= p.lanes * p.split << 16 end
  ),
  default = function(s, device)
    local p = sweeps.default(s.type, s.n, device)
    p.streams, p.tile = 1, numbers.at_most(TILES, math.min(s.m, device.is_cpu and 4 or 1))
    p.lanes = device.is_cpu and 1 or numbers.at_most(LANES, math.min(s.n // (p.vector * p.unroll), 256))
    if device.is_cpu then p.unroll, p.group = math.min(p.unroll, 2), s.n < 256 and 64 or 1 end
    if p.lanes == 1 then p.access = "blocked" end
    local teams = s.n > 1 << 24 and 1 or s.m / p.tile
    p.split = shared.split_for(s, teams, 8 * device.units, 1 << 13)
    if device.is_cpu and s.n >= 256 and p.split == 1 then
      p.gap, p.prefetch = numbers.at_most(GAPS, math.min(s.m // (64 * p.tile), 16)), 0
    end
    if p.lanes > 1 and device.compute_capability >= 70 then p.exchange = "shuffle" end
    return p
  end,

  specialize = shared.alignment,
  source = file "rows.cl",
  launch = function(p, s, device)
    local teams = ceil_div(s.m, p.tile * p.gap) * p.gap
    return shared.launches(p, s, device, teams * p.lanes, p.group)
  end,
}
