#include "base/os/folder.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/os/windows/listing.h"

typedef struct {
  const char **paths;
  size_t count;
} file_list;

// NOLINTNEXTLINE(misc-no-recursion): the length of a path limits the depth
static void add_files(const char *folder, bool is_deep, arena *memory, file_list *list) {
  size_t count;
  listing_entry *entries = listing_of(folder, memory, &count);
  for (size_t i = 0; i < count; i++) {
    if (entries[i].is_link) continue;
    const char *path = listing_path(folder, entries[i].name, memory);
    if (!entries[i].is_folder) APPEND(list->paths, list->count, path);
    if (entries[i].is_folder && is_deep) add_files(path, true, memory, list);
  }
  free(entries);
}

const char **folder_files(const char *folder, bool is_deep, arena *memory, size_t *count) {
  file_list list = {0};
  add_files(folder, is_deep, memory, &list);
  const char **names = (const char **)must_alloc_in(memory, list.count + 1, sizeof *names);
  for (size_t i = 0; i < list.count; i++) names[i] = list.paths[i] + strlen(folder) + 1;
  *count = list.count;
  free((void *)list.paths);
  return names;
}
