// Opening and closing handles, and what a handle keeps: its database and kernels.
#include "runtime/handle.h"

#include <stdlib.h>
#include <string.h>

#include "base/os/system.h"
#include "runtime/catalog.h"
#include "runtime/command.h"
#include "runtime/log.h"

static void drop_kernel(loaded_kernel **link) {
  loaded_kernel *kernel = *link;
  *link = kernel->next;
  candidates_free(&kernel->candidates);
  gen_template_close(&kernel->template);
  free(kernel);
}

// Whether the kernel's name now means another template, or the database may have a tree that it
// lacks. False if the database cannot be read.
static bool is_replaced(const loaded_kernel *kernel, db *d) {
  const bundle *files = &kernel->template.files;
  if (!d || kernel->is_adopted || catalog_forced_builtin(kernel->name)) return false;
  if (catalog_is_path(kernel->name)) return files->lacks_tree;
  const db_template loaded = {.files = files->files,
                              .count = files->kind == BUNDLE_BUILTIN ? 0 : files->count};
  arena memory = {0};
  db_template stored;
  const bool replaced =
      !db_find_template(d, kernel->name, &memory, &stored) && !db_same_files(&stored, &loaded);
  arena_free(&memory);
  return replaced;
}

static void forget_database(kwhet *k) {
  k->db_changes++;
  for (loaded_kernel **link = &k->kernels; *link;) {
    if (is_replaced(*link, k->database)) {
      drop_kernel(link);
    } else {
      candidates_free(&(*link)->candidates);
      link = &(*link)->next;
    }
  }
}

// Reopens the database if it has changed, or if it could not be opened last time.
static kw_status catch_up(kwhet *k) {
  if (k->database && !db_has_changed(k->database)) return KW_OK;
  const bool had_one = k->database != NULL;
  db_close(k->database);
  k->database = NULL;
  const kw_status status =
      k->db_path.length ? db_open(k->db_path.data, DB_SERVE, DB_SERVE_PATIENCE_MS, &k->database)
                        : FAIL(KW_DATABASE, "neither KWHET_DB nor " OS_HOME_VARIABLE " is set");
  text_free(&k->db_trouble);
  if (status) text_add(&k->db_trouble, error_text());
  if (had_one || k->database) forget_database(k);
  return status == KW_MEMORY || k->db_trouble.failed ? FAIL_MEMORY() : KW_OK;
}

static kw_status load(kwhet *k, loaded_kernel *kernel) {
  const char *name = kernel->name;
  gen_template *t = &kernel->template;
  t->files.read_tree = k->read_tree;
  if (catalog_is_path(name) || catalog_forced_builtin(name))
    return catalog_load(name, k->database, &k->device, t);
  kw_status status = k->database ? catalog_load(name, k->database, &k->device, t)
                                 : FAIL(KW_DATABASE, "%s", text_string(&k->db_trouble));
  if (status != KW_DATABASE) return status;
  text trouble = {0};
  text_add(&trouble, error_text());
  status = catalog_load(name, NULL, &k->device, t);
  if (status == KW_UNKNOWN_KERNEL)
    status =
        FAIL(KW_DATABASE, "'%s' is not a built-in kernel, and %s", name, text_string(&trouble));
  text_free(&trouble);
  return status;
}

static kw_status add_kernel(kwhet *k, const char *name) {
  loaded_kernel *kernel = calloc(1, sizeof *kernel + strlen(name) + 1);
  if (!kernel) return FAIL_MEMORY();
  memcpy(kernel->name, name, strlen(name) + 1);
  kernel->next = k->kernels;
  k->kernels = kernel;
  return KW_OK;
}

kw_status handle_adopt(kwhet *k, const char *name, const bundle *files) {
  TRY(add_kernel(k, name));
  gen_template *t = &k->kernels->template;
  k->kernels->is_adopted = true;
  TRY(bundle_open_files(&t->files, files->folder, files->files, files->count));
  return catalog_load_files(t, &k->device);
}

kw_status handle_database(kwhet *k, db **out) {
  TRY(catch_up(k));
  *out = k->database;
  return *out ? KW_OK : FAIL(KW_DATABASE, "%s", text_string(&k->db_trouble));
}

