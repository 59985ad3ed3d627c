-- fir.cl over the space that kernel_tuner_fir.py gives Kernel Tuner.
return {
  name = "tunable_fir",
  shape = { dim("n") },
  args = function(s)
    return { input("x", "f32", { s.n }), input("h", "f32", { 58 }), output("y", "f32", { s.n }, { tolerance = 1e-4 }) }
  end,
  params = { param("TILE", { 1, 2, 4, 8 }), param("VECTOR", { 1, 4, 8, 16 }), param("group", { 1, 16, 64, 256 }) },
  default = { TILE = 4, VECTOR = 8, group = 64 },
  defines = function(p) return { TAPS = 58, TILE = p.TILE, VECTOR = p.VECTOR } end,
  source = file "fir.cl",
  launch = function(p, s)
    local items = round_up(ceil_div(s.n, p.TILE * p.VECTOR), p.group)
    return { { kernel = "fir", args = { "x", "h", "y", i32(s.n) }, items = { items }, group = { p.group } } }
  end,
  reference = {
    source = [[
kernel void fir(global const float *x, global const float *h, global float *y) {
  const int i = get_global_id(0);
  float sum = 0;
  for (int k = 0; k < 58 && k <= i; k++) sum += h[k] * x[i - k];
  y[i] = sum;
}
]],
    launch = function(_, s) return { { kernel = "fir", args = { "x", "h", "y" }, items = { s.n } } } end,
  },
}
