#include "tuner/engine/measure/statistics.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/numbers.h"

// For normal noise: deviation over median absolute deviation, and the median's error over the
// mean's.
static const double deviation_per_mad = 1.4826, median_penalty = 1.2533;
static const double least_gain = 0.005;

double median_of(const double *values, size_t count) {
  if (count == 0) return 0;
  double *sorted = must_alloc(count, sizeof *sorted);
  memcpy(sorted, values, count * sizeof *sorted);
  qsort(sorted, count, sizeof *sorted, doubles_ascending);
  const double median = (sorted[(count - 1) / 2] + sorted[count / 2]) / 2;
  free(sorted);
  return median;
}

timing timing_of(const double *samples, size_t count) {
  timing result = {median_of(samples, count), 0};
  double *deviations = must_alloc(count, sizeof *deviations);
  for (size_t i = 0; i < count; i++) deviations[i] = fabs(samples[i] - result.ms);
  if (result.ms > 0) result.spread = deviation_per_mad * median_of(deviations, count) / result.ms;
  free(deviations);
  return result;
}

comparison compare_rounds(const double *a, const double *b, size_t count) {
  double *ratios = must_alloc(count, sizeof *ratios);
  for (size_t i = 0; i < count; i++) ratios[i] = a[i] / b[i];
  const timing t = timing_of(ratios, count);
  free(ratios);
  return (comparison){t.ms, 2 * median_penalty * t.spread * t.ms / sqrt((double)count)};
}

bool clearly_faster(comparison c) {
  return c.ratio < 1 - fmax(c.noise, least_gain);
}

double trusted_ms(double device_ms, double host_ms) {
  const double most_overhead_ms = 0.5 + host_ms / 2;
  const bool possible =
      device_ms > 0 && device_ms <= host_ms && host_ms - device_ms < most_overhead_ms;
  return possible ? device_ms : host_ms;
}
