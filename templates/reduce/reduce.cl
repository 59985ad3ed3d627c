$ local folds, sweeps, vectors = require "kwhet.folds", require "kwhet.sweeps", require "kwhet.vectors"
$ local blocks, groups = require "kwhet.blocks", require "kwhet.groups"
$ local kind = s.op == "sumsq" and "sum" or s.op
$ -- Unsigned products are sure to wrap.
$ local given = kind == "sum" and ({ i32 = "u32", i64 = "u64" })[s.type] or s.type
$ local element = require("kwhet.numbers").wide(given)
$ local T, lda, more = ctype(element), blocks.distance_name(s, "lda", "cols"), blocks.parameters(s, "ulong", "lda")
$
$ local function sweep(from, q, lanes, squares)
$   local v = vectors.new(from, q.vector, device, s.aligned)
$   local f = folds.new(kind, "result", element, device.is_cpu and v.width or 1)
$   local function term(value) return squares and value .. " * " .. value or value end
$   local function step(offsets)
$     local terms = {}
$     for u, offset in ipairs(offsets) do
const ${v.name} in${u - 1} = ${v:load("a", offset)};
$       for i = 0, v.width - 1, f.width do
$         terms[#terms + 1] = term(f.width == 1 and v:lane("in" .. u - 1, i) or "in" .. u - 1)
$       end
$     end
${f:add(terms)}
$   end
$   local lane = "get_local_id(0) % " .. lanes
$   local loop = sweeps.loop {
$     p = q, lanes = lanes, lane = lane, ahead = { { name = "a", size = sizeof(from) } },
$     step = function(offsets) return capture(step, offsets) end, after = f:finish(), tail = f:include(term(v:read("a", "j"))),
$   }
  ${f:start()}
  ${loop}

  ${folds.across({ f }, p.group, lanes, p.exchange)}
  if (row < rows${lanes > 1 and " && " .. lane .. " == 0" or ""}) out[piece] = result;
$ end
$
$ local function whole_rows(kernel, from, q, lanes, squares)
${groups.kernel(p.group, device)} ${kernel}(global const ${ctype(from)} *restrict a, global ${T} *restrict out, ulong rows, ulong cols${more}) {
  const ulong piece = get_global_id(0)${lanes > 1 and " / " .. lanes or ""}, row = piece;
  const ulong length = row < rows ? cols : 0;
  a += row * ${lda};
$   sweep(from, q, lanes, squares)
}
$ end
${vectors.new(given, p.vector, device):declaration()}

$ if p.stages == 1 then
$   whole_rows("reduce_rows", given, p, p.lanes, s.op == "sumsq")
$ else
${groups.kernel(p.group, device)} reduce_tiles(global const ${ctype(given)} *restrict a, global ${T} *restrict out, ulong rows, ulong cols,
                         ulong parts${more}) {
  const ulong piece = get_global_id(0)${p.lanes > 1 and " / " .. p.lanes or ""}, row = piece / parts;
  const ulong first = (piece - row * parts) * ${p.tile};
  const ulong length = row < rows ? min(cols - first, (ulong)${p.tile}) : 0;
  a += row * ${lda} + first;
$   sweep(given, p, p.lanes, s.op == "sumsq")
}

$   whole_rows("reduce_results", element, { access = "strided", vector = 1, unroll = 4, streams = 1, prefetch = 0 }, s.second)
$ end
