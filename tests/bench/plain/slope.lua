return {
  name = "plain_slope",
  shape = { dim("n"), dim("windows") },
  args = function(s)
    return {
      input("time", "f64", { s.n }),
      input("data", "f64", { s.n }),
      input("bounds", "i32", { s.windows, 2 }, { fill = indices(s.n) }),
      output("slope", "f64", { s.windows }),
    }
  end,
  source = file "slope.cl",
  launch = function(_, s)
    return { { kernel = "slope", args = { "time", "data", "bounds", "slope" }, items = { s.windows } } }
  end,
}
