#include "base/os/helper.h"

#include "base/os/path.h"
#include "base/os/windows/pipe.h"
#include "base/os/windows/spawn.h"

// Windows locks the environment while it is read, so no copy is needed.
kw_status helper_program_open(helper_program *p, const char *path) {
  path_add_absolute(path, &p->path);
  return p->path.failed ? FAIL_MEMORY() : KW_OK;
}

// The channel is its standard input. Its hidden console keeps the user's Ctrl-C from it.
kw_status helper_start(helper *h, const helper_program *p, const char *word) {
  HANDLE theirs = NULL;
  spawned child = {0};
  text program = {0};
  *h = (helper){0};
  const bool is_started =
      spawn_find_program(p->path.data, &program) && pipe_open(&h->channel.socket, &theirs, false) &&
      spawn(&(spawn_request){.program = text_string(&program),
                             .words = (const char *[]){"kwhet", word, NULL},
                             .streams = {theirs},
                             .flags = CREATE_NO_WINDOW | CREATE_NEW_PROCESS_GROUP,
                             .more_limits = JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION,
                             .ends_itself = true},
            &child);
  if (!is_started) error_set("cannot run %s: %s", p->path.data, win32_error());
  text_free(&program);
  win32_close(theirs);
  if (!is_started) win32_close(h->channel.socket);
  h->id = child.process;
  h->job = child.job;
  return is_started ? KW_OK : KW_SYSTEM;
}

void helper_stop(helper *h) {
  win32_close(h->channel.socket);
  WaitForSingleObject(h->id, win32_milliseconds(HELPER_MOST_STOP_SECONDS));
  TerminateJobObject(h->job, 1);
  win32_close(h->id);
  win32_close(h->job);
}
