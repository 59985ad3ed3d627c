// The database: its views, its migrations, and the files that it must leave alone.
#include <unistd.h>

#include "base/os/system.h"
#include "db/connection.h"
#include "tests/support/testing.h"

static const db_problem problem = {"id", "Device", "1.0", "fir", "n=1", "{\"n\":1}", true};

static const char *filled(const char *name) {
  const char *path = temporary_path(name);
  const named_text files[] = {{"main.lua", "return 1"}, {"k.cl", "it's"}};
  db_winner w = {problem, "v1", "{\"a\":1}", "warm", .ms = 2, .default_ms = 3};
  db *d;
  assert_ok(db_open(path, DB_WRITE, 0, &d));
  assert_ok(
      db_put_trial(d, &problem, &(db_trial){"v1", "{\"a\":1}", "warm", "", "b", TRIAL_TIMEOUT}));
  assert_ok(
      db_put_trial(d, &problem, &(db_trial){"v1", "{\"a\":1}", "warm", "", "b", TRIAL_OK, 2.5}));
  assert_ok(
      db_put_trial(d, &problem, &(db_trial){"v2", "{\"a\":2}", "warm", "y[0]", "b", TRIAL_WRONG}));
  assert_ok(db_put_winner(d, &w, NULL, 0));
  w.problem.kernel = "mine";
  w.problem.builtin = false;
  assert_ok(db_put_winner(d, &w, files, 2));
  db_close(d);
  return path;
}

TEST(the_views_have_their_promised_columns) {
  const char *path = filled("deep/folder/views.db");
  assert_string_equal(query(path,
                            "SELECT device, device_id, driver, kernel, shape, shape_json, config, "
                            "variant, conditions, ms, default_ms,"
                            " tuned_at GLOB '2*-*-*T*:*:*Z' FROM winners WHERE kernel = 'fir'"),
                      "Device|id|1.0|fir|n=1|{\"n\":1}|{\"a\":1}|v1|warm|2.0|3.0|1;");
  assert_string_equal(
      query(path,
            "SELECT json_extract(config, '$.a'), status, ms, detail FROM trials ORDER BY variant"),
      "1|ok|2.5|NULL;2|wrong|NULL|y[0];");
  assert_string_equal(query(path, "PRAGMA journal_mode"), "delete;");
}

TEST(damaged_rows_are_not_served) {
  const char *path = filled("damaged.db");
  query(path,
        "UPDATE winner SET config = '{\"a\":2}' WHERE problem = 1; UPDATE template_file SET "
        "content = 'x' WHERE position = 1");
  db *d;
  arena memory = {0};
  db_winner *winners;
  db_template stored;
  size_t count;
  assert_ok(db_open(path, DB_READ, 0, &d));
  assert_ok(db_winners(d, &(db_filter){0}, &memory, &winners, &count));
  assert_int_equal(count, 1);
  assert_string_equal(winners[0].problem.kernel, "mine");
  assert_refused(db_find_template(d, "mine", &memory, &stored), KW_TEMPLATE, "is damaged");
  arena_free(&memory);
  db_close(d);
}

TEST(writers_migrate_the_file_and_readers_a_copy) {
  const char *path = filled("old.db");
  const char *steps[32];
  const int now = db_current_schema.version;
  for (int i = 0; i < now; i++) steps[i] = db_current_schema.steps[i];
  steps[now] = "ALTER TABLE winner RENAME COLUMN ms TO time";
  steps[now + 1] = "nonsense";
  const uint64_t before = file_hash(path);
  db *d;
  assert_ok(db_open_as(path, DB_READ, 0, &(db_schema){steps, now + 1}, &d));
  assert_ok(sqlite3_exec(d->sqlite, "SELECT time FROM winner", NULL, NULL, NULL));
  db_close(d);
  assert_refused(db_open_as(path, DB_WRITE, 0, &(db_schema){steps, now + 2}, &d), KW_DATABASE,
                 "syntax error");
  assert_true(file_hash(path) == before);
  assert_ok(db_open_as(path, DB_WRITE, 0, &(db_schema){steps, now + 1}, &d));
  db_close(d);
  assert_string_equal(query(path, "PRAGMA user_version; SELECT sum(time) FROM winner"),
                      formatted("%d;4.0;", now + 1));
}

TEST(foreign_and_newer_files_are_left_alone) {
  const named_text cases[] = {
      {temporary_path("foreign.db"), "not a kwhet database"},
      {write_file("text.db", "just some notes"), "not a kwhet database"},
      {filled("newer.db"), "from a newer kwhet"},
  };
  query(cases[0].name, "PRAGMA journal_mode = WAL; CREATE TABLE notes (line)");
  query(cases[2].name, "PRAGMA user_version = 1000");
  for (size_t i = 0; i < 2 * COUNT_OF(cases); i++) {
    const uint64_t before = file_hash(cases[i / 2].name);
    db *d;
    assert_refused(db_open(cases[i / 2].name, i % 2 ? DB_WRITE : DB_READ, 0, &d), KW_DATABASE,
                   cases[i / 2].content);
    assert_true(file_hash(cases[i / 2].name) == before);
  }
}

TEST(special_names_are_plain_files) {
  db *d;
  assert_ok(chdir(temporary_path("")));
  const kw_status status = db_open(":memory:", DB_WRITE, 0, &d);
#ifdef _WIN32
  if (status == KW_DATABASE) return;  // Windows allows no such name, though Wine does.
#endif
  assert_ok(status);
  db_close(d);
  assert_ok(access(":memory:", F_OK));
}

#ifdef _WIN32
static const char *const names[] = {"KWHET_DB", "LOCALAPPDATA"};
static const char *const values[] = {"C:\\ä.db", "C:\\Users\\Zoë 山\\"};
static const char *const expected[] = {"C:\\ä.db", "C:/Users/Zoë 山/kwhet/kwhet.db"};
#else
static const char *const names[] = {"KWHET_DB", "XDG_DATA_HOME", "HOME"};
static const char *const values[] = {"/KWHET_DB", "/XDG_DATA_HOME", "/HOME"};
static const char *const expected[] = {"/KWHET_DB", "/XDG_DATA_HOME/kwhet/kwhet.db",
                                       "/HOME/.local/share/kwhet/kwhet.db"};
#endif

TEST(the_default_path_follows_the_environment) {
  for (size_t i = 0; i < COUNT_OF(names); i++) system_set_variable(names[i], values[i]);
  for (size_t i = 0; i < COUNT_OF(names); system_set_variable(names[i++], NULL)) {
    text path = {0};
    assert_ok(db_resolve_path(NULL, &path));
    assert_string_equal(path.data, expected[i]);
    text_free(&path);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_views_have_their_promised_columns),
      cmocka_unit_test(damaged_rows_are_not_served),
      cmocka_unit_test(writers_migrate_the_file_and_readers_a_copy),
      cmocka_unit_test(foreign_and_newer_files_are_left_alone),
      cmocka_unit_test(special_names_are_plain_files),
      cmocka_unit_test(the_default_path_follows_the_environment),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
