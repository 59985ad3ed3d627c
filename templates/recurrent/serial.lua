local groups = require "kwhet.groups"
local numbers = require "kwhet.numbers"
local packed = require "packed"
local shared = require "shared"
local vectors = require "kwhet.vectors"

local TILES, SPLITS = numbers.doubling(8, 128), numbers.doubling(1, 64)

return {
  name = "serial",
  summary = "an item lists the neurons that count, and adds up their re-laid-out weights in vectors; suits CPUs",
  params = {
    param("tile", TILES, "neurons in a strip"),
    param("vector", numbers.doubling(1, 16), "weights in a load"),
    packed.skip,
    param("split", SPLITS, "items that share a sequence; more than one takes a launch for each step"),
    param("prefetch", { 0, 4, 8, 16 }, "listed neurons ahead whose weights a CPU asks for"),
  },
  constraints = {
    packed.skip_pays,
    packed.fits,
    function(p) return p.vector <= p.tile and p.tile <= 16 * p.vector end,
    function(p, s) return p.tile < 2 * math.max(s.neurons, 8) end,
    function(p, s) return (p.split - 1) * p.tile < math.max(s.neurons, 1) end,
    function(p, _, device) return p.split < 2 * device.units or p.split <= 2 end,
    function(p, _, device) return p.prefetch == 0 or device.is_cpu and p.skip ~= "none" end,
    -- One item of a GPU is only of use to a tiny network.
    function(_, s, device) return not device.is_gpu or s.neurons <= 48 or device.max_group < 32 end,
    function(_, s, device) return 4 * s.neurons + 2048 <= device.local_bytes end,
  },
  default = function(s, device)
    local vector = math.min(8, vectors.native_width(s.type, device))
    local tile = numbers.at_most(TILES, math.min(16 * vector, s.neurons))
    local split = numbers.at_most(SPLITS, math.min(device.units / s.batch, s.neurons ^ 2 / (1 << 20)))
    local skip = ({ step = "unchanged", relu = "zero", tanh = "none" })[s.activation]
    local prefetch = device.is_cpu and skip ~= "none" and s.neurons > 384 and 8 or 0
    return { tile = tile, vector = vector, skip = skip, split = split, prefetch = prefetch }
  end,

  specialize = shared.facts,
  source = file "serial.cl",
  launch = function(p, s, device)
    return packed.launches(p, s, device, function(args)
      local advance = groups.launch("advance", args, s.batch * p.split, 1)
      advance.times = p.split > 1 and s.steps or 1
      return advance
    end)
  end,
}
