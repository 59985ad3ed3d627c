// Pipelines other than clip: the manual's example, every kind of name, and mistakes.
#include <math.h>

#include "base/memory.h"
#include "runtime/catalog.h"
#include "tests/support/opencl_rig.h"

static int descending(const void *a, const void *b) {
  return (*(const float *)a < *(const float *)b) - (*(const float *)a > *(const float *)b);
}

// By sorting, which the pipeline never does.
static double level_of(const float *x, size_t n, float budget) {
  float *sorted = memcpy(must_alloc(n, 4), x, 4 * n);
  qsort(sorted, n, 4, descending);
  double total = 0, level = -INFINITY;
  for (size_t k = 0; k < n && sorted[k] > level; k++) {
    total += sorted[k];
    level = (total - budget) / (double)(k + 1);
  }
  free(sorted);
  return level;
}

static void check_simplex(gen_template *t, size_t n, const char *config) {
  float *x = must_alloc(n, 4), *y = must_alloc(n, 4), budget = 1 + (float)n / 8, largest,
        want_largest = 0;
  for (size_t i = 0; i < n; i++) x[i] = (float)random_real();
  const char *shape = formatted("n=%zu", n);
  run_on_host(t, shape, config, (host_arg[]){{x, 4 * n}, {&budget, 4}, {y, 4 * n}, {&largest, 4}});
  const double level = level_of(x, n, budget);
  for (size_t i = 0; i < n; i++) {
    if (!(fabs(y[i] - fmax(x[i] - level, 0)) < 1e-6))
      STOP("y[%zu] is %g. %s", i, y[i], how_to_see(t, shape, config));
    want_largest = fmaxf(want_largest, y[i]);
  }
  assert_true(largest == want_largest);
  free(x);
  free(y);
}

TEST(the_projection_onto_a_simplex_is_right_however_it_is_fused) {
  gen_template t = {0};
  assert_ok(catalog_load(KWHET_FIXTURES "/simplex.lua", NULL, &rig.device, &t));
  for (size_t i = 0; i < sample_count(rig.simulated ? 2 : 4); i++) {
    const char *config =
        i ? sample_config(&t, "n=1", rig.simulated ? "group=32 tile=1024" : "") : "{}";
    check_simplex(&t, 1, config);
    check_simplex(&t, rig.simulated ? 1027 : 100003, config);
  }
  gen_template_close(&t);
}

static kw_status load_stages(gen_template *t, const char *stages) {
  const char *code = formatted(
      "local p = require 'kwhet.pipeline'\n"
      "return p.template { name = 't', shape = { dim('n') }, length = 'n', passes = 3, args = "
      "function(s)\n"
      "  return { inout('x', 'i32', { s.n }), input('table', 'i32', { 4 }), output('out', 'i32', { "
      "3 }) } end,\n"
      "  stages = { %s } }",
      stages);
  gen_template_close(t);
  *t = (gen_template){0};
  return catalog_load(write_file("t.lua", code), NULL, &rig.device, t);
}

TEST(stages_see_the_position_the_pass_sizes_tables_and_arrays_changed_in_place) {
  enum { N = 1101 };
  gen_template t = {0};
  assert_ok(load_stages(
      &t,
      "p.state('bias', 'i32', 'table[0] + n'), p.sum('before', 'i32', 'x'),"
      "p.map('x', 'i32', 'x + table[i % 4] * pass + bias'), p.min('least', 'i32', 'x', 'i >= 5'),"
      "p.set('bias', 'bias - 1'), p.result('out', { 'before', 'least', 'bias' })"));
  const char *const ways[] = {"fuse_x=true fuse_least=true group=32",
                              "fuse_x=false fuse_least=false group=32"};
  for (size_t way = 0; way < COUNT_OF(ways); way++) {
    int32_t x[N], want[N], table[] = {5, -7, 11, 2}, out[3], before = 0, least = INT32_MAX;
    for (int32_t i = 0; i < N; i++) {
      x[i] = i;
      before += i + table[i % 4] + 2 * (5 + N) - 1;
      want[i] = i + 3 * table[i % 4] + 3 * (5 + N) - 3;
      if (i >= 5 && want[i] < least) least = want[i];
    }
    const char *config = sample_config(&t, "n=1101", ways[way]);
    run_on_host(&t, "n=1101", config, (host_arg[]){{x, sizeof x}, {table, 16}, {out, 12}});
    assert_memory_equal(x, want, sizeof x);
    assert_memory_equal(out, ((int32_t[]){before, least, 5 + N - 3}), sizeof out);
  }
  gen_template_close(&t);
}

