#include "tuner/formats/stream.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/os/file.h"
#include "base/os/utf16.h"

static kw_status refuse(const stream *s, const char *reason) {
  return FAIL(KW_SYSTEM, "cannot read %s: %s", s->path, reason);
}

// It stops short of `room` only at the end of the file.
static kw_status read_bytes(stream *s, char *into, size_t room, size_t *count) {
  int code = Z_OK;
  *count = s->packed ? gzfread(into, 1, room, s->packed) : fread(into, 1, room, s->plain);
  if (s->packed) gzerror(s->packed, &code);
  if (code == Z_ERRNO || (s->plain && ferror(s->plain))) return refuse(s, strerror(errno));
  return code == Z_OK ? KW_OK : refuse(s, "its gzip data is damaged or cut short");
}

static kw_status decode(stream *s, size_t room) {
  for (utf16_outcome outcome = UTF16_TAKEN; outcome != UTF16_NO_ROOM && !s->ended;) {
    const size_t wanted = STREAM_WINDOW - s->undecoded_bytes;
    size_t count;
    TRY(read_bytes(s, s->undecoded + s->undecoded_bytes, wanted, &count));
    const bool is_last = count < wanted;
    s->undecoded_bytes += count;
    char *from = s->undecoded;
    outcome = utf16_convert(s->is_big_endian, &from, &s->undecoded_bytes, &s->end, &room);
    if (outcome == UTF16_UNSUPPORTED) return refuse(s, "this system cannot convert UTF-16");
    if (outcome == UTF16_INVALID || (outcome == UTF16_TAKEN && s->undecoded_bytes && is_last))
      return refuse(s, "it starts as UTF-16, but does not go on so");
    memmove(s->undecoded, from, s->undecoded_bytes);
    s->ended = is_last && s->undecoded_bytes == 0;
  }
  return KW_OK;
}

kw_status stream_refill(stream *s) {
  if (s->ended) return KW_OK;
  const size_t kept = (size_t)(s->end - s->at), room = STREAM_WINDOW - kept;
  s->at = memmove(s->window, s->at, kept);
  s->end = s->at + kept;
  size_t count = 0;
  const kw_status status = s->undecoded ? decode(s, room) : read_bytes(s, s->end, room, &count);
  s->end += count;
  s->ended |= !s->undecoded && count < room;
  *s->end = '\0';
  return status;
}

kw_status stream_open(stream *s, const char *path, bool may_be_packed) {
  *s = (stream){.path = path, .size = -1};
  s->at = s->end = s->window = must_have(malloc(STREAM_WINDOW + 1));
  *s->end = '\0';
  if (may_be_packed) s->packed = gzdopen(file_open_descriptor(path), "rb");
  if (!may_be_packed) s->plain = file_open_stream(path, "rb");
  if (!s->packed && !s->plain) return refuse(s, strerror(errno));
  TRY(stream_refill(s));
  const file_facts facts = file_inspect(path);
  if (facts.kind == FILE_REGULAR && (!s->packed || gzdirect(s->packed))) s->size = facts.size;
  return KW_OK;
}

void stream_close(stream *s) {
  if (!s->window) return;
  if (s->packed) gzclose(s->packed);
  if (s->plain) fclose(s->plain);
  free(s->window);
  free(s->undecoded);
  *s = (stream){0};
}

kw_status stream_as_text(stream *s) {
  if (!strncmp(s->at, "\xff\xfe", 2) || !strncmp(s->at, "\xfe\xff", 2)) {
    s->is_big_endian = *s->at == '\xfe';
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
