// kwhet db import
#include <stdio.h>
#include <string.h>

#include "base/os/file.h"
#include "tuner/cli/context.h"
#include "tuner/cli/table.h"
#include "tuner/formats/exports/export.h"
#include "tuner/formats/exports/import.h"
#include "tuner/formats/json.h"
#include "tuner/formats/stream.h"

static const size_t most_export_bytes = (size_t)2047 << 20;

static bool is_sqlite(const char *path) {
  static const char magic[] = "SQLite format 3";
  char start[sizeof magic] = "";
  FILE *file = file_inspect(path).kind == FILE_REGULAR ? file_open_stream(path, "rb") : NULL;
  const bool whole = file && fread(start, sizeof start, 1, file) == 1;
  if (file) fclose(file);
  return whole && !memcmp(start, magic, sizeof magic);
}

// The caller closes `*source` whatever the outcome.
static kw_status open_source(const char *path, db **source) {
  if (is_sqlite(path)) return db_open_snapshot(path, READER_PATIENCE_MS, source);
  text content = {0};
  kw_status status = text_file_read(path, most_export_bytes, &content);
  if (!status) status = db_open_temporary(path, source);
  if (!status) status = export_read(path, &content, *source);
  text_free(&content);
  return status;
}

static json_t *count_json(import_count count) {
  return json_pack("{sI sI}", "read", (json_int_t)count.read, "taken", (json_int_t)count.taken);
}

static void summarise(const context *c, const importer *m) {
  if (m->from_future) {
    fprintf(stderr,
            "kwhet: warning: %zu results are dated in the future, and until then will outrank "
            "newer ones in a merge; check the machines' clocks\n",
            m->from_future);
  }
  if (c->json) {
    json_print(json_pack("{so so so so sI sI}", "database", json_text(c->db_path.data), "winners",
                         count_json(m->winners), "trials", count_json(m->trials), "templates",
                         count_json(m->templates), "unfit", (json_int_t)m->unfit, "unchecked",
                         (json_int_t)m->unchecked));
    return;
  }
  printf("Took %zu of %zu winners, %zu of %zu trials and %zu of %zu templates into %s.\n",
         m->winners.taken, m->winners.read, m->trials.taken, m->trials.read, m->templates.taken,
         m->templates.read, c->db_path.data);
  if (m->templates.read && !m->with_templates)
    puts("Templates are code, and are taken only with --templates.");
  if (m->unfit) {
    printf("%zu results are for other versions of their templates, and will not be served.\n",
           m->unfit);
  }
  if (m->unchecked) {
    printf("%zu results came without their templates; a plan checks them before it uses one.\n",
           m->unchecked);
  }
}

// Nothing is created or changed until every file has passed.
static kw_status import_all(context *c, const invocation *given, importer *m) {
  TRY(context_open_database(c, given, DB_READ));
  for (size_t i = 0; i < given->operand_count; i++) {
    db *source = NULL;
    kw_status status = open_source(given->operands[i], &source);
    if (!status) status = import_add(m, source, given->operands[i], c->database);
    db_close(source);
    if (status) return FAIL(status, "%s; nothing was imported", error_text());
  }
  context_close_database(c);
  TRY(context_open_database(c, given, DB_WRITE));
  return import_commit(m, c->database);
}

static kw_status run(context *c, const invocation *given) {
  const bool with_templates = option_text(given, "--templates") != NULL;
  importer m = {.with_templates = with_templates};
  const kw_status status = import_all(c, given, &m);
  if (!status) summarise(c, &m);
  import_close(&m);
  return status;
}

static const option options[] = {
    {"--templates", NULL, "also take the templates that the files hold, which are code", false},
    {0},
};

const command db_import_command = {
    "db import", "FILE...", "Merge exports and other databases into this one", 1, SIZE_MAX,
    options,     run};
