#include "tuner/cli/context.h"

#include <stdio.h>
#include <unistd.h>

#include "runtime/catalog.h"
#include "tuner/support/devices.h"
#include "tuner/support/system.h"
#include "tuner/t1/t1.h"

kw_status context_open_database(context *c, const invocation *given, db_mode mode) {
  c->json = option_text(given, "--json") != NULL;
  TRY(db_resolve_path(option_text(given, "--db"), &c->db_path));
  return db_open(c->db_path.data, mode, mode == DB_WRITE ? WRITER_PATIENCE_MS : READER_PATIENCE_MS,
                 &c->database);
}

kw_status context_need_database(context *c, const invocation *given) {
  TRY(context_open_database(c, given, DB_READ));
  if (access(c->db_path.data, F_OK) == 0) return KW_OK;
  return FAIL(KW_DATABASE, "there is no database at %s", c->db_path.data);
}

kw_status context_open_for_templates(context *c, const invocation *given) {
  const kw_status status = context_open_database(c, given, DB_READ);
  if (status && status != KW_DATABASE) return status;
  if (status) fprintf(stderr, "kwhet: warning: %s\n", error_text());
  return devices_choose(option_text(given, "--device"), &c->device, &c->device_index);
}

kw_status context_load(const context *c, const char *kernel, gen_template *t, supplies *data) {
  if (!t1_is_path(kernel)) return catalog_load(kernel, c->database, &c->device, t);
  t1_problem *problem;
  kw_status status = t1_open(kernel, &problem);
  if (!status) status = t1_load_template(problem, &c->device, t);
  if (!status && data) status = t1_supply(problem, t, data);
  t1_close(problem);
  return status;
}

kw_status context_plan_name(context *c, const char *kernel, const char **name) {
  db_template stored = {0};
  *name = kernel;
  if (!t1_is_path(kernel)) return KW_OK;
  TRY(context_stored_name(c, kernel, name));
  if (c->database) TRY(db_find_template(c->database, *name, &c->memory, &stored));
  return stored.count ? KW_OK
                      : FAIL(KW_UNKNOWN_KERNEL, "%s has no winner yet; tune it first", kernel);
}

// A name with results needs no template, and a file needs loading to tell its name.
kw_status context_stored_name(context *c, const char *kernel, const char **name) {
  const char *builtin = catalog_forced_builtin(kernel);
  bool known = false;
  *name = builtin ? builtin : kernel;
  if (c->database) TRY(db_knows_kernel(c->database, *name, &known));
  if (known) return KW_OK;
  gen_template t = {0};
  const kw_status status = context_load(c, kernel, &t, NULL);
  if (!status) *name = must_keep(&c->memory, t.name);
  gen_template_close(&t);
  return status;
}

void context_close(context *c) {
  arena_free(&c->memory);
  db_close(c->database);
  c->database = NULL;
  text_free(&c->db_path);
}
