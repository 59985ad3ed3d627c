local numbers = require "kwhet.numbers"
local repack = require "repack"
local shared = require "shared"
local tiles = require "tiles"
local updates = require "kwhet.updates"

-- On data from -1 to 1, two orders of summing differ by far less than the first term.
local function tolerance(s)
  local shortened = s.math == "tf32" and s.type == "f32"
  local absolute = 4 * (s.k + 4) * numbers.epsilon(numbers.wide(s.type))
  return numbers.tolerance(s.type, absolute + (shortened and 3 * 2 ^ -10 * math.sqrt(s.k) or 0))
end

-- The side of the square that an item of the reference makes. One element at a time takes a CPU minutes.
local function reference_side(s, device) return device.is_cpu and math.min(s.m, s.n) >= 4 and 16 or 1 end

-- The compute capabilities of the cards that multiply f64 faster on their tensor cores.
local FAST_IN_F64 = { [80] = true, [90] = true, [100] = true }

-- The algorithm for tensor cores that suits a shape, if any does.
local function tensor_core_default(s, device)
  local least, most, has_wgmma = math.min(s.m, s.n), math.max(s.m, s.n), device.compute_capability == 90
  if sizeof(s.type) == 2 then
    local is_tiny = least < 8 and most < 64
    return repack.pays(s, device) and not is_tiny and (has_wgmma and least > 32 and "wgmma" or "mma")
  end
  if tiles.is_small(s, device) or s.type == "f64" and not FAST_IN_F64[device.compute_capability] then return false end
  local is_wide = s.n > 128 or s.n >= 16 and not repack.is_needed(s, device, shared.operands(s)[1])
  if s.type == "f32" and has_wgmma and repack.pays(s, device) and s.m > 128 and is_wide then return "wgmma" end
  return least > 32 and "tensor"
end

return {
  name = "gemm",
  summary = "matrix products: `c = alpha * a * b + beta * c`",
  notes = {
    [[With `transa=yes` the first matrix is `a[batch, k, m]`, and with `transb=yes` the second is `b[batch, n, k]`.
      With `beta` zero, what `c` held is ignored, NaN included, and with `alpha` zero so are `a` and `b`. The
      matrices of a batch follow one another, with a leading dimension after every row. With `f16` and `bf16`, the
      scalars and the sums are `f32`, and each element of `c` is rounded once.]],
    [[`math=exact` uses the full precision of `type`. NVIDIA's tensor cores, from compute capability 8.0, keep that for
      `f64`, `f16` and `bf16`, except that they round sums in `f32` towards zero. The other two values allow them for
      `f32`, and are the same as `exact` elsewhere. `tf32` rounds each operand to 11 significant bits.
      `tf32x3` splits each into two such numbers and takes three products, which is about as accurate as `exact`,
      except that an infinite operand, or one within 0.03% of the largest `f32`, gives NaN. The manual's page on
      performance has the measured error of each.]],
  },
  scratch = [[a padded copy of each operand that is packed, and with `split` a copy of `c` for each part. Those
    copies of `c` are together no larger than `a` and `b`, or 32 MiB. With `f16` and `bf16`, all are in `f32` and
    there is always a copy of `c`, except in `mma` and `wgmma`. With `tf32x3`, `wgmma` makes two copies of `b`.]],

  shape = {
    dim("m"),
    dim("n"),
    dim("k"),
    dim("batch", { default = 1 }),
    numbers.float_choice("f32", "f64"),
    choice("transa", { "no", "yes" }),
    choice("transb", { "no", "yes" }),
    choice("math", { "exact", "tf32x3", "tf32" }),
    leading("lda"),
    leading("ldb"),
    leading("ldc"),
  },
  offsets = 16,
  typical = { "m=1024,n=1024,k=1024" },
  args = function(s)
    local beta, c = updates.options(tolerance(s))
    local a, b = updates.operand(s.k), updates.operand(s.k)
    a.leading, b.leading, c.leading = "lda", "ldb", "ldc"
    return {
      scalar("alpha", numbers.wide(s.type)),
      input("a", s.type, s.transa == "no" and { s.batch, s.m, s.k } or { s.batch, s.k, s.m }, a),
      input("b", s.type, s.transb == "no" and { s.batch, s.k, s.n } or { s.batch, s.n, s.k }, b),
      scalar("beta", numbers.wide(s.type), beta),
      inout("c", s.type, { s.batch, s.m, s.n }, c),
    }
  end,
  work = function(s)
    local m, n, k = 1.0 * s.m, 1.0 * s.n, 1.0 * s.k
    return { flops = 2 * m * n * k * s.batch, bytes = (m * k + k * n + m * n) * s.batch * sizeof(s.type) }
  end,

  algorithms = {
    require "direct", require "panels", require "tiled", require "tensor", require "mma", require "wgmma",
  },
  default = function(s, device)
    local is_wide = s.m >= 4 and s.n >= 8 or s.n >= 64 and s.transb == "no"
    if device.is_cpu then return is_wide and "panels" or "direct" end
    local on_tensor_cores = shared.allows_tensor_cores(s, device) and tensor_core_default(s, device)
    if on_tensor_cores then return on_tensor_cores end
    local least, most = math.min(s.m, s.n), math.max(s.m, s.n)
    local is_short_row = s.n >= 64 and s.transb == "no" and tiles.is_small(s, device)
    if least < 4 and not is_short_row or most < 24 or device.max_group < 256 then return "direct" end
    -- Teams that share k need no second launch.
    if device.is_gpu and most <= 64 and 1.0 * s.m * s.n * s.batch <= 16 * device.units and s.k <= 8192 then
      return "direct"
    end
    return "tiled"
  end,

  reference = {
    specialize = function(_, s, device) return { side = reference_side(s, device) } end,
    source = file "reference.cl",
    launch = function(_, s, device)
      local args = { "alpha", "a", "b", "beta", "c", u64(s.m), u64(s.n), u64(s.k) }
      local side = reference_side(s, device)
      local count = s.batch * ceil_div(s.m, side) * ceil_div(s.n, side)
      return { { kernel = "gemm", args = args, items = { count }, group = device.is_cpu and { 1 } or nil } }
    end,
  },
}
