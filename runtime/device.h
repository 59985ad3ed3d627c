// What kwhet knows about an OpenCL device, and the identity that results are stored under.
#ifndef KWHET_RUNTIME_DEVICE_H
#define KWHET_RUNTIME_DEVICE_H

#include "base/hash.h"
#include "base/text.h"
#include "runtime/opencl.h"

typedef struct {
  cl_device_id handle;
  char name[256], vendor[256], platform[256], driver[256];
  char extensions[4096];  // as many as fit
  // The model: its name without what the driver adds, its compute units and its vector width. Two
  // cards of one model share it.
  hash_name id;
  hash_name versioned_id;  // with Mesa's versions left in the name, as in databases of format 3
  hash_name target;  // the model, and every name and version of the driver: what a binary is for
  bool is_gpu, is_cpu, has_f64, has_fma, has_images;
  bool has_clang_builtins;  // the driver is known to build Clang's hints about caches
  bool shares_memory;       // with the host, as a CPU or an integrated GPU does
  bool may_have_watchdog;   // the system may reset it during a launch of some seconds
  cl_uint units, vector_bytes;
  cl_uint compute_capability;  // NVIDIA's, as 90 for 9.0; else 0
  size_t max_group, max_items[3];
  size_t max_image_2d, max_image_3d;  // the longest that every side of an image can be
  size_t sub_buffer_alignment;        // in bytes
  cl_ulong local_bytes, constant_bytes, cache_bytes, memory_bytes, max_buffer_bytes;
  cl_ulong local_array_bytes;  // what a kernel's own arrays may take, as opposed to its arguments
} device_info;

kw_status device_query(cl_device_id handle, device_info *d);
// The part of a device's name that is the same under every driver. Mesa's versions follow it.
void device_model_stem(const char *name, const char **start, size_t *length);
// Tells two cards of one model apart. `index` stands in for a UUID where the driver has none.
uint64_t device_card(const device_info *d, size_t index);
// The most items that a group of this kernel may have.
size_t device_group_limit(const device_info *d, cl_kernel kernel);
// Appends the JSON object that templates see as `device`.
void device_json(const device_info *d, text *json);

#endif
