// What base/os promises on every system. This program is its own child: see `main`.
#include "base/os/attached.h"
#include "base/os/clock.h"
#include "base/os/file.h"
#include "base/os/folder.h"
#include "base/os/machine_lock.h"
#include "base/os/output_file.h"
#include "base/os/path.h"
#include "base/os/process.h"
#include "base/os/program.h"
#include "base/os/startup.h"
#include "base/os/system.h"
#include "base/os/temp_folder.h"
#include "tests/support/testing.h"
#include "tuner/formats/stream.h"

// No code page has all of these letters.
#define ODD "Zoë 山 Жук 𝄞"

// Nothing that must happen takes this long, however busy the machine.
static const double patience_seconds = 300;
static const char lock_name[] = "kwhet-test.lock";
static text self;

// Does as `words` say, tells its parent, and waits to be killed.
static int serve(char **words) {
  channel parent;
  void *shared;
  machine_lock lock;
  static temp_folder folder;
  if (!process_attach(sizeof(int), &parent, &shared)) return 2;
  if (!strcmp(words[0], "fail")) {
    fputs("forgotten", stderr);
    process_exit(words[1]);
  }
  if (!strcmp(words[0], "abort")) abort();
  if (!strcmp(words[0], "lock")) {
    assert_ok(machine_lock_open(&lock, lock_name));
    machine_lock_set(&lock, !strcmp(words[1], "shared") ? HOLD_SHARED : HOLD_EXCLUSIVE);
  }
  if (!strcmp(words[0], "folder")) assert_ok(temp_folder_open_in(&folder, words[1]));
  *(int *)shared = 7;
  channel_send(parent, "!", 1);
  return channel_receive(parent, &(char){0}, 1);
}

// Copies its input to its output, and then its words, each in brackets.
static int echo(char **words) {
  for (int c; (c = getchar()) != EOF;) putchar(c);
  for (; *words; words++) printf("[%s]", *words);
  fputs("logged", stderr);
  return 0;
}

static process started(const char *task, const char *detail) {
  process p;
  assert_ok(process_start(&p, NULL, (const char *[]){"test", task, detail, NULL}, sizeof(int)));
  return p;
}

static bool answers_within(const process *p, double seconds) {
  bool ready[2];
  assert_true(process_wait((const process *[]){NULL, p}, 2, seconds, ready));
  assert_false(ready[0]);
  return ready[1] && channel_receive(p->channel, &(char){0}, 1);
}

static process_end stopped(process *p) {
  process_end end;
  process_stop(p, &end);
  return end;
}

TEST(a_child_shares_memory_and_tells_how_it_ended) {
  process p = started("wait", "");
  assert_true(answers_within(&p, patience_seconds));
  assert_int_equal(*(int *)p.shared, 7);
  assert_false(answers_within(&p, 0));
  assert_false(stopped(&p).was_killed);

  p = started("fail", ODD);
  assert_false(answers_within(&p, patience_seconds));
  process_end end = stopped(&p);
  assert_string_equal(end.log, ODD);
  assert_true(end.number == 1 && !end.signal_name && !end.was_killed);

  p = started("abort", "");
  assert_false(answers_within(&p, patience_seconds));
  end = stopped(&p);
  assert_non_null(end.signal_name);
  assert_has(end.signal_name, "Abort");
}

TEST(a_lock_is_shared_or_exclusive_and_ends_with_its_holder) {
  process first = started("lock", "shared"), second = started("lock", "shared");
  assert_true(answers_within(&first, patience_seconds) &&
              answers_within(&second, patience_seconds));
  process third = started("lock", "exclusive");
  stopped(&first);
  assert_false(answers_within(&third, 1));
  stopped(&second);
  assert_true(answers_within(&third, patience_seconds));
  stopped(&third);
}

static size_t file_count(const char *folder) {
  arena memory = {0};
  size_t count;
  folder_files(folder, true, &memory, &count);
  arena_free(&memory);
  return count;
}

TEST(a_temporary_folder_is_removed_once_its_owner_is_killed) {
  const char *root = temporary_path("root " ODD);
  assert_ok(file_make_parents(formatted("%s/", root)));
  process owner = started("folder", root);
  assert_true(answers_within(&owner, patience_seconds));
  for (size_t alive = 2; alive-- > 0;) {
    temp_folder own = {0};
    assert_ok(temp_folder_open_in(&own, root));
    temp_folder_close(&own);
    assert_int_equal(file_count(root), alive);
    if (alive) stopped(&owner);
  }
}

static program_outcome filtered(const char *const *words, size_t most_bytes, double seconds,
                                const char *expected) {
  text output = {0}, log = {0};
  program_outcome outcome;
  const program_call call = {words, "a\r\n\x1a\n", most_bytes, seconds};
  assert_ok(program_run(&call, &output, &log, &outcome));
  if (expected) assert_string_equal(text_string(&output), expected);
  if (expected) assert_string_equal(text_string(&log), "logged");
  text_free(&output);
  text_free(&log);
  return outcome;
}

TEST(a_program_gets_its_words_and_input_unchanged) {
  const char *words[] = {self.data, "echo", "", ODD, "a\\\"b\" \\", "c\\\\d", "*", NULL};
  assert_int_equal(
      filtered(words, 99, patience_seconds, "a\r\n\x1a\n[][" ODD "][a\\\"b\" \\][c\\\\d][*]"),
      PROGRAM_SUCCEEDED);
  assert_int_equal(filtered(words, 3, patience_seconds, NULL), PROGRAM_WROTE_TOO_MUCH);
  words[1] = "sleep";
  assert_int_equal(filtered(words, 99, 0.1, NULL), PROGRAM_TOO_SLOW);
  words[1] = "variable";
  assert_int_equal(filtered(words, 99, patience_seconds, NULL), PROGRAM_FAILED);
}

