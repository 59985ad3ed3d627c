$ local shared, groups, numbers = require "shared", require "kwhet.groups", require "kwhet.numbers"
$ local blocks, v = require "kwhet.blocks", require("kwhet.vectors").new(s.type, 1, device)
$ local S, ldc = v.stored, blocks.distance_name(s, "ldc", "n")
$ local T, fma, plus = v.scalar, numbers.multiply_add(device), numbers.plus
$ local a, b = table.unpack(shared.operands(s))
$ local sums = require("kwhet.registers").new("sum", T, p.item_m, p.item_n)
${shared.functions(s, device)}

${groups.kernel(p.group, device)} gemm(${T} alpha, global const ${S} *restrict a, global const ${S} *restrict b, ${T} beta,
          global ${T} *restrict c, ulong m, ulong n, ulong k, ulong batch, ulong span, uint parts${blocks.parameters(s, "ulong", "lda", "ldb", "ldc")}) {
  const ulong across = (n + ${p.item_n - 1}) / ${p.item_n}, down = (m + ${p.item_m - 1}) / ${p.item_m};
  const ulong block = get_global_id(0) / ${p.lanes}, band = block / across, piece = band / down, matrix = piece / parts;
  const ulong left = (block - band * across) * ${p.item_n}, top = (band - piece * down) * ${p.item_m};
  const ulong first = (piece - matrix * parts) * span, end = matrix < batch ? min(first + span, k) : 0;
  const uint lane = get_local_id(0) % ${p.lanes};
  a += matrix * ${shared.matrix_pitch(s, a, "m * k")};
  b += matrix * ${shared.matrix_pitch(s, b, "k * n")};
$ for i = 0, p.item_m - 1 do
  const ulong row${i} = min(${plus("top", i)}, m - 1);
$ end
$ for j = 0, p.item_n - 1 do
  const ulong col${j} = min(${plus("left", j)}, n - 1);
$ end
  ${sums:declare()}
#pragma unroll ${p.unroll}
  for (ulong i = first + lane; i < end; i += ${p.lanes}) {
$ for i = 0, p.item_m - 1 do
    const ${T} a${i} = ${v:read("a", shared.position(a, "row" .. i, "i"))};
$ end
$ for j = 0, p.item_n - 1 do
    const ${T} b${j} = ${v:read("b", shared.position(b, "col" .. j, "i"))};
$   for i = 0, p.item_m - 1 do
    sum${i}_${j} = ${fma}(a${i}, b${j}, sum${i}_${j});
$   end
$ end
  }

  ${groups.add(T, sums.names, p)}
  if (matrix >= batch || lane > 0) return;
  c += (piece * m + top) * ${ldc} + left;
$ for sum, i, j in sums:each() do
  if (${plus("top", i)} < m && ${plus("left", j)} < n) update1(${plus(i == 0 and "c" or "c + " .. i .. " * " .. ldc, j)}, ${sum}, alpha, beta);
$ end
}
