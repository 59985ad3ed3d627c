#include "tuner/cli/program/record.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/os/clock.h"
#include "base/os/path.h"
#include "base/os/system.h"
#include "tuner/cli/program/layer.h"

// The least leaves room for the counts of one process.
static const double usual_bytes = 0x1p32, least_bytes = 0x1p20, most_bytes = 0x1p60;

static kw_status read_size(const char *given, double *bytes) {
  static const struct {
    const char *name;
    double bytes;
  } units[] = {{"", 1},        {"k", 1e3},     {"M", 1e6},     {"G", 1e9},    {"T", 1e12},
               {"Ki", 0x1p10}, {"Mi", 0x1p20}, {"Gi", 0x1p30}, {"Ti", 0x1p40}};
  char *end;
  const double number = strtod(given, &end);
  for (size_t i = 0; i < COUNT_OF(units); i++) {
    const size_t length = strlen(units[i].name);
    *bytes = number * units[i].bytes;
    if (!strncmp(end, units[i].name, length) && (!end[length] || !strcmp(end + length, "B")) &&
        *bytes >= least_bytes && *bytes <= most_bytes)
      return KW_OK;
  }
  return FAIL(KW_INVALID,
              "--record-limit must be a size from 1Mi up, such as 500M or 8Gi, but is '%s'", given);
}

static kw_status explain_silence(const char *program, const recorded_program *r) {
  const char *ending = r->status ? must_format(" It ended with status %d.", r->status) : "";
  if (r->run.processes) {
    return FAIL(KW_SYSTEM,
                "%s used OpenCL, but launched no kernel.%s It may have found no device that it "
                "wants, or need an option to use one",
                program, ending);
  }
  return FAIL(
      KW_SYSTEM,
      "%s never started kwhet's layer.%s It may not use OpenCL, or use a loader without "
      "layers (such as the CUDA toolkit's, or ocl-icd before 2.3), or clear its environment",
      program, ending);
}

kw_status program_record(context *c, const invocation *given, const temp_folder *folder,
                         recorded_program *out) {
  layered_program p;
  double bytes = usual_bytes;
  text whole = {0};
  if (option_text(given, "--record-limit"))
    TRY(read_size(option_text(given, "--record-limit"), &bytes));
  TRY(layered_program_open(given, &c->memory, &p));
  path_add_absolute(folder->path.data, &whole);
  const char *path = must_keep_text(&c->memory, &whole), *name = p.program.words[0];
  layered_program_set(&p, LAYER_RECORDS_TO, path);
  TRY(captured_run_begin(path, (uint64_t)bytes, option_text(given, "--from-source") != NULL));
  const int diverted = c->json ? system_divert_output(false) : -1;
  const double start = os_seconds();
  const kw_status status = attached_run(&p.program, &out->status);
  out->seconds = os_seconds() - start;
  system_restore_output(diverted);
  TRY(status);
  TRY(captured_run_read(path, c->database, &out->run));
  if (!out->run.kind_count) return explain_silence(name, out);
  if (out->status) fprintf(stderr, "kwhet: warning: %s ended with status %d\n", name, out->status);
  return KW_OK;
}

kw_status program_device_of(const captured_kind *k, const device_list *devices,
                            const device_info *only, size_t *index) {
  const char *id = k->kind.device_id.hex;
  if (only && strcmp(only->id.hex, id) != 0)
    return FAIL(KW_UNSUPPORTED, "it ran on another device than %s", only->name);
  for (*index = 0; *index < devices->count; ++*index) {
    const device_info *device = &devices->all[*index];
    if (only ? device->handle == only->handle : !strcmp(device->id.hex, id)) return KW_OK;
  }
  return FAIL(KW_UNSUPPORTED, "it ran on a device that `kwhet devices` does not list");
}
