#include "runtime/device.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
  COMPUTE_CAPABILITY_MAJOR_NV = 0x4000,
  COMPUTE_CAPABILITY_MINOR_NV = 0x4001,
  KERNEL_EXEC_TIMEOUT_NV = 0x4005
};

// PoCL 3 calls a processor "pthread-haswell-X" and PoCL 5 "cpu-haswell-X".
static const char *past_prefix(const char *name) {
  static const char *const prefixes[] = {"pthread-", "cpu-", "basic-"};
  for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
    if (!strncmp(name, prefixes[i], strlen(prefixes[i]))) return name + strlen(prefixes[i]);
  }
  return name;
}

// Mesa ends a name with a list in brackets, as in "(radeonsi, navi21, LLVM 15.0.6,
// DRM 3.49, 6.1.0)". Its versions begin with the compiler's or the kernel driver's. NULL if there
// are none.
static const char *find_versions(const char *name) {
  static const char *const words[] = {"LLVM ", "DRM ", "ACO,"};
  for (const char *at = strchr(name, '('); at && *at; at++) {
    for (size_t i = 0; strchr("( ", *at) && i < COUNT_OF(words); i++) {
      if (!strncmp(at + 1, words[i], strlen(words[i]))) return at;
    }
  }
  return NULL;
}

void device_model_stem(const char *name, const char **start, size_t *length) {
  *start = past_prefix(name);
  const char *versions = find_versions(*start);
  *length = versions ? (size_t)(versions + 1 - *start) : strlen(*start);
}

static hash_name model_id(const device_info *d, const char *name, size_t length) {
  char identity[320];
  snprintf(identity, sizeof identity, "%.*s/%u/%u", (int)length, name, d->units, d->vector_bytes);
  return hash_to_name(hash_string(0, identity));
}

uint64_t device_card(const device_info *d, size_t index) {
  enum { DEVICE_UUID_KHR = 0x106a };
  unsigned char uuid[16] = {(unsigned char)index};
  clGetDeviceInfo(d->handle, DEVICE_UUID_KHR, sizeof uuid, uuid, NULL);
  return hash_bytes(hash_string(0, d->name), uuid, sizeof uuid);
}

// NVIDIA 580 says 256 for kernels that run at 1024. Every other driver's answer is binding.
size_t device_group_limit(const device_info *d, cl_kernel kernel) {
  size_t limit = d->max_group;
  if (!d->compute_capability)
    clGetKernelWorkGroupInfo(kernel, d->handle, CL_KERNEL_WORK_GROUP_SIZE, sizeof limit, &limit,
                             NULL);
  return limit;
}

// A device property that some devices lack; 0 on those.
static cl_ulong optional_bits(cl_device_id handle, cl_device_info what) {
  cl_ulong bits = 0;
  return clGetDeviceInfo(handle, what, sizeof bits, &bits, NULL) == CL_SUCCESS ? bits : 0;
}

static size_t least_of(cl_device_id handle, cl_device_info first, cl_device_info last) {
  cl_ulong least = CL_ULONG_MAX;
  for (cl_device_info what = first; what <= last; what++) {
    const cl_ulong value = optional_bits(handle, what);
    least = value < least ? value : least;
  }
  return (size_t)least;
}

// NVIDIA 580 reports 48 KiB on every card. For sm_90a, its compiler allows 227 KiB. Some of its
// drivers are reported to put a byte before a kernel's arrays, which alignment can make into 1 KiB.
static cl_ulong local_array_bytes(const device_info *d) {
  if (!d->compute_capability) return d->local_bytes;
  return (d->compute_capability == 90 ? 227 << 10 : d->local_bytes) - 1024;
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

static void query_extensions(device_info *d) {
  size_t size = 0;
  clGetDeviceInfo(d->handle, CL_DEVICE_EXTENSIONS, 0, NULL, &size);
  char *all = calloc(size + 1, 1);
  if (all) clGetDeviceInfo(d->handle, CL_DEVICE_EXTENSIONS, size, all, NULL);
  copy_truncated(d->extensions, sizeof d->extensions, all ? all : "");
  free(all);
}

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
  d->has_images = optional_bits(handle, CL_DEVICE_IMAGE_SUPPORT) != 0;
  d->max_image_2d = least_of(handle, CL_DEVICE_IMAGE2D_MAX_WIDTH, CL_DEVICE_IMAGE2D_MAX_HEIGHT);
  d->max_image_3d = least_of(handle, CL_DEVICE_IMAGE3D_MAX_WIDTH, CL_DEVICE_IMAGE3D_MAX_DEPTH);
  d->sub_buffer_alignment = (size_t)(optional_bits(handle, CL_DEVICE_MEM_BASE_ADDR_ALIGN) + 7) / 8;
  d->vector_bytes = 4 * float_lanes;
  query_extensions(d);
  d->compute_capability = compute_capability(d);
  d->local_array_bytes = local_array_bytes(d);
  d->has_clang_builtins = d->is_cpu && (strstr(d->platform, "Portable Computing Language") ||
                                        strstr(d->platform, "Intel"));
  d->shares_memory = d->is_cpu || optional_bits(handle, CL_DEVICE_HOST_UNIFIED_MEMORY);
  // Only NVIDIA's driver tells.
  d->may_have_watchdog =
      d->is_gpu && (!d->compute_capability || optional_bits(handle, KERNEL_EXEC_TIMEOUT_NV));
  const char *model;
  size_t length;
  device_model_stem(d->name, &model, &length);
  d->id = model_id(d, model, length);
  d->versioned_id = model_id(d, model, strlen(model));
  d->target = binary_target(d, platform);
  return KW_OK;
}

void device_json(const device_info *d, text *json) {
  const named_text strings[] = {{"name", d->name},
                                {"vendor", d->vendor},
                                {"platform", d->platform},
                                {"driver", d->driver},
                                {"extensions", d->extensions}};
  const struct {
    const char *name;
    bool is_flag;
    cl_ulong value;
  } numbers[] = {
      {"is_gpu", true, d->is_gpu},
      {"is_cpu", true, d->is_cpu},
      {"has_f64", true, d->has_f64},
      {"has_fma", true, d->has_fma},
      {"has_images", true, d->has_images},
      {"has_clang_builtins", true, d->has_clang_builtins},
      {"shares_memory", true, d->shares_memory},
      {"units", false, d->units},
      {"vector_bytes", false, d->vector_bytes},
      {"compute_capability", false, d->compute_capability},
      {"max_group", false, d->max_group},
      {"max_image_2d", false, d->max_image_2d},
      {"max_image_3d", false, d->max_image_3d},
      {"local_bytes", false, d->local_bytes},
      {"local_array_bytes", false, d->local_array_bytes},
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
