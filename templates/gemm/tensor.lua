local numbers = require "kwhet.numbers"
local shared = require "shared"
local tiles = require "tiles"

local function group(p) return 32 * (p.tile_m // p.warp_m) * (p.tile_n // p.warp_n) end

-- What spreads a warp's reads over all banks.
local function padding(p, s, along_k) return along_k and s.type == "f32" and (p.tile_k > 8 and 8 or 0) or 4 end

-- Only the largest tile keeps f64 from waiting for the cache, and only compute capability 9.0 has room for that.
local function f64_default(s, device)
  local is_roomy = device.local_array_bytes > device.local_bytes
  local sides = { 32, 64, is_roomy and 128 or nil }
  local p = { tile_m = numbers.at_most(sides, 2 * s.m - 1), tile_n = numbers.at_most(sides, 2 * s.n - 1) }
  local most_parts = math.max(s.k // 512, 1)
  shared.shrink_tile(p, s, device, 64, math.min(most_parts, 4))
  p.warp_m, p.warp_n, p.tile_k, p.lookahead = 32, p.tile_m * p.tile_n > 64 * 128 and 64 or 32, 16, true
  tiles.default(p, s, device, group(p))
  local count = shared.tile_count(p, s)
  p.buffers, p.split = is_roomy and 3 or 2, shared.split_for(s, count, math.min(device.units, count * most_parts))
  return p
end

return tiles.algorithm(file "tensor.cl", group, padding, {
  name = "tensor",
  summary = [[like `tiled`, with tensor cores doing the products; for `f64` and TF32 on NVIDIA's cards from compute
    capability 8.0]],
  params = tiles.params(
    param("warp_m", { 32, 64 }, "rows of c that 32 items keep"),
    param("warp_n", { 32, 64 }, "columns of c that 32 items keep")
  ),
  constraints = {
    function(_, s, device) return sizeof(s.type) > 2 and shared.allows_tensor_cores(s, device) end,
    function(p) return p.warp_m <= p.tile_m and p.warp_n <= p.tile_n end,
    -- The sums take at most half of a warp's registers, and of a group's.
    function(p, s)
      return p.warp_m * p.warp_n * sizeof(s.type) <= 16 << 10 and p.tile_m * p.tile_n * sizeof(s.type) <= 128 << 10
    end,
    function(p) return not p.lookahead or p.tile_k > 8 end,
  },
  default = function(s, device)
    if s.type == "f64" then return f64_default(s, device) end
    local is_large = tiles.is_large(s, device)
    local p = { tile_k = 8, tile_n = numbers.at_most({ 32, 64, 128 }, 2 * s.n - 1) }
    p.tile_m = numbers.at_most({ 32, 64, is_large and 128 or nil }, 2 * s.m - 1)
    p.warp_m, p.warp_n = p.tile_m == 128 and 64 or 32, p.tile_n == 128 and 64 or 32
    tiles.default(p, s, device, group(p))
    p.buffers, p.pack = 4, is_large and tiles.packing(s, device, false) or "none"
    return p
  end,
})
