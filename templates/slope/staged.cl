$ local shared, groups = require "shared", require "kwhet.groups"
$ local fields, merge = { { "uint4", "reach" } }, "reach = max(reach, other_reach);"
${shared.summary(device, { stride = 1, vector = 1, unroll = 1 })}

${shared.head(p, s, device, "get_global_id(0)")}
  local double2 samples[${p.tile}];

  // The group's first sample (inverted), its last, and its longest window.
  uint4 reach = valid ? (uint4)(~lo, hi, hi - lo, 0) : 0;
  ${groups.reduce { size = p.group, lanes = p.group, fields = fields, merge = merge }}
  barrier(CLK_LOCAL_MEM_FENCE);
  const uint first = ~reach_of[0].x, last = reach_of[0].y;
  const bool close = first < last && (last - first) / 4 <= reach_of[0].z + ${p.group};

  summary all = summarise(time, data, valid && !close ? lo : 1, valid && !close ? hi : 0);
  const uint tiles = close ? (last - first) / ${p.tile} + 1 : 0;
  for (uint tile = 0; tile < tiles; tile++) {
    const uint start = first + tile * ${p.tile}, stop = min(last, start + ${p.tile - 1});
    for (uint j = start + get_local_id(0); j <= stop; j += ${p.group}) {
      samples[j - start] = (double2)(time[j], data[j]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (valid && lo <= stop && hi >= start) {
      const uint from = max(lo, start) - start, to = min(hi, stop) - start;
      const double2 origin = samples[from];
      double4 sums = 0;
#pragma unroll ${p.unroll}
      for (uint j = from; j <= to; j++) sums += terms(samples[j].x, samples[j].y, origin);
      all = merge(all, summary_of(sums, origin, to - from + 1));
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (window < windows) result[window] = valid ? slope_of(all) : NAN;
}
