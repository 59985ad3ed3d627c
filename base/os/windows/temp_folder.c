#include "base/os/temp_folder.h"

#include <stdlib.h>
#include <string.h>

#include "base/os/file.h"
#include "base/os/path.h"
#include "base/os/windows/listing.h"
#include "base/os/windows/win32.h"

static const char prefix[] = "kwhet-run-", owner_name[] = "owner";

// A link is removed, and not what it leads to. False if anything is left.
// NOLINTNEXTLINE(misc-no-recursion): the length of a path limits the depth
static bool remove_entry(const char *folder, listing_entry entry, arena *memory) {
  const char *path = listing_path(folder, entry.name, memory);
  size_t count = 0;
  listing_entry *inner =
      entry.is_folder && !entry.is_link ? listing_of(path, memory, &count) : NULL;
  for (size_t i = 0; i < count; i++) remove_entry(path, inner[i], memory);
  free(inner);
  wide_path wide;
  return wide_path_of(path, &wide) && (entry.is_folder ? RemoveDirectoryW : DeleteFileW)(wide.text);
}

// Windows removes no file that is in use, as by a worker that is still ending. The owner file goes
// last, so that a later process then tries again. This closes it.
static void remove_folder(const char *path, HANDLE owner) {
  arena memory = {0};
  size_t count;
  bool is_empty = true;
  listing_entry *entries = listing_of(path, &memory, &count);
  for (size_t i = 0; i < count; i++)
    is_empty &= !strcmp(entries[i].name, owner_name) || remove_entry(path, entries[i], &memory);
  free(entries);
  win32_close(owner);
  wide_path wide;
  if (is_empty) file_remove(listing_path(path, owner_name, &memory));
  if (is_empty && wide_path_of(path, &wide)) RemoveDirectoryW(wide.text);
  arena_free(&memory);
}

// No other process can open the file for as long as this one has it open.
static HANDLE open_owner(const char *folder, DWORD creation) {
  char path[OS_PATH_ROOM];
  wide_path wide;
  snprintf(path, sizeof path, "%s/%s", folder, owner_name);
  if (!wide_path_of(path, &wide)) return NULL;
  HANDLE file = CreateFileW(wide.text, GENERIC_WRITE, 0, NULL, creation, 0, NULL);
  return file == INVALID_HANDLE_VALUE ? NULL : file;
}

static void remove_abandoned(const char *root) {
  arena memory = {0};
  size_t count;
  listing_entry *entries = listing_of(root, &memory, &count);
  for (size_t i = 0; i < count; i++) {
    if (entries[i].is_link || strncmp(entries[i].name, prefix, strlen(prefix)) != 0) continue;
    const char *path = listing_path(root, entries[i].name, &memory);
    HANDLE owner = open_owner(path, OPEN_EXISTING);
    if (owner) remove_folder(path, owner);
  }
  free(entries);
  arena_free(&memory);
}

kw_status temp_folder_open(temp_folder *f) {
  wchar_t wide[MAX_PATH + 1] = L"";
  GetTempPathW(COUNT_OF(wide), wide);
  text root = {0};
  text_add_wide(&root, wide);
  const kw_status status = temp_folder_open_in(f, text_string(&root));
  text_free(&root);
  return status ? FAIL(status, "%s; set " OS_TEMP_VARIABLE, error_text()) : KW_OK;
}

static bool make_new_folder(char *pattern) {
  for (int tries = 0; tries < WIN32_NAME_TRIES; tries++) {
    wide_path wide;
    win32_vary_name(pattern);
    if (wide_path_of(pattern, &wide) && CreateDirectoryW(wide.text, NULL)) return true;
    if (GetLastError() != ERROR_ALREADY_EXISTS) break;
  }
  return false;
}

// The folder has its root's permissions, and the system's root is the user's own.
kw_status temp_folder_open_in(temp_folder *f, const char *root) {
  remove_abandoned(root);
  path_add_normal(root, &f->path);
  text_printf(&f->path, "/%sXXXXXX", prefix);
  if (f->path.failed) return FAIL_MEMORY();
  if (!make_new_folder(f->path.data)) {
    error_set("cannot create a folder in %s: %s", root, win32_error());
    text_free(&f->path);
    return KW_SYSTEM;
  }
  f->owner = open_owner(f->path.data, CREATE_NEW);
  if (f->owner) return KW_OK;
  return FAIL(KW_SYSTEM, "cannot write %s/%s: %s", f->path.data, owner_name, win32_error());
}

void temp_folder_close(temp_folder *f) {
  if (!f->path.length) return;
  remove_folder(f->path.data, f->owner);
  text_free(&f->path);
}

kw_status temp_folder_check_room(const temp_folder *f) {
  wide_path wide;
  ULARGE_INTEGER room;
  const bool is_known = wide_path_of(text_string(&f->path), &wide) &&
                        GetDiskFreeSpaceExW(wide.text, &room, NULL, NULL);
  if (!is_known || room.QuadPart > TEMP_LEAST_ROOM_BYTES) return KW_OK;
  return FAIL(KW_SYSTEM, "the disk that holds %s is full; make room, or set " OS_TEMP_VARIABLE,
              f->path.data);
}
