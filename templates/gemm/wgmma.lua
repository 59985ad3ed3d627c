local numbers = require "kwhet.numbers"
local shared = require "shared"
local swizzled = require "swizzled"

local SIDES, BUFFERS = { 64, 128, 256 }, { 4, 5, 6, 8 }

local function layout(p, s) return { tile_k = 128 // sizeof(s.type), warp_m = 16, warp_n = p.tile_n } end

-- With tf32x3 an item keeps each sum twice.
local function widest(s) return s.type == "f32" and s.math == "tf32x3" and 128 or 256 end

return swizzled.algorithm(file "wgmma.cl", layout, {
  name = "wgmma",
  summary = [[tensor cores multiply tiles straight from local memory, 64 rows for each 128 items; for `f16`, `bf16` and
    TF32 on NVIDIA's compute capability 9.0]],
  params = {
    param("tile_m", SIDES, "rows of c that a group makes"),
    param("tile_n", SIDES, "columns of c that a group makes"),
    param("buffers", BUFFERS, "sets of tiles in local memory"),
    shared.band,
    shared.split,
  },
  constraints = {
    function(_, s, device)
      return device.compute_capability == 90 and s.type ~= "f64" and shared.allows_tensor_cores(s, device)
    end,
    function(p, s) return p.tile_n <= widest(s) and p.tile_m * p.tile_n <= 128 * widest(s) end,
    function(p, s) return p.tile_m < 2 * math.max(s.m, 64) and p.tile_n < 2 * math.max(s.n, 64) end,
  },
  default = function(s, device)
    local p = { tile_m = s.m > 64 and 128 or 64, tile_n = numbers.at_most(SIDES, math.min(widest(s), 2 * s.n - 1)) }
    if shared.tile_count(p, s) < 0.7 * device.units then
      -- With a long k, cutting that up costs less than small tiles do.
      p.tile_n = math.min(p.tile_n, 128)
      shared.shrink_tile(p, s, device, 64, s.k * sizeof(s.type) >= 12 << 10 and 4 or 1)
    end
    swizzled.share_out(p, s, device, device.units)
    -- Four buffers leave room for a second group, if there is one and the tile is small.
    p.buffers = 6
    local shares_unit = shared.tile_count(p, s) > device.units and p.tile_m + p.tile_n < 256
    if shares_unit or swizzled.local_bytes(p, s, layout(p, s)) > device.local_array_bytes then p.buffers = 4 end
    return p
  end,
})
