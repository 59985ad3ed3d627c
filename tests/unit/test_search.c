// Every strategy, on made-up times.
#include <math.h>

#include "generator/template_space.h"
#include "tests/support/testing.h"
#include "tuner/engine/search/search.h"

static gen_template t;
static space s;

static const char two_algorithms[] =
    "params = { param('a', { 1, 2, 3, 4, 5, 6, 7, 8, 9, 10 }), param('b', { 1, 2, 4, 8, 16, 32, "
    "64, 128 }) },"
    "constraints = { function(p) return p.a * p.b <= 640 end },"
    "algorithms = { { name = 'poor' }, { name = 'good', params = {"
    " param('c', { 1, 2, 3, 4, 5, 6, 7, 8 }), param('d', { 'x', 'y', 'z' }), param('e', { 0, 1, 2, "
    "3 }) } } }";

typedef double landscape(const point *p);

// The best time is 1. Half of the space fails.
static double bowl(const point *p) {
  if (p->at[1] < 5) return 0;
  const double shared = 1 + 0.05 * pow(p->at[1] - 7, 2) + 0.1 * pow(p->at[2] - 3, 2);
  return p->at[0] == 0
             ? 3 * shared
             : shared + 0.04 * pow(p->at[3] - 5, 2) + 0.3 * (p->at[4] != 1) + 0.1 * p->at[5];
}

static double all_fail(const point *p) {
  (void)p;
  return 0;
}

static void open_space(const char *fields) {
  space_free(&s);
  assert_ok(load_code(&t, template_with(fields)));
  assert_ok(template_space_create(&t, "n=8", &s));
}

typedef struct {
  size_t count, failures;
  double best;    // infinite if nothing passed
  uint64_t path;  // a hash of the points, in order
} outcome;

// A budget of 0 lets the search stop by itself. `width` points are out at a time.
static outcome run(const strategy *how, uint64_t seed, size_t budget, size_t width,
                   landscape *time_of) {
  search hunt;
  outcome result = {0};
  assert_ok(search_start(&hunt, &s, how, seed));
  for (bool found = true; found && (!budget || result.count < budget);) {
    for (size_t i = 0; i < width && found; i++) {
      point p;
      bool valid = true;
      assert_ok(search_next(&hunt, budget == 0, &p, &found));
      if (found) assert_ok(space_contains(&s, &p, &valid));
      assert_true(valid);
      assert_int_equal(hunt.count, result.count + i + found);
    }
    for (; result.count < hunt.count; result.count++) {
      const point p = hunt.trials[result.count].at;
      search_tell(&hunt, &p, time_of(&p));
      result.failures += time_of(&p) == 0;
      result.path = hash_bytes(result.path, &p, sizeof p);
    }
  }
  result.best = search_best(&hunt) ? search_best(&hunt)->ms : INFINITY;
  search_free(&hunt);
  return result;
}

static const strategy *named(const char *name) {
  const strategy *how;
  assert_ok(strategy_named(name, &how));
  return how;
}

TEST(every_strategy_survives_the_smallest_cases) {
  for (const strategy *const *how = strategies; *how; how++) {
    open_space("");
    assert_int_equal(run(*how, 1, 10, 1, bowl).count, 1);
    open_space(
        "params = { param('a', { 1, 2, 3, 4, 5 }), param('b', { 1, 2, 3, 4, 5, 6 }) },"
        "constraints = { function(p) return p.a ~= p.b end }");
    assert_int_equal(run(*how, 1, 1, 1, bowl).count, 1);
    assert_int_equal(run(*how, 1, 99, 1, all_fail).count, 25);
    assert_int_equal(run(*how, 1, 99, 4, bowl).count, 25);
    open_space("params = { param('a', { 1, 2 }) }, constraints = { function() return false end }");
    assert_int_equal(run(*how, 1, 10, 1, bowl).count, 0);
  }
}

TEST(a_seed_repeats_a_search_exactly) {
  open_space(two_algorithms);
  for (const strategy *const *how = strategies; *how; how++) {
    const uint64_t path = run(*how, 5, 24, 3, bowl).path;
    assert_true(path == run(*how, 5, 24, 3, bowl).path);
    assert_true((*how)->runs_to_end || path != run(*how, 6, 24, 3, bowl).path);
  }
}

TEST(the_model_finds_the_better_algorithm_and_avoids_failures) {
  open_space(two_algorithms);
  for (uint64_t seed = 0; seed < 3; seed++) {
    const outcome model = run(named("model"), seed, 60, 1 + 2 * seed, bowl);
    assert_true(model.best < 1.05);
    assert_true(model.failures < run(named("random"), seed, 60, 1, bowl).failures * 2 / 3);
  }
}

TEST(with_no_budget_a_search_stops_by_itself_unless_exhaustive) {
  open_space(two_algorithms);
  const outcome model = run(named("model"), 0, 0, 1, bowl),
                local = run(named("local"), 0, 0, 1, bowl);
  assert_true(model.best == 1 && model.count < 200);
  assert_true(local.best < 1.2 && local.count < 400);
  assert_true(run(named("model"), 0, 0, 1, all_fail).count < 200);
  assert_int_equal(run(named("exhaustive"), 0, 0, 1, bowl).count, 75 * 97);
}

TEST(hints_come_first) {
  open_space(two_algorithms);
  search hunt;
  point hinted, p;
  bool found;
  assert_ok(template_space_point(&s, "{\"algorithm\":\"good\",\"a\":3,\"d\":\"z\"}", &hinted));
  assert_ok(search_start(&hunt, &s, named("model"), 0));
  search_hint(&hunt, &hinted, false);
  assert_ok(search_next(&hunt, false, &p, &found));
  assert_true(found);
  assert_memory_equal(&p, &hinted, sizeof p);
  search_free(&hunt);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_strategy_survives_the_smallest_cases),
      cmocka_unit_test(a_seed_repeats_a_search_exactly),
      cmocka_unit_test(the_model_finds_the_better_algorithm_and_avoids_failures),
      cmocka_unit_test(with_no_budget_a_search_stops_by_itself_unless_exhaustive),
      cmocka_unit_test(hints_come_first),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
