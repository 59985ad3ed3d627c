// T1's expressions. The expected values are Python's.
#include "tests/support/testing.h"
#include "tuner/formats/t1/expression.h"

static const char *evaluated(const char *source) {
  static scope s = {.names = {"a", "i"},
                    .values = {{VALUE_WHOLE, .whole = 6}, {VALUE_TEXT, .text = "x"}},
                    .count = 2};
  static text shown;
  arena memory = {0};
  expression e;
  value v;
  text_free(&shown);
  if (expression_parse(source, &s, &e) || expression_evaluate(&e, &s, &memory, &v)) {
    text_add(&shown, error_text());
  } else {
    value_to_lua(v, &shown);
  }
  arena_free(&memory);
  scope_close(&s);
  return shown.data;
}

TEST(they_follow_python) {
  static const named_text cases[] = {
      {"[-7 // 2, -7 % 2, 7 % -2, 7 / 2, 7.5 // 2, -7.5 % 2, 6 / 3]",
       "{(-4), 1, (-1), (3.5), (3.0), (0.5), (2.0)}"},
      {"[-2 ** 2, 2 ** 3 ** 2, 2 ** -1, 1 - 2 - 3, 2 + 3 * 4 // 5]", "{(-4), 512, (0.5), (-4), 4}"},
      {"[1 < a <= 6, 1 < a < 3, 3 > 2 > 1, not a == 6, a != 6.0, True + True]",
       "{1, 0, 1, 0, 0, 2}"},
      {"[0 or a, a and 0, a or 1 // 0, 1 if a % 4 else 2 if a else 3, 9 < a < 1 // 0]",
       "{6, 0, 6, 1, 0}"},
      {"[i == 'x', i in (\"y\",), a not in [1, 6], i != 1]", "{1, 0, 0, 1}"},
      {"[1] + list(range(32, 65, 16)) + [2**i for i in range(3) if i != 1]",
       "{1, 32, 48, 64, 1, 4}"},
      {"[max([1, a]), min(a, 2, 3), [4, 5][-1], len(range(5, 0, -2)), int(-2.5), math.ceil(a / 4)]",
       "{6, 2, 5, 3, (-2), 2}"},
      {"[a & (a - 1) == 0, a & 3 | 8 ^ 1, 1 << a - 4, -7 >> 1, ~a, pow(a, 2), pow(2, 5, 7), "
       "round(2.5), gcd(a, 4)]",
       "{0, 11, 4, (-4), (-7), 36, 4, 2, 2}"},
      {"[(a, 1) != (6, 1), (a, 1) == [6, 1], (a, 1) in [(1, 2), (6, 1)], (1, 2) < (1, 3), (2,) <= "
       "(1, 9), () == ()]",
       "{0, 0, 1, 1, 0, 1}"},
      {"[a in {5, 6}, len({a, 6, 1}), {1, 6} == {a, 1}, {a} < {1, 6}, len({1, 2} & {2, 3}), "
       "len({1} | {a})]",
       "{1, 2, 1, 1, 1, 2}"},
      {"[sum([a, 1]), sum(j * j for j in (1, 2)), all(j < a for j in [1, 6]), any([0, a]), "
       "math.prod([2, a]), all([])]",
       "{7, 5, 0, 1, 12, 1}"},
  };
  for (size_t i = 0; i < COUNT_OF(cases); i++)
    assert_string_equal(evaluated(cases[i].name), cases[i].content);
}

TEST(mistakes_and_excesses_are_refused) {
  static const named_text cases[] = {
      {"a +", "expected a value at its end"},
      {"a b", "expected an operator before 'b'"},
      {"aa", "unknown name 'aa'"},
      {"a % 0", "divides by zero"},
      {"9 ** 9 ** 9", "out of range"},
      {"range(10 ** 12)", "a list has more than"},
      {"i < 1", "'<' cannot take"},
      {"1.5 & 1", "'&' cannot take"},
      {"1 << 63", "out of range"},
      {"[[1]]", "a list within a list"},
      {"[1][1]", "outside its list"},
      {"[len(range(j)) for j in range(9999)]", "it takes more than"},
  };
  for (size_t i = 0; i < COUNT_OF(cases); i++)
    assert_has(evaluated(cases[i].name), cases[i].content);
  static const char *const pieces[] = {"(", "-", "1+", "not ", "2**"};
  for (size_t i = 0; i < COUNT_OF(pieces); i++) {
    text deep = {0};
    for (int j = 0; j < 100000; j++) text_add(&deep, pieces[i]);
    assert_has(evaluated(deep.data), "nested more than 64 deep");
    text_free(&deep);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(they_follow_python),
                                     cmocka_unit_test(mistakes_and_excesses_are_refused)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
