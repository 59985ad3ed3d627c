// Starting a program. The library may use all of this. A function that fails leaves the reason with
// GetLastError.
#ifndef KWHET_BASE_OS_WINDOWS_SPAWN_H
#define KWHET_BASE_OS_WINDOWS_SPAWN_H

#include "base/os/windows/win32.h"

typedef struct {
  const char *program;       // its path, or NULL to look for the first word as a shell does
  const char *const *words;  // the command line, ending with NULL
  // It inherits these handles and no others: its standard input, output and error, and one more,
  // which has the same value there. Each may be NULL, and a stream that is leads nowhere.
  HANDLE streams[3], extra;
  const named_text *variables;  // added to this process's environment
  size_t variable_count;
  DWORD flags;        // for CreateProcessW
  DWORD more_limits;  // for its job
  bool ends_itself;   // and so is not killed when its job is closed
} spawn_request;

// The process is in the job from its start, and is killed once that is closed, as it is when this
// process ends in any way. The caller closes both.
typedef struct {
  HANDLE process, job;
} spawned;

bool spawn(const spawn_request *request, spawned *out);

// Appends the path of a program, which may lack its ".exe". A bare name is looked for on PATH, and
// never in the working folder.
bool spawn_find_program(const char *name, text *out);
// An empty file for reading and writing, which is removed when the last process closes it.
HANDLE spawn_open_scratch(void);
// Reads the start of such a file, and returns how many bytes that gave.
size_t spawn_read_scratch(HANDLE file, char *into, DWORD room);

#endif
