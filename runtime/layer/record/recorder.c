#include "runtime/layer/record/recorder.h"

#include <stdlib.h>
#include <string.h>

#include "base/hash_index.h"
#include "runtime/device.h"
#include "runtime/layer/record/files.h"
#include "runtime/layer/record/objects.h"
#include "runtime/layer/record/timings.h"
#include "runtime/layer/record/transfers.h"

enum { MOST_DEVICES = 64 };

// The launches of a kind that are saved, counted from 0. The first often has data that is not yet
// typical.
static const uint64_t saved_launches[CAPTURE_MOST_LAUNCHES] = {0, 1, 15};

// All of this is guarded by recording_lock.
static hash_index kind_numbers, kinds_of_kernel;
static uint64_t first_values[CAPTURE_MOST_KINDS][GEN_MOST_ARGS];  // as hashes
static struct {
  cl_device_id handle;
  hash_name id;
} devices[MOST_DEVICES];

static hash_name id_of(cl_device_id handle) {
  size_t at = 0;
  while (at + 1 < MOST_DEVICES && devices[at].handle && devices[at].handle != handle) at++;
  if (devices[at].handle != handle) {
    device_info device;
    devices[at].handle = handle;
    devices[at].id = device_query(handle, &device) ? (hash_name){0} : device.id;
  }
  return devices[at].id;
}

static capture_obstacle obstacle_of(const layer_kernel *kernel) {
  if (kernel_uses_svm(kernel)) return CAPTURE_SVM;
  if (kernel->argument_count > GEN_MOST_ARGS) return CAPTURE_TOO_MANY_ARGUMENTS;
  return kernel->build ? kernel->build->obstacle : CAPTURE_NO_SOURCE;
}

static bool may_be_tuned(const capture_kind *kind) {
  return kind->obstacle == CAPTURE_FINE || kind->obstacle == CAPTURE_FROM_BINARY;
}

static uint64_t hash_of_kernel(const capture_kind *kind) {
  return hash_string(hash_string(kind->program, kind->kernel), kind->device_id.hex);
}

// The program is no part of a kind's hash, since one from a binary has yet to be identified.
static capture_kind *find_kind(capture_process *process, const capture_kind *like) {
  const uint64_t of_kernel = hash_of_kernel(like), key = of_kernel + like->hash;
  size_t number, siblings = 0;
  if (index_get(&kind_numbers, key, &number)) return &process->kinds[number];
  index_get(&kinds_of_kernel, of_kernel, &siblings);
  const bool has_room =
      process->kind_count < CAPTURE_MOST_KINDS &&
      (siblings < CAPTURE_KINDS_PER_KERNEL || like->obstacle == CAPTURE_TOO_MANY_KINDS);
  if (!has_room || !index_try_put(&kind_numbers, key, process->kind_count)) return NULL;
  index_try_put(&kinds_of_kernel, of_kernel, siblings + 1);
  process->kinds[process->kind_count] = *like;
  return &process->kinds[process->kind_count++];
}

static capture_kind *kind_or_rest(capture_process *process, capture_kind *like) {
  capture_kind *kind = find_kind(process, like);
  if (kind) return kind;
  like->hash = like->obstacle = CAPTURE_TOO_MANY_KINDS;
  like->geometry = (capture_geometry){0};
  return find_kind(process, like);
}

static void note_values(capture_kind *kind, size_t number, const layer_kernel *kernel,
                        const capture_argument *arguments) {
  for (size_t i = 0; i < kernel->argument_count; i++) {
    if (arguments[i].kind != CAPTURED_VALUE) continue;
    const uint64_t value = hash_bytes(0, kernel->arguments[i].bytes, kernel->arguments[i].size);
    if (kind->launches == 0) first_values[number][i] = value;
    kind->varying |= (uint64_t)(value != first_values[number][i]) << i;
  }
}