kw_status handle_kernel(kwhet *k, const char *name, loaded_kernel **out) {
  TRY(catch_up(k));
  loaded_kernel **link = &k->kernels;
  while (*link && strcmp((*link)->name, name) != 0) link = &(*link)->next;
  *out = *link;
  if (*out && !bundle_is_outdated(&(*out)->template.files)) return KW_OK;
  if (*out) drop_kernel(link);
  *out = NULL;
  TRY(add_kernel(k, name));
  const kw_status status = load(k, k->kernels);
  if (status) drop_kernel(&k->kernels);
  if (!status) *out = k->kernels;
  return status;
}

void handle_forget(kwhet *k) {
  mutex_lock(&k->lock);
  while (k->kernels) drop_kernel(&k->kernels);
  db_close(k->database);
  k->database = NULL;
  mutex_unlock(&k->lock);
}

static kw_status check_device(cl_context context, cl_device_id device) {
  cl_device_id members[256];
  size_t bytes = 0;
  TRY(opencl_check(
      clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof members, (void *)members, &bytes),
      "querying the context"));
  for (size_t i = 0; i < bytes / sizeof(cl_device_id); i++) {
    if (members[i] == device) return KW_OK;
  }
  return FAIL(KW_INVALID, "the device does not belong to the context");
}

static kw_status start(kwhet *k, cl_context context, cl_device_id device, const char *db_path) {
  TRY(check_device(context, device));
  TRY(device_query(device, &k->device));
  const kw_status status = db_resolve_path(db_path, &k->db_path);
  if (status && status != KW_DATABASE) return status;
  TRY(opencl_check(clRetainContext(context), "retaining the context"));
  k->programs.context = context;
  k->programs.device = &k->device;
  return KW_OK;
}

kw_status handle_open(cl_context context, cl_device_id device, const char *db_path, kwhet **out) {
  kwhet *k = calloc(1, sizeof *k);
  *out = NULL;
  if (!k) return FAIL_MEMORY();
  atomic_init(&k->users, 1);
  mutex_open(&k->lock);
  const kw_status status = start(k, context, device, db_path);
  if (status) kwhet_close(k);
  if (!status) *out = k;
  return status;
}

// Plans may hold the text of a failure, so only the first is kept.
kw_status handle_tune_in_background(kwhet *k, double seconds, size_t trials) {
  mutex_lock(&k->lock);
  const kw_status status =
      k->background ? KW_OK : background_open(text_string(&k->db_path), &k->device, &k->background);
  if (!status) background_set_budget(k->background, seconds, trials);
  if (status && !k->background_failure.length)
    text_printf(&k->background_failure, "failed: %s", error_text());
  mutex_unlock(&k->lock);
  return status;
}

static kw_status follow_environment(kwhet *k) {
  const char *record_path = system_trusted_variable("KWHET_RECORD");
  double seconds;
  if (record_path) text_add(&k->record.path, record_path);
  if (command_is_wanted(&seconds) && handle_tune_in_background(k, seconds, 0))
    log_line("KWHET_TUNE: %s", error_text());
  return k->record.path.failed ? FAIL_MEMORY() : KW_OK;
}

kwhet_status kwhet_open(cl_context context, cl_device_id device, const char *db_path, kwhet **out) {
  if (out) *out = NULL;
  if (!context || !device || !out) {
    return (kwhet_status)FAIL(KW_INVALID, "kwhet_open: %s is NULL",
                              !context  ? "context"
                              : !device ? "device"
                                        : "out");
  }
  kwhet *k;
  kw_status status = handle_open(context, device, db_path, &k);
  if (!status) status = follow_environment(k);
  if (status) kwhet_close(k);
  if (!status) *out = k;
  return (kwhet_status)status;
}

void kwhet_close(kwhet *k) {
  if (!k || atomic_fetch_sub(&k->users, 1) > 1) return;
  background_close(k->background);
  text_free(&k->background_failure);
  handle_forget(k);
  program_cache_clear(&k->programs);
  if (k->programs.context) clReleaseContext(k->programs.context);
  text_free(&k->db_path);
  record_close(&k->record);
  text_free(&k->db_trouble);
  mutex_close(&k->lock);
  free(k);
}

const char *kwhet_error(void) {
  return error_text();
}

_Static_assert((int)KWHET_CANCELLED == (int)KW_CANCELLED, "the two lists of statuses must agree");
