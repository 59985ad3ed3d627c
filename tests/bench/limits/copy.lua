local streaming = require "streaming"

return {
  name = "limit_copy",
  summary = "copy bandwidth",
  shape = streaming.shape,
  args = function(s) return { input("a", "u32", { s.n }), output("b", "u32", { s.n }) } end,
  work = function(s) return { bytes = 8 * s.n } end,
  params = streaming.params(param("bypass_cache", { false, true })),
  constraints = {
    function(p, _, device) return device.is_cpu or not p.bypass_cache end,
    table.unpack(streaming.constraints),
  },
  default = streaming.default,
  source = [[
$ local V = ctype("u32", p.vector)
kernel void copy(global const ${V} *restrict a, global ${V} *restrict b) {
  size_t i = get_group_id(0) * ${p.group * p.unroll * p.steps} + get_local_id(0);
  for (int step = 0; step < ${p.steps}; step++, i += ${p.group * p.unroll}) {
$ for u = 0, p.unroll - 1 do
$   if p.prefetch > 0 and u * p.vector % 16 == 0 then
    __builtin_prefetch(a + i + ${u + p.prefetch // (4 * p.vector)});
$   end
    const ${V} v${u} = a[i + ${u * p.group}];
$ end
$ for u = 0, p.unroll - 1 do
$   if p.bypass_cache then
    __builtin_nontemporal_store(v${u}, b + i + ${u * p.group});
$   else
    b[i + ${u * p.group}] = v${u};
$   end
$ end
  }
}
]],
  launch = streaming.launcher("copy", { "a", "b" }),
}
