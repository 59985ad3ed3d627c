$ local v, plus = require("kwhet.vectors").new(s.type, p.vector, device), require("kwhet.numbers").plus
$ local T, W, depth, size = v.scalar, p.vector, p.vector * p.unroll, sizeof(s.type)
$
$ -- Turns square `u` round by swapping ever smaller blocks, and returns the names of its columns.
$ local function square(u)
$   local names = {}
$   for i = 0, W - 1 do
$     names[i] = "row" .. u * W + i
const ${v.name} ${names[i]} = ${v:load("from", u * W + i .. " * cols")};
$   end
$   local gap = W // 2
$   while gap > 0 do
$     local before = table.move(names, 0, W - 1, 0, {})
$     for i = 0, W - 1 do
$       names[i] = ("by%d_%d"):format(gap, u * W + i)
$       local function pick(k) return v:lane(before[i & ~gap | k & gap], k & ~gap | i & gap) end
const ${v.name} ${names[i]} = ${v:build(pick)};
$     end
$     gap = gap // 2
$   end
$   return names
$ end
$
$ local function strip(store)
for (; c + ${W} <= width; c += ${W}) {
  global const ${T} *const from = a + r * cols + c;
  global ${T} *const to = out + c * rows + r;
$   if p.prefetch > 0 then
  if (c % ${64 // size} == 0) {
    // Past the end of these rows come the next ones.
    const uint ahead = c + ${p.prefetch // size};
    global const ${T} *const soon = a + r * cols + (ahead < width ? ahead : ${depth} * cols + ahead - width);
    for (uint k = 0; k < ${depth}; k++) __builtin_prefetch(soon + k * cols, 0, 2);
  }
$   end
$   local columns = {}
$   for u = 0, p.unroll - 1 do
  ${capture(function() columns[u] = square(u) end)}
$   end
$   for i = 0, W - 1 do
$     for u = 0, p.unroll - 1 do
  ${store(v, "to", plus(i .. " * rows", u * W), columns[u][i])}
$     end
$   end
}
$ end
${v:declaration()}

${require("shared").head(p, s, "kernel void")}
  uint r = 0;
  for (; r + ${depth} <= height; r += ${depth}) {
    uint c = 0;
$ if p.store == "streamed" then
    if (((size_t)out | rows * ${size}) % 64 == 0) {
      ${capture(strip, v.stream)}
    }
$ end
    ${capture(strip, v.store)}
    for (; c < width; c++) {
      for (uint k = r; k < r + ${depth}; k++) out[c * rows + k] = a[k * cols + c];
    }
  }
  for (uint c = 0; r < height && c < width; c++) {
    for (uint k = r; k < height; k++) out[c * rows + k] = a[k * cols + c];
  }
}