// Counts the launch. If it is to be saved, `folder` gets the place for that.
static void count_launch(capture_kind *like, const layer_kernel *kernel,
                         const capture_argument *arguments, timed_command *command, text *folder) {
  capture_process *process = recording_process();
  like->device_id = id_of(device_of_queue(command->queue));
  capture_kind *kind = command->kind = process ? kind_or_rest(process, like) : NULL;
  if (process && !kind) process->unrecorded++;
  if (!kind) return;
  const size_t number = (size_t)(kind - process->kinds);
  if (may_be_tuned(kind)) note_values(kind, number, kernel, arguments);
  for (size_t i = 0; may_be_tuned(kind) && i < CAPTURE_MOST_LAUNCHES; i++) {
    if (kind->launches != saved_launches[i]) continue;
    recording_save_program(kernel->build);
    command->launch = i;
    if (recording_reserve(snapshot_bytes(arguments, kernel->argument_count), i > 0))
      recording_add_launch_folder(number, i, folder);
  }
  kind->launches++;
}

static bool has_all_arguments(const layer_kernel *kernel) {
  for (size_t i = 0; i < kernel->argument_count; i++) {
    if (kernel->arguments[i].state == ARGUMENT_UNSET) return kernel_uses_svm(kernel);
  }
  return true;
}

// The snapshot's copies wait for the launch's wait list, so the launch need wait only for them.
static cl_int launch_watched(launch_call call, timed_command *command) {
  cl_event *const wanted = call.event;
  if (command->snapshot && command->snapshot->count) {
    call.wait_count = (cl_uint)command->snapshot->count;
    call.wait_list = command->snapshot->copies;
  }
  call.event = &command->event;
  const cl_int code = launch_as_given(&call);
  if (code != CL_SUCCESS) {
    command->event = NULL;
    mutex_lock(&recording_lock);
    command->kind->launches--;
    mutex_unlock(&recording_lock);
  } else if (wanted) {
    *wanted = command->event;
    below.clRetainEvent(command->event);
  }
  if (command->event || command->snapshot) timings_watch(command);
  return code;
}

cl_int recorder_launch(const launch_call *call) {
  const layer_kernel *kernel = kernel_find(call->kernel);
  capture_kind like = {0};
  if (!kernel || !geometry_of(call, &like.geometry) || !has_all_arguments(kernel) ||
      !device_of_queue(call->queue))
    return launch_as_given(call);
  capture_argument arguments[GEN_MOST_ARGS] = {0};
  copy_truncated(like.kernel, sizeof like.kernel, kernel->name);
  like.program = kernel->build ? kernel->build->identity.hash : 0;
  like.hash = like.obstacle = obstacle_of(kernel);
  if (may_be_tuned(&like)) {
    objects_describe(kernel, arguments);
    like.hash = hash_bytes(hash_bytes(0, &like.geometry, sizeof like.geometry), arguments,
                           kernel->argument_count * sizeof *arguments);
  }
  timed_command command = {.queue = call->queue};
  text folder = {0};
  mutex_lock(&recording_lock);
  count_launch(&like, kernel, arguments, &command, &folder);
  mutex_unlock(&recording_lock);
  if (folder.length && !folder.failed)
    command.snapshot = snapshot_begin(call, kernel, arguments, folder.data);
  text_free(&folder);
  return command.kind ? launch_watched(*call, &command) : launch_as_given(call);
}

static cl_int CL_API_CALL record_launch(cl_command_queue queue, cl_kernel handle, cl_uint rank,
                                        const size_t *offset, const size_t *items,
                                        const size_t *group, EVENT_PARAMETERS) {
  const launch_call call = {queue, handle, rank, offset, items, group, EVENT_ARGUMENTS};
  return recorder_launch(&call);
}

void recorder_note_build(double seconds) {
  mutex_lock(&recording_lock);
  capture_process *process = recording_process();
  if (process) process->build_nanoseconds += (uint64_t)(1e9 * seconds);
  mutex_unlock(&recording_lock);
}

void recorder_note_binary(layer_build *build, uint64_t hash) {
  mutex_lock(&recording_lock);
  recording_save_binary(build, hash);
  mutex_unlock(&recording_lock);
}

void recorder_install(cl_icd_dispatch *table, const char *folder) {
  static layer_mode mode = {.build_took = recorder_note_build,
                            .binary_fetched = recorder_note_binary};
  if (!recording_open(folder)) return;
  mode.refuses_binaries = recording_refuses_binaries();
  programs_install(table, &mode);
  kernels_install(table, &mode);
  objects_install(table);
  timings_install(table);
  transfers_install(table);
  table->clEnqueueNDRangeKernel = record_launch;
}
