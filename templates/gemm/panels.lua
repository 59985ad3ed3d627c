local blocks = require "kwhet.blocks"
local groups = require "kwhet.groups"
local numbers = require "kwhet.numbers"
local shared = require "shared"
local vectors = require "kwhet.vectors"

local COUNTS = numbers.doubling(1, 64)

-- The sides of the block of c that stays in registers.
local function sides(p) return { m = p.rows, n = p.vectors * p.vector } end

local function tiles(p, s)
  return ceil_div(s.m, p.rows * p.panels_m), ceil_div(s.n, p.vectors * p.vector * p.panels_n)
end

return {
  name = "panels",
  summary = [[both operands are packed into thin panels, and one item multiplies those of a tile, keeping a block of c
    in vector registers; suits CPUs]],
  params = {
    param("rows", { 2, 3, 4, 6, 8, 12, 14 }, "rows of c in registers"),
    param("vectors", { 1, 2, 3, 4 }, "vectors of each row in registers"),
    param("vector", numbers.doubling(1, 16), "elements in a vector"),
    param("unroll", { 1, 2, 4, 8 }, "terms in a step"),
    param("tile_k", { 128, 256, 512, 1024, 2048 }, "terms that are summed before c is updated"),
    param("panels_m", COUNTS, "panels of a in a tile"),
    param("panels_n", COUNTS, "panels of b in a tile"),
    param("stays", { "b", "a" }, "the operand whose panel stays in the nearest cache"),
    param("prefetch", { 0, 256, 512, 1024 }, "bytes ahead that the panels are asked for"),
  },
  constraints = {
    function(_, _, device) return not device.is_gpu end,
    function(p, _, device) return p.prefetch == 0 or device.is_cpu end,
    function(p, s, device)
      local native = vectors.native_width(s.type, device)
      return p.vector == native or p.vector < native and p.vector * p.vectors >= s.n
    end,
    -- Enough sums to hide an instruction's latency, and no more than there are registers.
    function(p, _, device)
      local count = p.rows * p.vectors
      return count >= 8 and count <= (device.vector_bytes == 32 and 12 or 28)
    end,
    function(p, s) return p.tile_k == 128 or p.tile_k < 2 * s.k end,
    function(p, s, device)
      local longest = math.max(round_up(s.m, p.rows), round_up(s.n, p.vectors * p.vector))
      return 1.0 * longest * s.k * s.batch * numbers.wide_size(s.type) <= device.max_buffer_bytes
    end,
  },
  default = function(s, device)
    local p = { rows = 6, vectors = 2, vector = vectors.native_width(s.type, device), unroll = 4 }
    p.tile_k, p.panels_m, p.panels_n = numbers.at_most({ 128, 256, 512 }, 2 * s.k - 1), 16, 16
    while p.panels_m * p.panels_n > 4 do
      local down, across = tiles(p, s)
      if down * across * s.batch >= 8 * device.units then break end
      local larger = p.panels_m >= 2 * p.panels_n and "panels_m" or "panels_n"
      p[larger] = p[larger] // 2
    end
    return p
  end,

  specialize = {},
  source = file "panels.cl",
  launch = function(p, s, device)
    return shared.launches(s, device, math.min(s.k, 1), function(to, alpha, beta, ldc)
      local side, packed, pieces = sides(p), {}, 0
      for _, operand in ipairs(shared.operands(s)) do
        local padded = round_up(s[operand.outer], side[operand.outer])
        packed[operand.name] = scratch(operand.name, numbers.wide(s.type), s.batch * padded * s.k)
        pieces = pieces + (operand.along_k and padded // side[operand.outer] or ceil_div(s.k, 8))
      end
      local down, across = tiles(p, s)
      local m, n, k = u64(s.m), u64(s.n), u64(s.k)
      local args = { alpha, packed.a, packed.b, beta, to, m, n, k, u32(p.tile_k), u32(p.panels_m), u32(p.panels_n) }
      local a, b = table.unpack(shared.operands(s))
      local packing = { "a", "b", packed.a, packed.b, m, n, k, u64(pieces) }
      blocks.arguments(s, packing, shared.distance(s, a), shared.distance(s, b))
      return {
        groups.launch("pack", packing, s.batch * pieces, 1),
        groups.launch("gemm", blocks.arguments(s, args, ldc), s.batch * down * across, 1),
      }
    end)
  end,
}
