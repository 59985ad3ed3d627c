// Whatever has happened to its database, a plan gives the right answer and changes nothing.
#include <sqlite3.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/os/file.h"
#include "base/os/process.h"
#include "base/os/startup.h"
#include "tests/support/results.h"
#ifdef _WIN32
#include "base/os/windows/win32.h"
#endif

static const char shape[] = "rows=1,cols=3";
static const char *path;
static text whole;  // a database with a winner and its binary

#ifdef _WIN32
static const char question_mark[] = "¿";  // no name may have a plain one
#else
static const char question_mark[] = "?";
#endif

static void save(const char *bytes, size_t size) {
  static int count;
  path = temporary_path(formatted("a %s%%41#%d.db", question_mark, count++));
  FILE *file = file_open_stream(path, "w");
  assert_true(file && fwrite(bytes, 1, size, file) == size && !fclose(file));
}

// Plans and runs argmin, and returns "ORIGIN BUILT_FROM: WHY".
static const char *served(void) {
  const double a[] = {5, -1, 2};
  cl_long index = 7;
  const cl_mem buffers[] = {buffer_of(a, sizeof a), buffer_of(a, 8), buffer_of(a, 8)};
  const kwhet_arg args[] = {KWHET_ARG(buffers[0]), KWHET_ARG(buffers[1]), KWHET_ARG(buffers[2])};
  kwhet *k;
  kwhet_plan *plan;
  assert_ok(kwhet_open(rig.context, rig.device.handle, path, &k));
  assert_ok(kwhet_plan_create(k, "argmin", shape, &plan));
  assert_ok(kwhet_enqueue(plan, rig.queue, 3, args, 0, NULL, NULL));
  buffer_read(buffers[1], &index, sizeof index);
  assert_int_equal(index, 1);
  const char *outcome =
      formatted("%s %s: %s", kwhet_plan_info(plan, "origin"), kwhet_plan_info(plan, "built_from"),
                kwhet_plan_info(plan, "why"));
  kwhet_plan_destroy(plan);
  kwhet_close(k);
  for (size_t i = 0; i < 3; i++) buffer_release(buffers[i]);
  return outcome;
}

static void expect(const char *part) {
  const uint64_t before = file_hash(path);
  const char *outcome = served();
  assert_has(outcome, part);
  assert_true(file_hash(path) == before);
}

static void expect_after(const char *sql, const char *part) {
  save(whole.data, whole.length);
  const uint64_t before = file_hash(path);
  query(path, sql);
  assert_true(file_hash(path) != before);
  expect(part);
}

TEST(a_winner_starts_from_its_binary) {
  save(whole.data, whole.length);
  expect("tuned binary");
  const char *other_size = planned(path, "argmin", "rows=2,cols=3");
  assert_has(other_size, "nearest {");
  assert_has(other_size, " binary: ");
}

TEST(a_damaged_or_foreign_binary_gives_way_to_the_source) {
  expect_after("UPDATE program_binary SET content = substr(content, 1, 3000)",
               "source, since its binary");
  expect_after("UPDATE program_binary SET content = x''", "tuned source");
  expect_after(
      "UPDATE program_binary SET content = substr(content, 1, 99) || 'x' || substr(content, 101)",
      "tuned source");
  save(whole.data, whole.length);
  device_info other = rig.device;
  other.target = hash_to_name(1);
  store_binary((destination){path, "argmin", &other}, shape, "{}");
  expect("tuned source");
  query(path, formatted("UPDATE program_binary SET target = '%s'", rig.device.target.hex));
  expect("is damaged");
}

TEST(a_damaged_source_is_generated_again) {
  expect_after("UPDATE winner_source SET source = replace(source, '<', '>')", "tuned binary");
}

TEST(empty_foreign_and_newer_files_cost_only_speed) {
  save("", 0);
  expect("default");
  query(path, "CREATE TABLE notes (line)");
  expect("not a kwhet database");
  expect_after("PRAGMA user_version = 99", "from a newer kwhet");
  const char *refusal = planned(path, "mine", "n=1");
  assert_has(refusal, "error 'mine' is not a built-in kernel, and");
  path = temporary_path("");
  const char *outcome = served();
  assert_has(outcome, "not a regular file");
}

TEST(cuts_and_noise_cost_only_speed) {
  char *copy = malloc(whole.length);
  for (size_t i = 0; i < sample_count(16); i++) {
    memcpy(copy, whole.data, whole.length);
    const size_t from = i % 4 == 1 ? 100 : random_below(whole.length);
    for (size_t at = from; i % 4 == 1 && at < whole.length; at++)
      copy[at] = (char)random_below(256);
    for (size_t flips = 0; i % 4 > 1 && flips < 40; flips++) copy[random_below(whole.length)] ^= 4;
    save(copy, i % 4 ? whole.length : from);
    expect("");
  }
  free(copy);
}

