#include "runtime/layer/follow/programs.h"

#include <stdlib.h>
#include <string.h>

#include "base/os/clock.h"
#include "runtime/layer/follow/binaries.h"
#include "runtime/layer/follow/handles.h"

enum { MOST_DEVICES = 64 };

typedef struct {
  text source;
  uint64_t binary;  // its hash, or 0 if it is from source
  layer_build *build;
  bool was_built;
} program_state;

static const layer_mode *mode;
static handle_map programs = HANDLE_MAP_EMPTY;
static mutex builds_lock = MUTEX_UNLOCKED;  // guards every program's `build` and `was_built`

layer_build *build_retain(layer_build *build) {
  if (build) build->references++;
  return build;
}

void build_release(layer_build *build) {
  if (!build || --build->references > 0) return;
  if (mode->build_ends) mode->build_ends(build);
  arena_free(&build->identity.memory);
  free(build);
}

layer_build *build_of_program(cl_program program) {
  const program_state *state = handles_find(&programs, program);
  mutex_lock(&builds_lock);
  layer_build *build = state ? build_retain(state->build) : NULL;
  mutex_unlock(&builds_lock);
  return build;
}

static void free_state(program_state *state) {
  if (!state) return;
  build_release(state->build);
  text_free(&state->source);
  free(state);
}

static program_state *new_state(cl_program program) {
  const bool is_followed = program && (!mode->follows_programs || mode->follows_programs());
  return is_followed ? calloc(1, sizeof(program_state)) : NULL;
}

static void follow(cl_program program, program_state *state) {
  if (state->source.failed || !handles_add(&programs, program, state)) free_state(state);
}

// The source is taken from the driver, which has its own way with zeros inside the strings.
static cl_program CL_API_CALL create_with_source(cl_context context, cl_uint count,
                                                 const char **strings, const size_t *lengths,
                                                 cl_int *code) {
  cl_program program = below.clCreateProgramWithSource(context, count, strings, lengths, code);
  program_state *state = new_state(program);
  if (!state) return program;
  size_t size = 0;
  below.clGetProgramInfo(program, CL_PROGRAM_SOURCE, 0, NULL, &size);
  char *source = calloc(size + 1, 1);
  if (source && !below.clGetProgramInfo(program, CL_PROGRAM_SOURCE, size, source, NULL) && *source)
    text_add(&state->source, source);
  state->source.failed |= !state->source.length;
  free(source);
  follow(program, state);
  return program;
}

static cl_program CL_API_CALL create_with_binary(cl_context context, cl_uint count,
                                                 const cl_device_id *devices, const size_t *sizes,
                                                 const unsigned char **binaries, cl_int *statuses,
                                                 cl_int *code) {
  if (mode->refuses_binaries) {
    for (cl_uint i = 0; statuses && i < count; i++) statuses[i] = CL_INVALID_BINARY;
    if (code) *code = CL_INVALID_BINARY;
    return NULL;
  }
  cl_program program =
      below.clCreateProgramWithBinary(context, count, devices, sizes, binaries, statuses, code);
  program_state *state = new_state(program);
  if (!state) return program;
  state->binary = binary_hash(binaries[0], sizes[0]);
  for (cl_uint i = 1; i < count; i++)
    state->source.failed |= binary_hash(binaries[i], sizes[i]) != state->binary;
  follow(program, state);
  return program;
}

static layer_build *new_build(const program_state *state, const char *options) {
  layer_build *build = calloc(1, sizeof *build);
  if (!build) return NULL;
  build->references = 1;
  build->identity.hash = state->binary;
  if (state->binary) {
    build->obstacle = CAPTURE_FROM_BINARY;
  } else if (!identity_find(state->source.data, options ? options : "", &build->identity)) {
    build->obstacle = CAPTURE_UNCLEAR_HEADERS;
  }
  return build;
}

// If a second build for only some of the devices differs from the first, the program has two
// builds, and is no longer followed.
static void set_build(program_state *state, layer_build *build, bool is_for_some) {
  mutex_lock(&builds_lock);
  layer_build *old = state->build;
  const bool is_same = old && build && old->identity.hash == build->identity.hash;
  const bool is_mixed = state->was_built && is_for_some && !is_same;
  state->build = is_mixed ? NULL : build;
  state->was_built = true;
  mutex_unlock(&builds_lock);
  build_release(old);
  if (is_mixed) build_release(build);
}

// The build is known before the driver begins it, since the callback may create kernels.
static cl_int CL_API_CALL build_program(cl_program program, cl_uint count,
                                        const cl_device_id *devices, const char *options,
                                        void(CL_CALLBACK *notify)(cl_program, void *), void *data) {
  program_state *state = handles_find(&programs, program);
  cl_uint all = 0;
  if (state) {
    below.clGetProgramInfo(program, CL_PROGRAM_NUM_DEVICES, sizeof all, &all, NULL);
    handles_retain(&programs, program);
    set_build(state, new_build(state, options), count && count < all);
  }
  // NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it cannot follow an atomic count of references
  const double start = os_seconds();
  const cl_int code = below.clBuildProgram(program, count, devices, options, notify, data);
  if (mode->build_took) mode->build_took(os_seconds() - start);
  if (state && code != CL_SUCCESS) set_build(state, NULL, false);
  if (state) free_state(handles_release(&programs, program));
  return code;
}

static void note_binaries(cl_program program, unsigned char *const *binaries, size_t count) {
  size_t sizes[MOST_DEVICES] = {0};
  layer_build *build = build_of_program(program);
  if (build && !build->obstacle &&
      !below.clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof sizes, sizes, NULL)) {
    for (size_t i = 0; i < count && i < MOST_DEVICES; i++) {
      if (sizes[i] && binaries[i]) mode->binary_fetched(build, binary_hash(binaries[i], sizes[i]));
    }
  }
  build_release(build);
}

// A driver may compile in order to give a binary or its size.
static cl_int CL_API_CALL get_program_info(cl_program program, cl_program_info what, size_t size,
                                           void *value, size_t *length) {
  const double start = os_seconds();
  const cl_int code = below.clGetProgramInfo(program, what, size, value, length);
  mode->build_took(os_seconds() - start);
  if (what == CL_PROGRAM_BINARIES && value && code == CL_SUCCESS)
    note_binaries(program, (unsigned char *const *)value, size / sizeof(unsigned char *));
  return code;
}

static cl_int CL_API_CALL retain_program(cl_program program) {
  handles_retain(&programs, program);
  return below.clRetainProgram(program);
}

static cl_int CL_API_CALL release_program(cl_program program) {
  free_state(handles_release(&programs, program));
  return below.clReleaseProgram(program);
}

void programs_install(cl_icd_dispatch *table, const layer_mode *chosen) {
  mode = chosen;
  table->clCreateProgramWithSource = create_with_source;
  table->clCreateProgramWithBinary = create_with_binary;
  table->clBuildProgram = build_program;
  table->clRetainProgram = retain_program;
  table->clReleaseProgram = release_program;
  if (mode->binary_fetched) table->clGetProgramInfo = get_program_info;
}
