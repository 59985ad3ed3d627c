// kwhet_plan_create: which variant a plan gets, and why.
#include <sqlite3.h>
#include <unistd.h>

#include "runtime/catalog.h"
#include "tests/support/opencl_rig.h"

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

// Stores a variant as the winner at `shape`, or with `failed` as a failed trial there.
static void store(const char *kernel, const device_info *device, const char *shape,
                  const char *config, bool failed) {
  db *d;
  gen_template t = {0};
  gen_problem problem;
  gen_variant v;
  assert_ok(db_open(db_path, DB_WRITE, 0, &d));
  assert_ok(catalog_load(kernel, NULL, device, &t));
  assert_ok(gen_problem_create(&t, shape, &problem));
  assert_ok(gen_variant_create(&t, shape, config, &v));
  const hash_name name = hash_to_name(v.hash);
  const db_winner w = {catalog_key(&t, &problem, device), name.hex, v.config, "warm", .ms = 1};
  const db_trial trial = {name.hex, v.config, "warm", "", "", TRIAL_WRONG};
  assert_ok(failed ? db_put_trial(d, &w.problem, &trial)
                   : db_put_winner(d, &w, t.files.files, !w.problem.builtin));
  gen_variant_free(&v);
  gen_problem_free(&problem);
  gen_template_close(&t);
  db_close(d);
}

static void win(const char *shape, int mark) {
  store(template_path, &rig.device, shape, formatted("{\"mark\":%d}", mark), false);
}

// "ORIGIN CONFIG WHY", or the error.
static const char *planned(const char *kernel, const char *shape) {
  kwhet *k;
  kwhet_plan *plan;
  assert_ok(kwhet_open(rig.context, rig.device.handle, db_path, &k));
  const char *result =
      kwhet_plan_create(k, kernel, shape, &plan)
          ? formatted("error %s", kwhet_error())
          : formatted("%s %s %s", kwhet_plan_info(plan, "origin"), kwhet_plan_info(plan, "config"),
                      kwhet_plan_info(plan, "why"));
  kwhet_plan_destroy(plan);
  kwhet_close(k);
  return result;
}

static void expect(const char *kernel, const char *shape, const char *part) {
  const char *result = planned(kernel, shape);
  assert_has(result, part);
}

TEST(tuned_then_nearest_then_default) {
  begin("origins.db");
  expect(template_path, "n=64", "default {\"mark\":0}");
  assert_int_not_equal(access(db_path, F_OK), 0);
  win("n=64,m=1Mi", 1);
  win("n=1Mi,m=64", 2);
  expect("t", "m=1048576, n=64", "tuned {\"mark\":1}");
  expect("t", "n=1000,m=100k", "nearest {\"mark\":1}");
  expect("t", "n=100k,m=1000",
         "nearest {\"mark\":2} tuned on this device and driver at the nearest usable shape, "
         "n=1048576,m=64");
  expect("t", "n=64,m=1Mi,type=i32", "default {\"mark\":0}");
}

TEST(a_winner_must_hold_pass_and_build) {
  begin("obstacles.db");
  win("n=10", 1);
  win("n=100", 3);
  win("n=10000", 4);
  expect("t", "n=102", "nearest {\"mark\":3}");
  expect("t", "n=101", "nearest {\"mark\":1}");
  expect("t", "n=101", "breaks the constraint at t.lua:4");
  expect("t", "n=10000", "nearest {\"mark\":3}");
  store(template_path, &rig.device, "n=104", "{\"mark\":3}", true);
  expect("t", "n=104", "nearest {\"mark\":1}");
}

TEST(a_default_known_to_be_wrong_is_not_served) {
  begin("wrong.db");
  store(template_path, &rig.device, "n=8", "{}", true);
  expect(template_path, "n=8", "error there is no usable variant");
}

TEST(other_devices_and_edited_templates_do_not_count) {
  begin("others.db");
  device_info other = rig.device;
  other.id = hash_to_name(1);
  store(template_path, &other, "n=8", "{\"mark\":2}", false);
  expect("t", "n=8", "default {\"mark\":0}");
  win("n=8", 1);
  write_file("t.lua", template_with(formatted("-- A comment changes nothing.\n%s", fields)));
  expect(template_path, "n=8", "tuned {\"mark\":1}");
  write_file("t.lua", template_with(formatted("%s options = '-DEDITED'", fields)));
  expect(template_path, "n=8", "the template has changed");
  expect("t", "n=8", "tuned {\"mark\":1}");
}

TEST(a_stored_template_displaces_a_builtin) {
  begin("names.db");
  write_file("t.lua", template_with(formatted("%s name = 'argmin'", fields)));
  win("n=8", 1);
  expect("argmin", "n=8", "tuned {\"mark\":1}");
  expect("builtin:argmin", "rows=1,cols=1", "default {\"algorithm\"");
  expect("argmn", "n=8", "did you mean 'argmin'?");
}

TEST(a_bad_database_costs_only_speed) {
  begin("locked.db");
  store("argmin", &rig.device, "rows=1,cols=1", "{}", false);
  expect("argmin", "rows=1,cols=1", "tuned");
  sqlite3 *writer;
  assert_ok(sqlite3_open(db_path, &writer) ||
            sqlite3_exec(writer, "BEGIN EXCLUSIVE", NULL, NULL, NULL));
  expect("argmin", "rows=1,cols=1", "is locked");
  assert_ok(sqlite3_exec(writer, "PRAGMA user_version = 99; COMMIT", NULL, NULL, NULL) ||
            sqlite3_close(writer));
  expect("argmin", "rows=1,cols=1", "from a newer kwhet");
  expect("mine", "n=1", "error 'mine' is not a built-in kernel, and");
  db_path = write_file("noise.db", "not a database at all");
  expect("argmin", "rows=1,cols=1", "default {\"algorithm\"");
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
      json, "{\"name\":\"x\",\"role\":\"input\",\"type\":\"f32\",\"extents\":[\"channels\",1000]}");
  assert_has(json, "\"extents\":[\"channels\",\"taps-1\"]");
  free(json);
  assert_refused(kwhet_describe(k, "fir", "tap=3", &json), KWHET_BAD_SHAPE, "did you mean 'taps'?");
  assert_null(json);
  kwhet_close(k);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(tuned_then_nearest_then_default),
      cmocka_unit_test(a_winner_must_hold_pass_and_build),
      cmocka_unit_test(a_default_known_to_be_wrong_is_not_served),
      cmocka_unit_test(other_devices_and_edited_templates_do_not_count),
      cmocka_unit_test(a_stored_template_displaces_a_builtin),
      cmocka_unit_test(a_bad_database_costs_only_speed),
      cmocka_unit_test(compiler_errors_cite_the_template),
      cmocka_unit_test(launches_that_cannot_work_are_refused),
      cmocka_unit_test(describing_takes_a_partial_shape),
  };
  return cmocka_run_group_tests(tests, rig_open, rig_close);
}
