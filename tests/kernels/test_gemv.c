// Sampled variants of gemv against host code, both ways round, tall and wide.
#include <float.h>
#include <math.h>

#include "base/memory.h"
#include "runtime/catalog.h"
#include "tests/support/opencl_rig.h"

static gen_template gemv;

typedef struct {
  size_t m, n, size;
  bool trans;
} setting;

static const char *shape_of(const setting *s) {
  return formatted("m=%zu,n=%zu,type=f%zu,trans=%s", s->m, s->n, 8 * s->size,
                   s->trans ? "yes" : "no");
}

// Calls take turns at beta zero over NaN. A NaN in the matrix's last element must spoil one output.
static void check(const setting *s, const char *config) {
  static size_t turn;
  const size_t terms = s->trans ? s->m : s->n, outputs = s->trans ? s->n : s->m;
  const double alpha = -1.5, beta = turn++ % 3 ? 0.75 : 0;
  void *a = random_reals(s->m * s->n, s->size), *x = random_reals(terms, s->size),
       *y = random_reals(outputs, s->size);
  for (size_t i = 0; beta == 0 && i < outputs; i++) real_set(y, s->size, i, NAN);
  if (outputs > 2 && terms > 0) real_set(a, s->size, s->m * s->n - 1, NAN);
  void *old = memcpy(must_alloc(outputs, s->size), y, outputs * s->size);
  double scalars[2];
  real_set(&scalars[0], s->size, 0, alpha);
  real_set(&scalars[1], s->size, 0, beta);
  const host_arg args[] = {{&scalars[0], s->size},
                           {a, s->m * s->n * s->size},
                           {x, terms * s->size},
                           {&scalars[1], s->size},
                           {y, outputs * s->size}};
  run_on_host(&gemv, shape_of(s), config, args);
  const double allowed = (s->size == 4 ? FLT_EPSILON : DBL_EPSILON) * (8 + 2 * (double)terms);
  for (size_t i = 0; i < outputs; i++) {
    long double want = beta == 0 ? 0 : beta * real_at(old, s->size, i);
    for (size_t j = 0; j < terms; j++)
      want += (long double)alpha * real_at(a, s->size, s->trans ? j * s->n + i : i * s->n + j) *
              real_at(x, s->size, j);
    const double got = real_at(y, s->size, i);
    if (isnan(want) ? isnan(got) : fabsl(got - want) <= allowed) continue;
    STOP("y[%zu] is %.17g and not %.17Lg. %s", i, got, want,
         how_to_see(&gemv, shape_of(s), config));
  }
  free(a);
  free(x);
  free(y);
  free(old);
}

static void check_sampled(bool trans, const char *wanted) {
  const size_t long_side = rig.simulated ? 601 : 20011, square = rig.simulated ? 48 : 512;
  const size_t sizes[][2] = {
      {long_side, 5}, {3, long_side}, {square, square}, {square + 1, square - 1}};
  for (size_t i = 0; i < sample_count(COUNT_OF(sizes)); i++) {
    setting s = {sizes[i % 4][0], sizes[i % 4][1], real_size(i + i / 2), trans};
    const char *config = sample_config(&gemv, shape_of(&s), wanted);
    check(&s, config);
    s.m += 2;
    s.n += 16;
    check(&s, config);
  }
}

TEST(along_rows) {
  check_sampled(false, "algorithm=rows");
  if (rig.device.compute_capability >= 70) check_sampled(false, "algorithm=rows exchange=shuffle");
}

TEST(rows_with_gaps_may_end_anywhere) {
  if (!rig.device.is_cpu) skip();
  const setting full = {64, 19, 4, false};
  const char *config = sample_config(&gemv, shape_of(&full), "algorithm=rows gap=4 tile=4");
  for (size_t m = 64; m <= 80; m++) check(&(setting){m, 19, 4, false}, config);
}

TEST(down_columns) {
  check_sampled(true, "algorithm=columns");
  const setting tall = {2100, 3, 4, true};
  check(&tall, sample_config(&gemv, shape_of(&tall), "algorithm=columns split=128 group=64"));
}

TEST(by_scaled_rows) {
  if (rig.device.is_gpu) skip();
  check_sampled(true, "algorithm=scaled");
}

TEST(the_default_is_right_from_nothing_up) {
  const size_t sizes[][2] = {{0, 5}, {5, 0}, {1, 1}};
  for (size_t i = 0; i < 2 * COUNT_OF(sizes); i++)
    check(&(setting){sizes[i / 2][0], sizes[i / 2][1], 4, i % 2}, "{}");
  check_defaults(&gemv, "m=%zu,n=%zu", 20);
  check_defaults(&gemv, "m=%zu,n=%zu,trans=yes,type=f64", 20);
}

static int set_up(void **state) {
  rig_open(state);
  return catalog_load("gemv", NULL, &rig.device, &gemv) ? -1 : 0;
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(along_rows),
      cmocka_unit_test(rows_with_gaps_may_end_anywhere),
      cmocka_unit_test(down_columns),
      cmocka_unit_test(by_scaled_rows),
      cmocka_unit_test(the_default_is_right_from_nothing_up),
  };
  return cmocka_run_group_tests(tests, set_up, rig_close);
}
