// The means first, then the sums about them. The pragmas let a CPU add in any order.
kernel void slope(global const double *time, global const double *data, global const int *bounds,
                  global double *result, long n) {
  const long lo = bounds[2 * get_global_id(0)], hi = bounds[2 * get_global_id(0) + 1];
  double t_mean = 0, y_mean = 0, tt = 0, ty = 0;
  if (lo >= 0 && lo < hi && hi < n) {
    const double t_first = time[lo], y_first = data[lo];
    ${device.is_cpu and "#pragma clang loop vectorize(enable)" or ""}
    for (long j = lo; j <= hi; j++) {
      t_mean += time[j] - t_first;
      y_mean += data[j] - y_first;
    }
    t_mean /= hi - lo + 1;
    y_mean /= hi - lo + 1;
    ${device.is_cpu and "#pragma clang loop vectorize(enable)" or ""}
    for (long j = lo; j <= hi; j++) {
      const double t = time[j] - t_first - t_mean;
      tt += t * t;
      ty += t * (data[j] - y_first - y_mean);
    }
  }
  result[get_global_id(0)] = ty / tt;
}
