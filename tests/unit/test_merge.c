// Several variants in one program: which names are made apart.
#include "tests/support/testing.h"
#include "tuner/engine/worker/merge.h"

// The names that merging gives the suffix, and those that it puts back afterwards.
static const char *around(const char *source) {
  text program = {0}, names = {0};
  assert_true(merge_source(&program, source, "_1"));
  const char *inside = strstr(program.data, source);
  char name[32], renamed[32];
  for (const char *line = program.data; *line; line = strchr(line, '\n') + 1) {
    if (line < inside && sscanf(line, "#define %31s %31s", name, renamed) == 2)
      text_printf(&names, "%s=%s ", name, renamed);
    if (line < inside || sscanf(line, "#pragma pop_macro(\"%31[^\"]", name) != 1) continue;
    assert_true(strstr(program.data, formatted("#pragma push_macro(\"%s\")", name)) < inside);
    text_printf(&names, "-%s ", name);
  }
  const char *result = formatted("%s", text_string(&names));
  text_free(&program);
  text_free(&names);
  return result;
}

TEST(names_at_file_scope_get_the_suffix) {
  assert_string_equal(
      around(
          "kernel __attribute__((reqd_work_group_size(1, 1, 1))) void k(int a) { int b; f(a); }"),
      "k=k_1 -k ");
  assert_string_equal(
      around("typedef struct { int x; } pair; constant float t[2] = { A, B }, u = M_PI_F; // g(\n"),
      "pair=pair_1 t=t_1 u=u_1 -pair -t -u ");
  assert_string_equal(around("enum { ONE = 1, TWO };"), "ONE=ONE_1 TWO=TWO_1 -ONE -TWO ");
}

TEST(macros_end_with_their_source) {
  assert_string_equal(around("#define MAKE(x) \\\n  int x(void);\nMAKE(f)"), "-MAKE ");
  assert_string_equal(around("#ifndef M_PI\n#define M_PI 3\n#endif\n#undef FLT_MAX"),
                      "-M_PI -FLT_MAX ");
}

TEST(what_could_leak_or_change_keeps_a_source_apart) {
  static const char *const sources[] = {"#pragma OPENCL FP_CONTRACT OFF\nint f(void);",
                                        "#pragma OPENCL EXTENSION cl_khr_fp64 : disable\n",
                                        "constant int line = __LINE__;",
                                        "#ifndef twice\nint twice(int x);\n#endif\n"};
  text program = {0};
  for (size_t i = 0; i < COUNT_OF(sources); i++)
    assert_false(merge_source(&program, sources[i], "_1"));
  assert_int_equal(program.length, 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(names_at_file_scope_get_the_suffix),
      cmocka_unit_test(macros_end_with_their_source),
      cmocka_unit_test(what_could_leak_or_change_keeps_a_source_apart),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
