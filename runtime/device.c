#include "runtime/device.h"

#include <stdio.h>
#include <string.h>

enum { COMPUTE_CAPABILITY_MAJOR_NV = 0x4000, COMPUTE_CAPABILITY_MINOR_NV = 0x4001 };

// PoCL 3 calls a processor "pthread-haswell-X" and PoCL 5 "cpu-haswell-X".
const char *device_model_name(const char *name) {
  static const char *const prefixes[] = {"pthread-", "cpu-", "basic-"};
  for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
    if (!strncmp(name, prefixes[i], strlen(prefixes[i]))) return name + strlen(prefixes[i]);
  }
  return name;
}

// A device property that some devices lack; 0 on those.
static cl_ulong optional_bits(cl_device_id handle, cl_device_info what) {
  cl_ulong bits = 0;
  return clGetDeviceInfo(handle, what, sizeof bits, &bits, NULL) == CL_SUCCESS ? bits : 0;
}

static cl_uint compute_capability(const device_info *d) {
  cl_uint major = 0, minor = 0;
  if (!strstr(d->platform, "NVIDIA")) return 0;
  clGetDeviceInfo(d->handle, COMPUTE_CAPABILITY_MAJOR_NV, sizeof major, &major, NULL);
  clGetDeviceInfo(d->handle, COMPUTE_CAPABILITY_MINOR_NV, sizeof minor, &minor, NULL);
  return 10 * major + minor;
}

// PoCL's platform version names its LLVM and how it was built, which the driver's version does not.
static hash_name binary_target(const device_info *d, cl_platform_id platform) {
  char platform_version[1024] = "", device_version[1024] = "";
  clGetPlatformInfo(platform, CL_PLATFORM_VERSION, sizeof platform_version, platform_version, NULL);
  clGetDeviceInfo(d->handle, CL_DEVICE_VERSION, sizeof device_version, device_version, NULL);
  const char *const parts[] = {d->id.hex, d->name,          d->vendor,     d->platform,
                               d->driver, platform_version, device_version};
  uint64_t hash = 0;
  for (size_t i = 0; i < COUNT_OF(parts); i++) hash = hash_string(hash, parts[i]);
  return hash_to_name(hash);
}

#define QUERY(what, field) \
  { what, sizeof(field), &(field) }

kw_status device_query(cl_device_id handle, device_info *d) {
  *d = (device_info){.handle = handle};
  cl_platform_id platform;
  cl_device_type type;
  cl_uint float_lanes;
  size_t max_items[16] = {0};
  const struct {
    cl_device_info what;
    size_t size;
    void *into;
  } queries[] = {
      {CL_DEVICE_PLATFORM, sizeof(cl_platform_id), (void *)&platform},
      QUERY(CL_DEVICE_TYPE, type),
      QUERY(CL_DEVICE_NAME, d->name),
      QUERY(CL_DEVICE_VENDOR, d->vendor),
      QUERY(CL_DRIVER_VERSION, d->driver),
      QUERY(CL_DEVICE_MAX_COMPUTE_UNITS, d->units),
      QUERY(CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT, float_lanes),
      QUERY(CL_DEVICE_MAX_WORK_GROUP_SIZE, d->max_group),
      QUERY(CL_DEVICE_MAX_WORK_ITEM_SIZES, max_items),
      QUERY(CL_DEVICE_LOCAL_MEM_SIZE, d->local_bytes),
      QUERY(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, d->constant_bytes),
      QUERY(CL_DEVICE_GLOBAL_MEM_CACHE_SIZE, d->cache_bytes),
      QUERY(CL_DEVICE_GLOBAL_MEM_SIZE, d->memory_bytes),
      QUERY(CL_DEVICE_MAX_MEM_ALLOC_SIZE, d->max_buffer_bytes),
  };
  for (size_t i = 0; i < COUNT_OF(queries); i++) {
    TRY(opencl_check(
        clGetDeviceInfo(handle, queries[i].what, queries[i].size, queries[i].into, NULL),
        "querying the device"));
  }
  TRY(opencl_check(
      clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof d->platform, d->platform, NULL),
      "querying the platform"));
  memcpy(d->max_items, max_items, sizeof d->max_items);
  d->is_gpu = (type & CL_DEVICE_TYPE_GPU) != 0;
  d->is_cpu = (type & CL_DEVICE_TYPE_CPU) != 0 && !d->is_gpu;
  d->has_f64 = optional_bits(handle, CL_DEVICE_DOUBLE_FP_CONFIG) != 0;
  d->has_fma = (optional_bits(handle, CL_DEVICE_SINGLE_FP_CONFIG) & CL_FP_FMA) != 0;
  d->vector_bytes = 4 * float_lanes;
  d->compute_capability = compute_capability(d);
  char identity[320];
  snprintf(identity, sizeof identity, "%s/%u/%u", device_model_name(d->name), d->units,
           d->vector_bytes);
  d->id = hash_to_name(hash_string(0, identity));
  d->target = binary_target(d, platform);
  return KW_OK;
}

void device_json(const device_info *d, text *json) {
  const named_text strings[] = {
      {"name", d->name}, {"vendor", d->vendor}, {"platform", d->platform}, {"driver", d->driver}};
  const struct {
    const char *name;
    bool is_flag;
    cl_ulong value;
  } numbers[] = {
      {"is_gpu", true, d->is_gpu},
      {"is_cpu", true, d->is_cpu},
      {"has_f64", true, d->has_f64},
      {"has_fma", true, d->has_fma},
      {"units", false, d->units},
      {"vector_bytes", false, d->vector_bytes},
      {"compute_capability", false, d->compute_capability},
      {"max_group", false, d->max_group},
      {"local_bytes", false, d->local_bytes},
      {"constant_bytes", false, d->constant_bytes},
      {"cache_bytes", false, d->cache_bytes},
      {"memory_bytes", false, d->memory_bytes},
      {"max_buffer_bytes", false, d->max_buffer_bytes},
  };
  for (size_t i = 0; i < COUNT_OF(strings); i++) {
    text_printf(json, "%s\"%s\":", i ? "," : "{", strings[i].name);
    text_add_json(json, strings[i].content);
  }
  for (size_t i = 0; i < COUNT_OF(numbers); i++) {
    if (numbers[i].is_flag) {
      text_printf(json, ",\"%s\":%s", numbers[i].name, numbers[i].value ? "true" : "false");
    } else {
      text_printf(json, ",\"%s\":%llu", numbers[i].name, (unsigned long long)numbers[i].value);
    }
  }
  text_add(json, "}");
}
