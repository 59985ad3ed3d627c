local numbers = require "kwhet.numbers"

-- Rows of infinities, rows with a few NaNs, and ties in all the rest.
local HARD_ROWS = [[
  random_at(i / cols, 1) < 0.1f ? INFINITY :
  random_at(i / cols, 1) < 0.2f ? -INFINITY :
  random_at(i / cols, 1) < 0.5f && random_below(cols, 2) < 2 ? NAN : random_below(cols / 3 + 1, 0)]]

-- A row's extreme is near zero, where floats are dense enough for each long row to have its own.
local function rows(s)
  local factor = (s.op == "min" and "" or "-") .. (s.type == "f16" and "0x1p15f * " or "")
  local fill = formula(factor .. "(random(0) + 0x1p-24f * random(1))")
  return { fill = fill, edge = formula(HARD_ROWS, { cols = s.cols }), leading = "lda" }
end

return {
  name = "argmin",
  summary = "the least (or greatest) value of each row, and where it first occurs",
  notes = { "As in NumPy, the first of equal values wins, and the first NaN beats everything." },
  scratch = "an index and a value for each tile, if rows are cut; under 1% of `a`.",

  shape = {
    dim("rows"),
    dim("cols", { min = 1 }),
    numbers.float_choice("f64", "f32"),
    choice("op", { "min", "max" }),
    leading("lda"),
  },
  offsets = 32,
  typical = { "rows=4096,cols=4096", "rows=1Mi,cols=16", "rows=16,cols=1Mi" },
  args = function(s)
    return {
      input("a", s.type, { s.rows, s.cols }, rows(s)),
      output("index", "i64", { s.rows }),
      output("value", s.type, { s.rows }, { tolerance = 0 }),
    }
  end,
  work = function(s) return { bytes = s.rows * ((s.cols + 1.0) * sizeof(s.type) + 8) } end,

  algorithms = { require "serial", require "team" },
  default = function(_, device) return device.is_cpu and "serial" or "team" end,

  reference = {
    specialize = {},
    source = file "reference.cl",
    launch = function(_, s)
      return { { kernel = "argmin", args = { "a", "index", "value", i64(s.cols) }, items = { s.rows } } }
    end,
  },
}
