// What a caller can learn of a kernel without building it.
#include <stdlib.h>

#include "runtime/handle.h"

static kwhet_status hand_over(kw_status status, text *result, char **out) {
  if (status) text_free(result);
  *out = result->data;
  return (kwhet_status)status;
}

kwhet_status kwhet_describe(kwhet *k, const char *kernel, const char *shape, char **json) {
  if (json) *json = NULL;
  if (!k || !kernel || !json) {
    return (kwhet_status)FAIL(KW_INVALID, "kwhet_describe: %s is NULL",
                              !k        ? "the handle"
                              : !kernel ? "kernel"
                                        : "json");
  }
  loaded_kernel *loaded;
  text description = {0};
  mutex_lock(&k->lock);
  kw_status status = handle_kernel(k, kernel, &loaded);
  if (!status) status = gen_template_describe(&loaded->template, shape ? shape : "", &description);
  mutex_unlock(&k->lock);
  return hand_over(status, &description, json);
}

static kw_status copy_arrays(size_t count, const kwhet_array *arrays, gen_array *copies) {
  if (count > GEN_MOST_ARGS) return FAIL(KW_INVALID, "no kernel has %zu arguments", count);
  for (size_t i = 0; i < count; i++) {
    const kwhet_array *a = arrays ? &arrays[i] : NULL;
    if (!a || !a->name || (a->rank && !a->extents))
      return FAIL(KW_INVALID, "array %zu lacks its name or its extents", i);
    copies[i] = (gen_array){a->name, a->type, a->rank, a->extents, false};
  }
  return KW_OK;
}

static kwhet_status infer(kwhet *k, const char *kernel, const char *shape, size_t array_count,
                          const kwhet_array *arrays, bool keeps_types, char **whole) {
  if (whole) *whole = NULL;
  if (!k || !kernel || !whole) {
    return (kwhet_status)FAIL(KW_INVALID, "kwhet_infer_shape: %s is NULL",
                              !k        ? "the handle"
                              : !kernel ? "kernel"
                                        : "whole");
  }
  gen_array copies[GEN_MOST_ARGS];
  loaded_kernel *loaded;
  text result = {0};
  kw_status status = copy_arrays(array_count, arrays, copies);
  mutex_lock(&k->lock);
  if (!status) status = handle_kernel(k, kernel, &loaded);
  if (!status)
    status = (keeps_types ? gen_shape_infer_keeping_types : gen_shape_infer)(
        &loaded->template, shape ? shape : "", copies, array_count, &result);
  mutex_unlock(&k->lock);
  return hand_over(status, &result, whole);
}

kwhet_status kwhet_infer_shape(kwhet *k, const char *kernel, const char *shape, size_t array_count,
                               const kwhet_array *arrays, char **whole) {
  return infer(k, kernel, shape, array_count, arrays, false, whole);
}

kwhet_status kwhet_infer_shape_keeping_types(kwhet *k, const char *kernel, const char *shape,
                                             size_t array_count, const kwhet_array *arrays,
                                             char **whole) {
  return infer(k, kernel, shape, array_count, arrays, true, whole);
}