TEST(where_guards_its_expression_and_counts_are_exact) {
  const size_t n = rig.simulated ? 301 : 40000001;
  gen_template t = {0};
  assert_ok(load_stages(
      &t,
      "p.sum('found', 'i32', 'table[x]', 'x >= 0 && x < 4'), p.moments('all', 'f32', 'i % 2 * 2'),"
      "p.stop('1'), p.result('out', { 'found', 'all_count', 'round(all_deviation * 1e5f)' })"));
  int32_t *x = must_alloc(n, 4), table[] = {5, 1, 11, 2}, out[3];
  for (size_t i = 0; i < n; i++) x[i] = i % 3 == 1 ? 1 : i % 2 ? INT32_MAX : INT32_MIN;
  run_on_host(&t, formatted("n=%zu", n), "{}", (host_arg[]){{x, 4 * n}, {table, 16}, {out, 12}});
  assert_int_equal(out[0], (n + 1) / 3);
  assert_int_equal(out[1], n);
  assert_in_range(out[2], 99999, 100001);
  free(x);
  gen_template_close(&t);
}

TEST(mistakes_are_named) {
  if (rig.simulated) skip();
  static const char *const cases[][2] = {
      {"p.map('m', 'i32', 'x')", "needs a sum, min, max or moments"},
      {"p.sum('s', 'x')", "t.lua:4: sum takes (name, type, expression, where?)"},
      {"p.sum('s', 'i32', 'x'), 'x'", "see entry 2"},
      {"p.sum('s', 'i32', 'x'), p.set('s', '1')", "'s' is no state"},
      {"p.sum('s', 'i32', 'x'), p.state('z', 'i32', '0')", "state 'z' is out of place"},
      {"p.sum('s', 'i32', 'x'), p.max('s', 'i32', 'x')", "two stages are called 's'"},
      {"p.sum('table', 'i32', 'x')", "t.lua:4: the name 'table' is taken by an argument"},
      {"p.map('x', 'f32', '1'), p.sum('s', 'i32', 'x')", "must have its array's type, i32"},
      {"p.moments('s', 'i32', 'x')", "moments need a floating-point type"},
      {"p.sum('s', 'i32', 'x'), p.result('table', { 's' })", "must be an output"},
      {"p.sum('s', 'int', 'x')", "t.lua:4: 'int' is not a type"},
      {"p.sum('s', 'i32', 'x'), p.result('out', { 's', 's', 's', 's' })", "4 values are too many"},
      {"p.sum('s', 'i32', 'out[0]')", "'out' has no value yet"},
      {"p.sum('s', 'i32', 'x + misspelt')", "t.lua:4"},
  };
  gen_template t = {0};
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    gen_variant variant = {0};
    cl_program program;
    assert_true(load_stages(&t, cases[i][0]) || gen_variant_default(&t, "n=9", &variant) ||
                program_cache_variant(&rig.programs, &variant, &program));
    assert_has(error_text(), cases[i][1]);
    gen_variant_free(&variant);
  }
  gen_template_close(&t);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_projection_onto_a_simplex_is_right_however_it_is_fused),
      cmocka_unit_test(stages_see_the_position_the_pass_sizes_tables_and_arrays_changed_in_place),
      cmocka_unit_test(where_guards_its_expression_and_counts_are_exact),
      cmocka_unit_test(mistakes_are_named),
  };
  return cmocka_run_group_tests(tests, rig_open, rig_close);
}
