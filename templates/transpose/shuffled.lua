local numbers = require "kwhet.numbers"
local shared = require "shared"
local vectors = require "kwhet.vectors"

local WIDTHS, SIDES = numbers.doubling(1, 16), numbers.doubling(16, 2048)

local function buffer_bytes(p, s) return p.tile_rows * (p.tile_cols + p.padding) * sizeof(s.type) end

return {
  name = "shuffled",
  summary = [[one item reads a few rows at a time, turns squares of vectors round into a buffer, and then writes the
    buffer out; suits CPUs]],
  params = shared.params(SIDES,
    param("vector", WIDTHS, "the side of a square"),
    param("store", { "cached", "streamed" }, "whether whole cache lines are written past the cache"),
    param("prefetch", { 0, 128, 256, 512, 1024 }, "bytes ahead that memory is asked for"),
    param("padding", { 0, 2 }, "vectors after each row of the buffer, against cache conflicts")
  ),
  constraints = {
    function(_, _, device) return not device.is_gpu or device.max_group < 32 end,
    function(p, s, device) return p.vector <= vectors.native_width(s.type, device) end,
    function(p, s, device) return buffer_bytes(p, s) <= math.min(device.local_bytes, 520 << 10) end,
    function(p, _, device) return device.is_cpu or p.store == "cached" and p.prefetch == 0 end,
    function(p, s) return p.prefetch <= p.tile_cols * sizeof(s.type) end,
  },
  default = function(s, device)
    local vector = numbers.at_most(WIDTHS, math.min(vectors.native_width(s.type, device), 8, s.rows, s.cols))
    if sizeof(s.type) > 8 then vector = 1 end
    local p = { tile_rows = 256 // sizeof(s.type), tile_cols = 64, vector = vector, padding = 2 }
    local beyond_cache = 1.0 * s.rows * s.cols * sizeof(s.type) > 8 << 20
    if beyond_cache then p.tile_cols, p.store, p.prefetch = 1024, "streamed", 512 end
    while p.tile_cols > 128 and buffer_bytes(p, s) > device.local_bytes do p.tile_cols = p.tile_cols // 2 end
    while p.tile_rows > 16 and buffer_bytes(p, s) > device.local_bytes do p.tile_rows = p.tile_rows // 2 end
    return p
  end,

  specialize = {},
  source = file "shuffled.cl",
  launch = function(p, s) return shared.launches(p, s, 1) end,
}
