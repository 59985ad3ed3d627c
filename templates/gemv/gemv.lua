local numbers = require "kwhet.numbers"
local shared = require "shared"
local updates = require "kwhet.updates"

return {
  name = "gemv",
  summary = "a matrix times a vector: `y = alpha * a * x + beta * y`",
  notes = {
    [[With `trans=yes`, `a` is the same but its transpose is used, so the vectors are `x[m]` and `y[n]`. With `beta`
      zero, what `y` held is ignored, NaN included, and with `alpha` zero so are `a` and `x`.]],
  },
  scratch = "with `split`, a copy of `y` for each part; at most a sixteenth of `a`.",

  shape = { dim("m"), dim("n"), choice("type", { "f32", "f64" }), choice("trans", { "no", "yes" }) },
  typical = { "m=4096,n=4096", "m=4096,n=4096,trans=yes" },
  args = function(s)
    local terms, outputs = shared.sizes(s)
    -- On data from -1 to 1, two orders of summing differ by far less than this.
    local beta, y = updates.options(4 * (terms + 4) * numbers.epsilon(s.type))
    return {
      scalar("alpha", s.type),
      input("a", s.type, { s.m, s.n }, updates.operand(terms)),
      input("x", s.type, { terms }),
      scalar("beta", s.type, beta),
      inout("y", s.type, { outputs }, y),
    }
  end,
  work = function(s) return { flops = 2.0 * s.m * s.n, bytes = (1.0 * s.m * s.n + s.m + s.n) * sizeof(s.type) } end,

  algorithms = { require "rows", require "columns", require "scaled" },
  default = function(s, device)
    if s.trans == "no" then return "rows" end
    return device.is_cpu and s.n >= 64 and "scaled" or "columns"
  end,

  reference = {
    specialize = {},
    source = [[
$ local T, straight = ctype(s.type), s.trans == "no"
kernel void gemv(${T} alpha, global const ${T} *a, global const ${T} *x, ${T} beta, global ${T} *y, ulong m, ulong n) {
  const ulong at = get_global_id(0);
  ${T} sum = 0;
  for (ulong j = 0; j < ${straight and "n" or "m"}; j++) sum += a[${straight and "at * n + j" or "j * n + at"}] * x[j];
  y[at] = (alpha == 0 ? 0 : alpha * sum) + (beta == 0 ? 0 : beta * y[at]);
}
]],
    launch = function(_, s)
      local args = { "alpha", "a", "x", "beta", "y", u64(s.m), u64(s.n) }
      return { { kernel = "gemv", args = args, items = { (select(2, shared.sizes(s))) } } }
    end,
  },
}
