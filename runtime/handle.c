// Opening and closing handles, and what a handle keeps: its database and templates.
#include "runtime/handle.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/catalog.h"

// A tuner's transactions take milliseconds. A plan that can do without the database gives up on a
// lock soon; one whose template is in there has nothing to gain by that.
enum { BRIEF_PATIENCE_MS = 200, LONG_PATIENCE_MS = 5000 };

struct loaded_template {
  struct loaded_template *next;
  gen_template template;
  bool provisional;  // a built-in, taken while the database could not say if it has that name too
  char kernel[];
};

static kw_status open_database(kwhet *k, int patience_ms, db **out) {
  *out = NULL;
  if (k->db_path.length == 0) return FAIL(KW_DATABASE, "neither KWHET_DB nor HOME is set");
  if (k->database && !db_exists(k->database)) {
    db_close(k->database);
    k->database = NULL;
  }
  if (!k->database) TRY(db_open(k->db_path.data, DB_READ, patience_ms, &k->database));
  db_set_patience(k->database, patience_ms);
  *out = k->database;
  return KW_OK;
}

kw_status handle_database(kwhet *k, db **out) {
  return open_database(k, BRIEF_PATIENCE_MS, out);
}

static kw_status load_with_database(kwhet *k, const char *kernel, int patience_ms,
                                    gen_template *t) {
  db *d;
  TRY(open_database(k, patience_ms, &d));
  return catalog_load(kernel, d, &k->device, t);
}

static kw_status load(kwhet *k, struct loaded_template *entry) {
  const char *kernel = entry->kernel;
  gen_template *t = &entry->template;
  if (catalog_is_path(kernel) || catalog_forced_builtin(kernel)) {
    return catalog_load(kernel, NULL, &k->device, t);
  }
  kw_status status = load_with_database(k, kernel, BRIEF_PATIENCE_MS, t);
  if (status != KW_DATABASE) return status;
  status = catalog_load(kernel, NULL, &k->device, t);
  entry->provisional = status != KW_UNKNOWN_KERNEL;
  if (entry->provisional) return status;
  status = load_with_database(k, kernel, LONG_PATIENCE_MS, t);
  if (status != KW_DATABASE) return status;
  return FAIL(status, "'%s' is not a built-in kernel, and %s", kernel, error_text());
}

static void drop_newest_template(kwhet *k) {
  struct loaded_template *newest = k->templates;
  k->templates = newest->next;
  gen_template_close(&newest->template);
  free(newest);
}

kw_status handle_template(kwhet *k, const char *kernel, gen_template **out) {
  if (k->templates && k->templates->provisional) drop_newest_template(k);
  struct loaded_template *entry = k->templates;
  while (entry && strcmp(entry->kernel, kernel) != 0) entry = entry->next;
  if (!entry) {
    entry = calloc(1, sizeof *entry + strlen(kernel) + 1);
    if (!entry) return FAIL_MEMORY();
    memcpy(entry->kernel, kernel, strlen(kernel));
    entry->next = k->templates;
    k->templates = entry;
    const kw_status status = load(k, entry);
    if (status) {
      drop_newest_template(k);
      return status;
    }
  }
  *out = &entry->template;
  return KW_OK;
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

kwhet_status kwhet_open(cl_context context, cl_device_id device, const char *db_path, kwhet **out) {
  if (out) *out = NULL;
  if (!context || !device || !out) {
    return (kwhet_status)FAIL(KW_INVALID, "kwhet_open: %s is NULL",
                              !context  ? "context"
                              : !device ? "device"
                                        : "out");
  }
  kwhet *k = calloc(1, sizeof *k);
  if (!k) return (kwhet_status)FAIL_MEMORY();
  atomic_init(&k->users, 1);
  pthread_mutex_init(&k->lock, NULL);
  const kw_status status = start(k, context, device, db_path);
  if (status) kwhet_close(k);
  *out = status ? NULL : k;
  return (kwhet_status)status;
}

void kwhet_close(kwhet *k) {
  if (!k || atomic_fetch_sub(&k->users, 1) > 1) return;
  while (k->templates) drop_newest_template(k);
  program_cache_clear(&k->programs);
  if (k->programs.context) clReleaseContext(k->programs.context);
  db_close(k->database);
  text_free(&k->db_path);
  pthread_mutex_destroy(&k->lock);
  free(k);
}

kwhet_status kwhet_describe(kwhet *k, const char *kernel, const char *shape, char **json) {
  if (json) *json = NULL;
  if (!k || !kernel || !json) {
    return (kwhet_status)FAIL(KW_INVALID, "kwhet_describe: %s is NULL",
                              !k        ? "the handle"
                              : !kernel ? "kernel"
                                        : "json");
  }
  gen_template *t;
  text description = {0};
  pthread_mutex_lock(&k->lock);
  kw_status status = handle_template(k, kernel, &t);
  if (!status) status = gen_template_describe(t, shape ? shape : "", &description);
  pthread_mutex_unlock(&k->lock);
  if (status) text_free(&description);
  *json = description.data;
  return (kwhet_status)status;
}

const char *kwhet_error(void) {
  return error_text();
}

_Static_assert((int)KWHET_SYSTEM_ERROR == (int)KW_SYSTEM, "the two lists of statuses must agree");
