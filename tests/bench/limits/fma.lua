local STEPS = 8192

return {
  name = "limit_fma",
  summary = "the rate of f32 multiply-adds, in independent chains",
  shape = { dim("n", { multiple = 3 << 14 }) },
  args = function(s) return { input("a", "f32", { s.n }), output("b", "f32", { s.n }) } end,
  work = function(s) return { flops = 2.0 * STEPS * s.n } end,
  params = {
    param("group", { 1, 128, 256 }),
    param("vector", { 1, 8, 16 }),
    param("chains", { 4, 6, 8, 12 }),
    param("unroll", { 4, 32, 128 }),
  },
  constraints = {
    function(p, _, device) return (p.group == 1) == device.is_cpu and (p.vector > 1) == device.is_cpu end,
  },
  default = function(_, device)
    if device.is_cpu then return { group = 1, vector = 8, chains = 12, unroll = 4 } end
    return { group = 256, vector = 1, chains = 8, unroll = 128 }
  end,
  source = [[
$ local V = ctype("f32", p.vector)
kernel void chains(global const ${V} *a, global ${V} *b, float factor, int steps) {
$ for c = 0, p.chains - 1 do
  ${V} x${c} = a[get_global_id(0) + ${c} * get_global_size(0)];
$ end
#pragma unroll 1
  for (int step = 0; step < steps; step += ${p.unroll}) {
$ for _ = 1, p.unroll do
$   for c = 0, p.chains - 1 do
    x${c} = fma(x${c}, (${V})factor, (${V})0.25f);
$   end
$ end
  }
$ for c = 0, p.chains - 1 do
  b[get_global_id(0) + ${c} * get_global_size(0)] = x${c};
$ end
}
]],
  launch = function(p, s)
    local args = { "a", "b", f32(0.9999), i32(STEPS) }
    return { { kernel = "chains", args = args, items = { s.n // (p.vector * p.chains) }, group = { p.group } } }
  end,
}
