// One call of a plan on arrays in the host's memory, and what its parts took.
#ifndef KWHET_TUNER_CLI_CALL_H
#define KWHET_TUNER_CLI_CALL_H

#include "runtime/handle.h"
#include "tuner/formats/array.h"

typedef struct {
  data_array *given;  // NULL for an output. An input's bytes are freed once the device has them.
  data_array result;  // its bytes are filled in, if it has a type
} call_argument;

typedef struct {
  double upload_ms, kernel_ms, download_ms;
} call_times;

// Fails if a kernel would misread an argument, and warns where that may be deliberate.
kw_status call_check_types(kwhet_plan *plan);

// The results are those of the first call. The kernel's time is that of later ones, since a driver
// may compile at the first.
kw_status call_make(kwhet_plan *plan, call_argument *arguments, call_times *times);

#endif
