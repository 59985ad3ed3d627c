#include "runtime/layer/serve/winners.h"

#include <stdatomic.h>
#include <string.h>

#include "base/hash.h"
#include "base/os/mutex.h"

static mutex loading = MUTEX_UNLOCKED;
static const winner_list *_Atomic latest;
static winner_list first;
static arena memory;

// Only a captured kernel's name has an identity of 16 digits between two dashes.
static bool is_captured(const db_winner *w) {
  const char *dash = strchr(w->problem.kernel, '-');
  return dash && strspn(dash + 1, "0123456789abcdef") == sizeof(hash_name) - 1;
}

static kw_status read_list(db *database, winner_list *list) {
  db_winner *all;
  db_origin *origins;
  size_t count, kept = 0;
  TRY(db_winners(database, &(db_filter){0}, &memory, &all, &count));
  for (size_t i = 0; i < count; i++) {
    if (is_captured(&all[i]) && !db_is_unverified(all[i].conditions)) all[kept++] = all[i];
  }
  TRY(db_origins(database, &memory, &origins, &count));
  *list = (winner_list){all, kept, origins, count, NULL};
  return KW_OK;
}

static kw_status load(winner_list *list) {
  text path = {0};
  db *database = NULL;
  kw_status status = db_resolve_path(NULL, &path);
  if (!status) status = db_open(path.data, DB_SERVE, DB_SERVE_PATIENCE_MS, &database);
  if (!status) status = read_list(database, list);
  db_close(database);
  text_free(&path);
  return status;
}

const winner_list *winners_get(void) {
  if (latest) return latest;
  mutex_lock(&loading);
  if (!latest && load(&first)) first.trouble = arena_string(&memory, error_text());
  if (!latest) latest = &first;
  mutex_unlock(&loading);
  return latest;
}

void winners_reload(void) {
  mutex_lock(&loading);
  winner_list *list = arena_alloc(&memory, 1, sizeof *list);
  if (list && !load(list)) latest = list;
  mutex_unlock(&loading);
}

uint64_t winners_origin_of(uint64_t binary) {
  const winner_list *known = winners_get();
  for (size_t i = 0; i < known->origin_count; i++) {
    if (known->origins[i].binary == binary) return known->origins[i].program;
  }
  return 0;
}

const db_winner *winners_next(const winner_list *known, const char *prefix, size_t *at) {
  const size_t length = strlen(prefix);
  while (*at < known->count) {
    const db_winner *w = &known->all[(*at)++];
    if (!strncmp(w->problem.kernel, prefix, length)) return w;
  }
  return NULL;
}
