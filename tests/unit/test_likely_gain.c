// How a bare `kwhet tune` shares out the time that is left after every shape's first search.
#include "tests/support/testing.h"
#include "tuner/engine/schedule/likely_gain.h"

// Each search as "shape:seconds", if it takes `used` of its time and leaves the shape `hope`.
static const char *searches(gain_estimate *all, size_t count, double left, double used,
                            double hope) {
  const char *shown = "";
  size_t which;
  for (double seconds; pick_by_likely_gain(all, count, left, &which, &seconds);
       left -= used * seconds) {
    shown = formatted("%s%zu:%.0f ", shown, which, seconds);
    all[which].hope = hope;
  }
  return shown;
}

TEST(time_goes_where_there_is_room_and_hope) {
  gain_estimate all[] = {{0.9, 1, 5}, {1.0, 1, 5}, {0.01, 1, 5},
                         {0.5, 0, 5}, {3.0, 1, 5}, {0, 0.25, 5}};
  assert_string_equal(searches(all, COUNT_OF(all), 150, 1, 0), "2:80 4:40 0:20 5:10 ");
}

TEST(short_time_goes_to_few_whole_searches) {
  gain_estimate all[] = {{0.9, 1, 10}, {0.7, 1, 10}, {0.8, 1, 10}};
  assert_string_equal(searches(all, COUNT_OF(all), 22, 1, 0), "1:11 2:10 ");
}

TEST(time_that_is_left_over_starts_another_round) {
  gain_estimate all[] = {{0.5, 1, 20}};
  assert_string_equal(searches(all, COUNT_OF(all), 64, 0.5, 1), "0:64 0:32 ");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(time_goes_where_there_is_room_and_hope),
      cmocka_unit_test(short_time_goes_to_few_whole_searches),
      cmocka_unit_test(time_that_is_left_over_starts_another_round),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
