// The functions that an ICD loader looks for in a layer. The loader in PyOpenCL's wheels wants the
// newer two as well.
#include <string.h>

#include "base/os/mutex.h"
#include "base/os/system.h"
#include "runtime/command.h"
#include "runtime/layer/background.h"
#include "runtime/layer/follow/capture_format.h"
#include "runtime/layer/record/recorder.h"
#include "runtime/layer/serve/server.h"

#define EXPORTED __attribute__((visibility("default")))

enum { ENTRY_COUNT = sizeof(cl_icd_dispatch) / sizeof(void *) };

static mutex starting = MUTEX_UNLOCKED;
static cl_icd_dispatch table;
static bool has_started;

EXPORTED cl_int CL_API_CALL clGetLayerInfo(cl_layer_info param_name, size_t param_value_size,
                                           void *param_value, size_t *param_value_size_ret) {
  static const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
  static const char name[] = "kwhet";
  const bool is_name = param_name == CL_LAYER_NAME;
  const size_t size = is_name ? sizeof name : sizeof version;
  if (!is_name && param_name != CL_LAYER_API_VERSION) return CL_INVALID_VALUE;
  if (param_value && param_value_size < size) return CL_INVALID_VALUE;
  if (param_value) memcpy(param_value, is_name ? (const void *)name : &version, size);
  if (param_value_size_ret) *param_value_size_ret = size;
  return CL_SUCCESS;
}

// A process may have two loaders. An object carries its own driver's table, so the first loader's
// functions serve the second one's objects too. A null entry of the table is left to what is below.
EXPORTED cl_int CL_API_CALL clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                                        cl_uint *num_entries_ret,
                                        const cl_icd_dispatch **layer_dispatch_ret) {
  if (!target_dispatch || !num_entries_ret || !layer_dispatch_ret) return CL_INVALID_VALUE;
  const cl_uint count = num_entries < ENTRY_COUNT ? num_entries : ENTRY_COUNT;
  mutex_lock(&starting);
  if (!has_started) {
    memcpy(&below, target_dispatch, count * sizeof(void *));
    const char *folder = system_trusted_variable(LAYER_RECORDS_TO);
    if (folder && *folder) {
      recorder_install(&table, folder);
    } else {
      double seconds;
      server_install(&table);
      if (command_is_wanted(&seconds)) background_install(&table, seconds);
    }
  }
  has_started = true;
  mutex_unlock(&starting);
  *num_entries_ret = count;
  *layer_dispatch_ret = &table;
  return CL_SUCCESS;
}

EXPORTED cl_int CL_API_CALL clInitLayerWithProperties(cl_uint num_entries,
                                                      const cl_icd_dispatch *target_dispatch,
                                                      cl_uint *num_entries_ret,
                                                      const cl_icd_dispatch **layer_dispatch_ret,
                                                      const cl_ulong *properties) {
  (void)properties;
  return clInitLayer(num_entries, target_dispatch, num_entries_ret, layer_dispatch_ret);
}

// Nothing is freed here, since the program may still hold objects.
EXPORTED cl_int CL_API_CALL clDeinitLayer(void) {
  return CL_SUCCESS;
}
