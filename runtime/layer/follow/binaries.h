// Telling which of the binaries that a program loads are the same build.
#ifndef KWHET_RUNTIME_LAYER_FOLLOW_BINARIES_H
#define KWHET_RUNTIME_LAYER_FOLLOW_BINARIES_H

#include <stddef.h>
#include <stdint.h>

// Two binaries with the same hash come from the same source, options and device.
uint64_t binary_hash(const unsigned char *binary, size_t size);

#endif
