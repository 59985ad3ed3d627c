local groups = require "kwhet.groups"
local numbers = require "kwhet.numbers"
local shared = require "shared"

local LANES = numbers.doubling(2, 512)

return {
  name = "team",
  summary = "a group, or a part of one, reduces a window; suits windows that seldom overlap",
  params = {
    groups.param { 32, 64, 128, 256, 512 },
    param("lanes", LANES, "items that share a window"),
    param("unroll", { 1, 2, 4, 8 }, "loads in a step"),
  },
  constraints = {
    groups.fits,
    shared.can_loop,
    function(p, s) return p.lanes <= math.min(p.group, math.max(2, s.width)) end,
    function(p, _, device) return 64 * p.group < groups.local_bytes(device) end,
  },
  default = function(s)
    return { group = 256, lanes = numbers.at_most(LANES, math.min(s.width // 8, 32 + s.width // 64, 256)), unroll = 4 }
  end,

  specialize = {},
  source = [[
$ local shared, groups = require "shared", require "kwhet.groups"
$ local fields = { { "summary", "own" } }
${shared.summary(device, { stride = p.lanes, vector = 1, unroll = p.unroll })}

${shared.head(p, s, device, "get_global_id(0) / " .. p.lanes)}
  const uint lane = get_local_id(0) % ${p.lanes};
  summary own = summarise(time, data, valid ? lo + lane : 1, valid ? hi : 0);
  ${groups.reduce { size = p.group, lanes = p.lanes, fields = fields, merge = "own = merge(own, other_own);" }}
  if (window < windows && lane == 0) result[window] = valid ? slope_of(own) : NAN;
}
]],
  launch = function(p, s) return { groups.launch("slope", shared.arguments(s), s.windows * p.lanes, p.group) } end,
}
