// A two-way stream of bytes between two processes.
#ifndef KWHET_BASE_OS_CHANNEL_H
#define KWHET_BASE_OS_CHANNEL_H

#include <stdbool.h>
#include <stddef.h>

#include "base/os/native.h"

// One end.
typedef struct {
  os_handle socket;  // on Windows, a pipe
} channel;

// These wait until all is transferred. False if the other end has gone.
bool channel_send(channel c, const void *bytes, size_t count);
bool channel_receive(channel c, void *bytes, size_t count);
// Whether something has come, or the other end has gone, within `seconds`.
bool channel_wait(channel c, double seconds);

#endif
