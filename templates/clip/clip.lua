local pipeline = require "kwhet.pipeline"

-- A bell with a few outliers, on a grid, so that no rounding of a bound decides a count.
local BELL = [[
  (random_below(64, 0) + random_below(64, 1) + random_below(64, 2) + random_below(64, 3) - 126) /
  (random(4) < 0.01f ? 2.0f : 32.0f)]]
local HARD = "random(5) < 0.01f ? NAN : random(5) < 0.02f ? -INFINITY : 1e5f + " .. BELL

return pipeline.template {
  name = "clip",
  summary = "the mean and deviation of an array without its outliers, by sigma clipping",
  notes = {
    [[A pass takes the count, mean and population deviation of the finite values in a range, at first all of them,
      then narrows the range to within `sigmas` deviations of the mean. It stops after a pass whose count equals the
      last one's, or after `iterations` passes. `stats` is the last pass's mean and deviation, NaN if nothing is left.
      `counts` is its count and the number of passes. Sums are in `f64` where the device has it.]],
    [[Deviations are squared, so the distances between the values must be 0 or from 1e-150 to 1e+145. On a device
      without `f64`, that range is from 1e-18 to 1e+14, and the bounds are rounded to `f32`, which may decide a value
      right at one. Scale other data first.]],
  },
  scratch = "at most 64 bytes for each `tile` of `x`, and 4 for each element in variants that are not fused.",

  shape = { dim("n"), dim("iterations", { default = 16, min = 1, max = 1 << 31 }), choice("type", { "f32", "f64" }) },
  typical = { "n=4Mi" },
  offsets = 32,
  args = function(s)
    return {
      input("x", s.type, { s.n }, { fill = formula(BELL), edge = formula(HARD) }),
      scalar("sigmas", s.type, { fill = uniform(2.5, 3.5) }),
      output("stats", s.type, { 2 }),
      output("counts", "i64", { 2 }),
    }
  end,

  length = "n",
  passes = "iterations",
  stages = {
    pipeline.state("lo", "wide", "nextafter((wide)-INFINITY, (wide)0)"),
    pipeline.state("hi", "wide", "-lo"),
    pipeline.state("last_count", "i64", "-1"),

    pipeline.map("inside", "i32", "(lo <= x) & (x <= hi)"),
    pipeline.moments("kept", "wide", "x", "inside"),

    pipeline.stop("kept_count == last_count"),
    pipeline.set("last_count", "kept_count"),
    pipeline.set("lo", "fmax(lo, kept_mean - sigmas * kept_deviation)"),
    pipeline.set("hi", "fmin(hi, kept_mean + sigmas * kept_deviation)"),
    pipeline.result("stats", { "kept_mean", "kept_deviation" }),
    pipeline.result("counts", { "kept_count", "pass + 1" }),
  },
}
