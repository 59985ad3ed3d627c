local blocks = require "kwhet.blocks"
local groups = require "kwhet.groups"
local numbers = require "kwhet.numbers"
local shared = require "shared"
local updates = require "kwhet.updates"

local SIDES, LANES = { 1, 2, 4, 8 }, numbers.doubling(1, 256)

local function block_count(p, s) return s.batch * ceil_div(s.m, p.item_m) * ceil_div(s.n, p.item_n) end

return {
  name = "direct",
  summary = "a team sums a small block of c, reading through the cache; suits tiny and thin matrices, and batches",
  params = {
    groups.param { 1, 32, 64, 128, 256 },
    param("item_m", SIDES, "rows of c that an item keeps"),
    param("item_n", SIDES, "columns of c that an item keeps"),
    param("lanes", LANES, "items that share k"),
    param("unroll", { 1, 2, 4, 8 }, "terms in a step"),
    groups.exchange,
    shared.split,
  },
  constraints = {
    groups.fits,
    groups.busy,
    groups.can_exchange,
    shared.split_pays,
    function(p, s) return p.item_m < 2 * math.max(s.m, 1) and p.item_n < 2 * math.max(s.n, 1) end,
    function(p, s) return p.lanes <= math.min(p.group, math.max(s.k, 1)) end,
    function(p, s, device)
      return p.lanes == 1 or p.item_m * p.item_n * p.group * numbers.wide_size(s.type) < groups.local_bytes(device)
    end,
    -- Large products would take it seconds.
    function(_, s, device) return math.min(s.m, s.n) <= 128 or device.max_group < 256 and not device.is_cpu end,
  },
  default = function(s, device)
    local most = device.is_cpu and 4 or 2
    local p = { item_m = numbers.at_most(SIDES, math.min(s.m, most)), unroll = 4 }
    p.item_n, p.group = numbers.at_most(SIDES, math.min(s.n, most)), device.is_cpu and 1 or groups.plain(device)
    local wanted, count = device.units * (device.is_cpu and 4 or 1024), math.max(block_count(p, s), 1)
    local side_by_side = s.transa == "no" and s.m >= s.n or s.transb == "yes" and s.n >= s.m
    -- Neighbouring items should read neighbouring elements of the larger operand.
    local lanes = side_by_side and math.max(wanted / count, 32) or math.max(s.m, s.n) < 64 and wanted / count or 1
    p.lanes = numbers.at_most(LANES, math.min(p.group, s.k / (device.is_gpu and 4 or 32), lanes))
    -- On a GPU, a second launch costs more than so few terms.
    p.split = device.is_gpu and s.k <= 32 * p.lanes and 1 or shared.split_for(s, count * p.lanes, wanted)
    return p
  end,

  specialize = {},
  source = file "direct.cl",
  launch = function(p, s, device)
    local span, parts = updates.parts(s.k, p.split, p.lanes)
    return shared.launches(s, device, parts, function(to, alpha, beta, ldc)
      local args = { alpha, "a", "b", beta, to, u64(s.m), u64(s.n), u64(s.k), u64(s.batch), u64(span), u32(parts) }
      local a, b = table.unpack(shared.operands(s))
      blocks.arguments(s, args, shared.distance(s, a), shared.distance(s, b), ldc)
      return { groups.launch("gemm", args, block_count(p, s) * parts * p.lanes, p.group) }
    end)
  end,
}
