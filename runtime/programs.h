// Builds programs for one device, and keeps those used last. It is for one thread at a time.
#ifndef KWHET_RUNTIME_PROGRAMS_H
#define KWHET_RUNTIME_PROGRAMS_H

#include "generator/variant.h"
#include "runtime/device.h"

enum { PROGRAMS_KEPT = 64 };

// Set `context` and `device` in a zeroed one.
typedef struct {
  cl_context context;
  const device_info *device;
  bool keeps_types;  // of the kernels' arguments, for clGetKernelArgInfo
  struct cached_program {
    uint64_t hash;
    cl_program program;
    bool from_binary;
  } kept[PROGRAMS_KEPT];  // the most recently used first
} program_cache;

// Builds `source` without keeping it. The error text of KW_BUILD is the compiler's log.
kw_status program_build(const program_cache *cache, const char *source, const char *options,
                        cl_program *out);

// The program of `source`, known by `hash`. It belongs to the cache, and is valid until the next
// call on that; kernels made from it keep it alive.
kw_status program_cache_source(program_cache *cache, uint64_t hash, const char *source,
                               const char *options, cl_program *out);
// Likewise for a variant. A compiler's error cites the template's file and line.
kw_status program_cache_variant(program_cache *cache, const gen_variant *variant, cl_program *out);
// Keeps the variant's program as made from a binary, which the caller knows to be whole and for
// this device's target: drivers do not check.
kw_status program_cache_binary(program_cache *cache, const gen_variant *variant,
                               const unsigned char *bytes, size_t size);
// "binary" or "source" for a program that is kept, else NULL.
const char *program_cache_origin(const program_cache *cache, uint64_t hash);
void program_cache_clear(program_cache *cache);

#endif
