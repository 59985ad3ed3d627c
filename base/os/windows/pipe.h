// Two-way pipes that can be waited for, which Win32's anonymous ones cannot. The library may use
// all of this. A function that fails leaves the reason with GetLastError.
#ifndef KWHET_BASE_OS_WINDOWS_PIPE_H
#define KWHET_BASE_OS_WINDOWS_PIPE_H

#include "base/os/windows/win32.h"

// The functions below take `ours`. They take `theirs` too, unless it `is_stream`: then it suits a
// program's standard stream.
bool pipe_open(HANDLE *ours, HANDLE *theirs, bool is_stream);

// These wait until some bytes are transferred, and return how many; 0 if the other end has gone.
size_t pipe_write(HANDLE pipe, const void *bytes, size_t count);
size_t pipe_read(HANDLE pipe, void *bytes, size_t room);

// Waits until some of the pipes have bytes or have lost their other end, for `seconds` at most, and
// marks those in `ready`. NULL entries are passed over. It takes MAXIMUM_WAIT_OBJECTS at most.
void pipe_wait(const HANDLE *pipes, size_t count, double seconds, bool *ready);

#endif
