// Splits OpenCL C into just enough tokens to tell names from comments and strings.
#ifndef KWHET_GENERATOR_TOKENS_H
#define KWHET_GENERATOR_TOKENS_H

#include <stddef.h>

typedef enum {
  TOKEN_END,
  TOKEN_BLANK,  // spaces, a comment, or a backslash that continues a line
  TOKEN_NEWLINE,
  TOKEN_NAME,
  TOKEN_OTHER,  // a number, a string, or one character
} token_kind;

typedef struct {
  token_kind kind;
  const char *start;
  size_t length;
} token;

// The token at `*cursor`, which moves past it.
token token_next(const char **cursor);

#endif
