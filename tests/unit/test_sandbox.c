// Accidents in a template end in an error, and never in a hang, a crash or a touched file.
#include "generator/variant.h"
#include "tests/support/testing.h"

static gen_template t;

static void expect_refusal(const char *code, const char *part) {
  assert_refused(load_code(&t, code), KW_TEMPLATE, part);
}

TEST(there_are_no_files_processes_or_bytecode) {
  const char *const names[] = {"io",    "os",      "load",      "dofile",
                               "debug", "package", "coroutine", "print"};
  for (size_t i = 0; i < COUNT_OF(names); i++)
    expect_refusal(formatted("return %s", names[i]), "is not available in a template");
  expect_refusal("return ('').dump(ipairs)", "t.lua:1: attempt to call a nil value");
  expect_refusal("return math.random()", "t.lua:1: attempt to call a nil value");
  expect_refusal("\x1bLua", "binary chunk");
  expect_refusal("return file '../outside.cl'", "outside the template's folder");
  expect_refusal("return file '/outside.cl'", "outside the template's folder");
  expect_refusal("return require 'host'", "there is no file host.lua");
  expect_refusal("return require 't'", "requires itself");
}

TEST(an_endless_loop_ends_even_under_pcall) {
  expect_refusal("while true do\npcall(function() while true do end end) end",
                 "t.lua:2: still running after 3 seconds");
}

TEST(memory_recursion_and_output_are_capped) {
  expect_refusal("local s = ('x'):rep(1 << 20) while true do s = s .. s end", "more than 256 MiB");
  expect_refusal("local function f() return 1 + f() end f()", "stack overflow");
  gen_variant v;
  assert_ok(
      load_code(&t, template_with("source = '$ while true do\\n${(\"x\"):rep(999)}\\n$ end'")));
  assert_refused(gen_variant_create(&t, "n=1", "{}", &v), KW_TEMPLATE, "larger than 4 MiB");
}

TEST(loops_inside_c_are_bounded) {
  expect_refusal("error('[' .. (''):rep(1 << 60) .. ']')", "[]");
  expect_refusal("('a'):rep(9999):match('.-.-.-.-.-b')", "could take too long");
  expect_refusal("('a'):rep(99):find(('a*'):rep(20) .. 'b')", "could take too long");
  expect_refusal("table.move({}, 1, 1 << 60, 1)", "too many elements");
  expect_refusal("setmetatable({}, { __gc = ipairs })", "__gc is not allowed");
  expect_refusal("error((('key = value; '):rep(999):gsub('(%w+)%s*=%s*([^;]+); ', '')) .. 'fine')",
                 "t.lua:1: fine");
}

TEST(files_cannot_be_read_after_loading) {
  gen_variant v;
  assert_ok(load_code(&t, template_with("source = function() return file 'late.cl' end")));
  assert_refused(gen_variant_create(&t, "n=1", "{}", &v), KW_TEMPLATE,
                 "must be read while the template loads");
}

TEST(what_a_template_is_given_is_read_only) {
  gen_variant v;
  assert_ok(load_code(&t, template_with("launch = function(_, s) s.n = 2 end")));
  assert_refused(gen_variant_create(&t, "n=1", "{}", &v), KW_TEMPLATE,
                 "t.lua:2: cannot assign to 'n'");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(there_are_no_files_processes_or_bytecode),
      cmocka_unit_test(an_endless_loop_ends_even_under_pcall),
      cmocka_unit_test(memory_recursion_and_output_are_capped),
      cmocka_unit_test(loops_inside_c_are_bounded),
      cmocka_unit_test(files_cannot_be_read_after_loading),
      cmocka_unit_test(what_a_template_is_given_is_read_only),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
