// A file or pipe that is read once, through a window. It may be gzipped.
#ifndef KWHET_TUNER_FORMATS_STREAM_H
#define KWHET_TUNER_FORMATS_STREAM_H

#include <stdio.h>
#include <zlib.h>

#include "base/text.h"

enum { STREAM_WINDOW = 1 << 20 };

typedef struct {
  const char *path;
  char *at, *end;  // what is in the window and unread; a zero byte follows it
  bool ended;      // nothing comes after that
  long long size;  // of all the contents, or -1 if that is not known beforehand

  char *window;
  FILE *plain;  // one of these two is open
  gzFile packed;
  char *undecoded;  // NULL unless it is UTF-16
  size_t undecoded_bytes;
  bool is_big_endian;
} stream;

// Fills the window. `path` must outlive the stream, which is to be closed whatever the outcome.
kw_status stream_open(stream *s, const char *path, bool may_be_packed);
void stream_close(stream *s);
// Drops a byte-order mark, and from here on turns UTF-16 into UTF-8.
kw_status stream_as_text(stream *s);
// Keeps what is unread, and reads more behind it.
kw_status stream_refill(stream *s);

// A whole text file, into an empty `content` that the caller frees whatever the outcome. One with
// zero bytes is refused.
kw_status text_file_read(const char *path, size_t most_bytes, text *content);

#endif
