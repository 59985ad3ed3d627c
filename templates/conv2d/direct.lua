local groups = require "kwhet.groups"
local numbers = require "kwhet.numbers"
local shared = require "shared"
local vectors = require "kwhet.vectors"

return {
  name = "direct",
  summary = "an item keeps a block of outputs in registers and reads through the cache; for any filter",
  params = {
    groups.param { 1, 32, 64, 128, 256 },
    param("item_rows", { 1, 2, 4, 8 }, "rows of outputs that an item makes"),
    param("vectors", { 1, 2, 4 }, "vectors in each of those rows"),
    param("vector", numbers.doubling(1, 16), "pixels in a load"),
    shared.unroll,
  },
  constraints = {
    groups.fits,
    groups.busy,
    shared.unroll_is_used,
    function(p, s, device) return p.vector <= vectors.native_width(s.type, device) end,
    function(p, _, device) return p.item_rows * p.vectors * (device.is_gpu and p.vector or 1) <= 16 end,
  },
  default = function(s, device)
    local vector = device.is_cpu and s.cols >= 64 and vectors.native_width(s.type, device) or 1
    local item_rows = s.rows >= 16 + s.frows and 4 or 1
    return { group = 64, item_rows = item_rows, vector = vector, unroll = math.min(s.frows, 4) }
  end,

  specialize = { "frows", "fcols" },
  source = file "direct.cl",
  launch = function(p, s) return shared.launches(s, p.item_rows, p.vectors * p.vector, 1, p.group) end,
}
