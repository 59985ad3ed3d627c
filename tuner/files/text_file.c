#include "tuner/files/text_file.h"

#include <iconv.h>
#include <stdint.h>
#include <string.h>

#include "base/file.h"
#include "tuner/support/system.h"

static void from_utf16(text *content) {
  size_t left = content->length, room = 2 * left;
  text converted = {must_alloc(room + 1, 1), 0, room + 1, false};
  char *in = content->data, *out = converted.data;
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  const bool whole =
      (intptr_t)converter != -1 && iconv(converter, &in, &left, &out, &room) != (size_t)-1;
  if ((intptr_t)converter != -1) iconv_close(converter);
  converted.length = (size_t)(out - converted.data);
  text_free(whole ? content : &converted);
  if (whole) *content = converted;
}

kw_status text_file_read(const char *path, size_t most_bytes, text *content) {
  text_add(content, "");
  TRY(file_read(path, most_bytes, content));
  if (!strncmp(content->data, "\xff\xfe", 2) || !strncmp(content->data, "\xfe\xff", 2))
    from_utf16(content);
  if (strlen(content->data) != content->length)
    return FAIL(KW_SYSTEM, "%s is not a text file", path);
  if (!strncmp(content->data, "\xef\xbb\xbf", 3)) {
    content->length -= 3;
    memmove(content->data, content->data + 3, content->length + 1);
  }
  return KW_OK;
}
