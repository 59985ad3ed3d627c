#include "runtime/layer/serve/same_source.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  const char *source, *options;
  const named_text *headers;
  size_t header_count;
} program_files;

static const char *content_of(const named_text *files, size_t count, const char *name) {
  for (const named_text *file = files; file < files + count; file++) {
    if (!strcmp(file->name, name)) return file->content;
  }
  return NULL;
}

static kw_status find_files(const layer_build *build, uint64_t program, db *database, arena *memory,
                            program_files *out) {
  const program_identity *id = &build->identity;
  named_text *files = NULL;
  size_t count = 0;
  *out = (program_files){id->source, id->options, id->headers, id->header_count};
  if (id->source) return KW_OK;
  if (database) TRY(db_origin_files(database, program, memory, &files, &count));
  if (count)
    *out = (program_files){content_of(files, count, "source.cl"),
                           content_of(files, count, "options"), files, count};
  return out->source && out->options ? KW_OK : FAIL(KW_DATABASE, "its source is not stored whole");
}

// Both lose their -I options first.
static bool are_same_options(const char *a, const char *b) {
  program_identity *both = calloc(2, sizeof *both);
  const bool are_same = both && identity_find("", a, both) && identity_find("", b, both + 1) &&
                        both[0].hash == both[1].hash;
  for (size_t i = 0; both && i < 2; i++) arena_free(&both[i].memory);
  free(both);
  return are_same;
}

static bool has_header(const program_files *own, const char *content) {
  for (size_t i = 0; i < own->header_count; i++) {
    if (!strcmp(own->headers[i].content, content)) return true;
  }
  return false;
}

static kw_status compare(const bundle *files, const char *options, uint64_t program,
                         const program_files *own) {
  char name[64];
  snprintf(name, sizeof name, "program-%016" PRIx64 "/source.cl", program);
  const char *source = bundle_find(files, name);
  if (!source || strcmp(source, own->source) != 0)
    return FAIL(KW_TEMPLATE, "its template has been given another source");
  for (const named_text *file = files->files + 1; file < files->files + files->count; file++) {
    if (file->content != source && !bundle_is_derived(file) && !has_header(own, file->content))
      return FAIL(KW_TEMPLATE, "its template has been given another %s", file->name);
  }
  return are_same_options(options, own->options)
             ? KW_OK
             : FAIL(KW_TEMPLATE, "its template has been given other build options");
}

kw_status check_same_source(const bundle *files, const char *options, const layer_build *build,
                            uint64_t program, db *database) {
  arena memory = {0};
  program_files own;
  kw_status status = find_files(build, program, database, &memory, &own);
  if (!status) status = compare(files, options, program, &own);
  arena_free(&memory);
  return status;
}
