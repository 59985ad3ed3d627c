// Sampled variants of clip, fused in every way, against host code.
#include <math.h>

#include "base/memory.h"
#include "runtime/catalog.h"
#include "tests/support/opencl_rig.h"

static gen_template clip;

enum { BELL, ON_AN_OFFSET, SPIKE_FIRST, NOT_FINITE, CONSTANT, NOTHING_FINITE, KINDS };

typedef struct {
  size_t n, iterations, size, kind;
  double sigmas;
} setting;

typedef struct {
  long double mean, deviation;
  int64_t count, passes;
} answer;

// Without f64, the sums and bounds are f32 too, and the data keeps to the range that clip states.
static double element(const setting *s, size_t i) {
  const double bell = (random_real() + random_real() + random_real()) * (random_below(50) ? 1 : 20);
  const double by_kind[KINDS] = {
      [BELL] = bell,
      [ON_AN_OFFSET] = bell + (!rig.device.has_f64 ? 10
                               : s->size == 4      ? 1e5
                                                   : 1e7),
      [SPIKE_FIRST] = i > 0                ? bell
                      : rig.device.has_f64 ? 1e30
                                           : 1e14,
      [NOT_FINITE] = random_below(3) && i > 0 ? bell
                     : random_below(2)        ? NAN
                                              : -INFINITY,
      [CONSTANT] = 0.1,
      [NOTHING_FINITE] = i % 2 ? NAN : INFINITY,
  };
  return by_kind[s->kind];
}

// `kept` shrinks from pass to pass.
static answer solve(const setting *s, double *kept, size_t count) {
  answer a = {.count = -1};
  for (bool done = false; !done;) {
    long double sum = 0, squares = 0;
    for (size_t i = 0; i < count; i++) sum += (long double)kept[i] - kept[0];
    const long double mean = count ? kept[0] + sum / count : NAN;
    for (size_t i = 0; i < count; i++) squares += (kept[i] - mean) * (kept[i] - mean);
    done = (int64_t)count == a.count || a.passes + 1 == (int64_t)s->iterations;
    a = (answer){mean, sqrtl(squares / count), (int64_t)count, a.passes + 1};
    count = 0;
    for (int64_t i = 0; i < a.count; i++) {
      if (fabsl(kept[i] - mean) <= s->sigmas * a.deviation) kept[count++] = kept[i];
    }
  }
  return a;
}

static bool close_to(double got, long double want, long double allowed) {
  return isnan(want) ? isnan(got) : fabsl(got - want) <= allowed;
}

static void check(const setting *s, const char *config) {
  double *finite = must_alloc(s->n, sizeof *finite), sigmas, stats[2];
  void *x = must_alloc(s->n, s->size);
  int64_t counts[2];
  size_t count = 0;
  for (size_t i = 0; i < s->n; i++) {
    real_set(x, s->size, i, element(s, i));
    if (isfinite(real_at(x, s->size, i))) finite[count++] = real_at(x, s->size, i);
  }
  real_set(&sigmas, s->size, 0, s->sigmas);
  const char *shape = formatted("n=%zu,iterations=%zu,type=f%zu", s->n, s->iterations, 8 * s->size);
  const host_arg args[] = {
      {x, s->n * s->size}, {&sigmas, s->size}, {stats, 2 * s->size}, {counts, 16}};
  run_on_host(&clip, shape, config, args);
  const answer want = solve(s, finite, count);
  const long double rounding = !rig.device.has_f64 ? 1e-5L : s->size == 4 ? 1e-7L : 1e-13L;
  const double mean = real_at(stats, s->size, 0), deviation = real_at(stats, s->size, 1);
  if (counts[0] != want.count || counts[1] != want.passes ||
      !close_to(mean, want.mean, rounding * (fabsl(want.mean) + want.deviation)) ||
      !close_to(deviation, want.deviation, rounding * want.deviation)) {
    STOP(
        "data of kind %zu gives %.17g and %.17g of %ld after %ld passes, not %.17Lg and %.17Lg of "
        "%ld after %ld. %s",
        s->kind, mean, deviation, (long)counts[0], (long)counts[1], want.mean, want.deviation,
        (long)want.count, (long)want.passes, how_to_see(&clip, shape, config));
  }
  free(x);
  free(finite);
}

TEST(every_way_of_fusing) {
  const char *const ways[] = {"fuse_kept=true", "fuse_kept=true", "fuse_kept=false",
                              "fuse_kept=false", "group=32 tile=1024"};
  for (size_t i = 0; i < sample_count(COUNT_OF(ways)); i++) {
    const size_t size = real_size(i);
    const char *config =
        sample_config(&clip, formatted("n=1,type=f%zu", 8 * size), ways[i % COUNT_OF(ways)]);
    const size_t tile = config_number(config, "tile"),
                 large = tile < 100000 ? 2 * tile + 3 : tile + 1;
    for (size_t kind = 0; kind < KINDS; kind++) {
      if (rig.simulated && kind != NOT_FINITE) continue;
      check(&(setting){rig.simulated       ? 1061
                       : kind == i % KINDS ? large
                                           : 3001,
                       rig.simulated ? 2 : 16, size, kind, 2.5},
            config);
    }
    check(&(setting){1, 3, size, BELL, 3}, config);
  }
}

TEST(the_default_stops_when_it_should) {
  const size_t n = rig.simulated ? 300 : 300007;
  check(&(setting){0, 16, 4, BELL, 3}, "{}");
  check(&(setting){n, 1, 4, BELL, 3}, "{}");
  check(&(setting){n, 3, 4, BELL, 1.5}, "{}");
  check(&(setting){n, 100, 4, SPIKE_FIRST, 3}, "{}");
  check(&(setting){n, 16, 4, BELL, 0}, "{}");
  check_defaults(&clip, "n=%zu,iterations=%zu", 24);
}

static int set_up(void **state) {
  rig_open(state);
  return catalog_load("clip", NULL, &rig.device, &clip) ? -1 : 0;
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_way_of_fusing),
      cmocka_unit_test(the_default_stops_when_it_should),
  };
  return cmocka_run_group_tests(tests, set_up, rig_close);
}
