// Child processes. Each has a channel to its parent, a block of memory that the two share, and a
// log that holds its standard error. It ends when its parent does.
#ifndef KWHET_BASE_OS_PROCESS_H
#define KWHET_BASE_OS_PROCESS_H

#include "base/os/channel.h"
#include "base/text.h"

enum { PROCESS_MOST_WAITED_FOR = 64 };

typedef struct {
  os_handle id;
  os_handle job;  // on Windows, what holds it and all that it starts
  channel channel;
  void *shared;  // zeroed at first
  size_t shared_bytes;
  os_handle log;
} process;

// Appends a path by which another program can run this one, even if its file has been replaced.
void process_add_own_path(text *out);
// Runs `program`, which is looked for on the search path, or this one again if that is NULL.
// `words` is the command line, and ends with NULL.
// Ctrl-C at the terminal does not reach the child.
kw_status process_start(process *p, const char *program, const char *const *words,
                        size_t shared_bytes);
// Waits until some of the processes have sent something or ended, for `seconds` at most, and marks
// those in `ready`. NULL entries are passed over. False if the wait was interrupted.
bool process_wait(const process *const *all, size_t count, double seconds, bool *ready);

// How a process ended. On Windows, an exception counts as the signal that C has for it.
typedef struct {
  const char *signal_name;  // NULL if it exited by itself
  int number;               // of the signal, or else its exit status
  bool is_memory_fault;
  bool was_killed;  // by something else, such as the kernel when memory ran out
  bool was_paused;  // at some time in its life
  char log[1500];   // its start
} process_end;

// Kills the process and all that it started, and does not wait.
void process_kill(const process *p);
// Kills it likewise, waits, and releases it. Its signal or status means something only if it had
// already closed its channel.
void process_stop(process *p, process_end *end);

// For the child.

// Finds its end of the channel, and the shared memory. False if process_start did not start it.
bool process_attach(size_t shared_bytes, channel *to_parent, void **shared);
// How often it has been stopped and continued since then.
int process_pause_count(void);
void process_clear_log(void);
// Ends at once, without running exit handlers. A `reason` replaces the log, and makes it a failure.
_Noreturn void process_exit(const char *reason);

#endif
