$ local shared, numbers = require "shared", require "kwhet.numbers"
$ local v, fma = require("kwhet.vectors").new(s.type, p.vector, device), numbers.multiply_add(device)
$ local T, width, layout = v.scalar, p.vectors * p.vector, shared.layout(s)
$ local sums = require("kwhet.registers").new("sum", v.name, p.item_rows, p.vectors)
$ local function load(r, x) return v:load("from", numbers.plus(("%d * %s + j"):format(r, layout.lda), x * v.width)) end
${v:declaration()}

${shared.head(s, device, { group = p.group, tile = "get_global_id(0)", height = p.item_rows, width = width })}
  const long first_row = top - ${s.frows // 2}, first_col = left - ${s.fcols // 2};
  if (first_row < 0 || first_row + ${p.item_rows + s.frows - 1} > rows || first_col < 0 || first_col + ${width + s.fcols - 1} > cols) {
    for (long r = 0; r < min(rows - top, ${p.item_rows}L); r++) {
      for (long c = 0; c < min(cols - left, ${width}L); c++) {
        ${T} sum = 0;
#pragma unroll 1
        for (long i = 0; i < ${s.frows}; i++) {
          for (long j = 0; j < ${s.fcols}; j++) {
            sum = ${fma}(${v:read("filter", "i * " .. s.fcols .. " + j")}, pixel(${layout.image}, first_row + r + i, first_col + c + j), sum);
          }
        }
        ${v:write("out", "(top + r) * " .. layout.ldout .. " + left + c", "sum")}
      }
    }
    return;
  }

  global const ${v.stored} *from = image + first_row * ${layout.lda} + first_col;
  ${shared.block { p = p, s = s, v = v, sums = sums, fma = fma, pitch = layout.lda, load = load, columns_unrolled = device.is_cpu and 1 or 8 }}
$ for sum, r, x in sums:each() do
  ${v:store("out", numbers.plus(("(top + %d) * %s + left"):format(r, layout.ldout), x * v.width), sum)}
$ end
}
