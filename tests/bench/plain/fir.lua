return {
  name = "plain_fir",
  shape = { dim("n"), dim("taps") },
  args = function(s)
    return { input("x", "f32", { s.n }), input("h", "f32", { s.taps }), output("y", "f32", { s.n }) }
  end,
  defines = function(_, s) return { TAPS = s.taps } end,
  source = file "fir.cl",
  launch = function(_, s) return { { kernel = "fir", args = { "x", "h", "y" }, items = { s.n } } } end,
}
