// Several variants in one program: which names are made apart.
#include "tests/support/testing.h"
#include "tuner/engine/worker/merge.h"

// The directives that merging puts around `source`.
static const char *around(const char *source) {
  text program = {0};
  assert_true(merge_source(&program, source, "", "_1"));
  const char *inside = strstr(program.data, source);
  const char *result =
      formatted("%.*s|%s", (int)(inside - program.data), program.data, inside + strlen(source) + 1);
  text_free(&program);
  return result;
}

TEST(names_at_file_scope_get_the_suffix) {
  assert_string_equal(
      around(
          "kernel __attribute__((reqd_work_group_size(1, 1, 1))) void k(int a) { int b; f(a); }"),
      "#define k k_1\n|#undef k\n");
  assert_string_equal(
      around("typedef struct { int x; } pair; constant float t[2] = { A, B }, u = M_PI_F; // g(\n"),
      "#define pair pair_1\n#define t t_1\n#define u u_1\n|#undef pair\n#undef t\n#undef u\n");
  assert_string_equal(around("enum { ONE = 1, TWO };"),
                      "#define ONE ONE_1\n#define TWO TWO_1\n|#undef ONE\n#undef TWO\n");
}

TEST(macros_end_with_their_source) {
  assert_string_equal(around("#define MAKE(x) \\\n  int x(void);\nMAKE(f)"), "|#undef MAKE\n");
}

TEST(what_could_leak_keeps_a_source_apart) {
  text program = {0};
  assert_false(merge_source(&program, "#pragma OPENCL FP_CONTRACT OFF\nint f(void);", "", "_1"));
  assert_false(merge_source(&program, "#ifndef F\n#define F 1\n#endif\n", "-DF=2", "_1"));
  assert_int_equal(program.length, 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(names_at_file_scope_get_the_suffix),
      cmocka_unit_test(macros_end_with_their_source),
      cmocka_unit_test(what_could_leak_keeps_a_source_apart),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
