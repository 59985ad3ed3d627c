// What makes two programs the same: the source, all that it may include, and the build options. The
// folders that headers lie in do not count, so a program can be moved.
#ifndef KWHET_RUNTIME_LAYER_FOLLOW_IDENTITY_H
#define KWHET_RUNTIME_LAYER_FOLLOW_IDENTITY_H

#include <stdint.h>

#include "base/arena.h"
#include "base/text.h"

enum { MOST_HEADERS = 200, MOST_HEADER_FOLDERS = 64 };

typedef struct {
  uint64_t hash;
  const char *source, *options;  // the options without -I
  // With whole paths. The working folder is the last of the folders.
  const char *folders[MOST_HEADER_FOLDERS];
  named_text headers[MOST_HEADERS];
  size_t folder_count, header_count;
  bool has_quoted_folder;  // which some drivers do not find, and so go on to the next
  arena memory;
} program_identity;

// Reads the headers as they are now. False if it cannot be told which ones the driver will read.
// `out` starts zeroed, and its memory is to be freed whatever the outcome.
bool identity_find(const char *source, const char *options, program_identity *out);

#endif
