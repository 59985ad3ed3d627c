#include "tuner/worker/protocol.h"

#include <errno.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

#include "tuner/support/hex.h"
#include "tuner/support/system.h"

enum { MOST_BYTES = 1 << 30 };

void message_add(message *m, const char *key, const char *value) {
  text_add_bytes(&m->bytes, key, strlen(key) + 1);
  text_add_bytes(&m->bytes, value, strlen(value) + 1);
}

void message_add_number(message *m, const char *key, double value) {
  char digits[32];
  snprintf(digits, sizeof digits, "%.17g", value);
  message_add(m, key, digits);
}

void message_add_bytes(message *m, const char *key, const unsigned char *bytes, size_t count) {
  char *digits = hex_encode(bytes, count);
  message_add(m, key, digits);
  free(digits);
}

const char *message_nth(const message *m, const char *key, size_t n) {
  const char *at = text_string(&m->bytes), *end = at + m->bytes.length;
  while (at < end) {
    const char *value = at + strlen(at) + 1;
    if (value >= end) break;
    if (!strcmp(at, key) && n-- == 0) return value;
    at = value + strlen(value) + 1;
  }
  return NULL;
}

void message_add_keyed(message *m, const char *kind, const char *name, const char *value) {
  text_printf(&m->bytes, "%s ", kind);
  message_add(m, name, value);
}

const char *message_keyed(const message *m, const char *kind, const char *name) {
  text key = {0};
  text_printf(&key, "%s %s", kind, name);
  const char *value = message_nth(m, text_string(&key), 0);
  text_free(&key);
  return value;
}

const char *message_text(const message *m, const char *key) {
  const char *value = message_nth(m, key, 0);
  return value ? value : "";
}

double message_number(const message *m, const char *key) {
  return strtod(message_text(m, key), NULL);
}

unsigned char *message_bytes(const message *m, const char *key, size_t *count) {
  return hex_decode(message_text(m, key), count);
}

static bool transfer(int socket, void *bytes, size_t count, bool sending) {
  for (char *at = bytes; count > 0;) {
    const ssize_t done =
        sending ? send(socket, at, count, MSG_NOSIGNAL) : recv(socket, at, count, 0);
    if (done < 0 && errno == EINTR) continue;
    if (done <= 0) return false;
    at += done;
    count -= (size_t)done;
  }
  return true;
}

bool message_send(int socket, message *m) {
  uint64_t length = m->bytes.length;
  const bool sent = !m->bytes.failed && transfer(socket, &length, sizeof length, true) &&
                    transfer(socket, m->bytes.data, length, true);
  text_free(&m->bytes);
  return sent;
}

bool message_receive(int socket, message *m) {
  uint64_t length;
  text_free(&m->bytes);
  if (!transfer(socket, &length, sizeof length, false) || length > MOST_BYTES) return false;
  m->bytes = (text){must_alloc(length + 1, 1), length, length + 1, false};
  return transfer(socket, m->bytes.data, length, false);
}
