local numbers = require "kwhet.numbers"
local shared = require "shared"
local swizzled = require "swizzled"

local SIDES, WARP_SIDES, BUFFERS = numbers.doubling(16, 256), { 16, 32, 64 }, { 2, 3, 4, 6, 8 }

local function layout(p) return { tile_k = p.tile_k, warp_m = p.warp_m, warp_n = p.warp_n } end

local function warps(p) return (p.tile_m // p.warp_m) * (p.tile_n // p.warp_n) end

return swizzled.algorithm(file "mma.cl", layout, {
  name = "mma",
  summary = [[each 32 items read fragments of the tiles from local memory, and tensor cores multiply them; for `f16` and
    `bf16` on NVIDIA's cards from compute capability 8.0]],
  params = {
    param("tile_m", SIDES, "rows of c that a group makes"),
    param("tile_n", SIDES, "columns of c that a group makes"),
    param("tile_k", { 32, 64 }, "terms that pass through local memory at a time"),
    param("warp_m", WARP_SIDES, "rows of c that 32 items keep"),
    param("warp_n", WARP_SIDES, "columns of c that 32 items keep"),
    param("buffers", BUFFERS, "sets of tiles in local memory"),
    shared.band,
    shared.split,
  },
  constraints = {
    function(_, s, device) return sizeof(s.type) == 2 and shared.allows_tensor_cores(s, device) end,
    function(p) return p.warp_m <= p.tile_m and p.warp_n <= p.tile_n and p.tile_m * p.tile_n <= 32768 end,
    -- More warps would leave an item too few registers for its sums and fragments.
    function(p) return warps(p) <= 8 end,
    -- Each copy on its way takes a register.
    function(p) return (p.tile_m + p.tile_n) * p.tile_k <= 16 * 8 * 32 * warps(p) end,
    function(p, s) return p.tile_m < 2 * math.max(s.m, 16) and p.tile_n < 2 * math.max(s.n, 16) end,
  },
  default = function(s, device)
    local p = { tile_k = 64, buffers = 4 }
    p.tile_m = numbers.at_most(SIDES, math.min(2 * s.m - 1, 128))
    p.tile_n = numbers.at_most(SIDES, math.min(2 * s.n - 1, 128))
    shared.shrink_tile(p, s, device, 64, 1)
    p.warp_m, p.warp_n = math.min(p.tile_m, 64), math.min(p.tile_n, 64)
    while warps(p) < 4 and p.warp_m * p.warp_n > 256 do
      local side = p.warp_n >= p.warp_m and "warp_n" or "warp_m"
      p[side] = p[side] // 2
    end
    -- Two groups should fit on a compute unit.
    local room = math.min(device.local_array_bytes, 96 << 10)
    if swizzled.local_bytes(p, s, layout(p)) > room then p.tile_k = 32 end
    while p.buffers > 2 and swizzled.local_bytes(p, s, layout(p)) > room do p.buffers = p.buffers - 1 end
    swizzled.share_out(p, s, device, 2 * device.units)
    return p
  end,
})
