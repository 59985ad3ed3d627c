#include "tests/support/results.h"

#include "base/memory.h"
#include "runtime/catalog.h"

typedef struct {
  db *database;
  gen_template template;
  gen_problem problem;
  gen_variant variant;
  hash_name name;
  db_problem key;
} result;

static result *begin(destination to, const char *shape, const char *config) {
  const device_info *device = to.device ? to.device : &rig.device;
  result *r = must_alloc(1, sizeof *r);
  assert_ok(db_open(to.db_path, DB_WRITE, 30000, &r->database));
  assert_ok(catalog_load(to.kernel, NULL, device, &r->template));
  assert_ok(gen_problem_create(&r->template, shape, &r->problem));
  assert_ok(gen_variant_create(&r->template, shape, config, &r->variant));
  r->name = hash_to_name(r->variant.hash);
  r->key = catalog_key(&r->template, &r->problem, device);
  return r;
}

static void end(result *r) {
  gen_variant_free(&r->variant);
  gen_problem_free(&r->problem);
  gen_template_close(&r->template);
  db_close(r->database);
  free(r);
}

void store_winner(destination to, const char *shape, const char *config) {
  store_reach(to, shape, config, NULL);
}

void store_reach(destination to, const char *shape, const char *config, const char *reach) {
  result *r = begin(to, shape, config);
  const gen_variant *v = &r->variant;
  const db_winner w = {r->key,  r->name.hex,     v->config,     "warm",
                       .ms = 1, .default_ms = 1, .reach = reach};
  const hash_name recipe = gen_source_recipe(&r->template, r->key.shape, v->config);
  assert_ok(db_put_winner(r->database, &w, r->template.files.files, !r->key.builtin));
  const db_source source = {recipe.hex, v->source, v->options, v->source_reads};
  if (source.reads) assert_ok(db_put_source(r->database, &r->key, &source));
  end(r);
}

void store_trial(destination to, const char *shape, const char *config, trial_status status,
                 double ms) {
  result *r = begin(to, shape, config);
  const db_trial trial = {r->name.hex, r->variant.config, "warm", "", "", status, ms};
  assert_ok(db_put_trial(r->database, &r->key, &trial));
  end(r);
}

void store_binary(destination to, const char *shape, const char *config) {
  result *r = begin(to, shape, config);
  const hash_name name = hash_to_name(r->variant.program_hash);
  db_binary binary = {(to.device ? to.device : &rig.device)->target.hex, name.hex};
  cl_program program;
  assert_ok(program_cache_variant(&rig.programs, &r->variant, &program));
  assert_ok(
      clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof binary.size, &binary.size, NULL));
  unsigned char *bytes = must_alloc(binary.size, 1);
  assert_ok(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof bytes, (void *)&bytes, NULL));
  binary.bytes = bytes;
  assert_ok(db_put_binary(r->database, &r->key, &binary));
  free(bytes);
  end(r);
}

const char *planned(const char *db_path, const char *kernel, const char *shape) {
  kwhet *k;
  kwhet_plan *plan;
  assert_ok(kwhet_open(rig.context, rig.device.handle, db_path, &k));
  const char *outcome =
      kwhet_plan_create(k, kernel, shape, &plan)
          ? formatted("error %s", kwhet_error())
          : formatted("%s %s %s: %s", kwhet_plan_info(plan, "origin"),
                      kwhet_plan_info(plan, "config"), kwhet_plan_info(plan, "built_from"),
                      kwhet_plan_info(plan, "why"));
  kwhet_plan_destroy(plan);
  kwhet_close(k);
  return outcome;
}
