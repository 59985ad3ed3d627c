// What the layer and the command agree on: the variables that steer the layer, the names of
// captured kernels, and the files of a recording. Only one release reads what it has recorded.
//
// A recording is a folder that the command makes, and that all of a program's processes write to:
//
//   budget                 a capture_budget, which the command writes first
//   process-XXXXXX         a capture_process for each process that has built or launched something
//   process-XXXXXX.K.L/    launch L of its kind K: `arguments`, and each one's bytes by its number
//   program-IDENTITY/      `source.cl`, `options`, and under `headers` each by its whole path
//   binary-HASH            the IDENTITY of the source that a binary was fetched for
#ifndef KWHET_RUNTIME_LAYER_FOLLOW_CAPTURE_FORMAT_H
#define KWHET_RUNTIME_LAYER_FOLLOW_CAPTURE_FORMAT_H

#include <inttypes.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

#include "base/hash.h"
#include "base/os/native.h"
#include "generator/problem.h"

#define LAYER_FILE "libkwhet-layer" OS_LIBRARY_ENDING
// With the first, the layer records into the folder that it names; otherwise it serves winners.
#define LAYER_RECORDS_TO "KWHET_INTERNAL_RECORDING"
#define LAYER_VERIFIES "KWHET_VERIFY"

// A captured kernel's template is called KERNEL-IDENTITY-GEOMETRY-KIND. These give the start of
// that, for a name and a program's identity, and then for capture_geometry_tag too.
#define CAPTURED_KERNEL "%s-%016" PRIx64 "-"
#define CAPTURED_GEOMETRY CAPTURED_KERNEL "%04x-"
// The derived file that holds a winner, by the template's edition and the variant's hash.
#define CAPTURED_WINNER_FILE BUNDLE_DERIVED "winner-%s-%s"
// Its shape has this key if the kernel cannot see its group.
#define CAPTURED_ANY_GROUP "any_group"

// A winner that gains less than this is within the noise, and would not pay for being loaded.
static inline bool captured_winner_gains(double ms, double reference_ms) {
  return reference_ms >= 1.05 * ms;
}

enum {
  CAPTURE_VERSION = 1,
  CAPTURE_MOST_KINDS = 2048,      // in a process
  CAPTURE_KINDS_PER_KERNEL = 32,  // and one more for all the rest
  CAPTURE_MOST_LAUNCHES = 3,      // that are saved of a kind
  CAPTURE_NAME_BYTES = 128,
};

typedef struct {
  uint64_t version, most_bytes, refuses_binaries;
  _Atomic uint64_t bytes, processes;  // that are taken, and that have started the layer
} capture_budget;

// Sizes beyond the rank are 0, and so is a group that the driver chooses.
typedef struct {
  uint64_t rank, items[3], offset[3], group[3];
} capture_geometry;

// It leaves out the group, which a kernel may be unable to see.
static inline unsigned capture_geometry_tag(const capture_geometry *g) {
  return hash_bytes(0, g, offsetof(capture_geometry, group)) & 0xffff;
}

// Why a kind of launch cannot be tuned, as far as the layer can tell.
typedef enum {
  CAPTURE_FINE,
  CAPTURE_FROM_BINARY,  // `program` is the binary's hash, which the command may know
  CAPTURE_NO_SOURCE,
  CAPTURE_UNCLEAR_HEADERS,
  CAPTURE_SVM,
  CAPTURE_TOO_MANY_ARGUMENTS,
  CAPTURE_TOO_MANY_KINDS,
  CAPTURE_OBSTACLE_COUNT,
} capture_obstacle;

// The launches of one kernel that agree in their geometry, and in all but their arguments' values.
typedef struct {
  char kernel[CAPTURE_NAME_BYTES];
  hash_name device_id;
  uint64_t program, hash;  // the hash is the same in every process
  capture_geometry geometry;
  uint64_t obstacle;
  uint64_t launches, timed, nanoseconds;  // the last is of those that were timed
  uint64_t varying;                       // a bit for each argument that has had several values
  uint64_t saved;                         // a bit for each launch whose files are complete
} capture_kind;

typedef struct {
  uint64_t kind_count, unrecorded;  // the second counts launches that found no room for their kind
  uint64_t transfer_nanoseconds, build_nanoseconds;
  capture_kind kinds[CAPTURE_MOST_KINDS];
} capture_process;

typedef enum {
  CAPTURED_VALUE,
  CAPTURED_NOTHING,  // local memory, or a null pointer
  CAPTURED_BUFFER,
  CAPTURED_IMAGE,
  CAPTURED_SAMPLER,
} capture_argument_kind;

// `arguments` holds one for each.
typedef struct {
  uint64_t kind, bytes;
  uint64_t same_as;      // the first argument that is the same object, or its own number
  uint64_t overlapping;  // a bit for each other earlier one that shares memory with it
  uint64_t image_type, order, channel_type, extents[3];
  uint64_t is_normalized, addressing, filter;
} capture_argument;

#endif
