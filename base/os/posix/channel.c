#include "base/os/channel.h"

#include <errno.h>
#include <poll.h>
#include <sys/socket.h>

bool channel_send(channel c, const void *bytes, size_t count) {
  for (size_t done = 0; done < count;) {
    const ssize_t sent = send(c.socket, (const char *)bytes + done, count - done, MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) return false;
    if (sent > 0) done += (size_t)sent;
  }
  return true;
}

bool channel_receive(channel c, void *bytes, size_t count) {
  for (size_t done = 0; done < count;) {
    const ssize_t received = recv(c.socket, (char *)bytes + done, count - done, 0);
    if (received == 0 || (received < 0 && errno != EINTR)) return false;
    if (received > 0) done += (size_t)received;
  }
  return true;
}

bool channel_wait(channel c, double seconds) {
  return poll(&(struct pollfd){c.socket, POLLIN, 0}, 1, (int)(1e3 * seconds)) > 0;
}
