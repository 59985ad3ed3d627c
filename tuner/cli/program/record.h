// Running a program once under the recording layer.
#ifndef KWHET_TUNER_CLI_PROGRAM_RECORD_H
#define KWHET_TUNER_CLI_PROGRAM_RECORD_H

#include "tuner/cli/context.h"
#include "tuner/engine/devices.h"
#include "tuner/formats/captures/run.h"

#define RECORD_LIMIT_OPTION                                                                       \
  {                                                                                               \
    "--record-limit", "SIZE", "the most disk space for a program's recorded data (default: 4Gi)", \
        false                                                                                     \
  }
#define FROM_SOURCE_OPTION                                                                     \
  {                                                                                            \
    "--from-source", NULL, "refuse a program's cached binaries, so that it shows its sources", \
        false                                                                                  \
  }

typedef struct {
  captured_run run;
  double seconds;  // from its start to its end
  int status;      // as a shell reports it
} recorded_program;

// Records into an open and empty folder. The context's database is open. With --json, the program's
// output goes to standard error. Fails, naming the likely causes, if no launch was seen. Free
// `out->run` whatever the outcome.
kw_status program_record(context *c, const invocation *given, const temp_folder *folder,
                         recorded_program *out);
// The device that a kind was launched on. With --device, it fails for any other.
kw_status program_device_of(const captured_kind *k, const device_list *devices,
                            const device_info *only, size_t *index);

#endif
