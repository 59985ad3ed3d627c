#include "base/os/channel.h"

#include "base/os/windows/pipe.h"

bool channel_send(channel c, const void *bytes, size_t count) {
  for (size_t done = 0, sent; done < count; done += sent) {
    if (!(sent = pipe_write(c.socket, (const char *)bytes + done, count - done))) return false;
  }
  return true;
}

bool channel_receive(channel c, void *bytes, size_t count) {
  for (size_t done = 0, received; done < count; done += received) {
    if (!(received = pipe_read(c.socket, (char *)bytes + done, count - done))) return false;
  }
  return true;
}

bool channel_wait(channel c, double seconds) {
  bool is_ready;
  pipe_wait(&c.socket, 1, seconds, &is_ready);
  return is_ready;
}
