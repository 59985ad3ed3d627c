$ local shared = require "shared"
$ local v = require("kwhet.vectors").new("f64", p.leaf, device, require("kwhet.blocks").may_align(s, device))
$ local narrow = math.min(device.is_cpu and 4 or 1, p.leaf)
$ local leaves, B, L = p.tile // p.leaf, p.tile, p.leaf
$ local own = leaves // p.lanes
${shared.summary(device, { stride = 1, vector = narrow, unroll = 1 })}

${narrow < L and v:declaration() or ""}

// The sums of a leaf's samples `from` to `to`. The last whole leaf stands in for any beyond it,
// and no window is made from such a sum.
double4 leaf_sums(global const double *time, global const double *data, uint leaf, uint n, uint from, uint to,
                  double2 origin) {
  const uint j = min(leaf, n / ${L} - 1) * ${L};
  const ${v.name} t = ${v:load("time", "j")};
  const ${v.name} y = ${v:load("data", "j")};
$ if device.is_cpu then
  const ${ctype("i64", L)} place = (${ctype("i64", L)})(${table.concat({ 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15 }, ", ", 1, L)});
  const ${ctype("i64", L)} counts = place >= (long)from & place <= (long)to;
  const ${v.name} t${L} = counts ? t - origin.x : 0, y${L} = counts ? y - origin.y : 0;
  const ${v.name} tt${L} = t${L} * t${L}, ty${L} = t${L} * y${L};
$   for shift = 1, math.log(L, 2) do
$     local half = L >> shift
$     for _, name in ipairs { "t", "y", "tt", "ty" } do
  const ${ctype("f64", half)} ${name}${half} = ${name}${2 * half}.lo + ${name}${2 * half}.hi;
$     end
$   end
  return (double4)(t1, y1, tt1, ty1);
$ else
  double4 sums = 0;
$   for i = 0, L - 1 do
  const bool counts${i} = from <= ${i} && ${i} <= to;
  sums += terms(counts${i} ? ${v:lane("t", i)} : origin.x, counts${i} ? ${v:lane("y", i)} : origin.y, origin);
$   end
  return sums;
$ end
}

// For each leaf, `before` sums the block's earlier leaves from its first sample, and `after` its
// later leaves from its last. `rising` and `falling` both get the whole block's summary.
${require("kwhet.groups").kernel(p.group, device)} summarise_blocks(global const double *restrict time, global const double *restrict data,
                             global double4 *restrict before, global double4 *restrict after,
                             global summary *restrict rising, global summary *restrict falling, uint n,
                             uint blocks) {
  const uint block = get_global_id(0) / ${p.lanes}, first_leaf = get_global_id(0) * ${own};
  const uint start = min(block, blocks - 1) * ${B}, stop = min(start + ${B - 1}, n - 1);
  const double2 front = (double2)(time[start], data[start]), back = (double2)(time[stop], data[stop]);
  double4 earlier = 0, later = 0;
$ if p.lanes > 1 then

  // Halves, because neighbouring double4s would share banks.
  local double2 staged[4][${p.group}];
  const uint item = get_local_id(0), lane = item % ${p.lanes};
  for (uint leaf = first_leaf; leaf < first_leaf + ${own}; leaf++) {
    earlier += leaf_sums(time, data, leaf, n, 0, ${L - 1}, front);
    later += leaf_sums(time, data, leaf, n, 0, ${L - 1}, back);
  }
$   local function exchange(gap, operator)
staged[0][item] = earlier.lo;
staged[1][item] = earlier.hi;
staged[2][item] = later.lo;
staged[3][item] = later.hi;
barrier(CLK_LOCAL_MEM_FENCE);
earlier ${operator} lane >= ${gap} ? (double4)(staged[0][item - ${gap}], staged[1][item - ${gap}]) : 0;
later ${operator} lane + ${gap} < ${p.lanes} ? (double4)(staged[2][item + ${gap}], staged[3][item + ${gap}]) : 0;
$   end
  for (uint gap = 1; gap < ${p.lanes}; gap *= 2) {
    ${capture(exchange, "gap", "+=")}
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  ${capture(exchange, 1, "=")}
$ end

  if (block >= blocks) return;
  for (uint k = 0; k < ${own}; k++) {
    const uint up = first_leaf + k, down = first_leaf + ${own - 1} - k;
    before[up] = earlier;
    after[down] = later;
    earlier += leaf_sums(time, data, up, n, 0, ${L - 1}, front);
    later += leaf_sums(time, data, down, n, 0, ${L - 1}, back);
  }
  const summary whole = summary_of(earlier, front, ${B});
  ${p.lanes > 1 and "if (lane == " .. p.lanes - 1 .. ") " or ""}rising[block] = falling[block] = whole;
}

// At each level, blocks are in aligned runs of 2^level. `rising` covers a run from its start up to
// a block, and `falling` from a block to its end. Where two runs meet to make one of the next
// level, `spans` keeps for each block what lies from it to the meeting point.
kernel void widen(global summary *rising, global summary *falling, global summary *spans, uint blocks,
                  uint level) {
  const uint block = get_global_id(0), meeting = (block >> level | 1) << level;
  if (block >= blocks) return;
  global summary *const own = block >= meeting ? rising + block : falling + block;
  const summary span = *own;
  spans[(ulong)level * blocks + block] = span;
  if (meeting < blocks) *own = merge(span, block >= meeting ? rising[meeting - 1] : falling[meeting]);
}

$ local more = ", global const double4 *restrict before,\n                  "
$   .. "global const double4 *restrict after, global const summary *restrict spans, uint blocks"
${shared.head(p, s, device, "get_global_id(0)", more)}
  if (window >= windows) return;
  if (!valid || lo / ${B} == hi / ${B}) {
    result[window] = valid ? slope_of(summarise(time, data, lo, hi)) : NAN;
    return;
  }

  // Both origins are samples of the window, since it crosses from one block to another.
  const uint back = lo | ${B - 1}, front = hi & ~${B - 1}u;
  const double2 head_origin = (double2)(time[back], data[back]), tail_origin = (double2)(time[front], data[front]);
  const double4 head = after[lo / ${L}] + leaf_sums(time, data, lo / ${L}, n, lo % ${L}, ${L - 1}, head_origin);
  double4 tail = before[hi / ${L}], end = leaf_sums(time, data, hi / ${L}, n, 0, hi % ${L}, tail_origin);
  if (hi / ${L} == n / ${L}) {
    end = 0;
#pragma unroll 1
    for (uint j = hi - hi % ${L}; j <= hi; j++) end += terms(time[j], data[j], tail_origin);
  }
  summary all = absorb(summary_of(head, head_origin, back - lo + 1), summary_of(tail + end, tail_origin, hi - front + 1));

  // The whole blocks in between are one span or two. The longer has a good part of the window's
  // samples, so its origin serves for all.
  const uint first = lo / ${B} + 1, last = hi / ${B} - 1;
  const uint level = first < last ? 31 - clz(first ^ last) : 0, meeting = last >> level << level;
  const bool first_longer = meeting - first > last - meeting;
  spans += (ulong)level * blocks;
  if (first <= last) all = absorb(spans[first_longer ? first : last], all);
  if (first < last) all = absorb(all, spans[first_longer ? last : first]);
  result[window] = slope_of(all);
}
