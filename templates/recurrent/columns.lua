local groups = require "kwhet.groups"
local numbers = require "kwhet.numbers"
local packed = require "packed"
local shared = require "shared"
local strip = require "strip"

return {
  name = "columns",
  summary = "a launch for each step, in which a group adds up the re-laid-out weights of a strip; suits GPUs",
  params = strip.params(packed.skip, shared.share),
  constraints = strip.constraints(
    shared.share_is_used,
    function(p) return p.tile * p.share <= p.group end,
    function(p, s) return p.unroll * (p.vector + p.share) * sizeof(s.type) * p.group <= 192 << 10 end,
    function(p, s, device) return p.group * (p.vector * p.share + 1) * sizeof(s.type) < groups.local_bytes(device) end
  ),
  default = function(s, device)
    local share = numbers.at_most(shared.share.values, math.min(s.batch, 4))
    local wanted = (s.neurons < 2048 and 1 or 1.1) * s.neurons * (s.batch // share) / device.units
    local p = strip.default({
      group = s.neurons > 1024 and share == 1 and 1024 or 256,
      tile = numbers.at_most(strip.tiles, math.min(32, math.max(8, wanted))),
      skip = s.activation ~= "tanh" and s.neurons > 1024 and "zero" or "none",
      share = share,
    }, s)
    if groups.registers(device) <= 64 and share > 1 then p.unroll = math.min(p.unroll, 2) end
    return p
  end,

  specialize = shared.facts,
  source = file "columns.cl",
  launch = function(p, s, device)
    return packed.launches(p, s, device, function(args)
      local count = ceil_div(s.neurons, p.tile) * ceil_div(s.batch, p.share)
      local advance = groups.launch("advance", args, count * p.group, p.group)
      advance.times = s.steps
      return advance
    end)
  end,
}
