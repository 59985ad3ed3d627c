// Constrained spaces: counting, walking, and finding a default.
#include "base/memory.h"
#include "generator/template_space.h"
#include "generator/variant.h"
#include "generator/walk.h"
#include "tests/support/testing.h"
#include "tuner/engine/search/search.h"

static gen_template t;
static space s;

static void open_space(const char *fields) {
  space_free(&s);
  assert_ok(load_code(&t, template_with(fields)));
  assert_ok(template_space_create(&t, "n=8", &s));
}

static double counted(void) {
  double count;
  assert_ok(space_count(&s, SPACE_EFFORT, &count));
  return count;
}

// Parameters p1, p2 and so on, each from 1 to `values`.
static const char *grid(int params, int values) {
  return formatted(
      "params = (function() local list, values = {}, {} for v = 1, %d do values[v] = v end"
      " for i = 1, %d do list[i] = param('p' .. i, values) end return list end)()",
      values, params);
}

TEST(counts_and_walks_agree_with_plain_loops) {
  for (int round = 0; round < 30; round++) {
    const int limit = (int)random_below(30), divisor = 1 + (int)random_below(4),
              pivot = (int)random_below(6);
    open_space(
        formatted("%s, constraints = { function(p) return p.p4 * p.p2 <= %d end,"
                  " function(p) return p.p3 > %d or (p.p1 + p.p4) %% %d == 0 end }",
                  grid(4, 5), limit, pivot, divisor));
    size_t expected = 0, walked = 0;
    for (int i = 0; i < 625; i++) {
      const int p1 = 1 + i % 5, p2 = 1 + i / 5 % 5, p3 = 1 + i / 25 % 5, p4 = 1 + i / 125;
      const bool valid = p4 * p2 <= limit && (p3 > pivot || (p1 + p4) % divisor == 0);
      const point p = {
          {(uint16_t)(p1 - 1), (uint16_t)(p2 - 1), (uint16_t)(p3 - 1), (uint16_t)(p4 - 1)}};
      bool contained = valid;
      if (round % 2) assert_ok(space_contains(&s, &p, &contained));
      assert_true(contained == valid);
      expected += valid;
    }
    assert_true(counted() == (double)expected);
    walk w;
    walk_outcome outcome;
    hash_index seen = {0};
    walk_start(&w, &s, 0, &(point){{(uint16_t)random_below(5), (uint16_t)random_below(5), 4, 2}});
    for (; !walk_next(&w, SPACE_EFFORT, &outcome) && outcome == WALK_FOUND; walked++)
      index_put(&seen, point_hash(&s, &w.at), 0);
    assert_int_equal(walked, expected);
    assert_int_equal(seen.count, expected);
    index_free(&seen);
  }
}

TEST(a_constraint_may_rely_on_those_before_it) {
  open_space(
      "params = { param('a', { 0, 1, 2 }), param('b', { 0, 4 }) }, constraints = {"
      " function(p) return p.b > 0 and p.a > 0 end, function(p) return 4 // p.a == 2 end }");
  assert_true(counted() == 1);
  double count;
  open_space(
      "params = { param('a', { 0, 1 }) }, constraints = {\nfunction(p) return 4 // p.a == 2 end }");
  assert_refused(space_count(&s, SPACE_EFFORT, &count), KW_TEMPLATE, "t.lua:3: attempt to ");
}

TEST(a_trillion_combinations_are_counted_without_being_visited) {
  open_space(formatted("%s, constraints = { function(p) return p.p1 < p.p3 end }", grid(12, 10)));
  assert_true(counted() == 45e10);
  assert_true(s.effort < 100000);
}

TEST(a_space_too_hard_to_count_is_still_searched) {
  open_space(formatted(
      "%s, constraints = { function(p) local sum = 0 for _, v in pairs(p) do sum = sum + v end"
      " return sum %% 7 == 0 end }",
      grid(12, 10)));
  double count;
  assert_ok(space_count(&s, SPACE_EFFORT / 100, &count));
  assert_true(count == -1);
  search hunt = {.space = &s, .size = -1};
  for (int i = 0; i < 20; i++) {
    point p;
    bool found;
    int sum = 12;
    assert_ok(search_random(&hunt, &p, &found));
    for (int j = 0; j < 12; j++) sum += p.at[j];
    assert_true(found && sum % 7 == 0);
  }
}

TEST(a_default_that_breaks_a_constraint_gives_way_to_its_neighbour) {
  gen_variant v;
  open_space(
      "params = { param('group', { 64, 128, 256, 512 }) }, default = { group = 512 },"
      " constraints = { function(p, _, device) return p.group <= device.max_group end }");
  assert_ok(gen_variant_default(&t, "n=8", &v));
  assert_string_equal(v.config, "{\"group\":256}");
  gen_variant_free(&v);
}

TEST(a_constraint_that_leaves_nothing_is_named) {
  gen_variant v;
  open_space(
      "params = { param('a', { 1, 2, 3 }) }, constraints = { function(p) return p.a > 1 "
      "end,\nfunction(p) return p.a > 3 end }");
  assert_refused(gen_variant_default(&t, "n=8", &v), KW_UNSUPPORTED,
                 "t.lua:3: the constraints leave no variant of t at n=8");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(counts_and_walks_agree_with_plain_loops),
      cmocka_unit_test(a_constraint_may_rely_on_those_before_it),
      cmocka_unit_test(a_trillion_combinations_are_counted_without_being_visited),
      cmocka_unit_test(a_space_too_hard_to_count_is_still_searched),
      cmocka_unit_test(a_default_that_breaks_a_constraint_gives_way_to_its_neighbour),
      cmocka_unit_test(a_constraint_that_leaves_nothing_is_named),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
