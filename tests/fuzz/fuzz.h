// Each target is one function. libFuzzer calls it with new inputs, and replay.c with those in
// corpus/.
#ifndef KWHET_TESTS_FUZZ_FUZZ_H
#define KWHET_TESTS_FUZZ_FUZZ_H

#include "tests/support/testing.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

// A target counts here each input that its parser takes, since only those reach most of its checks.
extern size_t inputs_taken;

#define REQUIRE(condition)                                                                    \
  do {                                                                                        \
    if (!(condition)) {                                                                       \
      fprintf(stderr, "%s:%d: %s fails: %s\n", __FILE__, __LINE__, #condition, error_text()); \
      abort();                                                                                \
    }                                                                                         \
  } while (0)

// Each lasts until the next call: a file with those bytes, and a string of them.
const char *as_file(const uint8_t *data, size_t size);
const char *as_string(const uint8_t *data, size_t size);

#endif
