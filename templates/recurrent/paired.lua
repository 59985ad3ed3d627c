local groups = require "kwhet.groups"
local packed = require "packed"
local shared = require "shared"
local strip = require "strip"

return {
  name = "paired",
  summary = [[a launch for each two steps: a group takes one for its strip and adds that strip's part to the next,
    which every group then finishes for itself; suits networks so small that launching costs more than a step]],
  params = strip.params(param("skip", { "none", "zero" }, packed.skip.summary)),
  constraints = strip.constraints(
    -- So the strips' parts take no more room than the weights.
    function(p, s) return 2 * s.batch <= p.tile end,
    function(p, s) return s.neurons <= 128 * p.tile and s.neurons <= 8 * p.group end,
    function(p, s, device)
      return (p.group * (p.vector + 1) + s.neurons + p.tile) * sizeof(s.type) < groups.local_bytes(device)
    end
  ),
  default = function(s)
    local skip = s.activation == "tanh" and "none" or "zero"
    local group, tile = s.neurons > 512 and 1024 or 512, s.neurons > 1024 and 32 or 16
    return strip.default({ group = group, tile = tile, skip = skip }, s)
  end,

  specialize = shared.facts,
  source = file "paired.cl",
  launch = function(p, s, device)
    local strips = ceil_div(s.neurons, p.tile)
    return packed.launches(p, s, device, function(args)
      local advance = groups.launch("advance", args, strips * s.batch * p.group, p.group)
      advance.times = s.steps // 2 + 1
      return advance
    end, 64 + 2 * s.batch * strips * strips * p.tile)
  end,
}
