local numbers = require "kwhet.numbers"
local shared = require "shared"

return {
  name = "conv2d",
  summary = "the correlation of an image with a filter, as `scipy.ndimage.correlate` does",
  notes = {
    [[`out[r, c]` is the sum of `filter[i, j] * image[r + i - frows / 2, c + j - fcols / 2]`, with the halves rounded
      down. Outside the image are zeros, or with `edge=clamp` the nearest pixel. The filter's size is built into the
      program, and the image's is not. With `f16` and `bf16`, the sums are `f32`, and each output is rounded once.]],
  },
  scratch = "none.",

  shape = {
    dim("rows"),
    dim("cols"),
    dim("frows", { min = 1, max = 1 << 30 }),
    dim("fcols", { min = 1, max = 1 << 30 }),
    numbers.float_choice("f32", "f64"),
    choice("edge", { "zero", "clamp" }),
    leading("lda"),
    leading("ldout"),
  },
  offsets = 16,
  typical = { "rows=2048,cols=2048,frows=3,fcols=3", "rows=2048,cols=2048,frows=7,fcols=7" },
  args = function(s)
    local taps = s.frows * s.fcols
    -- An infinity spoils exactly the outputs that it reaches, which shows a tap too many.
    local hard = formula("random_below(8 * taps, 1) ? 2 * random(0) - 1 : INFINITY", { taps = taps })
    local tolerance = numbers.tolerance(s.type, 2 * taps * numbers.epsilon(numbers.wide(s.type)))
    return {
      input("image", s.type, { s.rows, s.cols }, { leading = "lda", edge = hard }),
      input("filter", s.type, { s.frows, s.fcols }),
      output("out", s.type, { s.rows, s.cols }, { leading = "ldout", tolerance = tolerance }),
    }
  end,
  work = function(s)
    local pixels = 1.0 * s.rows * s.cols
    return { flops = 2 * pixels * s.frows * s.fcols, bytes = 2 * pixels * sizeof(s.type) }
  end,

  algorithms = { require "direct", require "buffered", require "staged" },
  default = function(s, device)
    if s.cols < 16 or not shared.halo_fits(s, device) then return "direct" end
    return device.is_cpu and "buffered" or "staged"
  end,

  reference = {
    specialize = {},
    source = file "reference.cl",
    launch = function(_, s)
      local args = { "image", "filter", "out", i64(s.rows), i64(s.cols), i64(s.frows), i64(s.fcols) }
      return { { kernel = "conv2d", args = args, items = { s.rows * s.cols } } }
    end,
  },
}
