#include "base/os/folder.h"

#include <fts.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

static int by_name(const FTSENT **a, const FTSENT **b) {
  return strcmp((*a)->fts_name, (*b)->fts_name);
}

const char **folder_files(const char *folder, bool is_deep, arena *memory, size_t *count) {
  const char **names = NULL;
  FTS *walk = fts_open((char *[]){(char *)folder, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, by_name);
  *count = 0;
  for (FTSENT *entry; walk && (entry = fts_read(walk));) {
    if (entry->fts_info == FTS_D && entry->fts_level > 0 && !is_deep)
      fts_set(walk, entry, FTS_SKIP);
    if (entry->fts_info == FTS_F && entry->fts_level > 0)
      APPEND(names, *count, must_keep(memory, entry->fts_path + strlen(folder) + 1));
  }
  if (walk) fts_close(walk);
  const char **kept = (const char **)must_alloc_in(memory, *count + 1, sizeof *kept);
  if (names) memcpy((void *)kept, (const void *)names, *count * sizeof *kept);
  free((void *)names);
  return kept;
}
