local groups = require "kwhet.groups"
local shared = require "shared"

return {
  name = "staged",
  summary = [[a group copies its windows' samples to local memory, and an item loops over a window there; windows
    that lie far apart are read directly]],
  params = {
    groups.param { 32, 64, 128, 256, 512 },
    param("tile", { 128, 256, shared.longest_run }, "samples that are copied at a time"),
    param("unroll", { 1, 2, 4, 8 }, "loads in a step"),
  },
  constraints = { groups.fits, shared.can_loop_alone },
  default = { group = 128, tile = 512, unroll = 4 },

  specialize = {},
  source = file "staged.cl",
  launch = function(p, s) return { groups.launch("slope", shared.arguments(s), s.windows, p.group) } end,
}
