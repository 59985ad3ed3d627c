// Where a program's time went.
#ifndef KWHET_TUNER_CLI_PROGRAM_PROFILE_H
#define KWHET_TUNER_CLI_PROGRAM_PROFILE_H

#include "tuner/cli/program/record.h"
#include "tuner/formats/json.h"

void profile_print(const recorded_program *r);
json_t *profile_json(const recorded_program *r);

// As in "1024x768"; "-" for the launches that are counted together.
const char *kind_items(const captured_kind *k);
// Its kernel, items, launches and seconds.
json_t *kind_json(const captured_kind *k);

#endif
