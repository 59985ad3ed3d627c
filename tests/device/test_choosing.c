// kwhet_plan_create: which variant a plan gets, and why.
#include "base/os/file.h"
#include "base/os/system.h"
#include "tests/support/results.h"
#include "tuner/formats/exports/export.h"

static const char fields[] =
    "shape = { dim('n'), dim('m', { default = 1 }), choice('type', { 'f32', 'i32' }) },\n"
    "params = { param('mark', { 0, 1, 2, 3, 4 }) },\n"
    "constraints = { function(p, s) return p.mark ~= 3 or s.n % 2 == 0 end },\n"
    "source = 'kernel void k(global float *y) { y[0] = ${p.mark}${p.mark == 4 and \" +\" or \"\"}; "
    "}',";

static const char *db_path, *template_path;

static void begin(const char *name) {
  db_path = temporary_path(name);
  template_path = write_file("t.lua", template_with(fields));
}

static const char *marked(int mark) {
  return formatted("{\"mark\":%d}", mark);
}

static void win_on(const device_info *device, const char *shape, int mark) {
  store_winner((destination){db_path, template_path, device}, shape, marked(mark));
}

static void win(const char *shape, int mark) {
  win_on(NULL, shape, mark);
}

static void reach(const char *shape, int mark, const char *percents) {
  store_reach((destination){db_path, template_path}, shape, marked(mark), percents);
}

static void try(const char *shape, int mark, trial_status status, double ms) {
  store_trial((destination){db_path, template_path}, shape, marked(mark), status, ms);
}

static void expect(const char *kernel, const char *shape, const char *part) {
  const char *result = planned(db_path, kernel, shape);
  assert_has(result, part);
}

TEST(tuned_then_nearest_then_default) {
  begin("origins.db");
  expect(template_path, "n=64", "default {\"mark\":0}");
  assert_int_equal(file_inspect(db_path).kind, FILE_ABSENT);
  win("n=64,m=1Mi", 1);
  win("n=1Mi,m=64", 2);
  expect("t", "m=1048576, n=64", "tuned {\"mark\":1}");
  expect("t", "n=100,m=1M", "nearest {\"mark\":1}");
  expect("t", "n=1M,m=50",
         "nearest {\"mark\":2} source: tuned on this device and driver at n=1048576,m=64");
  expect("t", "n=1000,m=100k", "default {\"mark\":0}");
  expect("t", "n=1000,m=100k", "is not known to reach this far: its reach has not been measured");
  expect("t", "n=64,m=1Mi,type=i32", "default {\"mark\":0}");
}

TEST(a_winner_must_hold_pass_and_build) {
  begin("obstacles.db");
  win("n=60", 1);
  win("n=100", 3);
  win("n=180", 4);
  expect("t", "n=102", "nearest {\"mark\":3}");
  expect("t", "n=101", "nearest {\"mark\":1}");
  expect("t", "n=101", "breaks the constraint at t.lua:4");
  expect("t", "n=180", "nearest {\"mark\":3}");
  try("n=104", 3, TRIAL_LAUNCH_ERROR, 0);
  expect("t", "n=104", "nearest {\"mark\":1}");
}

TEST(a_default_known_to_be_wrong_is_not_served) {
  begin("wrong.db");
  try("n=8", 0, TRIAL_WRONG, 0);
  expect(template_path, "n=8", "error there is no usable variant");
}

TEST(what_was_wrong_at_one_size_is_served_only_where_it_was_verified) {
  begin("elsewhere.db");
  win("n=100", 1);
  win("n=150", 2);
  try("n=100000,type=i32", 1, TRIAL_WRONG, 0);
  expect("t", "n=101", "nearest {\"mark\":1}");
  try("n=100000", 1, TRIAL_WRONG, 0);
  expect("t", "n=101", "nearest {\"mark\":2}");
  expect("t", "n=101", "its trial at n=100000 was wrong");
  expect("t", "n=100", "tuned {\"mark\":1}");
}