TEST(an_attached_program_gets_its_variables_and_gives_its_status) {
  int status;
  const named_text variable = {"KWHET_TEST_ODD", ODD};
  system_set_variable(variable.name, "replaced");
  attached_program program = {(const char *[]){self.data, "variable", NULL}, &variable, 1};
  assert_ok(attached_run(&program, &status));
  assert_int_equal(status, 42);
  system_set_variable(variable.name, NULL);
}

TEST(a_path_may_be_long_and_have_any_letters) {
  const char *folder = temporary_path(ODD), *name = formatted("%0200d/%0200d", 1, 2);
  const char *path = temporary_path(formatted(ODD "/%s", name));
  output_file out;
  text content = {0};
  assert_ok(file_make_parents(path) || file_replace(path, "old", 3));
  const file_facts old = file_inspect(path);
  assert_ok(output_open(&out, path));
  fputs("a\n", out.stream);
  assert_ok(output_close(&out, KW_OK) || file_append(path, "b\n", 2));
  assert_true(file_inspect(path).identity != old.identity);
  assert_ok(file_read(path, 99, &content));
  assert_string_equal(content.data, "a\nb\n");
  assert_int_equal(file_count(folder), 1);
  text_free(&content);
}

TEST(paths_are_compared_by_where_they_lead) {
  const char *folder = temporary_path("a"), *path = temporary_path("a/" ODD "/file");
  text within = {0};
  assert_ok(file_make_parents(path));
  assert_true(path_is_same(path, formatted("%s/../a/" ODD "/file", folder)));
  assert_false(path_is_same(path, formatted("%s/" ODD "/other", folder)));
  assert_ok(file_append(path, "", 0) || file_append(temporary_path("ab"), "", 0));
  assert_false(path_add_within(folder, temporary_path("ab"), &within));
  assert_true(path_add_within(folder, path, &within));
  assert_string_equal(within.data, ODD "/file");
  text_free(&within);
}

// The file is several windows long, and its characters take from one to four bytes in UTF-8.
TEST(utf16_is_read_in_either_order) {
  static const uint16_t units[] = {'a', 0xeb, 0x5c71, 0xd834, 0xdd1e, '\n'};
  const char *path = temporary_path("utf16.txt");
  for (int shift = 0; shift <= 8; shift += 8) {
    text file = {0}, expected = {0}, got = {0};
    text_add(&file, shift ? "\xfe\xff" : "\xff\xfe");
    for (size_t i = 0; i < COUNT_OF(units) * STREAM_WINDOW / 4; i++) {
      const uint16_t unit = units[i % COUNT_OF(units)];
      text_add_bytes(&file, (char[]){(char)(unit >> shift), (char)(unit >> (8 - shift))}, 2);
      if (unit == '\n') text_add(&expected, "aë山𝄞\n");
    }
    assert_ok(file_replace(path, file.data, file.length) || text_file_read(path, 1 << 24, &got));
    assert_true(!strcmp(got.data, expected.data));
    text_free(&got);
    assert_ok(file_replace(path, file.data, file.length - 2 * sizeof *units));
    assert_refused(text_file_read(path, 1 << 24, &got), KW_SYSTEM, "does not go on so");
    text_free(&got);
    text_free(&file);
    text_free(&expected);
  }
}

TEST(the_calendar_reaches_before_1970_and_past_3000) {
  assert_int_equal(os_utc_time(&(struct tm){.tm_year = -1899, .tm_mday = 1}), -62135596800);
  assert_int_equal(os_utc_time(&(struct tm){.tm_year = 69, .tm_mon = 11, .tm_mday = 31}), -86400);
  assert_int_equal(os_utc_time(&(struct tm){.tm_year = 8099, .tm_mday = 1}), 253370764800);
  struct tm no_leap_day = {.tm_mon = 1, .tm_mday = 29};
  os_utc_time(&no_leap_day);
  assert_true(no_leap_day.tm_year == 0 && no_leap_day.tm_mon == 2 && no_leap_day.tm_mday == 1);
  assert_string_equal(os_timestamp(86400).text, "1970-01-02T00:00:00Z");
}

static int act_as_child(char **words) {
  const char *variable = system_variable("KWHET_TEST_ODD");
  if (!strcmp(words[0], "variable")) return variable && !strcmp(variable, ODD) ? 42 : 1;
  if (!strcmp(words[0], "echo")) return echo(words + 1);
  if (!strcmp(words[0], "sleep")) os_sleep(patience_seconds);
  return serve(words);
}

int main(int argc, char **argv) {
  startup(&argc, &argv);
  if (argc > 1) return act_as_child(argv + 1);
  process_add_own_path(&self);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_child_shares_memory_and_tells_how_it_ended),
      cmocka_unit_test(a_lock_is_shared_or_exclusive_and_ends_with_its_holder),
      cmocka_unit_test(a_temporary_folder_is_removed_once_its_owner_is_killed),
      cmocka_unit_test(a_program_gets_its_words_and_input_unchanged),
      cmocka_unit_test(an_attached_program_gets_its_variables_and_gives_its_status),
      cmocka_unit_test(a_path_may_be_long_and_have_any_letters),
      cmocka_unit_test(paths_are_compared_by_where_they_lead),
      cmocka_unit_test(utf16_is_read_in_either_order),
      cmocka_unit_test(the_calendar_reaches_before_1970_and_past_3000),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
