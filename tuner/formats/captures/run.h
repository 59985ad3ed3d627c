// One run of a program, as the layer has recorded it: its kinds of launch, over all its processes.
#ifndef KWHET_TUNER_FORMATS_CAPTURES_RUN_H
#define KWHET_TUNER_FORMATS_CAPTURES_RUN_H

#include "db/db.h"
#include "runtime/layer/follow/capture_format.h"

typedef struct {
  capture_kind kind;  // if it is from a known binary, with its source's identity and no obstacle
  double seconds;     // on the device, with untimed launches counted at the others' mean
  const char
      *launches[CAPTURE_MOST_LAUNCHES];  // the folders of those that are saved, earliest first
  size_t launch_count;
  const capture_argument *arguments;  // if any launch is saved
  size_t argument_count;
} captured_kind;

typedef struct {
  const char *folder;
  captured_kind *kinds;  // the one that took longest first
  size_t kind_count;
  uint64_t processes, unrecorded;
  double kernel_seconds, transfer_seconds, build_seconds;
  arena memory;
} captured_run;

// Makes an empty folder ready for the layer.
kw_status captured_run_begin(const char *folder, uint64_t most_bytes, bool refuses_binaries);
// `database` tells the sources of binaries that earlier runs have seen, which are then put into the
// folder. It may be NULL. Call captured_run_free whatever the outcome.
kw_status captured_run_read(const char *folder, db *database, captured_run *out);
// Notes in the database the binaries that the program has fetched, with their sources.
kw_status captured_run_store_origins(captured_run *run, db *database);
void captured_run_free(captured_run *run);

// Where a program's files are, from the recording's folder.
const char *captured_program_folder(uint64_t program);

#endif
