$ local v = require("kwhet.vectors").new("f64", loop.vector, device)
$ local step = loop.stride * v.width
${v:declaration()}

// Of `count` samples (t, y), each measured from `origin`: the sums of t, y, t*t and t*y.
typedef struct {
  double4 sums;
  double2 origin;
  double count;
} summary;

double4 terms(double t, double y, double2 origin) {
  t -= origin.x;
  y -= origin.y;
  return (double4)(t, y, t * t, t * y);
}

// `a` with the samples of `b` too. Digits are lost if a's origin is far from most of them.
summary absorb(summary a, summary b) {
  const double2 shift = b.origin - a.origin, moved = b.sums.xy + b.count * shift;
  a.sums += (double4)(moved, b.sums.z + shift.x * (b.sums.x + moved.x),
                      b.sums.w + shift.x * b.sums.y + shift.y * moved.x);
  a.count += b.count;
  return a;
}

// Both, measured from their mean.
summary merge(summary a, summary b) {
  if (a.count == 0 || b.count == 0) return a.count == 0 ? b : a;
  const double2 total = a.sums.xy + b.sums.xy + b.count * (b.origin - a.origin);
  const summary centre = {(double4)0, a.origin + total * (1 / (a.count + b.count)), 0};
  return absorb(absorb(centre, a), b);
}

double slope_of(summary a) {
  const double ratio = (a.count * a.sums.w - a.sums.x * a.sums.y) / (a.count * a.sums.z - a.sums.x * a.sums.x);
  return ratio - ratio == 0 ? ratio : NAN;
}

// The samples from j up to hi${loop.stride > 1 and ", in steps of " .. loop.stride or ""}.
summary summarise(global const double *time, global const double *data, uint j, uint hi) {
  summary all = {(double4)0, (double2)0, 0};
  while (j <= hi) {
    const uint last = min(hi, j + ${(longest_run - 1) * loop.stride});
    summary run = {(double4)0, (double2)(time[j], data[j]), (last - j)${loop.stride > 1 and " / " .. loop.stride or ""} + 1};
$ if v.width > 1 then
    ${v.name} t_sum = 0, y_sum = 0, tt_sum = 0, ty_sum = 0;
#pragma unroll ${loop.unroll}
    for (; j + ${v.width - 1} <= last; j += ${step}) {
      const ${v.name} t = ${v:load("time", "j")} - run.origin.x;
      const ${v.name} y = ${v:load("data", "j")} - run.origin.y;
      t_sum += t;
      y_sum += y;
      tt_sum += t * t;
      ty_sum += t * y;
    }
$   for i = 0, v.width - 1 do
    run.sums += (double4)(${v:lane("t_sum", i)}, ${v:lane("y_sum", i)}, ${v:lane("tt_sum", i)}, ${v:lane("ty_sum", i)});
$   end
$ end
#pragma unroll ${v.width > 1 and 1 or loop.unroll}
    for (; j <= last; j += ${loop.stride}) run.sums += terms(time[j], data[j], run.origin);
    all = merge(all, run);
  }
  return all;
}
