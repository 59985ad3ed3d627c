#include "tuner/formats/arrays/data_file.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/os/file.h"
#include "base/os/path.h"
#include "base/os/strings.h"
#include "tuner/formats/arrays/composites.h"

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

// The numbers of a raw file whose ending is a type, or NULL.
static const element_type *numbers_named(ending e, bool *is_complex) {
  const char *part = !strcmp(e.text, "c32") ? "f32" : !strcmp(e.text, "c64") ? "f64" : NULL;
  if (is_complex) *is_complex = part != NULL;
  return element_type_named(part ? part : e.text);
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
  return numbers_named(e, NULL) ? FORMAT_RAW : FORMAT_UNKNOWN;
}

// The path is the longest part before a colon that names a file.
static kw_status split_picks(data_file *f, char *name) {
  char *colon = NULL, *after_root = name + path_root_length(name);
  for (char *at; file_inspect(name).kind == FILE_ABSENT && (at = strrchr(after_root, ':'));
       colon = at) {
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

static void name_type(data_file *f, encoding e) {
  if (e.kind == 'V' || e.kind == 'b') {
    copy_truncated(f->type, sizeof f->type, e.kind == 'V' ? "bf16" : "bool");
  } else if (e.kind) {
    snprintf(f->type, sizeof f->type, "%c%u", e.ticks > 0 ? 'f' : e.kind,
             8U * (unsigned char)e.size);
  }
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
    name_type(f, f->header.element);
  } else if (f->format != FORMAT_RAW) {
    f->format = FORMAT_TEXT;
    return check_text(&f->in);
  } else if (numbers_named(e, NULL)) {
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

static kw_status read_raw(data_file *f, data_array *out) {
  const element_type *type = out->type;
  bool is_complex;
  const element_type *stored = numbers_named(ending_of(f->in.path), &is_complex);
  if (!stored) return raw_read_unchanged(&f->in, out);
  if (is_complex && element_number_count(type) != 2)
    return FAIL(KW_SYSTEM, "%s holds complex numbers, which %s cannot", f->in.path, type->name);
  out->type = composite_carrier(type);
  TRY(raw_read(&f->in, encoding_of(stored), out));
  if (out->type == type) return KW_OK;
  return composite_fold(
      out, type, type->kind == ELEMENT_COMPLEX && !is_complex ? FOLD_REALS : FOLD_ROWS, f->in.path);
}

// One column can only be the real parts of complex numbers.
static kw_status read_text(data_file *f, data_array *out) {
  const element_type *type = out->type;
  if (element_is_number(type)) return csv_read(&f->in, &f->request, out);
  out->type = composite_carrier(type);
  f->request.may_be_vector = false;
  f->request.composite = type;
  TRY(csv_read(&f->in, &f->request, out));
  out->has_named_columns = out->has_named_columns && out->extents[1] > element_number_count(type);
  const bool is_real = type->kind == ELEMENT_COMPLEX && out->extents[1] == 1;
  return composite_fold(out, type, is_real ? FOLD_REALS : FOLD_ROWS, f->in.path);
}

kw_status data_file_read(data_file *f, data_array *out) {
  if (f->format == FORMAT_TEXT) return read_text(f, out);
  TRY(f->format == FORMAT_NPY ? npy_read(&f->in, &f->header, out) : read_raw(f, out));
  return f->request.pick_count ? keep_picks(f, out) : KW_OK;
}

void data_file_close(data_file *f) {
  npy_header_free(&f->header);
  stream_close(&f->in);
  arena_free(&f->memory);
}

static bool is_terminal_name(const char *path) {
  return !strcmp(path, "-") || path_is_device(path);
}

kw_status data_file_check_name(const char *path, const element_type *type) {
  const ending e = ending_of(path);
  const bool has_ending = element_is_number(type) || type->kind == ELEMENT_COMPLEX;
  const bool is_known = format_of(e) != FORMAT_UNKNOWN || is_terminal_name(path);
  if (is_known && !e.is_packed && (!numbers_named(e, NULL) || !strcmp(e.text, type->name)))
    return KW_OK;
  return FAIL(KW_INVALID, "%s must end in .npy, .csv, .tsv, .txt, .bin%s%s", path,
              has_ending ? ", .raw or ." : " or .", has_ending ? type->name : "raw");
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
