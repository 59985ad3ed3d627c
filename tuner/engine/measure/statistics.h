// Robust summaries of timings. A spike moves none of them.
#ifndef KWHET_TUNER_ENGINE_MEASURE_STATISTICS_H
#define KWHET_TUNER_ENGINE_MEASURE_STATISTICS_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
  double ms;      // the median
  double spread;  // the standard deviation as a share of it, from the median absolute deviation
} timing;

double median_of(const double *values, size_t count);
timing timing_of(const double *samples, size_t count);

// Compares two series in which sample i of each comes from the same round, so that drift cancels.
typedef struct {
  double ratio;  // the median of a's time over b's
  double noise;  // twice its standard error
} comparison;

comparison compare_rounds(const double *a, const double *b, size_t count);
// Whether a is faster by more than the noise, and by enough to matter.
bool clearly_faster(comparison c);

// The time that a device reported for a call, or the host's time around it if that cannot be true.
double trusted_ms(double device_ms, double host_ms);

#endif
