$ local v, rows = require("kwhet.vectors").new(s.type, p.vector, device, s.aligned), {}
$
$ -- With a gap, that many teams interleave their rows, and each goes on where the one before stopped.
$ local top = p.gap == 1 and "band * " .. p.tile or ("band / %d * %d + band %% %d"):format(p.gap, p.gap * p.tile, p.gap)
$ local function row(i) return require("kwhet.numbers").plus("top", i * p.gap) end
${v:declaration()}

${require("kwhet.updates").functions(s.type, device)}

${require("shared").head(s, device, p.group)}
  const ulong team = get_global_id(0) / ${p.lanes}, band = parts > 1 ? team / parts : team;
  const ulong part = team - band * parts, top = ${top}, first = part * span;
  const ulong length = top < m ? min(span, n - first) : 0;
  x += first;
$ for i = 0, p.tile - 1 do
$   rows[i + 1] = "a" .. i
  global const ${v.stored} *const a${i} = a + min(${row(i)}, m - 1) * ${require("shared").pitch(s)} + first;
$ end
  ${require("kwhet.dots").sums(p, s, device, { v = v, rows = rows, vectors = { "x" }, has_tail = not s.aligned })}
  ${p.lanes > 1 and ("if (get_local_id(0) %% %d > 0) return;"):format(p.lanes) or ""}
$ for i = 0, p.tile - 1 do
  if (${row(i)} < m) update1(y + part * m + ${row(i)}, sum${i}, alpha, beta);
$ end
}
