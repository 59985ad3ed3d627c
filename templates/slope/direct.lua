local groups = require "kwhet.groups"
local shared = require "shared"
local vectors = require "kwhet.vectors"

return {
  name = "direct",
  summary = "an item loops over a window; suits short windows",
  params = {
    groups.param { 1, 32, 64, 128, 256, 512 },
    param("vector", { 1, 2, 4, 8 }, "samples in a load"),
    param("unroll", { 1, 2, 4, 8 }, "loads in a step"),
  },
  constraints = {
    groups.fits,
    groups.busy,
    shared.can_loop_alone,
    function(p, _, device) return device.is_cpu or p.vector <= 2 end,
  },
  default = function(s, device)
    if not device.is_cpu then return { group = 128, vector = 2, unroll = 4 } end
    local group = s.windows >= 256 * device.units and 32 or 1
    return { group = group, vector = math.min(8, vectors.native_width("f64", device)) }
  end,

  specialize = {},
  source = [[
$ local shared = require "shared"
${shared.summary(device, { stride = 1, vector = p.vector, unroll = p.unroll })}

${shared.head(p, s, device, "get_global_id(0)")}
  if (window < windows) result[window] = valid ? slope_of(summarise(time, data, lo, hi)) : NAN;
}
]],
  launch = function(p, s) return { groups.launch("slope", shared.arguments(s), s.windows, p.group) } end,
}
