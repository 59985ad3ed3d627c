local numbers = require "kwhet.numbers"
local shared = require "shared"

-- An infinity spoils exactly the outputs that it reaches, which shows a tap too many.
local function samples(s)
  return {
    edge = formula("random_below(8 * taps, 1) ? 2 * random(0) - 1 : INFINITY", { taps = s.taps }),
  }
end

return {
  name = "fir",
  summary = "an FIR filter: `y[i] = sum of h[k] * x[i-k]`, with zeros before the start",
  notes = {
    [[With `stream=yes` there is a last argument, the inout `history[channels, taps-1]`. It holds the samples before
      `x`, oldest first, and each call updates it. Start it at zero, and blocks of any length join seamlessly, also
      ones shorter than the filter.]],
    [[`taps` is built into the program, and `n` is not. Variants sum in different orders, so they differ by rounding.
      They are held to within `2 * taps` epsilons of the reference, on data from -1 to 1.]],
    [[With `type=c32` or `c64` the samples are complex, and `h` is real unless `coefficients=complex`. With `f16` and
      `bf16`, the sums are `f32`, and each output is rounded once.]],
  },
  scratch = "none.",

  shape = {
    dim("n"),
    dim("taps", { min = 1, max = 1 << 30 }),
    dim("channels", { default = 1 }),
    numbers.float_choice("f32", "f64", "c32", "c64"),
    choice("stream", { "no", "yes" }),
    choice("coefficients", { "real", "complex" }),
  },
  offsets = 16,
  accepts = function(s)
    return s.coefficients == "real" or shared.is_complex(s), "complex coefficients need type=c32 or type=c64"
  end,
  typical = { "n=1.2M,taps=58", "n=1Mi,taps=256" },
  args = function(s)
    -- Two orders of summing products of numbers below 1 differ by far less than this.
    local terms = s.taps * (s.coefficients == "complex" and 2 or 1)
    local rounding = numbers.tolerance(s.type, 2 * terms * numbers.epsilon(numbers.wide(s.type)))
    local args = {
      input("x", s.type, { s.channels, s.n }, samples(s)),
      input("h", shared.tap_type(s), { s.taps }),
      output("y", s.type, { s.channels, s.n }, { tolerance = rounding }),
    }
    if s.stream == "yes" then
      args[4] = inout("history", s.type, { s.channels, s.taps - 1 }, { tolerance = 0, repeatable = true })
    end
    return args
  end,
  work = function(s)
    local outputs = 1.0 * s.channels * s.n
    local products = s.coefficients == "complex" and 4 or shared.is_complex(s) and 2 or 1
    return { flops = 2 * products * outputs * s.taps, bytes = (2 * outputs + s.taps) * sizeof(s.type) }
  end,

  algorithms = { require "direct", require "staged" },
  default = function(s, device) return (device.is_gpu and s.n >= 512) and "staged" or "direct" end,

  reference = {
    specialize = {},
    source = file "reference.cl",
    launch = function(_, s)
      local sizes = { i64(s.n), i64(s.taps) }
      local filter = { kernel = "fir", args = shared.arguments(s, sizes), items = { s.n * s.channels } }
      if s.stream == "no" then return { filter } end
      return { filter, { kernel = "keep", args = { "x", "history", table.unpack(sizes) }, items = { s.channels } } }
    end,
  },
}
