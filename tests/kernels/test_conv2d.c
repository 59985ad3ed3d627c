// Sampled variants of conv2d against host code, with odd, even and one-sided filters.
#include <float.h>
#include <math.h>

#include "base/memory.h"
#include "runtime/catalog.h"
#include "tests/support/opencl_rig.h"

static gen_template conv2d;

typedef struct {
  size_t rows, cols, frows, fcols, size;
  bool clamps;
} setting;

static const char *shape_of(const setting *s) {
  return formatted("rows=%zu,cols=%zu,frows=%zu,fcols=%zu,type=f%zu,edge=%s", s->rows, s->cols,
                   s->frows, s->fcols, 8 * s->size, s->clamps ? "clamp" : "zero");
}

// The position `at - back` within `count`, and whether it had to be moved there.
static size_t nearest(size_t at, size_t back, size_t count, bool *moved) {
  *moved |= at < back || at - back >= count;
  return at < back ? 0 : at - back >= count ? count - 1 : at - back;
}

static long double expected(const setting *s, const void *image, const void *filter, size_t at) {
  long double sum = 0;
  for (size_t tap = 0; tap < s->frows * s->fcols; tap++) {
    bool outside = false;
    const size_t r = nearest(at / s->cols + tap / s->fcols, s->frows / 2, s->rows, &outside);
    const size_t c = nearest(at % s->cols + tap % s->fcols, s->fcols / 2, s->cols, &outside);
    if (s->clamps || !outside)
      sum += (long double)real_at(filter, s->size, tap) * real_at(image, s->size, r * s->cols + c);
  }
  return sum;
}

// An infinity at the end of a row must spoil only the outputs that it reaches.
static void check(const setting *s, const char *config) {
  const size_t pixels = s->rows * s->cols, taps = s->frows * s->fcols;
  void *image = random_reals(pixels, s->size), *filter = random_reals(taps, s->size),
       *out = must_alloc(pixels, s->size);
  if (pixels > 8 * taps) real_set(image, s->size, (s->rows + 1) / 2 * s->cols - 1, INFINITY);
  const host_arg args[] = {
      {image, pixels * s->size}, {filter, taps * s->size}, {out, pixels * s->size}};
  run_on_host(&conv2d, shape_of(s), config, args);
  for (size_t i = 0; i < pixels; i++) {
    const long double want = expected(s, image, filter, i);
    const double got = real_at(out, s->size, i),
                 allowed = 2.0 * (double)taps * (s->size == 4 ? FLT_EPSILON : DBL_EPSILON);
    if (isnan(want) ? isnan(got) : got == want || fabsl(got - want) <= allowed) continue;
    STOP("out[%zu] is %.17g and not %.17Lg. %s", i, got, want,
         how_to_see(&conv2d, shape_of(s), config));
  }
  free(image);
  free(filter);
  free(out);
}

static void check_sampled(const char *wanted) {
  const size_t filters[][2] = {{3, 3}, {4, 6}, {1, 9}, {8, 1}, {7, 2}};
  edge_tally edges = {COUNT_OF(filters), rig.simulated ? 1 : 3};
  for (size_t i = 0; needs_variant(&edges, i); i++) {
    const size_t *filter = filters[i % COUNT_OF(filters)];
    setting s = {rig.simulated ? 19 : 300,
                 (rig.simulated ? 72 : 1600) + i % 3,
                 filter[0],
                 filter[1],
                 real_size(i),
                 i / 2 % 2};
    const char *config = sample_config(&conv2d, shape_of(&s), wanted);
    if (!edges.is_extra) check(&s, config);
    const size_t sizes[][2] = {{1, 4 - i % 3}, {193, 1532 + i % 3}, {96, 768 + i % 3}};
    for (size_t j = 0; j < edges.sizes && j < COUNT_OF(sizes); j++) {
      s.rows = sizes[j][0];
      s.cols = sizes[j][1];
      if (take_edge(&edges, j, &conv2d, shape_of(&s), config)) check(&s, config);
    }
  }
}

TEST(through_the_cache) {
  check_sampled("algorithm=direct");
}

TEST(through_a_buffer) {
  if (rig.device.is_gpu) skip();
  check_sampled("algorithm=buffered");
}

TEST(through_local_memory) {
  check_sampled("algorithm=staged");
}

TEST(the_default_is_right_for_any_filter) {
  const setting settings[] = {{0, 5, 3, 3, 4, false},
                              {1, 1, 1, 1, 4, false},
                              {3, 17, 9, 40, 4, true},
                              {20, 33, 150, 401, 4, false}};
  for (size_t i = 0; i < COUNT_OF(settings) - rig.simulated; i++) check(&settings[i], "{}");
  check_defaults(&conv2d, "rows=500,cols=%zu,frows=%zu,fcols=%zu", 9);
}

static int set_up(void **state) {
  rig_open(state);
  return catalog_load("conv2d", NULL, &rig.device, &conv2d) ? -1 : 0;
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(through_the_cache),
      cmocka_unit_test(through_a_buffer),
      cmocka_unit_test(through_local_memory),
      cmocka_unit_test(the_default_is_right_for_any_filter),
  };
  return cmocka_run_group_tests(tests, set_up, rig_close);
}
