#include "base/os/utf16.h"

#include <errno.h>
#include <iconv.h>
#include <stdint.h>

utf16_outcome utf16_convert(bool is_big_endian, char **from, size_t *bytes, char **to,
                            size_t *room) {
  iconv_t decoder = iconv_open("UTF-8", is_big_endian ? "UTF-16BE" : "UTF-16LE");
  if ((intptr_t)decoder == -1) return UTF16_UNSUPPORTED;
  const int error = iconv(decoder, from, bytes, to, room) == (size_t)-1 ? errno : 0;
  iconv_close(decoder);
  return error == E2BIG ? UTF16_NO_ROOM : error == EILSEQ ? UTF16_INVALID : UTF16_TAKEN;
}
