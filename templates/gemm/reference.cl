$ local v = require("kwhet.vectors").new(s.type, s.side, device)
$ local T, S, V = v.scalar, v.stored, v.name
kernel void gemm(${T} alpha, global const ${S} *a, global const ${S} *b, ${T} beta, global ${S} *c,
                 ulong m, ulong n, ulong k) {
  const ulong across = (n + ${s.side - 1}) / ${s.side}, down = (m + ${s.side - 1}) / ${s.side};
  const ulong left = get_global_id(0) % across * ${s.side}, top = get_global_id(0) / across % down * ${s.side};
  const ulong matrix = get_global_id(0) / across / down;
  a += matrix * m * k;
  b += matrix * k * n;
  c += matrix * m * n;
  ${V} sums[${s.side}] = {0};
  for (ulong i = 0; i < k; i++) {
    ${V} terms;
$ for j = 0, s.side - 1 do
$   local col = ("min(left + %d, n - 1)"):format(j)
    ${s.side > 1 and ("terms.s%x"):format(j) or "terms"} = ${v:read("b", s.transb == "no" and "i * n + " .. col or col .. " * k + i")};
$ end
    for (uint r = 0; r < ${s.side}; r++) {
      const ulong row = min(top + r, m - 1);
      sums[r] += ${v:read("a", s.transa == "no" and "row * k + i" or "i * m + row")} * terms;
    }
  }
  for (ulong row = top; row < min(top + ${s.side}, m); row++) {
    for (ulong col = left; col < min(left + ${s.side}, n); col++) {
      const ${T} sum = ((${T} *)&sums[row - top])[col - left];
      ${v:write("c", "row * n + col", ("(alpha == 0 ? 0 : alpha * sum) + (beta == 0 ? 0 : beta * %s)"):format(v:read("c", "row * n + col")))}
    }
  }
}
