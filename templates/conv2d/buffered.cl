$ local shared, numbers = require "shared", require "kwhet.numbers"
$ local v, fma = require("kwhet.vectors").new(s.type, p.vector, device), numbers.multiply_add(device)
$ local T, W, width, halo = v.scalar, p.vector, p.vectors * p.vector, s.frows - 1
$ local layout, sums = shared.layout(s), require("kwhet.registers").new("sum", v.name, p.item_rows, p.vectors)
$ local lda, ldout = layout.lda, layout.ldout
$ local function load(r, x) return ("*(local const any_vector *)(from + %s)"):format(numbers.plus("j", r * s.pitch + x * W)) end
${v:declaration()}
typedef ${v.name} __attribute__((aligned(${numbers.wide_size(s.type)}))) any_vector;

${shared.head(s, device, { group = 1, tile = "get_global_id(0)", height = p.tile_rows, width = p.tile_cols })}
  local ${T} buffer[${(p.item_rows + halo) * s.pitch}] __attribute__((aligned(64)));
  const long first_col = left - ${s.fcols // 2};
  const int height = min(rows - top, ${p.tile_rows}L), width = min(cols - left, ${p.tile_cols}L);
  // The buffer's columns from `inside` to `outside` are in the image.
  const int length = (width + ${width - 1}) / ${width} * ${width} + ${s.fcols - 1};
  const int inside = max(-first_col, 0L), outside = min(cols - first_col, (long)length);

  for (int y = 0; y < height; y += ${p.item_rows}) {
    for (int r = 0; r < ${p.item_rows + halo}; r++) {
      local ${T} *const to = buffer + r * ${s.pitch};
      const long row = top + y + r - ${s.frows // 2};
      int x = 0;
      if (row >= 0 && row < rows) {
        for (; x < inside; x++) to[x] = pixel(${layout.image}, row, first_col + x);
#pragma unroll 4
        for (; x + ${W} <= outside; x += ${W}) *(local any_vector *)(to + x) = ${v:load("image", "row * " .. lda .. " + first_col + x")};
      }
#pragma unroll 1
      for (; x < length; x++) to[x] = pixel(${layout.image}, row, first_col + x);
    }

    for (int x = 0; x < width; x += ${width}) {
      global ${v.stored} *const to = out + (top + y) * ${ldout} + left + x;
$ for r = 0, p.prefetch and p.item_rows - 1 or -1 do
$   for at = 0, width - 1, 64 // sizeof(s.type) do
      __builtin_prefetch(image + (top + y + ${p.item_rows + halo - s.frows // 2 + r}) * ${lda} + left + x + ${at}, 0, 2);
      __builtin_prefetch(to + ${r} * ${ldout} + ${at + 4 * width}, 1);
$   end
$ end
      local const ${T} *from = buffer + x;
      ${shared.block { p = p, s = s, v = v, sums = sums, fma = fma, pitch = s.pitch, load = load, columns_unrolled = 1 }}
      if (y + ${p.item_rows} <= height && x + ${width} <= width) {
$ for sum, r, x in sums:each() do
        ${v:store("to", numbers.plus(r .. " * " .. ldout, x * W), sum)}
$ end
        continue;
      }
      ${sums:spill("sums")}
      for (int r = 0; r < min(height - y, ${p.item_rows}); r++) {
        for (int c = 0; c < min(width - x, ${width}); c++) ${v:write("to", "r * " .. ldout .. " + c", "((" .. T .. " *)sums[r])[c]")}
      }
    }
  }
}
