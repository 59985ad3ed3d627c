$ local shared, groups, numbers = require "shared", require "kwhet.groups", require "kwhet.numbers"
$ local T, fma, plus = ctype(s.type), numbers.multiply_add(device), numbers.plus
$ local a, b = table.unpack(shared.operands(s))
$ local sums = {}
$ for i = 0, p.item_m - 1 do
$   for j = 0, p.item_n - 1 do sums[#sums + 1] = ("sum%d_%d"):format(i, j) end
$ end
${require("kwhet.updates").functions(s.type, device)}

${groups.kernel(p.group, device)} gemm(${T} alpha, global const ${T} *restrict a, global const ${T} *restrict b, ${T} beta,
          global ${T} *restrict c, ulong m, ulong n, ulong k, ulong batch, ulong span, uint parts) {
  const ulong across = (n + ${p.item_n - 1}) / ${p.item_n}, down = (m + ${p.item_m - 1}) / ${p.item_m};
  const ulong block = get_global_id(0) / ${p.lanes}, band = block / across, piece = band / down, matrix = piece / parts;
  const ulong left = (block - band * across) * ${p.item_n}, top = (band - piece * down) * ${p.item_m};
  const ulong first = (piece - matrix * parts) * span, end = matrix < batch ? min(first + span, k) : 0;
  const uint lane = get_local_id(0) % ${p.lanes};
  a += matrix * m * k;
  b += matrix * k * n;
$ for i = 0, p.item_m - 1 do
  const ulong row${i} = min(${plus("top", i)}, m - 1);
$ end
$ for j = 0, p.item_n - 1 do
  const ulong col${j} = min(${plus("left", j)}, n - 1);
$ end
  ${T} ${table.concat(sums, " = 0, ")} = 0;
#pragma unroll ${p.unroll}
  for (ulong i = first + lane; i < end; i += ${p.lanes}) {
$ for i = 0, p.item_m - 1 do
    const ${T} a${i} = a[${shared.position(a, "row" .. i, "i")}];
$ end
$ for j = 0, p.item_n - 1 do
    const ${T} b${j} = b[${shared.position(b, "col" .. j, "i")}];
$   for i = 0, p.item_m - 1 do
    sum${i}_${j} = ${fma}(a${i}, b${j}, sum${i}_${j});
$   end
$ end
  }

  ${groups.add(T, sums, p)}
  if (matrix >= batch || lane > 0) return;
  c += (piece * m + top) * n + left;
$ for i = 0, p.item_m - 1 do
$   for j = 0, p.item_n - 1 do
  if (${plus("top", i)} < m && ${plus("left", j)} < n) update1(${plus(i == 0 and "c" or "c + " .. i .. " * n", j)}, sum${i}_${j}, alpha, beta);
$   end
$ end
}
