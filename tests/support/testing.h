// cmocka, and what most tests need beside it.
#ifndef KWHET_TESTS_SUPPORT_TESTING_H
#define KWHET_TESTS_SUPPORT_TESTING_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "generator/template.h"
#include "runtime/device.h"

#define TEST(name) static void name(void **state __attribute__((unused)))

// cmocka's own failure does not tell a static analyser that it never returns.
#define STOP(...)          \
  do {                     \
    fail_msg(__VA_ARGS__); \
    abort();               \
  } while (0)

#define assert_ok(call)                                          \
  do {                                                           \
    if ((call) != 0) STOP("%s failed: %s", #call, error_text()); \
  } while (0)

#define assert_has(string, part)                                             \
  do {                                                                       \
    if (!strstr(string, part)) STOP("expected \"%s\" in: %s", part, string); \
  } while (0)

#define assert_refused(call, status, part) \
  do {                                     \
    assert_int_equal(call, status);        \
    assert_has(error_text(), part);        \
  } while (0)

// A path in a folder that is removed at exit.
const char *temporary_path(const char *name);
const char *write_file(const char *name, const char *content);
uint64_t file_hash(const char *path);
// Runs SQL on a file, and gives its rows as "a|b;c|d;".
const char *query(const char *path, const char *sql);
// Like sprintf, into one of a few buffers that are used in turn.
const char *formatted(const char *format, ...) PRINTF_LIKE(1);
// The same sequence on every run.
uint64_t random_below(uint64_t limit);

// A made-up GPU, for tests that need no driver.
device_info paper_device(void);
// Loads `code` as the file "t.lua", closing what `t` held.
kw_status load_code(gen_template *t, const char *code);
// A template of one output y[n], with `fields` from its second line on. Those may replace any
// field.
const char *template_with(const char *fields);

#endif
