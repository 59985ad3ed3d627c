// Makes a template, with its data, of a kind of launch. The rewriter's analyses do that in Lua.
#ifndef KWHET_TUNER_FORMATS_CAPTURES_TEMPLATE_H
#define KWHET_TUNER_FORMATS_CAPTURES_TEMPLATE_H

#include "runtime/device.h"
#include "tuner/formats/captures/run.h"

typedef struct {
  const char *name, *content;
  // The same without random data, for a kernel that cannot take any; NULL if that is no different.
  const char *real_content;
  const char **data_names;  // for each of the kernel's arguments; "" where its data is not needed
  arena memory;
} captured_template;

// The error text of a failure says why the kind cannot be tuned. Free `out->memory` either way.
kw_status captured_template_make(const captured_run *run, const captured_kind *k,
                                 const device_info *device, captured_template *out);
// Writes NAME.lua, its source and its data into `folder`, which is on the recording's file system.
// The data is moved. `path` gets the template's.
kw_status captured_template_write(const captured_run *run, const captured_kind *k,
                                  const captured_template *t, const char *folder,
                                  const char **path);

#endif
