$ local common, groups = require("shared").pieces(s, device), require "kwhet.groups"
$ local vectors = require "kwhet.vectors"
$ local wide = vectors.new(s.type, p.vector, device, s.aligned)
$ local T = wide.scalar
$
$ local function step(v, count, stride)
  for (; j + ${(count - 1) * stride + v.width} <= length; j += ${count * stride}) {
$   for u = 0, count - 1 do
    const ${v.name} v${u} = ${v:load("a", u == 0 and "j" or "j + " .. u * stride)};
$   end
$   for u = 0, count - 1 do
$     for i = 0, v.width - 1 do
    consider(&best, &at, ${v:lane("v" .. u, i)}, ${u + i == 0 and "j" or "j + " .. u * stride + i});
$     end
$   end
  }
$ end
$
$ local function scan(kernel, group, lanes, v, unroll)
${common.head(groups.kernel(group, device), kernel, "get_global_id(0)" .. (lanes > 1 and " / " .. lanes or ""))}
  ${T} best = ${common.worst};
  uint at = 0, j = ${lanes == 1 and 0 or ("get_local_id(0) %% %d * %d"):format(lanes, v.width)};
#pragma unroll 1
$   step(v, unroll, lanes * v.width)
$   if unroll > 1 then
#pragma unroll 1
$     step(v, 1, lanes * v.width)
$   end
$   if v.width > 1 and not s.aligned then
  for (; j < length; j++) consider(&best, &at, ${v:read("a", "j")}, j);
$   end

$   local fields, merge = { { T, "best" }, { "uint", "at" } }, "merge(&best, &at, other_best, other_at);"
  ${groups.reduce { size = group, lanes = lanes, fields = fields, merge = merge, exchange = p.exchange }}
  if (length > 0${lanes > 1 and (" && get_local_id(0) %% %d == 0"):format(lanes) or ""}) {
    ${common.store(kernel)}
  }
}
$ end
${wide:declaration()}

${common.consider_function}

$ if s.lanes > 1 or s.split then
// Like consider, for a value that may come before the best as well as after it.
void merge(${T} *best, uint *at, ${T} value, uint position) {
  const bool ties = value == *best || (value != value && *best != *best);
  if (!ties) {
    consider(best, at, value, position);
  } else if (position < *at) {
    *best = value;
    *at = position;
  }
}

$ end
$ scan(s.split and "scan_pieces" or "argmin", s.group, s.lanes, wide, p.unroll)
$ if s.split then

$   scan("scan_results", s.second_group, s.second_group, vectors.new(s.type, 1, device), 1)
$ end
