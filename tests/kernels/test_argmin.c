// Sampled variants of argmin against host code, on rows full of ties, NaNs and infinities.
#include <math.h>

#include "base/memory.h"
#include "runtime/catalog.h"
#include "tests/support/opencl_rig.h"

static gen_template argmin;

typedef struct {
  size_t rows, cols, size;  // size of an element
  bool max;
  const char *config;
} setting;

enum { TIES, LAST_WINS, NANS, ALL_WORST, ALL_BEST, ZEROS, LAST_IS_NAN, DISTINCT, KINDS };

static const char *shape_of(const setting *s) {
  return formatted("rows=%zu,cols=%zu,type=f%zu,op=%s", s->rows, s->cols, 8 * s->size,
                   s->max ? "max" : "min");
}

// For op=min; the other gets the negatives.
static double element(size_t kind, size_t col, size_t cols) {
  const double tied = (double)random_below(cols / 3 + 1);
  const double by_kind[KINDS] = {
      [TIES] = tied,
      [LAST_WINS] = col + 1 == cols ? -1 : INFINITY,
      [NANS] = random_below(cols) < 3 ? NAN
               : random_below(9)      ? tied
                                      : -INFINITY,
      [ALL_WORST] = INFINITY,
      [ALL_BEST] = -INFINITY,
      [ZEROS] = random_below(cols) > 3 ? 1
                : random_below(2)      ? 0.0
                                       : -0.0,
      [LAST_IS_NAN] = col + 1 == cols ? NAN : tied,
      [DISTINCT] = (double)random_below(1 << 24) - 1e6,
  };
  return by_kind[kind];
}

static size_t expected(const setting *s, const void *a, size_t row) {
  size_t at = 0;
  for (size_t col = 0; col < s->cols; col++) {
    const double value = real_at(a, s->size, row * s->cols + col),
                 best = real_at(a, s->size, row * s->cols + at);
    if (isnan(value)) return col;
    if (s->max ? value > best : value < best) at = col;
  }
  return at;
}

static void check(const setting *s) {
  char *a = must_alloc(s->rows * s->cols, s->size), *values = must_alloc(s->rows, s->size);
  int64_t *indices = must_alloc(s->rows, 8);
  const size_t first_kind = random_below(KINDS);
  for (size_t i = 0; i < s->rows * s->cols; i++) {
    real_set(a, s->size, i,
             (s->max ? -1 : 1) * element((first_kind + i / s->cols) % KINDS, i % s->cols, s->cols));
  }
  memset(indices, 0x55, 8 * s->rows);
  memset(values, 0x55, s->size * s->rows);
  const cl_mem buffers[] = {buffer_of(a, s->rows * s->cols * s->size),
                            buffer_of(indices, 8 * s->rows), buffer_of(values, s->size * s->rows)};
  run_variant(&argmin, shape_of(s), s->config, 3, buffers);
  buffer_read(buffers[1], indices, 8 * s->rows);
  buffer_read(buffers[2], values, s->size * s->rows);
  for (size_t row = 0; row < s->rows; row++) {
    const size_t want = expected(s, a, row);
    if (indices[row] == (int64_t)want &&
        !memcmp(values + row * s->size, a + (row * s->cols + want) * s->size, s->size))
      continue;
    STOP(
        "row %zu has %g at %ld, not the element at %zu. See: kwhet emit argmin --shape %s --config "
        "'%s'",
        row, real_at(values, s->size, row), (long)indices[row], want, shape_of(s), s->config);
  }
  for (size_t i = 0; i < 3; i++) buffer_release(buffers[i]);
  free(a);
  free(values);
  free(indices);
}

// The width that a variant's edge sizes lie around: its tile, or else some whole steps.
static size_t unit_of(const setting *s, bool team) {
  const size_t tile = team ? 2048 : config_number(s->config, "tile");
  if (tile < s->cols) return tile;
  const size_t step = config_number(s->config, "unroll") * config_number(s->config, "vector");
  if (team) return step << random_below(7);
  // Streams within a row need 128 elements each.
  const size_t streams = config_number(s->config, "streams");
  const bool share_a_row = streams > 1 && config_number(s->config, "gap") == 1;
  return share_a_row && step < 128 * streams ? 128 * streams : step;
}

