local groups = require "kwhet.groups"
local shared = require "shared"

-- Unix timestamps about a millisecond apart, and data on a large offset.
local TIME = "1.7e9 + (i + 0.5 * random(0)) * 1e-3"
local DATA = "1e6 + random(0)"
-- Where long windows would keep the reference busy for minutes, only one in `every` is long.
local function with_width(text) return (text:gsub("WIDTH", "(i / 2 %% every ? 512 : width)")) end
local SLIDING = with_width [[
  i % 2 == 0 ? i / 2 * n / windows :
  min(n - 1, (long)(i / 2 * n / windows) + WIDTH / 2 + random_below(WIDTH + 1, 0) - 1)]]

-- Time that stands still for a while, and samples that must spoil only the windows that hold them.
local HARD_TIME = "random_below(16 * width, 1) == 0 ? INFINITY : i / 8 % 64 == 0 ? 1.7e9 + i / 8 * 8e-3 : " .. TIME
local HARD_DATA = "random_below(8 * width, 1) == 0 ? NAN : " .. DATA
-- Windows in no order, of which some are empty, some stick out, and a few are long.
local HARD_BOUNDS = with_width [[
  min((long)INT_MAX, (long)(random_at(i & ~1UL, 0) * (n + 2.0f)) - 1 + (long)(i % 2 * random(1) * random(2) *
  (random_below(100, 3) ? 2.0f : 40.0f) * WIDTH) - (long)(i % 2))]]

return {
  name = "slope",
  summary = "the least-squares slope of data against time, in each of many windows",
  notes = {
    [[Window `w` holds the samples from `bounds[w, 0]` to `bounds[w, 1]`, both included. Windows may come in any
      order and have any length; `width` is their usual length, and only guides the choice of a variant. The slope
      is NaN for fewer than two samples, constant time, a sample that is not finite, or bounds outside the data.]],
    [[A slope depends only on its window's samples, and is within `1e-9 * deviation(data) / deviation(time)`, both
      the window's own, of the exact one. That holds while differences between samples are zero or between 1e-140
      and 1e140. Every sum is measured from a point among its own samples, and no range is subtracted from another.]],
  },
  scratch = [[none, except with `blocks`: 64 bytes for each `leaf` samples, and at most 1,728 for each `tile`. That is
    under 4 times `time` and `data`; the default for long windows takes 1.1 times on a GPU and 0.6 on a CPU.]],

  shape = { dim("n"), dim("windows"), dim("width", { default = 1000 }) },
  offsets = true,
  typical = { "n=1Mi,windows=1Mi", "n=1Mi,windows=1Mi,width=16" },
  args = function(s)
    local width = math.max(1, math.min(s.width, s.n))
    local every = math.ceil(1.0 * width * math.max(s.windows, 1) / (1.0 * shared.long * s.windows + (1 << 28)))
    local sizes = { n = shared.reachable(s), windows = s.windows, width = width, every = every }
    -- On these samples, deviation(data) / deviation(time) is 1000 over a window's length.
    local tolerance = { absolute = 1e-9 * 1000 / (1.5 * math.min(width, 10000)), relative = 1e-9 }
    return {
      input("time", "f64", { s.n }, { fill = formula(TIME), edge = formula(HARD_TIME, sizes) }),
      input("data", "f64", { s.n }, { fill = formula(DATA), edge = formula(HARD_DATA, sizes) }),
      input("bounds", "i32", { s.windows, 2 }, { fill = formula(SLIDING, sizes), edge = formula(HARD_BOUNDS, sizes) }),
      output("slope", "f64", { s.windows }, { tolerance = tolerance }),
    }
  end,
  work = function(s) return { bytes = 16.0 * s.n + 16.0 * s.windows } end,

  algorithms = { require "direct", require "staged", require "team", require "blocks" },
  default = function(s, device)
    local width = math.min(s.width, s.n)
    local overlap, is_long = shared.overlap(s), width > shared.long
    local too_few = is_long and s.windows < device.units and overlap > (device.is_gpu and 1 / 32 or 1)
    local repeats = width > 64 and overlap > 4 and not shared.is_small(s, device)
    if (repeats or too_few) and shared.has_room(s, device) then return "blocks" end
    if device.is_gpu and width > 64 and width <= 512 and overlap > 4 and s.windows >= 100 * device.units then
      return "staged"
    end
    -- A team's merging would spill.
    if groups.registers(device) <= 64 then return width > 64 and shared.has_room(s, device) and "blocks" or "direct" end
    return device.is_gpu and (width > 64 or width >= 16 and overlap <= 4) and "team" or "direct"
  end,

  reference = {
    specialize = {},
    source = file "reference.cl",
    launch = function(_, s)
      return { { kernel = "slope", args = { "time", "data", "bounds", "slope", i64(s.n) }, items = { s.windows } } }
    end,
  },
}