TEST(a_winner_serves_as_far_as_it_was_measured_to_reach) {
  begin("measured.db");
  reach("n=1024", 1, "{\"n=1023\":150,\"n=4095\":140,\"n=16383\":110,\"n=65535\":40,\"n=255\":0}");
  expect("t", "n=9000", "nearest {\"mark\":1}");
  expect("t", "n=9000",
         "at n=16383, the nearest shape that its reach was measured at, it had 110%");
  expect("t", "n=50000", "default {\"mark\":0}");
  expect("t", "n=50000", "it had 40% of the default's speed");
  expect("t", "n=300", "default {\"mark\":0}");
  expect("t", "n=300", "it failed");
  expect("t", "n=4000,m=64", "default {\"mark\":0}");
  reach("n=65536", 2, "{\"n=65535\":300,\"n=16383\":250,\"n=4095\":200,\"n=1023\":90}");
  expect("t", "n=5000", "nearest {\"mark\":2}");
  expect("t", "n=1100", "nearest {\"mark\":1}");
  begin("noise.db");
  reach("n=1024", 1, "{\"n=1023\":90,\"n=4095\":92}");
  expect("t", "n=1300", "nearest {\"mark\":1}");
  expect("t", "n=2000", "default {\"mark\":0}");
  begin("cliff.db");
  reach("n=8192", 1, "{\"n=8191\":5000,\"n=32767\":6000,\"n=2047\":13}");
  expect("t", "n=8000", "nearest {\"mark\":1}");
  expect("t", "n=100000", "nearest {\"mark\":1}");
  expect("t", "n=6000", "default {\"mark\":0}");
}

TEST(a_winner_serves_blocks_of_its_own_sizes) {
  begin("blocks.db");
  store_winner((destination){db_path, "argmin"}, "rows=64,cols=1", "{\"group\":16}");
  expect("argmin", "rows=64,cols=1,lda=5000", "nearest {\"algorithm\":\"serial\",\"group\":16,");
  expect("argmin", "rows=64,cols=1,lda=5000", "only the leading dimensions differ");
}

TEST(another_driver_is_stale_and_another_model_is_never_served) {
  begin("others.db");
  device_info other = rig.device;
  other.id = hash_to_name(1);
  win_on(&other, "n=8", 2);
  expect("t", "n=8", "default {\"mark\":0}");
  other = rig.device;
  strcpy(other.driver, "0.1");
  win_on(&other, "n=8", 2);
  expect("t", "n=8",
         "stale {\"mark\":2} source: tuned on this device model with another driver, 0.1");
  win("n=1Mi", 1);
  expect("t", "n=8", "stale {\"mark\":2}");
  expect("t", "n=9", "stale {\"mark\":2}");
  win("n=10", 1);
  expect("t", "n=9", "nearest {\"mark\":1}");
}

TEST(an_edit_that_changes_the_variant_makes_it_stale) {
  begin("edited.db");
  win("n=8", 1);
  write_file("t.lua", template_with(formatted("-- A comment changes nothing.\n%s", fields)));
  expect(template_path, "n=8", "tuned {\"mark\":1}");
  write_file("t.lua", template_with(formatted("%s options = '-DEDITED'", fields)));
  expect(template_path, "n=8", "stale {\"mark\":1}");
  expect(template_path, "n=9", "the template has changed");
  expect("t", "n=8", "tuned {\"mark\":1}");
  write_file("t.lua", template_with(formatted("%s params = { param('mark', { 0 }) }", fields)));
  expect(template_path, "n=8", "default {\"mark\":0}");
}

TEST(a_handle_notices_an_edit_of_a_file) {
  kwhet *k;
  begin("noticed.db");
  assert_ok(kwhet_open(rig.context, rig.device.handle, db_path, &k));
  for (int mark = 5; mark <= 60; mark += 55) {
    kwhet_plan *plan;
    write_file("t.lua",
               template_with(formatted("%s params = { param('mark', { %d }) }", fields, mark)));
    assert_ok(kwhet_plan_create(k, template_path, "n=8", &plan));
    assert_string_equal(kwhet_plan_info(plan, "config"), formatted("{\"mark\":%d}", mark));
    kwhet_plan_destroy(plan);
  }
  kwhet_close(k);
}

TEST(a_preset_serves_its_own_shape_until_that_is_tuned) {
  begin("shipped.db");
  store_winner((destination){db_path, "argmin"}, "rows=64,cols=1", "{\"group\":16}");
  const char *presets = temporary_path("presets.json");
  FILE *file = file_open_stream(presets, "w");
  db *d;
  assert_ok(db_open(db_path, DB_READ, 0, &d));
  assert_ok(export_write(d, &(db_filter){0}, false, file) || fclose(file));
  db_close(d);
  begin("own.db");
  system_set_variable("KWHET_PRESETS", presets);
  expect("argmin", "rows=64,cols=1", "preset {\"algorithm\":\"serial\",\"group\":16,");
  store_winner((destination){db_path, "argmin"}, "rows=1Mi,cols=1", "{}");
  expect("argmin", "rows=64,cols=1", "shipped with kwhet");
  expect("argmin", "rows=200,cols=1", "since the preset at rows=64,cols=1 is not known to reach");
  store_winner((destination){db_path, "argmin"}, "rows=64,cols=1", "{}");
  expect("argmin", "rows=64,cols=1", "tuned {");
  system_set_variable("KWHET_PRESETS", template_path);
  expect("argmin", "rows=64,cols=1", "KWHET_PRESETS: ");
  system_set_variable("KWHET_PRESETS", "off");
}