TEST(a_lock_hides_neither_winners_nor_stored_templates) {
  save(whole.data, whole.length);
  const char *own = write_file("own.lua", template_with("name = 'fir'"));
  store_winner((destination){path, own}, "n=1", "{}");
  sqlite3 *writer;
  assert_ok(sqlite3_open(path, &writer) ||
            sqlite3_exec(writer, "BEGIN EXCLUSIVE", NULL, NULL, NULL));
  const char *outcome = served();
  assert_has(outcome, "tuned binary");
  outcome = planned(path, "fir", "n=1");
  assert_has(outcome, "tuned {}");
  assert_ok(sqlite3_close(writer));
}

// This runs in a child. Its cache is too small to keep the change from the file.
static int die_while_writing(const char *file) {
  sqlite3 *writer;
  sqlite3_open(file, &writer);
  sqlite3_exec(writer,
               "PRAGMA cache_size = 1; BEGIN; INSERT INTO template_file"
               " VALUES ('half', 0, '', zeroblob(1000000), '', '')",
               NULL, NULL, NULL);
  process_exit(NULL);
}

static void kill_a_writer(void) {
  process child;
  process_end end;
  assert_ok(process_start(&child, NULL, (const char *[]){"writer", path, NULL}, 1));
  assert_false(channel_receive(child.channel, &(char){0}, 1));
  process_stop(&child, &end);
  assert_int_equal(file_inspect(formatted("%s-journal", path)).kind, FILE_REGULAR);
}

TEST(a_killed_tuner_leaves_its_winners) {
  save(whole.data, whole.length);
  const uint64_t before = file_hash(path);
  kill_a_writer();
  assert_true(file_hash(path) != before);
  const char *outcome = served();
  assert_has(outcome, "tuned binary");
  assert_true(file_hash(path) == before);
}

#ifdef _WIN32
// Under Wine, the read-only attribute does not hold back root, but another reader's refusal does.
static void forbid_writing(bool is_forbidden) {
  static HANDLE reader;
  wide_path wide;
  assert_true(wide_path_of(path, &wide));
  win32_close(reader);
  reader = is_forbidden
               ? CreateFileW(wide.text, GENERIC_READ, FILE_SHARE_READ, NULL, OPEN_EXISTING, 0, NULL)
               : NULL;
  assert_true(reader != INVALID_HANDLE_VALUE);
}
#else
// Permissions do not hold back root, and another user could not reach the driver's cache.
static void forbid_writing(bool is_forbidden) {
  const char *folder = temporary_path("");
  if (is_forbidden) {
    assert_ok(chmod(path, 0444) || chmod(folder, 0555) || (getuid() == 0 && seteuid(65534)));
  } else {
    assert_ok(seteuid(getuid()) || chmod(folder, 0700));
  }
}
#endif

static size_t winners_without_write_access(void) {
  forbid_writing(true);
  db *d;
  arena memory = {0};
  db_winner *winners;
  size_t count = 0;
  if (!db_open(path, DB_SERVE, 0, &d))
    (void)db_winners(d, &(db_filter){0}, &memory, &winners, &count);
  db_close(d);
  arena_free(&memory);
  forbid_writing(false);
  return count;
}

TEST(a_read_only_file_serves_even_with_a_journal_beside_it) {
  for (int killed = 0; killed < 2; killed++) {
    save(whole.data, whole.length);
    if (killed) kill_a_writer();
    const uint64_t before = file_hash(path);
    assert_int_equal(winners_without_write_access(), 1);
    assert_true(file_hash(path) == before);
  }
}

static int set_up(void **state) {
  rig_open(state);
  const destination to = {temporary_path("whole.db"), "argmin"};
  store_winner(to, shape, "{}");
  store_binary(to, shape, "{}");
  return (int)file_read(to.db_path, 1 << 24, &whole);
}

int main(int argc, char **argv) {
  startup(&argc, &argv);
  if (argc == 2) return die_while_writing(argv[1]);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_winner_starts_from_its_binary),
      cmocka_unit_test(a_damaged_or_foreign_binary_gives_way_to_the_source),
      cmocka_unit_test(a_damaged_source_is_generated_again),
      cmocka_unit_test(empty_foreign_and_newer_files_cost_only_speed),
      cmocka_unit_test(cuts_and_noise_cost_only_speed),
      cmocka_unit_test(a_lock_hides_neither_winners_nor_stored_templates),
      cmocka_unit_test(a_killed_tuner_leaves_its_winners),
      cmocka_unit_test(a_read_only_file_serves_even_with_a_journal_beside_it),
  };
  return cmocka_run_group_tests(tests, set_up, rig_close);
}
