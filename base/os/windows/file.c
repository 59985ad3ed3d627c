#include "base/os/file.h"

#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <sys/stat.h>

#include "base/hash.h"
#include "base/os/path.h"
#include "base/os/strings.h"
#include "base/os/windows/win32.h"

// Opening a pipe to look at it would take its reader's place, so its name must tell.
static file_facts inspect_device(const char *path) {
  const bool is_pipe = strlen(path) > 4 && !strncasecmp(path + 4, "pipe", 4);
  return (file_facts){.kind = is_pipe ? FILE_PIPE : FILE_OTHER, .stamp = 1};
}

file_facts file_inspect(const char *path) {
  if (path_is_device(path)) return inspect_device(path);
  BY_HANDLE_FILE_INFORMATION facts;
  FILE_BASIC_INFO times;
  HANDLE file = win32_open(path, FILE_READ_ATTRIBUTES, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
  const bool is_known = file && GetFileInformationByHandle(file, &facts) &&
                        GetFileInformationByHandleEx(file, FileBasicInfo, &times, sizeof times);
  win32_close(file);
  if (!is_known) return (file_facts){.kind = FILE_ABSENT};
  const uint64_t size = (uint64_t)facts.nFileSizeHigh << 32 | facts.nFileSizeLow;
  const uint64_t parts[] = {
      facts.dwVolumeSerialNumber, (uint64_t)facts.nFileIndexHigh << 32 | facts.nFileIndexLow, size,
      (uint64_t)times.ChangeTime.QuadPart, (uint64_t)times.LastWriteTime.QuadPart};
  const bool is_folder = facts.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY;
  return (file_facts){is_folder ? FILE_OTHER : FILE_REGULAR, (long long)size,
                      hash_bytes(0, parts, 2 * sizeof *parts),
                      hash_bytes(0, parts, sizeof parts) | 1};
}

static kw_status cannot(const char *verb, const char *path) {
  return FAIL(KW_SYSTEM, "cannot %s %s: %s", verb, path, win32_error());
}

static kw_status read_all(HANDLE file, const char *path, size_t limit, text *out) {
  LARGE_INTEGER size;
  if (!GetFileSizeEx(file, &size)) return cannot("read", path);
  char block[16384];
  for (size_t total = 0; total <= limit && (size_t)size.QuadPart <= limit;) {
    DWORD count;
    if (!ReadFile(file, block, sizeof block, &count, NULL)) return cannot("read", path);
    if (count == 0) return out->failed ? FAIL_MEMORY() : KW_OK;
    text_add_bytes(out, block, count);
    total += count;
  }
  return FAIL(KW_SYSTEM, "cannot read %s: it is larger than %zu MiB", path, limit >> 20);
}

kw_status file_read_from(const char *path, size_t offset, size_t limit, text *out) {
  const file_kind kind = file_inspect(path).kind;
  if (kind != FILE_REGULAR && kind != FILE_ABSENT)
    return FAIL(KW_SYSTEM, "cannot read %s: it is not a regular file", path);
  HANDLE file = win32_open(path, GENERIC_READ, OPEN_EXISTING, 0);
  if (!file) return cannot("read", path);
  SetFilePointerEx(file, (LARGE_INTEGER){.QuadPart = (LONGLONG)offset}, NULL, FILE_BEGIN);
  const kw_status status = read_all(file, path, limit, out);
  win32_close(file);
  return status;
}

kw_status file_append(const char *path, const void *bytes, size_t count) {
  HANDLE file = win32_open(path, FILE_APPEND_DATA, OPEN_ALWAYS, 0);
  const bool is_written = file && win32_write(file, bytes, count);
  win32_close(file);
  return is_written ? KW_OK : cannot("write", path);
}

kw_status file_write_new(char *pattern, const void *bytes, size_t count) {
  HANDLE file = NULL;
  for (int tries = 0; !file && tries < WIN32_NAME_TRIES; tries++) {
    win32_vary_name(pattern);
    file = win32_open(pattern, GENERIC_WRITE, CREATE_NEW, 0);
    if (!file && GetLastError() != ERROR_FILE_EXISTS) break;
  }
  const kw_status status =
      file && win32_write(file, bytes, count) ? KW_OK : cannot("write", pattern);
  win32_close(file);
  if (status && file) file_remove(pattern);
  return status;
}

// A mapping that is longer than its file makes that longer, and takes the room on the disk.
static void *map(const char *path, size_t size, bool is_shared) {
  HANDLE file = is_shared ? win32_open(path, GENERIC_READ | GENERIC_WRITE, OPEN_ALWAYS, 0)
                          : win32_open(path, GENERIC_READ, OPEN_EXISTING, 0);
  HANDLE mapping = file ? CreateFileMappingW(file, NULL, is_shared ? PAGE_READWRITE : PAGE_READONLY,
                                             (DWORD)(size >> 32), (DWORD)size, NULL)
                        : NULL;
  void *bytes = mapping
                    ? MapViewOfFile(mapping, is_shared ? FILE_MAP_WRITE : FILE_MAP_READ, 0, 0, size)
                    : NULL;
  win32_close(mapping);
  win32_close(file);
  return bytes;
}

kw_status file_map(const char *path, size_t size, void **bytes) {
  *bytes = map(path, size, false);
  return *bytes ? KW_OK : cannot("read", path);
}

kw_status file_share(const char *path, size_t size, void **bytes) {
  *bytes = map(path, size, true);
  return *bytes ? KW_OK : cannot("write", path);
}

void file_unmap(void *bytes, size_t size) {
  (void)size;
  UnmapViewOfFile(bytes);
}

// For the functions that set errno.
static bool widen(const char *path, wide_path *out) {
  if (wide_path_of(path, out)) return true;
  errno = ENOENT;
  return false;
}

FILE *file_open_stream(const char *path, const char *mode) {
  wide_path wide;
  if (!widen(path, &wide)) return NULL;
  const bool writes = *mode == 'w';
  const int creation = _O_WRONLY | _O_CREAT | (strchr(mode, 'x') ? _O_EXCL : _O_TRUNC);
  const int descriptor = _wopen(
      wide.text, (writes ? creation : _O_RDONLY) | _O_BINARY | _O_NOINHERIT, _S_IREAD | _S_IWRITE);
  FILE *stream = descriptor < 0 ? NULL : _fdopen(descriptor, writes ? "wb" : "rb");
  if (descriptor >= 0 && !stream) _close(descriptor);
  return stream;
}

int file_open_descriptor(const char *path) {
  wide_path wide;
  return widen(path, &wide) ? _wopen(wide.text, _O_RDONLY | _O_BINARY | _O_NOINHERIT) : -1;
}

bool file_remove(const char *path) {
  wide_path wide;
  return widen(path, &wide) && _wremove(wide.text) == 0;
}

kw_status file_rename(const char *from, const char *to) {
  wide_path old, new;
  const bool is_moved = wide_path_of(from, &old) && wide_path_of(to, &new) &&
                        MoveFileExW(old.text, new.text, MOVEFILE_REPLACE_EXISTING);
  return is_moved ? KW_OK : cannot("write", to);
}

static bool make_folder(const char *path) {
  wide_path wide;
  return file_inspect(path).kind != FILE_ABSENT ||
         (wide_path_of(path, &wide) &&
          (CreateDirectoryW(wide.text, NULL) || GetLastError() == ERROR_ALREADY_EXISTS));
}

kw_status file_make_parents(const char *path) {
  char folder[OS_PATH_ROOM];
  copy_truncated(folder, sizeof folder, path);
  path_use_slashes(folder);
  char *slash = strchr(folder + path_root_length(folder), '/');
  // In //server/share, the server is no folder.
  if (slash && !strncmp(folder, "//", 2)) slash = strchr(slash + 1, '/');
  for (; slash; slash = strchr(slash + 1, '/')) {
    *slash = '\0';
    if (!make_folder(folder)) return cannot("create the folder", folder);
    *slash = '/';
  }
  return KW_OK;
}
