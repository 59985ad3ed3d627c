// Text files as editors and spreadsheets save them.
#ifndef KWHET_TUNER_FILES_TEXT_FILE_H
#define KWHET_TUNER_FILES_TEXT_FILE_H

#include "base/text.h"

// Fills an empty `content`, which the caller frees whatever the outcome. UTF-16 becomes UTF-8, a
// byte-order mark is dropped, and a file with zero bytes is refused.
kw_status text_file_read(const char *path, size_t most_bytes, text *content);

#endif
