#include "generator/tokens.h"

#include <stdbool.h>
#include <string.h>

static bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

static bool is_word(char c) {
  return is_digit(c) || c == '_' || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
}

// The next `stop` or end of line that no backslash escapes.
static const char *find_unescaped(const char *at, char stop) {
  while (*at && *at != stop && *at != '\n') at += at[0] == '\\' && at[1] ? 2 : 1;
  return at;
}

static token_kind scan(const char *at, const char **end) {
  *end = at + 1;
  if (*at == '\n') return TOKEN_NEWLINE;
  if (strchr(" \t\r\f\v", *at)) return TOKEN_BLANK;
  if (at[0] == '\\' && at[1] == '\n') {
    *end = at + 2;
    return TOKEN_BLANK;
  }
  if (at[0] == '/' && at[1] == '/') {
    *end = find_unescaped(at, '\n');
    return TOKEN_BLANK;
  }
  if (at[0] == '/' && at[1] == '*') {
    const char *close = strstr(at + 2, "*/");
    if (close) *end = close + 2;
    return close ? TOKEN_BLANK : TOKEN_OTHER;
  }
  if (*at == '"' || *at == '\'') {
    const char *close = find_unescaped(at + 1, *at);
    *end = *close == *at ? close + 1 : close;
  }
  if (!is_word(*at)) return TOKEN_OTHER;
  while (is_word(**end) || (is_digit(*at) && **end == '.')) ++*end;
  return is_digit(*at) ? TOKEN_OTHER : TOKEN_NAME;
}

token token_next(const char **cursor) {
  const char *start = *cursor;
  const token_kind kind = *start ? scan(start, cursor) : TOKEN_END;
  return (token){kind, start, (size_t)(*cursor - start)};
}
