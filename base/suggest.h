// The message for a name that is not among the known ones.
#ifndef KWHET_BASE_SUGGEST_H
#define KWHET_BASE_SUGGEST_H

#include <stddef.h>

// Sets the error to "unknown WHAT 'WORD'; did you mean 'NEAREST'? Known: A, B, C".
void error_set_unknown(const char *what, const char *word, const char *const *known, size_t count);

#endif
