local streaming = require "streaming"

return {
  name = "limit_read",
  summary = "read bandwidth: the wrapping sum of an array",
  shape = streaming.shape,
  args = function(s) return { input("a", "u32", { s.n }), inout("total", "u32", { 1 }) } end,
  work = function(s) return { bytes = 4 * s.n } end,
  -- A CPU core can follow several streams at once.
  params = streaming.params(param("streams", { 1, 2, 4 })),
  constraints = {
    function(p, _, device) return p.streams == 1 or (device.is_cpu and p.steps * p.vector * p.unroll > 4096) end,
    table.unpack(streaming.constraints),
  },
  default = streaming.default,
  source = [[
$ local V, apart = ctype("u32", p.vector), p.group * p.unroll * p.steps // p.streams
kernel void sum(global const ${V} *restrict a, global uint *total) {
  a += get_group_id(0) * ${apart * p.streams} + get_local_id(0);
  ${V} sums = 0;
  for (int step = 0; step < ${p.steps // p.streams}; step++, a += ${p.group * p.unroll}) {
$ for stream = 0, p.streams - 1 do
$   for u = 0, p.unroll - 1 do
$     if p.prefetch > 0 and u * p.vector % 16 == 0 then
    __builtin_prefetch(a + ${stream * apart + u + p.prefetch // (4 * p.vector)});
$     end
    sums += a[${stream * apart + u * p.group}];
$   end
$ end
  }
  uint own = 0;
$ for i = 0, p.vector - 1 do
  own += sums.s${("%x"):format(i)};
$ end
$ local reduction = { size = p.group, lanes = p.group, fields = { { "uint", "own" } }, merge = "own += other_own;" }
  ${require("kwhet.groups").reduce(reduction)}
  if (get_local_id(0) == 0) atomic_add(total, own);
}
]],
  launch = streaming.launcher("sum", { "a", "total" }),
}
