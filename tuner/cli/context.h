// What the common options select: the database and the device.
#ifndef KWHET_TUNER_CLI_CONTEXT_H
#define KWHET_TUNER_CLI_CONTEXT_H

#include "db/db.h"
#include "runtime/device.h"
#include "tuner/cli/options.h"
#include "tuner/engine/request.h"

enum { READER_PATIENCE_MS = 5000, WRITER_PATIENCE_MS = 30000 };

typedef struct context {
  text db_path;
  db *database;
  device_info device;
  size_t device_index;
  temp_folder
      folder;  // for drivers' caches and the user's data; opened by a command that runs workers
  bool json;
  arena memory;
} context;

kw_status context_open_database(context *c, const invocation *given, db_mode mode);
// For a command that makes no sense without the file.
kw_status context_need_database(context *c, const invocation *given);
// The device, and the database if it can be read: templates can do without it.
kw_status context_open_for_templates(context *c, const invocation *given);
// Like catalog_load, and takes a T1 file too. If `data` is not NULL, it gets what such a file
// gives, or the template's own `data`.
kw_status context_load(const context *c, const char *kernel, gen_template *t, user_data *data);

// A T1 file is named by its KernelName, unless another file has that in the database or among the
// templates of the same command.
typedef struct {
  const gen_template *const *others;
  size_t other_count;
  bool is_apart;  // set if the file got another name
} t1_naming;

kw_status context_load_beside(const context *c, const char *kernel, t1_naming *naming,
                              gen_template *t, user_data *data);

// Gives a request the context's database, device and folder.
void context_fill_request(const context *c, tune_request *request);
// The name that a kernel's results are stored under. It lasts until the context is closed.
kw_status context_stored_name(context *c, const char *kernel, const char **name);
// Replaces the open database with a copy, which no tuner can change or be kept waiting by.
kw_status context_take_snapshot(context *c);
// Closes the database, so that it can be opened in another mode.
void context_close_database(context *c);
void context_close(context *c);

#endif
