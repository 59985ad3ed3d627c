// Sampled variants of slope against extended precision, on the data that defeats running sums.
#include <math.h>

#include "base/memory.h"
#include "runtime/catalog.h"
#include "tests/support/opencl_rig.h"

static gen_template slope;
static const char *const algorithms[] = {"algorithm=direct", "algorithm=staged", "algorithm=team",
                                         "algorithm=blocks"};

typedef struct {
  size_t n, windows;
  double *time, *data;
  int32_t (*bounds)[2];
  long double *want, *allowed;
} problem;

enum { TIMESTAMPS, SPIKES, NANS, FIRST_IS_FAR, STANDSTILLS, KINDS };

static void make_samples(problem *p, size_t kind) {
  for (size_t i = 0; i < p->n; i++) {
    const bool rare = random_below(700) == 0 || i % 1024 == 511 || i % 2048 == 1024;
    p->time[i] = 1.7e9 + 1e-3 * (double)(kind == STANDSTILLS ? i / 600 : i);
    p->data[i] = kind == STANDSTILLS && i / 900 % 2 ? 0.1 : 1e9 + 1e-4 * (double)i + random_real();
    if (rare && kind == SPIKES) (random_below(4) ? p->data : p->time)[i] = 1e30;
    if (rare && kind == NANS)
      (random_below(4) ? p->data : p->time)[i] = random_below(2) ? NAN : INFINITY;
  }
  if (kind == FIRST_IS_FAR && p->n > 0) p->time[0] = p->data[0] = 0;
}

// The first half slide. Then come nested and scattered ones, and all the odd cases.
static void make_windows(problem *p, int32_t longest) {
  const int32_t n = (int32_t)p->n;
  const int32_t odd[][2] = {{0, n - 1},
                            {1, n - 1},
                            {0, n},
                            {-1, n - 1},
                            {n - 1, n - 1},
                            {0, 0},
                            {n - 2, n - 1},
                            {1, 0},
                            {INT32_MIN, INT32_MAX},
                            {0, INT32_MAX},
                            {INT32_MAX, INT32_MAX},
                            {0, 511},
                            {512, 1023},
                            {511, 512},
                            {511, 1024}};
  for (size_t w = 0; w < p->windows; w++) {
    const size_t from_end = p->windows - 1 - w;
    const int32_t length = (int32_t)random_below(1 + (uint64_t)longest / (1U << random_below(6)));
    int32_t lo = w < p->windows / 2 ? (int32_t)w : (int32_t)random_below(p->n + 1);
    if (w >= p->windows / 2 && w % 4 == 0) lo = n / 2 - length / 2;
    p->bounds[w][0] = from_end < COUNT_OF(odd) ? odd[from_end][0] : lo;
    p->bounds[w][1] = from_end < COUNT_OF(odd) ? odd[from_end][1] : lo + length;
  }
}

static long double mean_from_first(const double *values, size_t count) {
  long double sum = 0;
  for (size_t j = 0; j < count; j++) sum += (long double)values[j] - values[0];
  return sum / count;
}

static void solve(problem *p, size_t w) {
  const int64_t lo = p->bounds[w][0], hi = p->bounds[w][1];
  p->want[w] = NAN;
  if (lo < 0 || hi <= lo || hi >= (int64_t)p->n) return;
  const size_t count = (size_t)(hi - lo + 1);
  const double *time = p->time + lo, *data = p->data + lo;
  for (size_t j = 0; j < count; j++) {
    if (!isfinite(time[j]) || !isfinite(data[j])) return;
  }
  const long double t_mean = mean_from_first(time, count), y_mean = mean_from_first(data, count);
  long double tt = 0, ty = 0, yy = 0;
  for (size_t j = 0; j < count; j++) {
    const long double t = (long double)time[j] - time[0] - t_mean,
                      y = (long double)data[j] - data[0] - y_mean;
    tt += t * t;
    ty += t * y;
    yy += y * y;
  }
  p->want[w] = ty / tt;
  p->allowed[w] = 1e-9L * sqrtl(yy / tt);
}

