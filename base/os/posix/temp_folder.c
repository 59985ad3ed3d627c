#include "base/os/temp_folder.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

// With fewer files left than this, a driver cannot be trusted to finish a build.
enum { LEAST_FREE_FILES = 32 };

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place) {
  (void)facts;
  (void)kind;
  (void)place;
  remove(path);
  return 0;
}

static void remove_folder(const char *path) {
  nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

// Removes the folders whose owner file is unlocked and not empty. A process writes to that file
// only once it holds the lock, so the folder of one that is just starting is never removed.
static void remove_abandoned(const char *root) {
  char pattern[PATH_MAX];
  glob_t found = {0};
  snprintf(pattern, sizeof pattern, "%s/kwhet-run-*/owner", root);
  if (glob(pattern, 0, NULL, &found) != 0) found.gl_pathc = 0;
  for (size_t i = 0; i < found.gl_pathc; i++) {
    char *path = found.gl_pathv[i];
    const int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    struct stat facts;
    if (fd < 0) continue;
    if (!fstat(fd, &facts) && facts.st_uid == geteuid() && facts.st_size > 0 &&
        !flock(fd, LOCK_EX | LOCK_NB)) {
      path[strlen(path) - strlen("/owner")] = '\0';
      remove_folder(path);
    }
    close(fd);
  }
  globfree(&found);
}

kw_status temp_folder_open(temp_folder *f) {
  const char *root = getenv("TMPDIR");
  const kw_status status = temp_folder_open_in(f, root && *root ? root : "/tmp");
  return status ? FAIL(status, "%s; set TMPDIR", error_text()) : KW_OK;
}

kw_status temp_folder_open_in(temp_folder *f, const char *root) {
  remove_abandoned(root);
  text_printf(&f->path, "%s/kwhet-run-XXXXXX", root);
  if (f->path.failed) return FAIL_MEMORY();
  if (!mkdtemp(f->path.data)) {
    error_set("cannot create a folder in %s: %s", root, strerror(errno));
    text_free(&f->path);
    return KW_SYSTEM;
  }
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/owner", f->path.data);
  f->owner = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
  if (f->owner >= 0 && !flock(f->owner, LOCK_EX) && dprintf(f->owner, "%d\n", getpid()) > 0)
    return KW_OK;
  return FAIL(KW_SYSTEM, "cannot write %s: %s", path, strerror(errno));
}

void temp_folder_close(temp_folder *f) {
  if (!f->path.length) return;
  remove_folder(f->path.data);
  if (f->owner >= 0) close(f->owner);
  text_free(&f->path);
}

kw_status temp_folder_check_room(const temp_folder *f) {
  struct statvfs disk;
  if (statvfs(text_string(&f->path), &disk) != 0 || disk.f_blocks == 0) return KW_OK;
  const double room = (double)(geteuid() ? disk.f_bavail : disk.f_bfree) * (double)disk.f_frsize;
  if (disk.f_files && (geteuid() ? disk.f_favail : disk.f_ffree) < LEAST_FREE_FILES) {
    return FAIL(KW_SYSTEM,
                "the disk that holds %s is out of inodes; remove some files, or set TMPDIR",
                f->path.data);
  }
  if (room > TEMP_LEAST_ROOM_BYTES) return KW_OK;
  return FAIL(KW_SYSTEM, "the disk that holds %s is full; make room, or set TMPDIR", f->path.data);
}
