local groups = require "kwhet.groups"
local numbers = require "kwhet.numbers"
local shared = require "shared"
local sweeps = require "kwhet.sweeps"

local LANES = numbers.doubling(1, 256)

return {
  name = "rows",
  summary = "a launch for each step, in which a team reads a row of `w` as it lies; suits calls of few steps",
  params = sweeps.params(param("lanes", LANES, "items that share a row"), groups.exchange, shared.share),
  constraints = sweeps.constraints("lanes",
    shared.share_is_used,
    groups.can_exchange,
    function(p) return p.lanes <= p.group and p.streams == 1 and (p.lanes == 1 or p.access == "strided") end,
    function(p, s) return p.lanes * p.unroll * p.vector <= math.max(s.neurons, 1) end,
    function(p, s, device) return p.group * p.share * sizeof(s.type) < groups.local_bytes(device) end
  ),
  default = function(s, device)
    local p = sweeps.default(s.type, s.neurons, device)
    p.lanes = device.is_cpu and 1 or numbers.at_most(LANES, math.min(s.neurons // (p.vector * p.unroll), 64))
    p.share, p.streams = numbers.at_most(shared.share.values, math.min(s.batch, 4)), 1
    if p.lanes == 1 then p.access = "blocked" end
    if device.is_cpu then p.group = 32 end
    return p
  end,

  specialize = shared.facts,
  source = file "rows.cl",
  launch = function(p, s, device)
    if shared.is_empty(s) then return {} end
    local count = s.batch * s.neurons
    local both = scratch("both", s.type, 2 * count)
    local args = { "w", "v", "threshold", "input", "state", both, u64(s.batch), u32(s.steps), iteration() }
    local items = s.neurons * p.lanes * ceil_div(s.batch, p.share)
    local advance = groups.launch("advance", shared.with_trace(s, args), items, p.group)
    advance.times = s.steps
    local finish = groups.launch("finish", { both, "state", u64(count), u32(s.steps) }, count, groups.plain(device))
    return { advance, finish }
  end,
}
