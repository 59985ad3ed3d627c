$ local common, vectors = require("shared").pieces(p, s), require "kwhet.vectors"
$ local v, T = vectors.new(s.type, p.vector, device), ctype(s.type)
$ -- Positions are as wide as the values, so that one comparison selects both.
$ local position_type = s.type == "f64" and "i64" or "i32"
$ local positions = vectors.new(position_type, p.vector, device)
$
$ local function step(count)
#pragma unroll 1
  for (; j + ${count * v.width} <= length; j += ${count * v.width}) {
$   for byte = 0, p.prefetch > 0 and count * v.width * sizeof(s.type) - 1 or -1, 64 do
    __builtin_prefetch(a + j + ${(p.prefetch + byte) // sizeof(s.type)});
$   end
$   for u = 0, count - 1 do
    in = ${v:load("a", u == 0 and "j" or "j + " .. u * v.width)};
    nans${v.width} |= in != in;
    at${v.width} = in ${common.beats} best${v.width} ? next : at${v.width};
    best${v.width} = in ${common.beats} best${v.width} ? in : best${v.width};
    next += ${v.width};
$   end
  }
$ end
$
$ -- Keeps the best of each lane, then folds the lanes in halves.
$ local function vector_scan()
  ${v.name} in, best${v.width} = ${common.worst};
  ${positions.name} nans${v.width} = 0, at${v.width} = 0, next = ${positions:build(function(i) return i end)};
  uint j = 0;
$   step(p.unroll)
$   if p.unroll > 1 then step(1) end

$   local width = v.width
$   while width > 1 do
$     local best, at, half = "best" .. width, "at" .. width, width // 2
  const ${ctype(position_type, half)} upper${half} =
      (${best}.hi ${common.beats} ${best}.lo) | ((${best}.hi == ${best}.lo) & (${at}.hi < ${at}.lo));
  const ${ctype(s.type, half)} best${half} = upper${half} ? ${best}.hi : ${best}.lo;
  const ${ctype(position_type, half)} at${half} = upper${half} ? ${at}.hi : ${at}.lo;
  const ${ctype(position_type, half)} nans${half} = nans${width}.hi | nans${width}.lo;
$     width = half
$   end
  ${T} best = best1;
  uint at = at1;

  // NaN is rare, so a piece that has one is simply scanned again.
  if (nans1) {
    best = ${common.worst};
    at = j = 0;
  }
$ end
$
$ local function scan(kernel, vectorised)
${common.head(kernel, "get_global_id(0)")}
  if (length == 0) return;
$   if vectorised then
$     vector_scan()
$   else
  ${T} best = ${common.worst};
  uint at = 0, j = 0;
$   end
#pragma unroll 1
  for (; j < length; j++) consider(&best, &at, a[j], j);
  ${common.store(kernel)}
}
$ end
${v:declaration()}

${common.consider_function}

$ scan(s.split and "scan_pieces" or "argmin", true)
$ if s.split then

$   scan("scan_results", false)
$ end
