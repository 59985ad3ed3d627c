return {
  name = "plain_argmin",
  shape = { dim("rows"), dim("cols") },
  args = function(s)
    local per_row = { s.rows }
    return { input("a", "f64", { s.rows, s.cols }), output("index", "i64", per_row), output("value", "f64", per_row) }
  end,
  source = file "argmin.cl",
  launch = function(_, s)
    return { { kernel = "argmin", args = { "a", "index", "value", i32(s.cols) }, items = { s.rows } } }
  end,
}
