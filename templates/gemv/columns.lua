local groups = require "kwhet.groups"
local numbers = require "kwhet.numbers"
local shared = require "shared"

local LANES, WIDTHS = numbers.doubling(1, 256), numbers.doubling(1, 16)

local function strips(p, s) return ceil_div(s.n, p.lanes * p.vector) end

return {
  name = "columns",
  summary = "a group goes down a strip of columns, several rows at a time; for `trans=yes`, and suits GPUs",
  params = {
    groups.param { 1, 64, 128, 256, 512, 1024 },
    param("lanes", LANES, "items side by side; the rest take other rows"),
    param("vector", WIDTHS, "columns that an item sums"),
    param("unroll", { 1, 2, 4, 8, 16 }, "loads in a step"),
    shared.split,
  },
  constraints = {
    function(_, s) return s.trans == "yes" end,
    groups.fits,
    groups.busy,
    shared.split_pays,
    function(p, s) return p.lanes <= p.group and p.lanes * p.vector < 2 * math.max(s.n, 1) end,
    -- A CPU that walks down the columns of a wide matrix misses its caches at every row.
    function(_, s, device) return not device.is_cpu or s.n <= 1024 or s.m <= 64 end,
    function(p, _, device) return p.vector <= 4 or device.is_cpu and p.group == 1 end,
    function(p, s) return p.unroll * p.vector * numbers.wide_size(s.type) * p.group <= 128 << 10 end,
    function(p, s, device) return p.group * p.vector * numbers.wide_size(s.type) < groups.local_bytes(device) end,
    function(p, s, device) return not device.is_gpu or s.m <= p.group // p.lanes * p.split << 16 end,
  },
  default = function(s, device)
    local p = { group = device.is_cpu and 1 or 256, unroll = math.min(8, groups.registers(device) // 16) }
    p.vector = numbers.at_most(WIDTHS, math.min(s.n, device.is_cpu and 16 or 16 // numbers.wide_size(s.type)))
    p.lanes = numbers.at_most(LANES, math.min(p.group, s.m < 64 and 256 or 32, (2 * s.n - 1) // p.vector))
    p.split = shared.split_for(s, strips(p, s), 8 * device.units, 16 * p.group // p.lanes)
    -- Where narrow strips and large groups fill a GPU without a split, they save its second launch.
    local whole = { group = 1024, vector = p.vector, unroll = 4, lanes = 8, split = 1 }
    local fills = s.m >= 2048 and strips(whole, s) >= 0.9 * device.units
    if device.is_gpu and device.max_group >= 1024 and fills then return whole end
    -- A small matrix takes less time than that launch.
    if device.is_gpu and p.split > 1 and s.m <= 4096 and 1.0 * s.m * s.n <= 5e4 * device.units then
      p.split, p.lanes = 1, numbers.at_most(LANES, math.min(p.lanes, math.max(2, s.n // (p.vector * device.units))))
    end
    return p
  end,

  specialize = shared.alignment,
  source = file "columns.cl",
  launch = function(p, s, device) return shared.launches(p, s, device, strips(p, s) * p.group, p.group) end,
}
