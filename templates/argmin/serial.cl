$ local common, vectors = require("shared").pieces(s, device), require "kwhet.vectors"
$ local v, wide = vectors.new(s.type, p.vector, device), require("kwhet.numbers").wide(s.type)
$ local T = v.scalar
$ -- Positions are as wide as the values, so that one comparison selects both.
$ local position_type = s.type == "f64" and "i64" or "i32"
$ local positions = vectors.new(position_type, p.vector, device)
$
$ -- The variables of stream 0 go on to be folded, and so are named by their width.
$ local function own(name, stream) return stream == 0 and name .. v.width or name .. "_" .. stream end
$
$ local function keep(stream, value, position)
$   local best, at = own("best", stream), own("at", stream)
    ${at} = ${value} ${common.beats} ${best} ? ${position} : ${at};
    ${best} = ${value} ${common.beats} ${best} ? ${value} : ${best};
$ end
$
$ local function step(count, streams, limit)
#pragma unroll 1
  for (; j + ${count * v.width} <= ${limit}; j += ${count * v.width}, next += ${count * v.width}) {
$   local ahead = "j + " .. p.prefetch // sizeof(s.type)
$   if p.prefetch > 0 and limit == "stretch" then
    // Past its end, a stretch goes on in the same stretch of the next piece.
    const uint ahead = ${ahead} + (${ahead} < stretch ? 0 : length - stretch);
$     ahead = "ahead"
$   end
$   for stream = 0, streams - 1 do
$     local from, by_step = stream == 0 and "a" or "a_" .. stream, p.track == "step" and count > 1
$     for byte = 0, p.prefetch > 0 and count * v.width * sizeof(s.type) - 1 or -1, 64 do
    __builtin_prefetch(${from} + ${ahead}${byte > 0 and " + " .. byte // sizeof(s.type) or ""});
$     end
$     for u = 0, count - 1 do
$       local name = by_step and u > 0 and "other" or "in"
    ${name} = ${v:load(from, u == 0 and "j" or "j + " .. u * v.width)};
    nans${v.width} |= ${name} != ${name};
$       if not by_step then
$         keep(stream, "in", u == 0 and "next" or "next + " .. u * v.width)
$       elseif u > 0 then
    in = other ${common.beats} in ? other : in;
$       end
$     end
$     if by_step then keep(stream, "in", "next") end
$   end
  }
$ end
$
$ local function open_streams(offset)
$   for stream = 1, p.streams - 1 do
  global const ${v.stored} *const a_${stream} = a + ${offset(stream)};
  ${v.name} best_${stream} = ${common.worst};
  ${positions.name} at_${stream} = 0;
$   end
$ end
$
$ -- Scans equal stretches of the piece side by side, which keeps more of memory's time busy.
$ local function scan_streams()
$   local best, at, unit = own("best", 0), own("at", 0), p.unroll * v.width
  const uint stretch = length / ${p.streams * unit} * ${unit};
$   open_streams(function(stream) return stream .. " * stretch" end)
$   step(p.unroll, p.streams, "stretch")
$   for stream = 1, p.streams - 1 do
  ${at} = best_${stream} ${common.beats} ${best} ? at_${stream} + (${positions.scalar})(${stream} * stretch) : ${at};
  ${best} = best_${stream} ${common.beats} ${best} ? best_${stream} : ${best};
$   end
  j *= ${p.streams};
  next += (${positions.scalar})(j - stretch);
$ end
$
$ -- Folds a vector's lanes in halves, down to NAME1.
$ local function fold(type_name, name, beats)
$   local width = v.width
$   while width > 1 do
$     local whole = name .. width
$     width = width // 2
  const ${ctype(type_name, width)} ${name}${width} = ${whole}.hi ${beats} ${whole}.lo ? ${whole}.hi : ${whole}.lo;
$   end
$ end
$
$ local function open_lanes()
  ${v.name} in, ${p.track == "step" and "other, " or ""}best${v.width} = ${common.worst};
  ${positions.name} nans${v.width} = 0, at${v.width} = 0, next = ${positions:build(function(i) return i end)};
  uint j = 0;
$ end
$
$ -- Takes the vectors that are left, then the best of the lanes' best.
$ local function close_lanes()
$   if p.unroll * p.streams > 1 then step(1, 1, "length") end

$   fold(wide, "best", common.beats)
  // The first position of that value, or -1 if there was a NaN. Short rows cannot afford a branch.
$   local width = v.width
  const ${ctype("i32", width)} first${width} =
      convert_${ctype("i32", width)}(nans${width} ? (${positions.name})-1 : best${width} == best1 ? at${width} : (${positions.name})INT_MAX);
$   fold("i32", "first", "<")
  uint at = first1;

  // NaN is rare, so a piece that has one is simply scanned again.
  if (first1 < 0) at = j = 0;
$   if p.track == "step" then
  // So far `at` tells only the step that holds the best.
  for (at -= at % ${v.width}; j > 0 && ${v:read("a", "at")} != best1;) at++;
$   end
  ${T} best = ${v:read("a", "at")};
$ end
$
$ local function finish(kernel)
#pragma unroll 1
  for (; j < length; j++) consider(&best, &at, ${v:read("a", "j")}, j);
  ${common.store(kernel)}
$ end
$
$ local function scan(kernel, vectorised)
${common.head("kernel void", kernel, "get_global_id(0)")}
  if (length == 0) return;
$   if vectorised then
$     open_lanes()
$     if p.streams > 1 then scan_streams() else step(p.unroll, 1, "length") end
$     close_lanes()
$   else
  ${T} best = ${common.worst};
  uint at = 0, j = 0;
$   end
$   finish(kernel)
}
$ end
$
$ -- Each stream is a row, and the next item's streams go on where these stop. A NaN in one row has
$ -- the others scanned again too.
$ local function scan_rows()
$   local top = ("get_global_id(0) / %d * %d + get_global_id(0) %% %d"):format(p.gap, p.gap * p.streams, p.gap)
$   local function exists(stream) return ("piece + %d < rows"):format(stream * p.gap) end
${common.head("kernel void", "argmin", top)}
  if (length == 0) return;
$   open_lanes()
$   open_streams(function(stream) return ("(%s ? %dUL * %s : 0)"):format(exists(stream), stream * p.gap, common.lda) end)
$   step(p.unroll, p.streams, "length")
  const uint scanned = j;
  const ${positions.name} unscanned = next;
$   for stream = 0, p.streams - 1 do
$     if stream > 0 then
  if (!(${exists(stream)})) return;
  a = a_${stream};
  best${v.width} = best_${stream};
  at${v.width} = at_${stream};
  j = scanned;
  next = unscanned;
  index += ${p.gap};
  value += ${p.gap};
$     end
  {
  ${capture(close_lanes)}
  ${capture(finish, "argmin")}
  }
$   end
}
$ end
${v:declaration()}

${common.consider_function}

$ if p.gap > 1 then scan_rows() else scan(s.split and "scan_pieces" or "argmin", true) end
$ if s.split then

$   scan("scan_results", false)
$ end