static problem problem_of(size_t n, size_t windows, int32_t longest, size_t kind) {
  problem p = {n,
               windows,
               must_alloc(n, 8),
               must_alloc(n, 8),
               must_alloc(windows, 8),
               must_alloc(windows, sizeof(long double)),
               must_alloc(windows, sizeof(long double))};
  make_samples(&p, kind);
  make_windows(&p, longest);
  for (size_t w = 0; w < windows; w++) solve(&p, w);
  return p;
}

static void problem_free(problem *p) {
  free(p->time);
  free(p->data);
  free(p->bounds);
  free(p->want);
  free(p->allowed);
}

static void check(const problem *p, size_t width, const char *config) {
  double *got = must_alloc(p->windows, 8);
  char shape[100];
  snprintf(shape, sizeof shape, "n=%zu,windows=%zu,width=%zu", p->n, p->windows, width);
  const host_arg args[] = {
      {p->time, 8 * p->n}, {p->data, 8 * p->n}, {p->bounds, 8 * p->windows}, {got, 8 * p->windows}};
  run_on_host(&slope, shape, config, args);
  for (size_t w = 0; w < p->windows; w++) {
    if (isnan(p->want[w]) ? isnan(got[w]) : fabsl(got[w] - p->want[w]) <= p->allowed[w]) continue;
    STOP("window %zu, from %d to %d, has %.17g and not %.17Lg. %s", w, p->bounds[w][0],
         p->bounds[w][1], got[w], p->want[w], how_to_see(&slope, shape, config));
  }
  free(got);
}

TEST(every_algorithm_holds_its_accuracy) {
  if (!rig.device.has_f64) skip();
  problem problems[KINDS + 4];
  size_t count = 0;
  for (size_t kind = 0; kind < KINDS; kind++)
    problems[count++] = rig.simulated ? problem_of(1100 + kind, 40, 300, kind)
                                      : problem_of(20011 + kind, 3001, 3000, kind);
  for (size_t n = 0; n < 3; n++) problems[count++] = problem_of(n * n, 20, 4, TIMESTAMPS);
  if (!rig.simulated) problems[count++] = problem_of(1 << 22, 40, 1 << 20, FIRST_IS_FAR);
  for (size_t i = 0; i < sample_count(rig.simulated ? 5 : 10); i++) {
    const char *config =
        sample_config(&slope, "n=20000,windows=3000", algorithms[i % 5 < 4 ? i % 5 : 3]);
    for (size_t k = 0; k < count; k++) check(&problems[k], 1000, config);
  }
  for (size_t k = 0; k < count; k++) problem_free(&problems[k]);
}

TEST(the_default_is_right_whatever_width_says) {
  if (!rig.device.has_f64) skip();
  problem p =
      rig.simulated ? problem_of(1500, 300, 40, SPIKES) : problem_of(50000, 20000, 2000, SPIKES);
  const size_t widths[] = {0, 10, 200, 1000000000};
  for (size_t i = 0; i < COUNT_OF(widths); i++) check(&p, widths[i], "{}");
  problem_free(&p);
  p = problem_of(100, 0, 0, TIMESTAMPS);
  check(&p, 1000, "{}");
  problem_free(&p);
  check_defaults(&slope, "n=%zu,windows=%zu,width=%zu", 22);
}

TEST(scratch_is_under_four_times_the_samples) {
  if (!rig.device.has_f64) skip();
  const char *largest = "{\"algorithm\":\"blocks\",\"tile\":64,\"leaf\":2,\"lanes\":1}";
  assert_true(scratch_bytes(&slope, "n=1Mi,windows=1", largest) < 4 * (16 << 20));
}

static int set_up(void **state) {
  rig_open(state);
  return catalog_load("slope", NULL, &rig.device, &slope) ? -1 : 0;
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_algorithm_holds_its_accuracy),
      cmocka_unit_test(the_default_is_right_whatever_width_says),
      cmocka_unit_test(scratch_is_under_four_times_the_samples),
  };
  return cmocka_run_group_tests(tests, set_up, rig_close);
}
