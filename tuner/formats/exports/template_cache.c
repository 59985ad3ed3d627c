#include "tuner/formats/exports/template_cache.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "runtime/catalog.h"
#include "tuner/formats/kernels/tree.h"

static kw_status load(template_cache *s, cached_template *entry) {
  gen_template *t = &entry->template;
  db_template stored = {0};
  if (entry->builtin) {
    if (bundle_open_builtin(&t->files, entry->name)) return KW_OK;
  } else if (s->path) {
    TRY(bundle_open_path(&t->files, s->path));
    t->files.read_tree = tree_read;
  } else {
    TRY(db_find_template(s->database, entry->name, &s->memory, &stored));
    if (!stored.count) return KW_OK;
    TRY(bundle_open_files(&t->files, "", stored.files, stored.count));
  }
  const kw_status status = catalog_load_files(t, s->device ? s->device : &(device_info){0});
  if (status) return FAIL(status, "the template '%s' does not load: %s", entry->name, error_text());
  if (strcmp(t->name, entry->name) != 0)
    return FAIL(KW_TEMPLATE, "the template stored as '%s' calls itself '%s'", entry->name, t->name);
  entry->exists = true;
  return KW_OK;
}

kw_status template_cache_find(template_cache *s, const db_problem *problem, cached_template **out) {
  cached_template *entry = s->first;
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

void template_cache_clear(template_cache *s) {
  while (s->first) {
    cached_template *next = s->first->next;
    gen_template_close(&s->first->template);
    free(s->first);
    s->first = next;
  }
  arena_free(&s->memory);
}
