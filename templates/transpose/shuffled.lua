local numbers = require "kwhet.numbers"
local shared = require "shared"
local vectors = require "kwhet.vectors"

local WIDTHS = numbers.doubling(1, 16)

return {
  name = "shuffled",
  summary = "one item turns a tile round, a square of vectors at a time; suits CPUs",
  params = shared.params(numbers.doubling(32, 2048),
    param("vector", WIDTHS, "the side of a square"),
    param("unroll", { 1, 2, 4, 8 }, "squares, one below the other, in a step"),
    param("store", { "cached", "streamed" }, "whether whole cache lines are written past the cache"),
    param("prefetch", { 0, 128, 256, 512, 1024 }, "bytes ahead that memory is asked for")
  ),
  constraints = {
    function(_, _, device) return not device.is_gpu or device.max_group < 32 end,
    function(p, s, device) return p.vector <= vectors.native_width(s.type, device) end,
    function(p) return p.vector * p.unroll <= math.min(p.tile_rows, 64) end,
    function(p, s, device)
      return p.store == "cached" or device.is_cpu and p.vector * p.unroll * sizeof(s.type) % 64 == 0
    end,
    function(p, _, device) return p.prefetch == 0 or device.is_cpu end,
  },
  default = function(s, device)
    local vector = numbers.at_most(WIDTHS, math.min(vectors.native_width(s.type, device), 8, s.rows, s.cols))
    local large = 1.0 * s.rows * s.cols * sizeof(s.type) > 8 << 20 and s.rows >= 64
    local unroll = numbers.at_most({ 1, 2, 4, 8 }, math.min(128 // sizeof(s.type), s.rows) // vector)
    return {
      tile_rows = large and 512 or 64, tile_cols = 1024, vector = vector, unroll = unroll,
      store = large and "streamed" or "cached", prefetch = large and 256 or 0,
    }
  end,

  specialize = {},
  source = file "shuffled.cl",
  launch = function(p, s) return shared.launches(p, s, 1) end,
}
