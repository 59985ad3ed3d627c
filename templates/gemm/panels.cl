$ local shared, numbers, updates = require "shared", require "kwhet.numbers", require "kwhet.updates"
$ local blocks, vectors, size = require "kwhet.blocks", require "kwhet.vectors", numbers.wide_size(s.type)
$ local v, given = vectors.new(numbers.wide(s.type), p.vector, device), vectors.new(s.type, 1, device)
$ local T, S, V, W, line = v.scalar, given.stored, v.name, v.width, 64 // size
$ local fma, plus, ldc = numbers.multiply_add(device), numbers.plus, blocks.distance_name(s, "ldc", "n")
$ local a, b = table.unpack(shared.operands(s))
$ local side, sums = { m = p.rows, n = p.vectors * W }, require("kwhet.registers").new("sum", V, p.rows, p.vectors)
$
$ -- A piece is whatever lies together in the operand: a panel's rows, or eight rows of every panel.
$ local function pack_function(operand)
$   local outer, count = operand.outer, side[operand.outer]
// Writes panels[panel][k][${count}], with zeros past the edge.
void pack_${operand.name}(global const ${S} *restrict from, global ${T} *restrict panels, ulong ${outer}, ulong k, ulong piece${blocks.parameters(s, "ulong", operand.leading)}) {
$   if operand.along_k then
  const ulong first = piece * ${count}, start = 0, end = k;
  {
$   else
  const ulong start = piece * 8, end = min(start + 8, k);
  for (ulong first = 0; first < ${outer}; first += ${count}) {
$   end
    global ${T} *const to = panels + first * k;
    if (first + ${count} <= ${outer}) {
#pragma clang loop vectorize(disable)
      for (ulong i = start; i < end; i++) {
$   for j = 0, count - 1 do
        const ${T} x${j} = ${given:read("from", shared.position(operand, "(" .. plus("first", j) .. ")", "i"))};
$   end
$   for j = 0, count - 1 do
        to[i * ${count} + ${j}] = x${j};
$   end
      }
    } else {
      for (ulong i = start; i < end; i++) {
        for (uint j = 0; j < ${count}; j++) {
          to[i * ${count} + j] = first + j < ${outer} ? ${given:read("from", shared.position(operand, "(first + j)", "i"))} : 0;
        }
      }
    }
  }
}

$ end
$
$ local function terms(count)
$   for u = 0, count - 1 do
$     for name, width in pairs(p.prefetch > 0 and count == p.unroll and { a = side.m, b = side.n } or {}) do
$       for at = round_up(u * width, line), name ~= p.stays and (u + 1) * width - 1 or -1, line do
__builtin_prefetch(${name} + ${at + p.prefetch // size});
$       end
$     end
$     for j = 0, p.vectors - 1 do
b${j} = ${v:load("b", u * side.n + j * W)};
$     end
$     for i = 0, p.rows - 1 do
factor = a[${u * side.m + i}];
$       for j = 0, p.vectors - 1 do
sum${i}_${j} = ${fma}(factor, b${j}, sum${i}_${j});
$       end
$     end
$   end
$ end
${v:declaration()}

${shared.functions(s, device)}

${W > 1 and updates.vector_function(v) or ""}

$ for _, operand in ipairs(shared.operands(s)) do pack_function(operand) end
kernel void pack(global const ${S} *a, global const ${S} *b, global ${T} *a_panels, global ${T} *b_panels,
                 ulong m, ulong n, ulong k, ulong pieces${blocks.parameters(s, "ulong", "lda", "ldb")}) {
  const ulong matrix = get_global_id(0) / pieces, piece = get_global_id(0) % pieces;
  const ulong down = (m + ${side.m - 1}) / ${side.m}, across = (n + ${side.n - 1}) / ${side.n};
  const ulong of_a = ${a.along_k and "down" or "(k + 7) / 8"};
  if (piece < of_a) {
    pack_a(a + matrix * ${shared.matrix_pitch(s, a, "m * k")}, a_panels + matrix * down * ${side.m} * k, m, k, piece${s.dense and "" or ", lda"});
  } else {
    pack_b(b + matrix * ${shared.matrix_pitch(s, b, "n * k")}, b_panels + matrix * across * ${side.n} * k, n, k, piece - of_a${s.dense and "" or ", ldb"});
  }
}

// Updates a block of c, of which `height` rows and `width` columns exist, from `depth` terms.
void multiply(global const ${T} *restrict a, global const ${T} *restrict b, uint depth, global ${T} *restrict c,
              ulong n, ulong height, ulong width, ${T} alpha, ${T} beta) {
$ for i = 0, device.is_cpu and p.rows - 1 or -1 do
$   for at = 0, side.n - 1, line do
  __builtin_prefetch(c + ${i} * n + ${math.min(at + line, side.n) - 1}, 1, 2);
$   end
$ end
$ for j = 0, p.vectors - 1 do
  ${V} b${j};
$ end
  ${V} factor;
  ${sums:declare()}
#pragma unroll 1
  for (; depth >= ${p.unroll}; depth -= ${p.unroll}, a += ${p.unroll * side.m}, b += ${p.unroll * side.n}) {
    ${capture(terms, p.unroll)}
  }
$ if p.unroll > 1 then
#pragma unroll 1
  for (; depth > 0; depth--, a += ${side.m}, b += ${side.n}) {
    ${capture(terms, 1)}
  }
$ end

  if (height >= ${side.m} && width >= ${side.n}) {
$ for sum, i, j in sums:each() do
    update${W}(c + ${i} * n + ${j * W}, ${sum}, alpha, beta);
$ end
    return;
  }
  ${sums:spill("sums")}
  for (uint i = 0; i < min(height, ${side.m}UL); i++) {
    for (uint j = 0; j < min(width, ${side.n}UL); j++) update1(c + i * n + j, ((${T} *)sums[i])[j], alpha, beta);
  }
}

kernel void gemm(${T} alpha, global const ${T} *restrict a, global const ${T} *restrict b, ${T} beta,
                 global ${T} *restrict c, ulong m, ulong n, ulong k, uint tile_k, uint panels_m, uint panels_n${blocks.parameters(s, "ulong", "ldc")}) {
  const ulong tile_m = panels_m * ${side.m}, tile_n = panels_n * ${side.n};
  const ulong down = (m + tile_m - 1) / tile_m, across = (n + tile_n - 1) / tile_n;
  const ulong tile = get_global_id(0), matrix = tile / across / down;
  const ulong top = tile % down * tile_m, left = tile / down % across * tile_n;
  a += matrix * ((m + ${side.m - 1}) / ${side.m} * ${side.m}) * k;
  b += matrix * ((n + ${side.n - 1}) / ${side.n} * ${side.n}) * k;
  c += matrix * m * ${ldc};
$ local over_rows = ("for (ulong row = top; row < min(top + tile_m, m); row += %d) {"):format(side.m)
$ local over_cols = ("for (ulong col = left; col < min(left + tile_n, n); col += %d) {"):format(side.n)
  for (ulong first = 0; first < k; first += tile_k) {
    const uint depth = min(k - first, (ulong)tile_k);
    ${p.stays == "a" and over_rows or over_cols}
      ${p.stays == "a" and over_cols or over_rows}
        multiply(a + row * k + first * ${side.m}, b + col * k + first * ${side.n}, depth, c + row * ${ldc} + col, ${ldc},
                 m - row, n - col, alpha, first == 0 ? beta : 1);
      }
    }
  }
}
