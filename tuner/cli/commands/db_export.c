// kwhet db export
#include "base/os/output_file.h"
#include "base/os/path.h"
#include "tuner/cli/context.h"
#include "tuner/cli/devices.h"
#include "tuner/formats/exports/export.h"

// It reads a snapshot, so that a slow reader of the output keeps no tuner waiting.
static kw_status run(context *c, const invocation *given) {
  const char *device = option_text(given, "--device"), *path = option_text(given, "--out");
  size_t damaged = 0;
  db_filter filter = {.damaged = &damaged};
  TRY(context_need_database(c, given));
  if (path && path_is_same(path, c->db_path.data))
    return FAIL(KW_INVALID, "--out is the database itself");
  if (device) TRY(devices_choose(device, &c->device, &c->device_index));
  if (device) filter.device_id = c->device.id.hex;
  const char *kernel = option_text(given, "--kernel");
  if (kernel) TRY(context_stored_name(c, kernel, &filter.kernel));
  TRY(context_take_snapshot(c));
  output_file out;
  kw_status status = output_open(&out, path);
  if (!status)
    status = export_write(c->database, &filter, !option_text(given, "--winners"), out.stream);
  if (damaged)
    fprintf(stderr, "kwhet: warning: %zu damaged winners or templates were left out\n", damaged);
  return output_close(&out, status);
}

static const option options[] = {
    {"--out", "FILE", "where to write (default: standard output)", false},
    {"--kernel", "KERNEL", "only this kernel's results", false},
    {"--winners", NULL, "leave out the trials", false},
    {0},
};

const command db_export_command = {"db export", "", "Write the results as JSON", 0, 0,
                                   options,     run};
