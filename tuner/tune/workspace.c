#include "tuner/tune/workspace.h"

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

#include "tuner/support/system.h"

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

// A run writes to its owner file only once it holds the lock, so one that is starting is safe.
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

kw_status workspace_open(workspace *w) {
  const char *root = getenv("TMPDIR");
  if (!root || !*root) root = "/tmp";
  *w = (workspace){.owner = -1};
  remove_abandoned(root);
  text_printf(&w->path, "%s/kwhet-run-XXXXXX", root);
  if (!mkdtemp(must_have(w->path.data))) {
    error_set("cannot create a folder in %s: %s; set TMPDIR", root, strerror(errno));
    text_free(&w->path);
    return KW_SYSTEM;
  }
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/owner", w->path.data);
  w->owner = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
  if (w->owner < 0 || flock(w->owner, LOCK_EX) || dprintf(w->owner, "%d\n", getpid()) < 0) {
    return FAIL(KW_SYSTEM, "cannot write %s: %s", path, strerror(errno));
  }
  setenv("POCL_CACHE_DIR", w->path.data, 1);
  setenv("CUDA_CACHE_PATH", w->path.data, 1);
  return KW_OK;
}

void workspace_close(workspace *w) {
  if (w->path.length) remove_folder(w->path.data);
  if (w->owner >= 0) close(w->owner);
  text_free(&w->path);
}

const char *workspace_folder(void) {
  return getenv("POCL_CACHE_DIR");
}

kw_status workspace_check_room(void) {
  const char *folder = workspace_folder();
  struct statvfs disk;
  if (!folder || statvfs(folder, &disk) != 0 || disk.f_blocks == 0) return KW_OK;
  if ((double)(geteuid() ? disk.f_bavail : disk.f_bfree) * (double)disk.f_frsize > 0x1p22)
    return KW_OK;
  return FAIL(KW_SYSTEM, "the disk that holds %s is full; make room, or set TMPDIR", folder);
}
