local groups = require "kwhet.groups"
local numbers = require "kwhet.numbers"
local packed = require "packed"
local shared = require "shared"

local TILES = numbers.doubling(4, 128)

local function slices(p) return p.group * p.vector // p.tile end

return {
  name = "columns",
  summary = "a launch for each step, in which a group adds up the re-laid-out weights of a strip; suits GPUs",
  params = {
    groups.param { 64, 128, 256, 512, 1024 },
    param("tile", TILES, "neurons in a strip"),
    param("vector", { 1, 2, 4 }, "weights in a load"),
    param("unroll", { 1, 2, 4, 8, 16 }, "loads in a step"),
    packed.skip,
    shared.share,
  },
  constraints = {
    groups.fits,
    packed.skip_pays,
    packed.fits,
    shared.share_is_used,
    function(p, s) return p.vector * sizeof(s.type) <= 16 and p.tile * p.share <= p.group end,
    function(p, s) return p.tile < 2 * math.max(s.neurons, 4) and slices(p) * (p.unroll - 1) < math.max(s.neurons, 1) end,
    function(p, s) return p.unroll * (p.vector + p.share) * sizeof(s.type) * p.group <= 192 << 10 end,
    function(p, s, device) return p.group * (p.vector * p.share + 1) * sizeof(s.type) < groups.local_bytes(device) end,
  },
  default = function(s, device)
    local share = numbers.at_most(shared.share.values, math.min(s.batch, 4))
    local tile = numbers.at_most(TILES, math.min(32, math.max(8, 1.1 * s.neurons * (s.batch // share) / device.units)))
    local p = { tile = tile, vector = 16 // sizeof(s.type), share = share }
    p.group = s.neurons > 2048 and share == 1 and 1024 or 256
    p.unroll = numbers.at_most({ 1, 2, 4, 8 }, s.neurons // slices(p))
    p.skip = s.activation ~= "tanh" and s.neurons > 1024 and "zero" or "none"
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
