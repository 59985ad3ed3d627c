#include "tuner/cli/context.h"

#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "base/os/file.h"
#include "runtime/catalog.h"
#include "tuner/cli/devices.h"
#include "tuner/cli/template_data.h"
#include "tuner/formats/kernels/tree.h"
#include "tuner/formats/t1/t1.h"

kw_status context_open_database(context *c, const invocation *given, db_mode mode) {
  c->json = option_text(given, "--json") != NULL;
  TRY(db_resolve_path(option_text(given, "--db"), &c->db_path));
  return db_open(c->db_path.data, mode, mode == DB_WRITE ? WRITER_PATIENCE_MS : READER_PATIENCE_MS,
                 &c->database);
}

kw_status context_need_database(context *c, const invocation *given) {
  TRY(context_open_database(c, given, DB_READ));
  if (file_inspect(c->db_path.data).kind != FILE_ABSENT) return KW_OK;
  return FAIL(KW_DATABASE, "there is no database at %s", c->db_path.data);
}

kw_status context_open_for_templates(context *c, const invocation *given) {
  const kw_status status = context_open_database(c, given, DB_READ);
  if (status && status != KW_DATABASE) return status;
  if (status) fprintf(stderr, "kwhet: warning: %s\n", error_text());
  return devices_choose(option_text(given, "--device"), &c->device, &c->device_index);
}

typedef struct {
  user_data *data;
  const temp_folder *folder;
} data_target;

static kw_status keep_data(void *context, const gen_arg *arg, bool is_answer, const void *bytes) {
  const data_target *target = context;
  return user_data_add(target->data, target->folder, arg, is_answer, bytes);
}

static bool is_name_in_use(const t1_naming *naming, const gen_template *t) {
  for (size_t i = 0; i < naming->other_count; i++) {
    const gen_template *other = naming->others[i];
    if (other->files.kind != BUNDLE_BUILTIN && !strcmp(other->name, t->name) &&
        !t1_is_same_problem(&t->files, other->files.files, other->files.count))
      return true;
  }
  return false;
}

// Whether a T1 file's template, under its KernelName, would replace another file's.
static kw_status is_name_stored(const context *c, const t1_problem *problem, const gen_template *t,
                                bool *is_taken) {
  arena memory = {0};
  db_template apart = {0}, plain = {0};
  kw_status status =
      c->database ? db_find_template(c->database, problem->apart_name, &memory, &apart) : KW_OK;
  if (!status && c->database) status = db_find_template(c->database, t->name, &memory, &plain);
  *is_taken =
      apart.count || (plain.count && !t1_is_same_problem(&t->files, plain.files, plain.count));
  arena_free(&memory);
  return status == KW_MEMORY ? status : KW_OK;
}

static kw_status load_t1(const context *c, t1_problem *problem, t1_naming *naming,
                         gen_template *t) {
  TRY(t1_load_template(problem, &c->device, false, t));
  TRY(is_name_stored(c, problem, t, &naming->is_apart));
  naming->is_apart |= is_name_in_use(naming, t);
  if (!naming->is_apart) return KW_OK;
  gen_template_close(t);
  *t = (gen_template){0};
  return t1_load_template(problem, &c->device, true, t);
}

kw_status context_load_beside(const context *c, const char *kernel, t1_naming *naming,
                              gen_template *t, user_data *data) {
  t->files.read_tree = tree_read;
  if (!t1_is_path(kernel)) {
    TRY(catalog_load(kernel, c->database, &c->device, t));
    return data && t->files.kind == BUNDLE_FOLDER ? template_data_read(t, data) : KW_OK;
  }
  t1_problem *problem;
  kw_status status = t1_open(kernel, &problem);
  if (!status) status = t1_check_conditions(problem);
  if (!status) status = load_t1(c, problem, naming, t);
  if (!status && data)
    status = t1_make_data(problem, t, keep_data, &(data_target){data, &c->folder});
  t1_close(problem);
  return status;
}

kw_status context_load(const context *c, const char *kernel, gen_template *t, user_data *data) {
  return context_load_beside(c, kernel, &(t1_naming){0}, t, data);
}

void context_fill_request(const context *c, tune_request *request) {
  request->database = c->database;
  request->settings.device = &c->device;
  request->settings.device_index = c->device_index;
  request->settings.folder = &c->folder;
}

// A name that has results is taken as it is. Anything else is loaded, to learn its name.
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

kw_status context_take_snapshot(context *c) {
  db_close(c->database);
  return db_open_snapshot(c->db_path.data, READER_PATIENCE_MS, &c->database);
}

void context_close_database(context *c) {
  db_close(c->database);
  c->database = NULL;
  text_free(&c->db_path);
}

void context_close(context *c) {
  context_close_database(c);
  temp_folder_close(&c->folder);
  arena_free(&c->memory);
}
