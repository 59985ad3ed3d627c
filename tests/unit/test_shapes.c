// Shapes: what they may look like, their stored form, and what is refused.
#include <math.h>

#include "generator/place.h"
#include "generator/problem.h"
#include "generator/shapes.h"
#include "runtime/catalog.h"
#include "tests/support/testing.h"

static gen_template t;

static void load_fir(device_info device) {
  gen_template_close(&t);
  t = (gen_template){0};
  assert_ok(catalog_load("fir", NULL, &device, &t));
}

TEST(every_spelling_has_one_stored_form) {
  const named_text cases[] = {
      {"n=1200000,taps=58", "n=1200000,taps=58"},
      {" taps = 58 , n=1.2M, type=f32,channels=1,", "n=1200000,taps=58"},
      {"n=1_200_000 taps=5.8e1", "n=1200000,taps=58"},
      {"stream=yes,n=64Mi,taps=1k,type=f64", "n=67108864,taps=1000,type=f64,stream=yes"},
      {"n=1.1M,taps=1.5Ki", "n=1100000,taps=1536"},
      {"n=0,taps=1e0", "n=0,taps=1"},
  };
  load_fir(paper_device());
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    gen_problem p;
    assert_ok(gen_problem_create(&t, cases[i].name, &p));
    assert_string_equal(p.shape, cases[i].content);
    if (i == 0)
      assert_string_equal(
          p.shape_json,
          "{\"n\":1200000,\"taps\":58,\"channels\":1,\"type\":\"f32\",\"stream\":\"no\","
          "\"coefficients\":\"real\"}");
    gen_problem_free(&p);
  }
}

TEST(bad_shapes_name_their_cause) {
  const named_text cases[] = {
      {"n=1,tap=2", "did you mean 'taps'? Known: n, taps, channels, type, stream"},
      {"n=1", "must give taps"},
      {"n=1,taps=2,n=3", "gives n twice"},
      {"n=-1,taps=2", "n=-1 is not a size"},
      {"n=1.5,taps=2", "not a whole number"},
      {"n=1m,taps=2", "not a size"},
      {"n=1,200,000,taps=2", "expected key=value"},
      {"n=,taps=2", "expected key=value"},
      {"n=1,taps=0", "taps must be at least 1"},
      {"n=1,taps=2,type=i16", "Known: f32, f64"},
      {"n=1e19,taps=2", "overflows"},
      {"n=9223372036854775808,taps=2", "overflows"},
      {"n=4Ti,channels=4Ti,taps=2", "the size of 'x' overflows"},
  };
  load_fir(paper_device());
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    gen_problem p;
    assert_refused(gen_problem_create(&t, cases[i].name, &p), KW_BAD_SHAPE, cases[i].content);
  }
}

TEST(what_the_device_cannot_do_is_refused) {
  gen_problem p;
  device_info device = paper_device();
  device.has_f64 = false;
  load_fir(device);
  assert_refused(gen_problem_create(&t, "n=1,taps=1,type=f64", &p), KW_UNSUPPORTED,
                 "f64, which is unsupported on Paper GPU");
  assert_refused(gen_problem_create(&t, "n=1Gi,taps=1", &p), KW_UNSUPPORTED,
                 "'x' takes 4.00 GiB, and its largest buffer is 2.00 GiB");
  assert_refused(gen_problem_create(&t, "n=500Mi,taps=1", &p), KW_UNSUPPORTED,
                 "and it has 3.00 GiB");
}

TEST(a_template_may_refuse_a_shape) {
  gen_problem p;
  assert_ok(load_code(
      &t, template_with("accepts = function(s) return s.n % 2 == 1, 'n must be odd' end")));
  assert_refused(gen_problem_create(&t, "n=2", &p), KW_BAD_SHAPE, "n must be odd");
}

static double distance(const char *a, const char *b) {
  arena memory = {0};
  const gen_place x = gen_place_of(&t, a, &memory), y = gen_place_of(&t, b, &memory);
  const double result = gen_distance(&x, &y);
  arena_free(&memory);
  return result;
}

TEST(distance_is_logarithmic_and_choices_must_match) {
  load_fir(paper_device());
  assert_true(fabs(distance("n=8,taps=16", "n=64,taps=1") - 5) < 1e-12);
  assert_true(distance("n=8,taps=16", "n=8,taps=16,channels=4") == 2);
  assert_true(isinf(distance("n=8,taps=16", "n=8,taps=16,type=f64")));
  assert_true(isinf(distance("n=8,taps=16", "n=8,taps=16,gone=1")));
  assert_true(isinf(distance("n=8,taps=16", "n=8")));
}

#define ARRAY(name, type, ...)                                    \
  {                                                               \
    name, type, COUNT_OF(((size_t[]){__VA_ARGS__})), (size_t[]) { \
      __VA_ARGS__                                                 \
    }                                                             \
  }

