#include "tuner/fleet/shelf.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/catalog.h"
#include "tuner/support/system.h"

static kw_status load(shelf *s, shelved *entry) {
  gen_template *t = &entry->template;
  db_template stored = {0};
  if (entry->builtin) {
    if (bundle_open_builtin(&t->files, entry->name)) return KW_OK;
  } else if (s->path) {
    TRY(bundle_open_path(&t->files, s->path));
  } else {
    TRY(db_find_template(s->database, entry->name, &s->memory, &stored));
    if (!stored.count) return KW_OK;
    TRY(bundle_open_files(&t->files, "", stored.files, stored.count));
  }
  const kw_status status = catalog_load_files(t, s->device ? s->device : &(device_info){0});
  if (status) return FAIL(status, "the template '%s' does not load: %s", entry->name, error_text());
  if (strcmp(t->name, entry->name) != 0)
    return FAIL(KW_TEMPLATE, "the template stored as '%s' calls itself '%s'", entry->name, t->name);
  entry->edition = gen_template_edition(t);
  entry->exists = true;
  return KW_OK;
}

kw_status shelf_find(shelf *s, const db_problem *problem, shelved **out) {
  shelved *entry = s->first;
  while (entry && (entry->builtin != problem->builtin || strcmp(entry->name, problem->kernel) != 0))
    entry = entry->next;
  if (!entry) {
    entry = must_alloc(1, sizeof *entry);
    entry->next = s->first;
    entry->name = must_keep(&s->memory, problem->kernel);
    entry->builtin = problem->builtin;
    s->first = entry;
    TRY(load(s, entry));
  }
  *out = entry->exists ? entry : NULL;
  return KW_OK;
}

void shelf_clear(shelf *s) {
  while (s->first) {
    shelved *next = s->first->next;
    gen_template_close(&s->first->template);
    free(s->first);
    s->first = next;
  }
  arena_free(&s->memory);
}
