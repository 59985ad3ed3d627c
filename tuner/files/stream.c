#include "tuner/files/stream.h"

#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tuner/support/system.h"

static kw_status refuse(const stream *s, const char *reason) {
  return FAIL(KW_SYSTEM, "cannot read %s: %s", s->path, reason);
}

// It stops short of `room` only at the end of the file.
static kw_status read_bytes(stream *s, char *into, size_t room, size_t *count) {
  for (*count = 0; *count < room;) {
    const size_t wanted = room - *count;
    const ssize_t got = s->packed ? gzread(s->packed, into + *count, (unsigned)wanted)
                                  : read(s->fd, into + *count, wanted);
    int code = Z_OK;
    if (s->packed) gzerror(s->packed, &code);
    if (code != Z_OK && code != Z_ERRNO) return refuse(s, "its gzip data is damaged or cut short");
    if (got < 0) return refuse(s, strerror(errno));
    if (got == 0) break;
    *count += (size_t)got;
  }
  return KW_OK;
}

static kw_status decode(stream *s, size_t room) {
  for (errno = 0; errno != E2BIG && !s->ended;) {
    size_t count;
    TRY(read_bytes(s, s->undecoded + s->undecoded_bytes, STREAM_WINDOW - s->undecoded_bytes,
                   &count));
    s->undecoded_bytes += count;
    char *from = s->undecoded;
    errno = 0;
    iconv(s->decoder, &from, &s->undecoded_bytes, &s->end, &room);
    if (errno == EILSEQ || (errno == EINVAL && count == 0))
      return refuse(s, "it starts as UTF-16, but does not go on so");
    memmove(s->undecoded, from, s->undecoded_bytes);
    s->ended = count == 0 && s->undecoded_bytes == 0;
  }
  return KW_OK;
}

kw_status stream_refill(stream *s) {
  if (s->ended) return KW_OK;
  const size_t kept = (size_t)(s->end - s->at), room = STREAM_WINDOW - kept;
  s->at = memmove(s->window, s->at, kept);
  s->end = s->at + kept;
  size_t count = 0;
  const kw_status status = s->decoder ? decode(s, room) : read_bytes(s, s->end, room, &count);
  s->end += count;
  s->ended |= !s->decoder && count < room;
  *s->end = '\0';
  return status;
}

kw_status stream_open(stream *s, const char *path, bool may_be_packed) {
  *s = (stream){.path = path, .size = -1, .fd = open(path, O_RDONLY | O_CLOEXEC)};
  s->at = s->end = s->window = must_have(malloc(STREAM_WINDOW + 1));
  *s->end = '\0';
  struct stat facts;
  if (s->fd < 0 || fstat(s->fd, &facts)) return refuse(s, strerror(errno));
  if (may_be_packed) s->packed = must_have(gzdopen(s->fd, "rb"));
  TRY(stream_refill(s));
  if (S_ISREG(facts.st_mode) && (!s->packed || gzdirect(s->packed))) s->size = facts.st_size;
  return KW_OK;
}

void stream_close(stream *s) {
  if (!s->window) return;
  if (s->packed) gzclose(s->packed);
  if (!s->packed && s->fd >= 0) close(s->fd);
  if (s->decoder) iconv_close(s->decoder);
  free(s->window);
  free(s->undecoded);
  *s = (stream){0};
}

kw_status stream_as_text(stream *s) {
  if (!strncmp(s->at, "\xff\xfe", 2) || !strncmp(s->at, "\xfe\xff", 2)) {
    iconv_t decoder = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)decoder == -1) return refuse(s, "this system cannot convert UTF-16");
    s->decoder = decoder;
    s->undecoded_bytes = (size_t)(s->end - s->at);
    s->undecoded = memcpy(must_have(malloc(STREAM_WINDOW)), s->at, s->undecoded_bytes);
    s->at = s->end;
    s->ended = false;
    s->size = -1;
    TRY(stream_refill(s));
  }
  while (!strncmp(s->at, "\xef\xbb\xbf", 3)) s->at += 3;
  return KW_OK;
}

static kw_status read_whole(stream *s, size_t most_bytes, text *content) {
  TRY(stream_as_text(s));
  for (;;) {
    const size_t count = (size_t)(s->end - s->at);
    if (s->size > (long long)most_bytes || content->length + count > most_bytes)
      return FAIL(KW_SYSTEM, "cannot read %s: it is larger than %zu MiB", s->path,
                  most_bytes >> 20);
    if (strlen(s->at) != count) return FAIL(KW_SYSTEM, "%s is not a text file", s->path);
    text_add_bytes(content, s->at, count);
    if (content->failed) return FAIL_MEMORY();
    if (s->ended) return KW_OK;
    s->at = s->end;
    TRY(stream_refill(s));
  }
}

kw_status text_file_read(const char *path, size_t most_bytes, text *content) {
  stream s;
  kw_status status = stream_open(&s, path, true);
  if (!status) status = read_whole(&s, most_bytes, content);
  stream_close(&s);
  return status;
}