// Samples variants at `cols`, and runs each at widths around its step and its tile.
static void check_algorithm(size_t rows, size_t cols, bool team, size_t count) {
  // `serial` takes no row that is shorter than its unit, which is the last of the widths.
  edge_tally edges = {count, rig.simulated ? 2 : 5 + team};
  for (size_t i = 0; needs_variant(&edges, i); i++) {
    setting s = {rows, cols, real_size(i), random_below(2), NULL};
    s.config = sample_config(&argmin, shape_of(&s), team ? "algorithm=team" : "algorithm=serial");
    if (!edges.is_extra) check(&s);
    const size_t unit = unit_of(&s, team);
    const size_t widths[] = {unit + 1, 2 * unit, unit, 2 * unit - 1, 3 * unit + 5, unit - 1};
    for (size_t j = 0; j < edges.sizes; j++) {
      s.cols = widths[j];
      if (s.cols > 0 && take_edge(&edges, j, &argmin, shape_of(&s), s.config)) check(&s);
    }
  }
}

// `count` variants of each algorithm. A GPU is offered `serial` only for short rows.
static void check_sampled(size_t rows, size_t cols, size_t count) {
  if (!rig.device.is_gpu || cols <= 32) check_algorithm(rows, cols, false, count);
  check_algorithm(rows, cols, true, count);
}

TEST(many_short_rows) {
  check_sampled(rig.simulated ? 35 : 1031, 16, 2);
  check_sampled(rig.simulated ? 35 : 259, 3, 1);
}

TEST(middling_rows) {
  check_sampled(KINDS + 1, 1000, 6);
}

// At the end, some items have no row, and others fewer rows than streams.
TEST(rows_as_streams) {
  if (!rig.device.is_cpu) skip();
  const size_t sizes[][2] = {{16, 128}, {18, 131}, {22, 151}};
  for (size_t i = 0; i < sample_count(2); i++) {
    setting s = {16, 128, real_size(i), random_below(2), NULL};
    s.config = sample_config(&argmin, shape_of(&s), "algorithm=serial gap=4");
    for (size_t j = 0; j < COUNT_OF(sizes); j++)
      check(&(setting){sizes[j][0], sizes[j][1], s.size, s.max, s.config});
  }
}

TEST(few_long_rows) {
  check_sampled(rig.simulated ? 2 : KINDS, rig.simulated ? 4099 : 70001, 4);
}

TEST(the_default_is_right_from_one_element_up) {
  const size_t widths[] = {1, 2, 7, 300, rig.simulated ? 9000 : 300007};
  for (size_t i = 0; i < COUNT_OF(widths); i++)
    check(&(setting){i % 2 ? KINDS : 1, widths[i], real_size(1), false, "{}"});
  check(&(setting){0, 5, real_size(1), false, "{}"});
}

TEST(the_default_is_valid_at_any_shape) {
  for (size_t i = 0; i < 300; i++) {
    const setting s = {1 + random_below(1U << random_below(8)),
                       1 + random_below(1U << random_below(16)), real_size(i), false, NULL};
    gen_variant v;
    assert_ok(gen_variant_create(&argmin, shape_of(&s), "{}", &v));
    gen_variant_free(&v);
  }
}

TEST(a_row_of_nothing_has_no_minimum) {
  gen_problem problem;
  assert_refused(gen_problem_create(&argmin, "rows=3,cols=0", &problem), KW_BAD_SHAPE,
                 "cols must be at least 1");
}

static int set_up(void **state) {
  rig_open(state);
  return catalog_load("argmin", NULL, &rig.device, &argmin) ? -1 : 0;
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(many_short_rows),
      cmocka_unit_test(middling_rows),
      cmocka_unit_test(rows_as_streams),
      cmocka_unit_test(few_long_rows),
      cmocka_unit_test(the_default_is_right_from_one_element_up),
      cmocka_unit_test(the_default_is_valid_at_any_shape),
      cmocka_unit_test(a_row_of_nothing_has_no_minimum),
  };
  return cmocka_run_group_tests(tests, set_up, rig_close);
}
