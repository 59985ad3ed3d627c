// kwhet capture
#include "base/memory.h"
#include "base/os/file.h"
#include "tuner/cli/devices.h"
#include "tuner/cli/program/profile.h"
#include "tuner/cli/table.h"
#include "tuner/formats/captures/template.h"

typedef struct {
  const char *folder;
  temp_folder recording;
  recorded_program recorded;
  device_list devices;
  const device_info *only;  // from --device
} capture;

static kw_status write_kind(const capture *self, const captured_kind *k, const char **path) {
  captured_template t;
  size_t index;
  TRY(program_device_of(k, &self->devices, self->only, &index));
  kw_status status = captured_template_make(&self->recorded.run, k, &self->devices.all[index], &t);
  if (!status) status = captured_template_write(&self->recorded.run, k, &t, self->folder, path);
  arena_free(&t.memory);
  return status;
}

static kw_status write_kinds(const context *c, const capture *self) {
  const captured_run *run = &self->recorded.run;
  json_t *kinds = json_array();
  size_t written = 0;
  for (const captured_kind *k = run->kinds; k < run->kinds + run->kind_count; k++) {
    const char *path = NULL, *reason = write_kind(self, k, &path) ? error_text() : NULL;
    json_t *kind = kind_json(k);
    json_object_set_new(kind, "template", json_text(reason ? NULL : path));
    json_object_set_new(kind, "reason", json_text(reason));
    json_array_append_new(kinds, kind);
    written += !reason;
    if (!c->json)
      print_safely(must_format("%s %s: %s%s\n", k->kind.kernel, kind_items(k),
                               reason ? "not captured: " : "", reason ? reason : path));
  }
  if (c->json) {
    json_print(json_pack("{so so}", "profile", profile_json(&self->recorded), "kinds", kinds));
  } else {
    json_decref(kinds);
  }
  return written ? KW_OK : FAIL(KW_TEMPLATE, "no kernel could be captured");
}

// The recording lies in the folder, so that its data is moved and not copied.
static kw_status record_and_write(context *c, const invocation *given, capture *self) {
  if (!self->folder || !*self->folder) return FAIL(KW_INVALID, "capture needs --out FOLDER");
  TRY(context_open_database(c, given, DB_READ));
  TRY(file_make_parents(must_format("%s/", self->folder)));
  TRY(temp_folder_open_in(&self->recording, self->folder));
  TRY(program_record(c, given, &self->recording, &self->recorded));
  if (!c->json) profile_print(&self->recorded);
  TRY(devices_find(&self->devices));
  if (option_text(given, "--device")) {
    TRY(devices_choose(option_text(given, "--device"), &c->device, &c->device_index));
    self->only = &c->device;
  }
  return write_kinds(c, self);
}

static kw_status run(context *c, const invocation *given) {
  capture *self = must_alloc_in(&c->memory, 1, sizeof *self);
  self->folder = option_text(given, "--out");
  const kw_status status = record_and_write(c, given, self);
  captured_run_free(&self->recorded.run);
  temp_folder_close(&self->recording);
  return status;
}

static const option options[] = {
    {"--out", "FOLDER", "where the templates and their data go", false},
    RECORD_LIMIT_OPTION,
    FROM_SOURCE_OPTION,
    {0},
};

const command capture_command = {"capture",
                                 "-- PROGRAM [ARG]...",
                                 "Write a program's kernels as templates, with their data",
                                 1,
                                 SIZE_MAX,
                                 options,
                                 run};
