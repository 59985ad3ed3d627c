$ local groups, numbers, sweeps = require "kwhet.groups", require "kwhet.numbers", require "kwhet.sweeps"
$ local v, fma = require("kwhet.vectors").new(s.type, p.vector, device, s.aligned), numbers.multiply_add(device)
$ local T, sums, ahead = v.scalar, {}, {}
$ for i = 1, p.tile do sums[i], ahead[i] = "sum" .. i - 1, { name = "a" .. i - 1, size = sizeof(s.type) } end
$
$ -- With a gap, that many teams interleave their rows, and each goes on where the one before stopped.
$ local top = p.gap == 1 and "band * " .. p.tile or ("band / %d * %d + band %% %d"):format(p.gap, p.gap * p.tile, p.gap)
$ local function row(i) return numbers.plus("top", i * p.gap) end
$
$ local function step(offsets)
$   for u, offset in ipairs(offsets) do
const ${v.name} x${u} = ${v:load("x", offset)};
$     for i = 0, p.tile - 1 do
const ${v.name} in${i}_${u} = ${v:load("a" .. i, offset)};
$     end
$   end
$   for u in ipairs(offsets) do
$     for i = 0, p.tile - 1 do
sums${i} = ${fma}(in${i}_${u}, x${u}, sums${i});
$     end
$   end
$ end
$ local function total()
$   for i = 0, p.tile - 1 do
${T} sum${i} = ${v:total("sums" .. i)};
$   end
$ end
$ local function tail()
$   for i = 0, p.tile - 1 do
sum${i} = ${fma}(${v:read("a" .. i, "j")}, ${v:read("x", "j")}, sum${i});
$   end
$ end
${v:declaration()}

${require("kwhet.updates").functions(s.type, device)}

${require("shared").head(s, device, p.group)}
  const ulong team = get_global_id(0) / ${p.lanes}, band = parts > 1 ? team / parts : team;
  const ulong part = team - band * parts, top = ${top}, first = part * span;
  const ulong length = top < m ? min(span, n - first) : 0;
  x += first;
$ for i = 0, p.tile - 1 do
  global const ${v.stored} *const a${i} = a + min(${row(i)}, m - 1) * ${require("shared").pitch(s)} + first;
  ${v.name} sums${i} = 0;
$ end
$ local loop = sweeps.loop {
$   p = p, lanes = p.lanes, lane = "get_local_id(0) % " .. p.lanes, ahead = ahead,
$   step = function(offsets) return capture(step, offsets) end, after = capture(total), tail = not s.aligned and capture(tail),
$ }
  ${loop}

  ${groups.add(T, sums, p)}
  ${p.lanes > 1 and ("if (get_local_id(0) %% %d > 0) return;"):format(p.lanes) or ""}
$ for i = 0, p.tile - 1 do
  if (${row(i)} < m) update1(y + part * m + ${row(i)}, sum${i}, alpha, beta);
$ end
}
