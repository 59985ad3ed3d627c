local blocks = require "kwhet.blocks"
local groups = require "kwhet.groups"
local numbers = require "kwhet.numbers"
local shared = require "shared"

local SIDES = numbers.doubling(2, 512)

local function loads(p) return p.tile_rows * p.tile_cols // (p.vector * p.group) end

return {
  name = "staged",
  summary = "a group turns a tile round in local memory; suits GPUs",
  params = shared.params(SIDES,
    groups.param { 32, 64, 128, 256, 512, 1024 },
    param("access", { "strided", "blocked" }, "items take turns, or an item takes a stretch of its own"),
    param("vector", { 1, 2, 4 }, "elements in a load or store"),
    param("padding", { 0, 1, 2, 4 }, "elements after each row in local memory, against bank conflicts")
  ),
  constraints = {
    groups.fits,
    function(p) return p.vector <= math.min(p.tile_rows, p.tile_cols) and loads(p) >= 1 and loads(p) <= 32 end,
    function(p) return p.access == "strided" or loads(p) > 1 end,
    -- A narrow tile is only for a narrow matrix.
    function(p, s) return p.tile_rows >= math.min(s.rows, 16) and p.tile_cols >= math.min(s.cols, 16) end,
    function(p, s, device)
      return p.tile_rows * (p.tile_cols + p.padding) * sizeof(s.type) < groups.local_bytes(device)
    end,
  },
  default = function(s)
    local size = math.max(sizeof(s.type), 4)
    local area, widest = (16 << 10) // size, 16 // size
    local rows, cols = numbers.at_most(SIDES, math.min(2 * s.rows - 1, 64)), numbers.at_most(SIDES, 2 * s.cols - 1)
    cols = math.max(math.min(cols, area // rows), 32 // rows)
    if cols < 32 then rows = numbers.at_most(SIDES, math.min(2 * s.rows - 1, area // cols)) end
    local aligned = s.rows % widest == 0 and s.cols % widest == 0
    local vector = aligned and math.min(widest, rows, cols, rows * cols // 32) or 1
    local group = numbers.at_most({ 32, 64, 128, 256 }, rows * cols // vector)
    local p = { tile_rows = rows, tile_cols = cols, order = "down", group = group, vector = vector, padding = 1 }
    -- Lines that straddle two tiles cost most when written, so unaligned tiles are tall.
    if not aligned and rows == 64 and s.rows > 1024 then p.tile_rows, p.tile_cols = 256, math.min(cols, 16) end
    return p
  end,

  specialize = function(p, s, device)
    return {
      aligned_in = blocks.rows_align(s, device, "lda", s.cols, p.vector),
      aligned_out = blocks.rows_align(s, device, "ldout", s.rows, p.vector),
    }
  end,
  source = file "staged.cl",
  launch = function(p, s) return shared.launches(p, s, p.group) end,
}