static void expect_of(kwhet *k, const char *shape, const char *origin) {
  kwhet_plan *plan;
  assert_ok(kwhet_plan_create(k, template_path, shape, &plan));
  assert_string_equal(kwhet_plan_info(plan, "origin"), origin);
  kwhet_plan_destroy(plan);
}

TEST(an_open_handle_follows_its_database) {
  begin("live.db");
  kwhet *k;
  assert_ok(kwhet_open(rig.context, rig.device.handle, db_path, &k));
  expect_of(k, "n=8", "default");
  win("n=9", 1);
  expect_of(k, "n=8", "nearest");
  win("n=8", 1);
  expect_of(k, "n=8", "tuned");
#ifndef _WIN32  // which removes no file that SQLite has open
  assert_true(file_remove(db_path));
  expect_of(k, "n=8", "default");
#endif
  kwhet_close(k);
}

TEST(a_record_has_each_shape_once) {
  begin("absent.db");
  const char *path = write_file("record", "# no line feed");
  kwhet *k;
  system_set_variable("KWHET_RECORD", path);
  assert_ok(kwhet_open(rig.context, rig.device.handle, db_path, &k));
  const char *const shapes[] = {"n=1k", "n=100", "m=1, n=1000", "n=0"};
  for (size_t i = 0; i < COUNT_OF(shapes); i++) expect_of(k, shapes[i], "default");
  kwhet_close(k);
  text content = {0};
  assert_ok(file_read(path, 1 << 20, &content));
  assert_string_equal(content.data, formatted("# no line feed\n%s\tn=1000\n%s\tn=100\n",
                                              template_path, template_path));
  text_free(&content);
  system_set_variable("KWHET_RECORD", temporary_path("no/such/folder"));
  expect(template_path, "n=1", "default {");
  system_set_variable("KWHET_RECORD", NULL);
}

TEST(a_stored_template_displaces_a_builtin) {
  begin("names.db");
  write_file("t.lua", template_with(formatted("%s name = 'argmin'", fields)));
  kwhet *k;
  kwhet_plan *plan;
  assert_ok(kwhet_open(rig.context, rig.device.handle, db_path, &k));
  assert_refused(kwhet_plan_create(k, "argmin", "n=8", &plan), KW_BAD_SHAPE, "unknown shape key");
  win("n=8", 1);
  assert_ok(kwhet_plan_create(k, "argmin", "n=8", &plan));
  kwhet_plan_destroy(plan);
  kwhet_close(k);
  expect("argmin", "n=8", "tuned {\"mark\":1}");
  expect("builtin:argmin", "rows=1,cols=1", "default {\"algorithm\"");
  expect("argmn", "n=8", "did you mean 'argmin'?");
}

TEST(a_stored_source_serves_only_shapes_with_its_facts) {
  begin("facts.db");
  write_file("t.lua",
             template_with("specialize = function(_, s) return { s.n, ['a b'] = 1 } end, params = {"
                           " param('mark', { 1 }) }, source = 'kernel void k(global float *y) {"
                           " y[0] = ${s[1]}; }'"));
  win("n=8", 1);
  kwhet *k;
  kwhet_plan *plan;
  assert_ok(kwhet_open(rig.context, rig.device.handle, db_path, &k));
  assert_ok(kwhet_plan_create(k, "t", "n=9", &plan));
  assert_has(kwhet_plan_info(plan, "source"), "y[0] = 9;");
  kwhet_plan_destroy(plan);
  kwhet_close(k);
}

TEST(compiler_errors_cite_the_template) {
  begin("errors.db");
  write_file("inner.h", "// line 1\nfloat inner(void) { return missing_too; }\n");
  write_file("k.cl",
             "$ local x = 1\n$ for i = 1, 3 do\n// ${i}\n$ end\n#include \"inner.h\"\nkernel void "
             "k(global float *y) {\n  y[0] = missing;\n}\n");
  write_file("t.lua", template_with("source = file 'k.cl'"));
  expect(template_path, "n=1", "/k.cl:7:");
  expect(template_path, "n=1", "/inner.h:2:");
  write_file("t.lua", template_with(
                          "source = [[\nkernel void k(global float *y) {\n  y[0] = missing;\n}]]"));
  expect(template_path, "n=1", "/t.lua:4:");
}

TEST(launches_that_cannot_work_are_refused) {
  begin("launches.db");
  const named_text cases[] = {
      {"kernel = 'absent', args = { 'y' }, items = { 1 }", "no kernel called 'absent'"},
      {"kernel = 'k', args = {}, items = { 1 }", "takes 1 arguments, but its launch passes 0"},
      {"kernel = 'k', args = { 'y' }, items = { 10 }, group = { 4 }",
       "not a multiple of its group"},
      {"kernel = 'k', args = { 'y' }, items = { 1 << 20 }, group = { 1 << 20 }", "too large"},
  };
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    write_file("t.lua", template_with(
                            formatted("launch = function() return { { %s } } end", cases[i].name)));
    expect(template_path, "n=1", cases[i].content);
  }
}

