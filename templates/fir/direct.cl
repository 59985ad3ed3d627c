$ local common = require("shared").pieces(s, device)
$ local v = require("kwhet.vectors").new(s.type, p.vector, device)
$ local T, S, V, span = v.scalar, v.stored, v.name, p.tile * p.vector
$ local taps, multiply_add = common.taps, common.multiply_add
$ local sums = require("kwhet.registers").new("sum", V, p.tile)
$
$ -- Applies `count` taps, from `h[first]` on. Taps that are a vector's width apart see the same
$ -- vectors of samples, one accumulator further on, so each such set of taps shares its loads.
$ local function apply(first, count)
    global const ${taps.stored} *weights = h + ${first}${taps.stored == S and "," or "; global const " .. S} *from = x + start - ${first};
$   for phase = 0, math.min(count, p.vector) - 1 do
$     local last = (count - 1 - phase) // p.vector
$     for t = 0, last do
    const ${v.is_complex and taps.scalar or V} h${phase + t * p.vector} = ${taps:read("weights", phase + t * p.vector)};
$     end
$     for at = -last, p.tile - 1 do
    in = ${v:load("from", at * p.vector - phase)};
$       for t = math.max(0, -at), math.min(last, p.tile - 1 - at) do
    sum${at + t} = ${multiply_add(v, "h" .. phase + t * p.vector, "in", "sum" .. at + t)};
$       end
$     end
$   end
$ end
${v:declaration()}

${common.sample_function}

// The outputs from i up to end, where the taps or the tile reach outside the signal.
void filter_edge(global const ${S} *x, global const ${taps.stored} *h, global ${S} *y,
                 ${s.remembers and "global const " .. S .. " *history, " or ""}long n, long i, long end) {
  while (i < end) {
$ if p.vector > 1 then
    if (i >= ${s.taps - 1} && i + ${p.vector} <= end) {
      ${V} sum = 0;
      for (int k = 0; k < ${s.taps}; k++) sum = ${multiply_add(v, (v.is_complex and "" or "(" .. V .. ")") .. taps:read("h", "k"), v:load("x", "i - k"), "sum")};
      ${v:store("y", "i", "sum")}
      i += ${p.vector};
      continue;
    }
$ end
    ${T} sum = 0;
    for (int k = 0; k < ${s.taps}; k++) sum = ${multiply_add(common.one, taps:read("h", "k"), common.sample("i - k"), "sum")};
    ${v:write("y", "i++", "sum")}
  }
}

${common.signature}
  ${common.find_channel("get_global_id(0)", span)}
$ if s.multichannel then
  if (channel >= channels) return;
$ end
  if (start < ${s.taps - 1} || start + ${span} > n) {
    filter_edge(x, h, y, ${s.remembers and "history, " or ""}n, start, min(start + ${span}, n));
    return;
  }

  ${V} in;
  ${sums:declare()}
$ local looped = s.taps // p.unroll * p.unroll
$ if looped > 0 then
#pragma unroll 1
  for (int k = 0; k < ${looped}; k += ${p.unroll}) {
$   apply("k", p.unroll)
  }
$ end
$ if s.taps > looped then
  {
$   apply(looped, s.taps - looped)
  }
$ end
$ for sum, j in sums:each() do
  ${v:store("y", "start + " .. j * p.vector, sum)}
$ end
}

${common.keep_kernel}