TEST(arrays_complete_a_shape) {
  const struct {
    const char *kernel, *given;
    gen_array arrays[2];
    const char *outcome;
  } cases[] = {
      {"fir", "", {ARRAY("x", "f32", 9), ARRAY("h", NULL, 3)}, "n=9,taps=3"},
      {"fir",
       "",
       {ARRAY("x", "f64", 2, 9), ARRAY("h", "f64", 3, 1)},
       "n=9,taps=3,channels=2,type=f64"},
      {"fir", "type=f32,taps=2", {ARRAY("x", "f64", 0)}, "n=0,taps=2"},
      {"fir",
       "stream=yes",
       {ARRAY("x", NULL, 9), ARRAY("history", NULL, 4)},
       "n=9,taps=5,stream=yes"},
      {"gemm",
       "transa=yes",
       {ARRAY("a", NULL, 2, 3), ARRAY("b", NULL, 2, 5)},
       "m=3,n=5,k=2,transa=yes"},
      {"gather", "", {ARRAY("table", NULL, 7), ARRAY("index", "i32", 4)}, "n=4,entries=7"},
      {"reduce", "", {ARRAY("a", "i64", 7)}, "cols=7,type=i64"},
      {"reduce", "", {ARRAY("a", "i16", 7)}, "cols=7,type=i32"},
      {"reduce", "", {ARRAY("a", "u32", 7)}, "cols=7,type=i64"},
      {"fir", "", {ARRAY("x", "f32", 9), ARRAY("h", "f64", 3)}, "n=9,taps=3,type=f64"},
      {"fir", "", {ARRAY("x", NULL, 9)}, "the arrays do not tell taps, so the shape must give it"},
      {"fir",
       "n=8,taps=1",
       {ARRAY("x", NULL, 9)},
       "'x' has the extents [9], but fir needs [channels, 8] where n=8,taps=1"},
      {"gemm",
       "",
       {ARRAY("a", NULL, 2, 3), ARRAY("b", NULL, 2, 5)},
       "'b' has the extents [2, 5], but gemm needs [1, 3, n] where m=2,k=3,batch=1"},
      {"fir", "", {ARRAY("x", NULL, 9), ARRAY("h", NULL, 0)}, "taps must be at least 1, but is 0"},
  };
  const device_info device = paper_device();
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    gen_template kernel = {0};
    text shape = {0};
    assert_ok(catalog_load(cases[i].kernel, NULL, &device, &kernel));
    const kw_status status = gen_shape_infer(&kernel, cases[i].given, cases[i].arrays,
                                             cases[i].arrays[1].name ? 2 : 1, &shape);
    assert_string_equal(status ? error_text() : shape.data, cases[i].outcome);
    text_free(&shape);
    gen_template_close(&kernel);
  }
}

TEST(relatives_are_ragged_tiny_and_allowed) {
  arena memory = {0};
  const char *shapes[GEN_RELATIVES];
  assert_ok(
      load_code(&t, template_with("shape = { dim('n'), dim('m', { multiple = 8, max = 64 }) }")));
  assert_ok(gen_shape_relatives(&t, "n=4096,m=64", &memory, shapes));
  const char *const expected[] = {"n=4097,m=64", "n=769,m=64",  "n=7,m=8",   "n=1,m=8",
                                  "n=256,m=32",  "n=8192,m=64", "n=513,m=40"};
  for (size_t i = 0; i < GEN_RELATIVES; i++) assert_string_equal(shapes[i], expected[i]);
  arena_free(&memory);
}

TEST(a_size_is_held_to_a_minimum_that_others_decide) {
  gen_problem p;
  arena memory = {0};
  const char *shapes[GEN_RELATIVES];
  assert_ok(load_code(&t, template_with("shape = { dim('n'), dim('stride', { multiple = 2, "
                                        "at_least = function(s) return s.n end }) }")));
  assert_ok(gen_shape_relatives(&t, "n=64,stride=64", &memory, shapes));
  assert_string_equal(shapes[GEN_PRIMES], "n=7,stride=8");
  assert_int_equal(gen_problem_create(&t, "n=7,stride=6", &p), KW_BAD_SHAPE);
  assert_non_null(strstr(error_text(), "stride must be at least 7"));
  arena_free(&memory);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_spelling_has_one_stored_form),
      cmocka_unit_test(bad_shapes_name_their_cause),
      cmocka_unit_test(what_the_device_cannot_do_is_refused),
      cmocka_unit_test(a_template_may_refuse_a_shape),
      cmocka_unit_test(distance_is_logarithmic_and_choices_must_match),
      cmocka_unit_test(arrays_complete_a_shape),
      cmocka_unit_test(relatives_are_ragged_tiny_and_allowed),
      cmocka_unit_test(a_size_is_held_to_a_minimum_that_others_decide),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
