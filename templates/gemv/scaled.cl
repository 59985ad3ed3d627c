$ local v, fma = require("kwhet.vectors").new(s.type, p.vector, device), require("kwhet.numbers").multiply_add(device)
$ local T, W, ahead = v.scalar, p.vector, p.prefetch // sizeof(s.type)
$ local lda = require("shared").pitch(s)
$
$ local function step(count)
for (; row + ${count} <= end; row += ${count}) {
$   for u = 0, count - 1 do
  global const ${v.stored} *const a${u} = a + (row + ${u}) * ${lda} + left;
  const ${T} x${u} = ${v:read("x", "row + " .. u)};
$   end
  uint j = 0;
#pragma unroll 1
  for (; j + ${W} <= width; j += ${W}) {
$   if ahead > 0 then
    // Past the end of these rows come the next ones.
    const ulong soon = j + ${ahead} + (j + ${ahead} < width ? 0 : ${count} * ${lda} - width);
$   end
    ${v.name} sum = sums[j / ${W}];
$   for u = 0, count - 1 do
    ${ahead > 0 and ("__builtin_prefetch(a%d + soon);"):format(u) or ""}
    sum = ${fma}(${v:load("a" .. u, "j")}, (${v.name})x${u}, sum);
$   end
    sums[j / ${W}] = sum;
  }
  for (; j < width; j++) {
$   for u = 0, count - 1 do
    single[j] += ${v:read("a" .. u, "j")} * x${u};
$   end
  }
}
$ end
${v:declaration()}

${require("kwhet.updates").functions(s.type, device)}

${require("shared").head(s, device, 1)}
  local ${v.name} sums[${p.tile // W}];
  local ${T} *const single = (local ${T} *)sums;
  const ulong part = get_global_id(0) % parts, left = get_global_id(0) / parts * ${p.tile};
  const ulong end = min((part + 1) * span, m);
  const uint width = min(n - left, ${p.tile}UL);
  for (uint j = 0; j < width; j += ${W}) sums[j / ${W}] = 0;
  ulong row = part * span;
  ${capture(step, p.unroll)}
  ${p.unroll > 1 and capture(step, 1) or ""}
  for (uint j = 0; j < width; j++) update1(y + part * n + left + j, single[j], alpha, beta);
}
