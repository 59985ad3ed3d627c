$ local vectors, plus, steps = require "kwhet.vectors", require("kwhet.numbers").plus, require("kwhet.copies").steps
$ local moved, lda, ldout = require("kwhet.numbers").bits_type(s.type), require("shared").pitches(s)
$ local from = vectors.new(moved, p.vector, device, s.aligned_in)
$ local to = vectors.new(moved, p.vector, device, s.aligned_out)
$ local W, count = p.vector, p.tile_rows * p.tile_cols // (p.vector * p.group)
$ local of_a = { lines = p.tile_rows, length = p.tile_cols, width = W, group = p.group, access = p.access }
$ local of_out = { lines = p.tile_cols, length = p.tile_rows, width = W, group = p.group, access = p.access }
${from:declaration()}

${require("shared").head(p, s, require("kwhet.groups").kernel(p.group, device))}
  local ${from.scalar} tile[${p.tile_rows}][${p.tile_cols + p.padding}];
  const bool whole = height == ${p.tile_rows} && width == ${p.tile_cols};
  const uint first = get_local_id(0) * ${p.access == "strided" and W or count * W};

  const uint r = first / ${p.tile_cols}, c = first % ${p.tile_cols};
$ for u = 0, count - 1 do
  ${from.name} in${u};
$ end
  if (whole) {
$ for u, row, col in steps(of_a, "r", "c") do
    in${u} = ${from:load("a", ("(%s) * %s + %s"):format(row, lda, col))};
$ end
  } else {
$ for u, row, col in steps(of_a, "r", "c") do
$   for i = 0, W - 1 do
    ${from:lane("in" .. u, i)} = ${row} < height && ${plus(col, i)} < width ? a[(${row}) * ${lda} + ${plus(col, i)}] : 0;
$   end
$ end
  }
$ for u, row, col in steps(of_a, "r", "c") do
$   for i = 0, W - 1 do
  tile[${row}][${plus(col, i)}] = ${from:lane("in" .. u, i)};
$   end
$ end
  barrier(CLK_LOCAL_MEM_FENCE);

  const uint x = first / ${p.tile_rows}, y = first % ${p.tile_rows};
  if (whole) {
$ for _, col, row in steps(of_out, "x", "y") do
$   local value = to:build(function(i) return ("tile[%s][%s]"):format(plus(row, i), col) end)
    ${to:store("out", ("(%s) * %s + %s"):format(col, ldout, row), value)}
$ end
  } else {
$ for _, col, row in steps(of_out, "x", "y") do
$   for i = 0, W - 1 do
    if (${col} < width && ${plus(row, i)} < height) out[(${col}) * ${ldout} + ${plus(row, i)}] = tile[${plus(row, i)}][${col}];
$   end
$ end
  }
}
