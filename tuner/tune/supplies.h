// Data that comes from the user and not from a template's generators, for one shape. It waits in
// the run's workspace for the workers to read it.
#ifndef KWHET_TUNER_TUNE_SUPPLIES_H
#define KWHET_TUNER_TUNE_SUPPLIES_H

#include "tuner/data/inputs.h"
#include "tuner/worker/protocol.h"

// A zeroed one has none.
typedef struct {
  message files;  // the part of a worker's greeting that names them
  // Hashes of the data that is only timed, and of what verifies too; 0 if there is none.
  uint64_t timed, verifying;
  bool has_answers;  // which take the place of the reference's
} supplies;

// `bytes` are those of the whole argument.
kw_status supplies_add(supplies *s, const gen_arg *arg, bool is_answer, const void *bytes);
// Reads --in, and appends the shape that it has.
kw_status supplies_from_options(supplies *s, gen_template *t, const device_info *device,
                                const invocation *given, text *shape);
// Fails if an argument that the template cannot generate has no data.
kw_status supplies_check(const supplies *s, const gen_template *t, const gen_problem *problem);

#endif
