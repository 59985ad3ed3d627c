local numbers = require "kwhet.numbers"
local shared = require "shared"
local updates = require "kwhet.updates"

return {
  name = "gemv",
  summary = "a matrix times a vector: `y = alpha * a * x + beta * y`",
  notes = {
    [[With `trans=yes`, `a` is the same but its transpose is used, so the vectors are `x[m]` and `y[n]`. With `beta`
      zero, what `y` held is ignored, NaN included, and with `alpha` zero so are `a` and `x`. With `f16` and `bf16`,
      the scalars and the sums are `f32`, and each element of `y` is rounded once.]],
  },
  scratch = [[with `split`, a copy of `y` for each part; at most a sixteenth of `a`. With `f16` and `bf16` those are in
    `f32`, and there is always one.]],

  shape = { dim("m"), dim("n"), numbers.float_choice("f32", "f64"), choice("trans", { "no", "yes" }), leading("lda") },
  offsets = 32,
  typical = { "m=4096,n=4096", "m=4096,n=4096,trans=yes" },
  args = function(s)
    local terms, outputs = shared.sizes(s)
    local wide, a = numbers.wide(s.type), updates.operand(terms)
    a.leading = "lda"
    -- On data from -1 to 1, two orders of summing differ by far less than this.
    local beta, y = updates.options(numbers.tolerance(s.type, 4 * (terms + 4) * numbers.epsilon(wide)))
    return {
      scalar("alpha", wide),
      input("a", s.type, { s.m, s.n }, a),
      input("x", s.type, { terms }),
      scalar("beta", wide, beta),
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
    source = file "reference.cl",
    launch = function(_, s)
      local args = { "alpha", "a", "x", "beta", "y", u64(s.m), u64(s.n) }
      return { { kernel = "gemv", args = args, items = { (select(2, shared.sizes(s))) } } }
    end,
  },
}
