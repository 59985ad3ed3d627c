// The winners that ship with kwhet. Each file in db/presets is an export, compiled in.
#include <stdlib.h>
#include <string.h>

#include "base/embedded.h"
#include "base/os/file.h"
#include "base/os/system.h"
#include "db/connection.h"

enum { MOST_BYTES = 16 << 20 };

static const char folder[] = "db/presets/";

#define FIELD(name) "json_extract(value, '$." #name "') AS " #name

static const char sql[] =
    "SELECT " DB_WINNER_COLUMNS " FROM (SELECT "
    FIELD(device_id) ", " FIELD(device) ", " FIELD(driver) ", " FIELD(kernel) ", "
    FIELD(shape) ", " FIELD(shape_json) ", " FIELD(builtin) ", " FIELD(variant) ", "
    FIELD(config) ", " FIELD(conditions) ", " FIELD(tuned_at) ", " FIELD(edition) ", "
    FIELD(ms) ", " FIELD(spread) ", " FIELD(default_ms) ", " FIELD(reference_ms) ", "
    FIELD(basis) ", " FIELD(reach) ", " FIELD(flops) ", " FIELD(bytes) " FROM json_each(?3, '$.winners'))"
    " WHERE kernel = ?1 AND device_id = ?2 AND builtin";

static void read_preset(sqlite3_stmt *row, arena *memory, void *element) {
  db_read_winner(row, memory, element);
}

static kw_status select_from(const named_text *export, const char *kernel, const char *device_id,
                             arena *memory, db_winner **winners, size_t *count) {
  db d = {.path = (char *)export->name};
  const db_value values[] = {DB_TEXT(kernel), DB_TEXT(device_id), DB_TEXT(export->content)};
  const kw_status status = sqlite3_open(":memory:", &d.sqlite)
                               ? db_failure(&d)
                               : db_select(&d, (db_query){sql, values, COUNT_OF(values)}, memory,
                                           sizeof **winners, read_preset, (void *)winners, count);
  db_disconnect(&d);
  return status;
}

kw_status db_presets(const char *kernel, const char *device_id, arena *memory, db_winner **winners,
                     size_t *count) {
  const char *path = system_trusted_variable("KWHET_PRESETS");
  *winners = NULL;
  *count = 0;
  if (path && !strcmp(path, "off")) return KW_OK;
  if (path && *path) {
    text content = {0};
    kw_status status = file_read(path, MOST_BYTES, &content);
    const named_text export = {path, text_string(&content)};
    if (!status) status = select_from(&export, kernel, device_id, memory, winners, count);
    text_free(&content);
    return status ? FAIL(status, "KWHET_PRESETS: %s", error_text()) : KW_OK;
  }
  // A model's presets are all in one file.
  for (const named_text *file = embedded_files; file->name; file++) {
    if (!strncmp(file->name, folder, strlen(folder)) && strstr(file->content, device_id))
      return select_from(file, kernel, device_id, memory, winners, count);
  }
  return KW_OK;
}
