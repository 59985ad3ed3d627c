local numbers = require "kwhet.numbers"
local shared = require "shared"
local vectors = require "kwhet.vectors"

local HEIGHTS, WIDTHS = { 12, 24, 48, 96, 192 }, { 48, 192, 384, 768, 1536, 3072 }

-- An odd number of cache lines, so that rows do not compete for the same places in the cache.
local function pitch(p, s)
  local line = 64 // numbers.wide_size(s.type)
  return (ceil_div(p.tile_cols + s.fcols - 1, line) | 1) * line
end

local function buffer_bytes(p, s)
  return 1.0 * (p.item_rows + s.frows - 1) * pitch(p, s) * numbers.wide_size(s.type)
end

return {
  name = "buffered",
  summary = [[one item copies the rows of a tile to a buffer as it comes to them, with their edges, and sums blocks of
    outputs in vector registers; suits CPUs]],
  params = {
    param("tile_rows", HEIGHTS, "rows of outputs that an item makes"),
    param("tile_cols", WIDTHS, "columns of outputs that an item makes"),
    param("item_rows", { 1, 2, 3, 4, 6, 12 }, "rows of outputs in registers"),
    param("vectors", { 1, 2, 3, 4, 6 }, "vectors in each of those rows"),
    param("vector", numbers.doubling(1, 16), "pixels in a load"),
    shared.unroll,
    param("prefetch", { false, true }, "whether the next rows are asked for during the sums"),
  },
  constraints = {
    function(_, _, device) return not device.is_gpu end,
    shared.unroll_is_used,
    function(p, _, device) return device.is_cpu or not p.prefetch end,
    function(p, s, device) return p.vector == vectors.native_width(s.type, device) end,
    function(p) return p.tile_cols % (p.vectors * p.vector) == 0 end,
    function(p, _, device)
      local sums = p.item_rows * p.vectors
      return sums >= 6 and sums + p.unroll < (device.vector_bytes == 32 and 17 or 32)
    end,
    function(p, s) return p.tile_cols <= math.max(2 * s.cols, WIDTHS[1]) end,
    function(p, s, device) return buffer_bytes(p, s) <= device.local_bytes end,
  },
  default = function(s, device)
    local p = { item_rows = 4, vectors = 3, vector = vectors.native_width(s.type, device), prefetch = true }
    p.unroll, p.tile_rows = math.min(s.frows, 3), numbers.at_most(HEIGHTS, math.min(24, s.rows // (4 * device.units)))
    for _, width in ipairs(WIDTHS) do
      local fits = buffer_bytes({ item_rows = 4, tile_cols = width }, s) <= math.min(device.local_bytes, 128 << 10)
      if width == WIDTHS[1] or fits and width <= 2 * s.cols then p.tile_cols = width end
    end
    return p
  end,

  specialize = function(p, s) return { frows = s.frows, fcols = s.fcols, pitch = pitch(p, s) } end,
  source = file "buffered.cl",
  launch = function(p, s) return shared.launches(s, p.tile_rows, p.tile_cols, 1, 1) end,
}
