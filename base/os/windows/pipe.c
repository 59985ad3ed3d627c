#include "base/os/windows/pipe.h"

#include <stdio.h>

// About as much as one of Linux's sockets holds, so that a message seldom waits for its reader.
enum { BUFFER_BYTES = 1 << 18 };

bool pipe_open(HANDLE *ours, HANDLE *theirs, bool is_stream) {
  char name[64];
  snprintf(name, sizeof name, "\\\\.\\pipe\\kwhet-%lu-XXXXXX", GetCurrentProcessId());
  win32_vary_name(name);
  // It has one instance, so if another process took the other end first, opening that fails here.
  *ours = CreateNamedPipeA(
      name, PIPE_ACCESS_DUPLEX | FILE_FLAG_OVERLAPPED | FILE_FLAG_FIRST_PIPE_INSTANCE,
      PIPE_REJECT_REMOTE_CLIENTS, 1, BUFFER_BYTES, BUFFER_BYTES, 0, NULL);
  if (*ours == INVALID_HANDLE_VALUE) *ours = NULL;
  const DWORD flags = is_stream ? 0 : FILE_FLAG_OVERLAPPED;
  *theirs = *ours ? win32_open(name, GENERIC_READ | GENERIC_WRITE, OPEN_EXISTING, flags) : NULL;
  if (*theirs) return true;
  win32_close(*ours);
  *ours = NULL;
  return false;
}

// Each transfer has an event of its own, so that one thread can read while another writes.
static OVERLAPPED new_transfer(void) {
  return (OVERLAPPED){.hEvent = CreateEventW(NULL, TRUE, FALSE, NULL)};
}

static size_t finish(HANDLE pipe, OVERLAPPED *transfer, bool is_done) {
  DWORD count = 0;
  const bool has_begun = is_done || GetLastError() == ERROR_IO_PENDING;
  if (!has_begun || !GetOverlappedResult(pipe, transfer, &count, TRUE)) count = 0;
  win32_close(transfer->hEvent);
  return count;
}

static DWORD at_once(size_t count) {
  return count < BUFFER_BYTES ? (DWORD)count : BUFFER_BYTES;
}

size_t pipe_write(HANDLE pipe, const void *bytes, size_t count) {
  OVERLAPPED transfer = new_transfer();
  return finish(pipe, &transfer, WriteFile(pipe, bytes, at_once(count), NULL, &transfer));
}

size_t pipe_read(HANDLE pipe, void *bytes, size_t room) {
  OVERLAPPED transfer = new_transfer();
  return finish(pipe, &transfer, ReadFile(pipe, bytes, at_once(room), NULL, &transfer));
}

static bool is_ready(HANDLE pipe) {
  DWORD count;
  return !PeekNamedPipe(pipe, NULL, 0, NULL, &count, NULL) || count > 0;
}

// A read of no bytes ends when there are some, and takes none of them.
void pipe_wait(const HANDLE *pipes, size_t count, double seconds, bool *ready) {
  OVERLAPPED reads[MAXIMUM_WAIT_OBJECTS];
  HANDLE events[MAXIMUM_WAIT_OBJECTS], pending[MAXIMUM_WAIT_OBJECTS];
  DWORD waiting = 0;
  bool must_wait = true;
  char unused;
  for (size_t i = 0; i < count && must_wait; i++) {
    if (!pipes[i]) continue;
    reads[waiting] = new_transfer();
    events[waiting] = reads[waiting].hEvent;
    pending[waiting] = pipes[i];
    must_wait = !ReadFile(pipes[i], &unused, 0, NULL, &reads[waiting]) &&
                GetLastError() == ERROR_IO_PENDING;
    if (!must_wait) win32_close(events[waiting]);
    waiting += must_wait;
  }
  if (must_wait && waiting)
    WaitForMultipleObjects(waiting, events, FALSE, win32_milliseconds(seconds));
  if (must_wait && !waiting) Sleep(win32_milliseconds(seconds));
  for (DWORD i = 0; i < waiting; i++) {
    CancelIoEx(pending[i], &reads[i]);
    finish(pending[i], &reads[i], true);
  }
  for (size_t i = 0; i < count; i++) ready[i] = pipes[i] && is_ready(pipes[i]);
}
