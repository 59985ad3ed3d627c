#include "base/suggest.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"

enum { LONGEST = 64 };

static size_t least(size_t a, size_t b) {
  return a < b ? a : b;
}

// Edits that turn `a` into `b`, ignoring case. Swapping neighbours is one edit.
static size_t distance(const char *a, const char *b) {
  const size_t rows = strnlen(a, LONGEST), cols = strnlen(b, LONGEST);
  unsigned char d[LONGEST + 1][LONGEST + 1];
  for (size_t i = 0; i <= rows; i++) {
    for (size_t j = 0; j <= cols; j++) {
      size_t best = i + j;
      if (i && j) {
        const size_t differ = tolower((unsigned char)a[i - 1]) != tolower((unsigned char)b[j - 1]);
        best = least(d[i - 1][j - 1] + differ, least(d[i - 1][j], d[i][j - 1]) + 1);
      }
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        best = least(best, d[i - 2][j - 2] + 1U);
      }
      d[i][j] = (unsigned char)best;
    }
  }
  return d[rows][cols];
}

void error_set_unknown(const char *what, const char *word, const char *const *known, size_t count) {
  const char *nearest = NULL;
  size_t limit = (strlen(word) + 2) / 3 + 1;
  text list = {0};
  for (size_t i = 0; i < count; i++) {
    const size_t edits = distance(word, known[i]);
    if (edits < limit) {
      limit = edits;
      nearest = known[i];
    }
    text_printf(&list, "%s%s", i ? ", " : "", known[i]);
  }
  const char *all = count ? text_string(&list) : "none";
  if (nearest) {
    error_set("unknown %s '%.200s'; did you mean '%s'? Known: %s", what, word, nearest, all);
  } else {
    error_set("unknown %s '%.200s'. Known: %s", what, word, all);
  }
  text_free(&list);
}
