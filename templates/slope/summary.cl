$ local v = require("kwhet.vectors").new("f64", loop.vector, device)
$ local step = loop.stride * v.width
${v:declaration()}

// Of some samples (t, y), each measured from an origin: in .lo the sums of t, y, t*t and t*y, in .s45
// the origin, and in .s6 the count. As a struct, NVIDIA's driver 580 would keep it on the stack.
typedef double8 summary;

summary summary_of(double4 sums, double2 origin, double count) {
  return (summary)(sums, origin, count, 0.0);
}

double4 terms(double t, double y, double2 origin) {
  t -= origin.x;
  y -= origin.y;
  return (double4)(t, y, t * t, t * y);
}

// `a` with the samples of `b` too. Digits are lost if a's origin is far from most of them.
summary absorb(summary a, summary b) {
  const double2 shift = b.s45 - a.s45, moved = b.s01 + b.s6 * shift;
  const double tt = b.s2 + shift.x * (b.s0 + moved.x), ty = b.s3 + shift.x * b.s1 + shift.y * moved.x;
  return summary_of(a.lo + (double4)(moved, tt, ty), a.s45, a.s6 + b.s6);
}

// Both, measured from their mean.
summary merge(summary a, summary b) {
  if (a.s6 == 0 || b.s6 == 0) return a.s6 == 0 ? b : a;
  const double2 total = a.s01 + b.s01 + b.s6 * (b.s45 - a.s45);
  return absorb(absorb(summary_of(0, a.s45 + total * (1 / (a.s6 + b.s6)), 0), a), b);
}

double slope_of(summary a) {
  const double ratio = (a.s6 * a.s3 - a.s0 * a.s1) / (a.s6 * a.s2 - a.s0 * a.s0);
  return ratio - ratio == 0 ? ratio : NAN;
}

// The samples from j up to hi${loop.stride > 1 and ", in steps of " .. loop.stride or ""}.
summary summarise(global const double *time, global const double *data, uint j, uint hi) {
  summary all = 0;
  while (j <= hi) {
    const uint last = min(hi, j + ${(longest_run - 1) * loop.stride});
    const uint count = (last - j)${loop.stride > 1 and " / " .. loop.stride or ""} + 1;
    const double2 origin = (double2)(time[j], data[j]);
    double4 sums = 0;
$ if v.width > 1 then
    ${v.name} t_sum = 0, y_sum = 0, tt_sum = 0, ty_sum = 0;
#pragma unroll ${loop.unroll}
    for (; j + ${v.width - 1} <= last; j += ${step}) {
      const ${v.name} t = ${v:load("time", "j")} - origin.x;
      const ${v.name} y = ${v:load("data", "j")} - origin.y;
      t_sum += t;
      y_sum += y;
      tt_sum += t * t;
      ty_sum += t * y;
    }
    sums = (double4)(${v:total("t_sum")}, ${v:total("y_sum")},
                     ${v:total("tt_sum")}, ${v:total("ty_sum")});
$ end
#pragma unroll ${v.width > 1 and 1 or loop.unroll}
    for (; j <= last; j += ${loop.stride}) sums += terms(time[j], data[j], origin);
    all = merge(all, summary_of(sums, origin, count));
  }
  return all;
}