TEST(describing_takes_a_partial_shape) {
  kwhet *k;
  char *json;
  assert_ok(kwhet_open(rig.context, rig.device.handle, NULL, &k));
  assert_ok(kwhet_describe(k, "fir", "stream=yes,n=1k", &json));
  assert_has(
      json, "{\"name\":\"x\",\"role\":\"input\",\"type\":\"f32\",\"extents\":[\"channels\",1000],");
  assert_has(json, "\"extents\":[\"channels\",\"taps-1\"]");
  free(json);
  assert_refused(kwhet_describe(k, "fir", "tap=3", &json), KWHET_BAD_SHAPE, "did you mean 'taps'?");
  assert_null(json);
  kwhet_close(k);
}

static const char *refreshed(kwhet_plan *plan) {
  assert_ok(kwhet_plan_refresh(plan));
  return formatted("%s %s", kwhet_plan_info(plan, "origin"), kwhet_plan_info(plan, "config"));
}

TEST(a_refresh_takes_a_better_variant_and_keeps_the_old_texts) {
  kwhet *k;
  kwhet_plan *plan;
  begin("refresh.db");
  assert_ok(kwhet_open(rig.context, rig.device.handle, db_path, &k));
  assert_ok(kwhet_plan_create(k, template_path, "n=64", &plan));
  kwhet_close(k);
  const char *first = kwhet_plan_info(plan, "config");
  try("n=32", 1, TRIAL_OK, 1);
  assert_string_equal(refreshed(plan), "default {\"mark\":0}");
  assert_ptr_equal(kwhet_plan_info(plan, "config"), first);
  win("n=64", 1);
  assert_string_equal(refreshed(plan), "tuned {\"mark\":1}");
  win("n=64", 2);
  assert_string_equal(refreshed(plan), "tuned {\"mark\":2}");
  assert_string_equal(first, "{\"mark\":0}");

  query(db_path, "DELETE FROM winner");
  assert_string_equal(refreshed(plan), "tuned {\"mark\":2}");
  try("n=64", 2, TRIAL_WRONG, 0);
  assert_string_equal(refreshed(plan), "default {\"mark\":0}");

  // What was wrong on the user's data at any shape is given up too.
  win("n=64", 1);
  assert_string_equal(refreshed(plan), "tuned {\"mark\":1}");
  try("n=32", 1, TRIAL_WRONG, 0);
  query(db_path, "UPDATE trial SET conditions = 'warm,given:0'");
  assert_string_equal(refreshed(plan), "default {\"mark\":0}");

  write_file("t.lua", template_with(formatted("%s summary = 'edited',", fields)));
  assert_refused(kwhet_plan_refresh(plan), KWHET_TEMPLATE_ERROR, "needs a new plan");
  assert_refused(kwhet_plan_refresh(NULL), KWHET_INVALID_ARGUMENT, "NULL");
  kwhet_plan_destroy(plan);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_refresh_takes_a_better_variant_and_keeps_the_old_texts),
      cmocka_unit_test(tuned_then_nearest_then_default),
      cmocka_unit_test(a_winner_must_hold_pass_and_build),
      cmocka_unit_test(a_default_known_to_be_wrong_is_not_served),
      cmocka_unit_test(what_was_wrong_at_one_size_is_served_only_where_it_was_verified),
      cmocka_unit_test(a_winner_serves_as_far_as_it_was_measured_to_reach),
      cmocka_unit_test(a_winner_serves_blocks_of_its_own_sizes),
      cmocka_unit_test(another_driver_is_stale_and_another_model_is_never_served),
      cmocka_unit_test(an_edit_that_changes_the_variant_makes_it_stale),
      cmocka_unit_test(a_preset_serves_its_own_shape_until_that_is_tuned),
      cmocka_unit_test(an_open_handle_follows_its_database),
      cmocka_unit_test(a_handle_notices_an_edit_of_a_file),
      cmocka_unit_test(a_record_has_each_shape_once),
      cmocka_unit_test(a_stored_template_displaces_a_builtin),
      cmocka_unit_test(a_stored_source_serves_only_shapes_with_its_facts),
      cmocka_unit_test(compiler_errors_cite_the_template),
      cmocka_unit_test(launches_that_cannot_work_are_refused),
      cmocka_unit_test(describing_takes_a_partial_shape),
  };
  return cmocka_run_group_tests(tests, rig_open, rig_close);
}
