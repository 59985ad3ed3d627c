-- Rows of infinities, rows with a few NaNs, and ties in all the rest.
local HARD_ROWS = [[
  random_at(i / cols, 1) < 0.1f ? INFINITY :
  random_at(i / cols, 1) < 0.2f ? -INFINITY :
  random_at(i / cols, 1) < 0.5f && random_below(cols, 2) < 2 ? NAN : random_below(cols / 3 + 1, 0)]]

-- A row's extreme is near zero, where floats are dense enough for each long row to have its own.
local function rows(s)
  local fill = formula((s.op == "min" and "" or "-") .. "(random(0) + 0x1p-24f * random(1))")
  return { fill = fill, edge = formula(HARD_ROWS, { cols = s.cols }) }
end

return {
  name = "argmin",
  summary = "the least (or greatest) value of each row, and where it first occurs",
  notes = { "As in NumPy, the first of equal values wins, and the first NaN beats everything." },
  scratch = "an index and a value for each tile, if rows are cut; under 1% of `a`.",

  shape = {
    dim("rows"),
    dim("cols", { min = 1 }),
    choice("type", { "f64", "f32" }),
    choice("op", { "min", "max" }),
  },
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
    source = [[
$ local T = ctype(s.type)
kernel void argmin(global const ${T} *a, global long *index, global ${T} *value, long cols) {
  const size_t row = get_global_id(0);
  a += row * cols;
  ${T} best = a[0];
  long at = 0;
  for (long j = 1; j < cols; j++) {
    if (a[j] ${s.op == "min" and "<" or ">"} best || (isnan(a[j]) && !isnan(best))) {
      best = a[j];
      at = j;
    }
  }
  index[row] = at;
  value[row] = best;
}
]],
    launch = function(_, s)
      return { { kernel = "argmin", args = { "a", "index", "value", i64(s.cols) }, items = { s.rows } } }
    end,
  },
}
