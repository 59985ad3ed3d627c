#include "tuner/formats/arrays/data_file.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/os/file.h"
#include "base/os/path.h"
#include "base/os/strings.h"

typedef struct {
  char text[8];
  bool is_packed;
} ending;

// In lower case, without its dot or a ".gz" after it.
static ending ending_of(const char *path) {
  size_t length = strlen(path);
  ending e = {.is_packed = length > 3 && !strcasecmp(path + length - 3, ".gz")};
  if (e.is_packed) length -= 3;
  const char *dot = NULL;
  for (const char *at = path; at < path + length; at++) dot = *at == '.' ? at : dot;
  for (size_t i = 0; dot && dot + 1 + i < path + length && i + 1 < sizeof e.text; i++)
    e.text[i] = (char)(dot[1 + i] | 0x20);
  return e;
}

static data_format format_of(ending e) {
  static const struct {
    const char *ending;
    data_format format;
  } known[] = {{"npy", FORMAT_NPY},  {"bin", FORMAT_RAW},  {"raw", FORMAT_RAW},
               {"csv", FORMAT_TEXT}, {"tsv", FORMAT_TEXT}, {"txt", FORMAT_TEXT}};
  for (size_t i = 0; i < COUNT_OF(known); i++) {
    if (!strcmp(e.text, known[i].ending)) return known[i].format;
  }
  return element_type_named(e.text) ? FORMAT_RAW : FORMAT_UNKNOWN;
}

// The path is the longest part before a colon that names a file.
static kw_status split_picks(data_file *f, char *name) {
  char *colon = NULL;
  for (char *at; file_inspect(name).kind == FILE_ABSENT && (at = strrchr(name, ':')); colon = at) {
    if (colon) *colon = ':';
    *at = '\0';
  }
  table_request *request = &f->request;
  for (char *before = colon; before;) {
    char *pick = before + 1;
    if ((before = strchr(pick, ','))) *before = '\0';
    if (pick[strspn(pick, "0")] == '\0')
      return FAIL(KW_INVALID, "%s: a column is picked by its name, or by its number from 1", name);
    if (request->pick_count == MOST_PICKS)
      return FAIL(KW_INVALID, "%s: at most %d columns can be picked", name, MOST_PICKS);
    request->picks[request->pick_count++] = pick;
  }
  return KW_OK;
}

static kw_status check_text(stream *in) {
  const bool is_marked = !strncmp(in->at, "\xff\xfe", 2) || !strncmp(in->at, "\xfe\xff", 2);
  if (is_marked || !memchr(in->at, 0, (size_t)(in->end - in->at))) return KW_OK;
  return FAIL(KW_SYSTEM, "%s is not a text file or a .npy file. %s", in->path,
              strncmp(in->at, "PK", 2) ? "The name of a raw file ends in .bin, .raw or its type"
                                       : "Save a workbook as CSV, and unzip a .npz");
}

kw_status data_file_open(data_file *f, const char *name) {
  *f = (data_file){0};
  char *path = must_have(arena_string(&f->memory, name));
  TRY(split_picks(f, path));
  const ending e = ending_of(path);
  f->format = format_of(e);
  TRY(stream_open(&f->in, path, f->format != FORMAT_RAW || e.is_packed));
  if (f->format == FORMAT_NPY || npy_is_at(&f->in)) {
    f->format = FORMAT_NPY;
    TRY(npy_read_header(&f->in, &f->header));
    const encoding element = f->header.element;
    snprintf(f->type, sizeof f->type, "%c%u", element.ticks > 0 ? 'f' : element.kind,
             8U * (unsigned char)element.size);
  } else if (f->format != FORMAT_RAW) {
    f->format = FORMAT_TEXT;
    return check_text(&f->in);
  } else if (element_type_named(e.text)) {
    memcpy(f->type, e.text, sizeof f->type);
  }
  return KW_OK;
}

static kw_status keep_picks(const data_file *f, data_array *a) {
  const table_request *request = &f->request;
  const size_t size = a->type->size, width = a->extents[1], count = request->pick_count;
  for (size_t i = 0; i < count; i++) {
    if (a->rank != 2 || pick_number(request->picks[i]) - 1 >= width) {
      return FAIL(KW_SYSTEM, "%s has no column '%s': those of a binary matrix are numbered from 1",
                  f->in.path, request->picks[i]);
    }
  }
  unsigned char *kept = must_alloc(a->extents[0] * count, size);
  a->count = a->capacity = a->extents[0] * count;
  for (size_t i = 0; i < a->count; i++) {
    const size_t column = pick_number(request->picks[i % count]) - 1;
    memcpy(kept + i * size, a->bytes + (i / count * width + column) * size, size);
  }
  free(a->bytes);
  a->bytes = kept;
  a->extents[1] = count;
  a->rank = count > 1 ? 2 : 1;
  return KW_OK;
}

kw_status data_file_read(data_file *f, data_array *out) {
  if (f->format == FORMAT_TEXT) return csv_read(&f->in, &f->request, out);
  const element_type *stored = *f->type ? element_type_named(f->type) : out->type;
  TRY(f->format == FORMAT_NPY ? npy_read(&f->in, &f->header, out)
                              : raw_read(&f->in, encoding_of(stored), out));
  return f->request.pick_count ? keep_picks(f, out) : KW_OK;
}

void data_file_close(data_file *f) {
  stream_close(&f->in);
  arena_free(&f->memory);
}

static bool is_terminal_name(const char *path) {
  return !strcmp(path, "-") || path_is_device(path);
}

kw_status data_file_check_name(const char *path, const element_type *type) {
  const ending e = ending_of(path);
  const element_type *named = element_type_named(e.text);
  const bool is_known = format_of(e) != FORMAT_UNKNOWN || is_terminal_name(path);
  if (is_known && !e.is_packed && (!named || named == type)) return KW_OK;
  return FAIL(KW_INVALID, "%s must end in .npy, .csv, .tsv, .txt, .bin, .raw or .%s", path,
              type->name);
}

void data_file_write(const char *path, const data_array *a, FILE *out) {
  const ending e = ending_of(path);
  if (format_of(e) == FORMAT_NPY) {
    npy_write(a, out);
  } else if (format_of(e) != FORMAT_RAW) {
    csv_write(a, strcmp(e.text, "tsv") ? ',' : '\t', out);
  } else if (a->count) {
    fwrite(a->bytes, a->type->size, a->count, out);
  }
}
