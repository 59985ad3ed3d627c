// Follows the application's cl_program objects, from their sources or binaries to their builds.
#ifndef KWHET_RUNTIME_LAYER_FOLLOW_PROGRAMS_H
#define KWHET_RUNTIME_LAYER_FOLLOW_PROGRAMS_H

#include "runtime/layer/follow/capture_format.h"
#include "runtime/layer/follow/driver.h"
#include "runtime/layer/follow/identity.h"

// One build of a program. The program and its kernels each hold a reference.
typedef struct {
  atomic_size_t references;
  capture_obstacle obstacle;
  program_identity identity;  // with CAPTURE_FROM_BINARY, only a `hash`, which is the binary's
  bool is_saved;              // by the recorder
  void *own;                  // the server's
} layer_build;

// Recording and serving each fill one in. A function may be NULL.
typedef struct {
  bool (*follows_programs)(void);
  bool (*follows_kernel)(const layer_build *build, const char *name);
  void (*build_took)(double seconds);
  void (*binary_fetched)(layer_build *build, uint64_t hash);
  void (*build_ends)(layer_build *build);
  bool refuses_binaries;  // so that a program with a cache of them builds from source again
} layer_mode;

void programs_install(cl_icd_dispatch *table, const layer_mode *chosen);

// With a new reference; or NULL, as for a program that was linked or made from IL.
layer_build *build_of_program(cl_program program);
// Both take NULL too.
layer_build *build_retain(layer_build *build);
void build_release(layer_build *build);

#endif
