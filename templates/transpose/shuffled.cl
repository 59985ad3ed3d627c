$ local v = require("kwhet.vectors").new(require("kwhet.numbers").bits_type(s.type), p.vector, device)
$ local lda, ldout = require("shared").pitches(s)
$ local T, W, size = v.scalar, p.vector, sizeof(s.type)
$
$ -- Turns a square round by swapping ever smaller blocks. Within 16 bytes it interleaves rows
$ -- instead, which is one instruction on every CPU.
$ local function square()
$   local names, part = {}, math.min(W, 16 // size)
$   for i = 0, W - 1 do
$     names[i] = "row" .. i
const ${v.name} ${names[i]} = ${v:load("from", i .. " * " .. lda)};
$   end
$   local gap = W // 2
$   while gap > 0 do
$     local before = table.move(names, 0, W - 1, 0, {})
$     for i = 0, W - 1 do
$       names[i] = ("by%d_%d"):format(gap, i)
$       local function swapped(k) return v:lane(before[i & ~gap | k & gap], k & ~gap | i & gap) end
$       local function interleaved(k)
$         return v:lane(before[i & ~gap | k % 2 * gap], k // part * part + (i & gap) // gap * part // 2 + k % part // 2)
$       end
const ${v.name} ${names[i]} = ${v:build(gap < part and interleaved or swapped)};
$     end
$     gap = gap // 2
$   end
$   for i = 0, W - 1 do
turned[band][c + ${i}] = ${names[i]};
$   end
$ end
${v:declaration()}

${require("shared").head(p, s, "kernel void")}
  local ${v.name} turned[${p.tile_rows // W}][${p.tile_cols + p.padding}];
  const uint bands = height / ${W}, squared = width - width % ${W};

  for (uint band = 0; band < bands; band++) {
    for (uint c = 0; c < squared; c += ${W}) {
      global const ${T} *const from = a + band * ${W} * ${lda} + c;
$ if p.prefetch > 0 then
      if (c % ${64 // size} == 0) {
        // Past the end of this band comes the next.
        global const ${T} *const soon = from + ${p.prefetch // size} + (c + ${p.prefetch // size} < width ? 0 : ${W} * ${lda} - width);
        for (uint k = 0; k < ${W}; k++) __builtin_prefetch(soon + k * ${lda}, 0, 2);
      }
$ end
      ${capture(square)}
    }
  }

  uint c = 0;
$ if p.store == "streamed" then
  if (height == ${p.tile_rows} && ((size_t)out | ${ldout} * ${size}) % 64 == 0) {
    for (; c < squared; c++) {
      for (uint band = 0; band < ${p.tile_rows // W}; band++) ${v:stream("out", ("c * %s + band * %d"):format(ldout, W), "turned[band][c]")}
    }
  }
$ end
  for (; c < squared; c++) {
$ if p.prefetch > 0 then
    for (uint k = 0; k < height + ${64 // size - 1}; k += ${64 // size}) __builtin_prefetch(out + (c + 4) * ${ldout} + k, 1);
$ end
    for (uint band = 0; band < bands; band++) ${v:store("out", ("c * %s + band * %d"):format(ldout, W), "turned[band][c]")}
    for (uint r = bands * ${W}; r < height; r++) out[c * ${ldout} + r] = a[r * ${lda} + c];
  }
  for (; c < width; c++) {
    for (uint r = 0; r < height; r++) out[c * ${ldout} + r] = a[r * ${lda} + c];
  }
}
