// NumPy's .npy: a magic word, a version, the length of a header, the header as a Python
// dictionary, and the elements.
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/os/strings.h"
#include "tuner/formats/arrays/binary.h"
#include "tuner/formats/arrays/composites.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "files are taken to be in this order");

enum { MOST_HEADER_BYTES = 512 << 10 };

static const char magic[] = "\x93NUMPY";

bool npy_is_at(const stream *in) {
  return !strncmp(in->at, magic, strlen(magic));
}

static const char *past_spaces(const char *at) {
  return at + strspn(at, " \t\r\n");
}

// What follows 'key': in the header, or "".
static const char *value_at(const char *header, const char *key) {
  const char *at = strstr(header, key);
  if (!at || at == header || !strchr("'\"", at[-1]) || at[strlen(key)] != at[-1]) return "";
  at = past_spaces(at + strlen(key) + 1);
  return *at == ':' ? past_spaces(at + 1) : "";
}

// Python 2 wrote an L after each size.
static kw_status read_extents(const char *at, npy_header *h) {
  if (*at != '(') return FAIL(KW_SYSTEM, "its header has no 'shape'");
  for (at = past_spaces(at + 1); *at != ')'; at = past_spaces(at + (*at == ','))) {
    const size_t digits = strspn(at, "0123456789");
    if (digits == 0 || digits > 18) return FAIL(KW_SYSTEM, "its 'shape' is not a list of sizes");
    if (h->rank == MOST_AXES) return FAIL(KW_SYSTEM, "it has more than %d axes", MOST_AXES);
    h->extents[h->rank++] = strtoull(at, NULL, 10);
    at = past_spaces(at + digits + (at[digits] == 'L'));
  }
  return KW_OK;
}

static kw_status read_dictionary(const char *header, npy_header *h) {
  TRY(npy_read_type(value_at(header, "descr"), h));
  const char *order = value_at(header, "fortran_order");
  h->is_fortran = !strncmp(order, "True", 4);
  if (!h->is_fortran && strncmp(order, "False", 5) != 0)
    return FAIL(KW_SYSTEM, "its header has no 'fortran_order'");
  return read_extents(value_at(header, "shape"), h);
}

static kw_status read_header(stream *in, npy_header *h) {
  const size_t held = (size_t)(in->end - in->at);
  if (!npy_is_at(in)) return FAIL(KW_SYSTEM, "it does not start as a .npy file does");
  if (held < 12) return FAIL(KW_SYSTEM, "it is cut short");
  const unsigned char version = (unsigned char)in->at[6];
  if (version < 1 || version > 3) return FAIL(KW_SYSTEM, "its version, %d, is unknown", version);
  const size_t start = version == 1 ? 10 : 12;
  uint32_t length = 0;
  memcpy(&length, in->at + 8, start - 8);
  if (length > MOST_HEADER_BYTES)
    return FAIL(KW_SYSTEM, "its header is longer than %d KiB", MOST_HEADER_BYTES >> 10);
  if (start + length > held) return FAIL(KW_SYSTEM, "it is cut short");
  char *header = must_have(strndup(in->at + start, length));
  const kw_status status = read_dictionary(header, h);
  free(header);
  in->at += start + length;
  return status;
}

kw_status npy_read_header(stream *in, npy_header *out) {
  *out = (npy_header){0};
  const kw_status status = read_header(in, out);
  return status ? FAIL(status, "%s: %s", in->path, error_text()) : KW_OK;
}

void npy_header_free(npy_header *header) {
  free(header->record.numbers);
  text_free(&header->record.names);
  *header = (npy_header){0};
}

static void to_c_order(data_array *a) {
  const size_t size = a->type->size;
  size_t strides[MOST_AXES], position[MOST_AXES] = {0}, from = 0;
  for (size_t axis = 0; axis < a->rank; axis++)
    strides[axis] = axis ? strides[axis - 1] * a->extents[axis - 1] : 1;
  unsigned char *ordered = must_alloc(a->count, size);
  for (size_t to = 0; to < a->count; to++) {
    memcpy(ordered + to * size, a->bytes + from * size, size);
    for (size_t axis = a->rank; axis-- > 0;) {
      from += strides[axis];
      if (++position[axis] < a->extents[axis]) break;
      from -= strides[axis] * a->extents[axis];
      position[axis] = 0;
    }
  }
  free(a->bytes);
  a->bytes = ordered;
  a->capacity = a->count;
}

static kw_status refuse_size(const stream *in, double stated, double found) {
  return FAIL(KW_SYSTEM, "%s: its header promises %.15g elements, but it holds %.15g%s", in->path,
              stated, found, found < stated ? "; is it cut short?" : "");
}

static kw_status check_fields(const char *path, const npy_record *r, const element_type *type) {
  if (element_is_number(type))
    return FAIL(KW_SYSTEM, "%s: it has named fields; save the one that you need", path);
  text names = {0};
  for (size_t i = 0; i < type->part_count; i++)
    composite_add_field_name(&names, type->parts[i].name, SIZE_MAX);
  const bool is_alike =
      r->count == element_number_count(type) &&
      (type->kind != ELEMENT_STRUCT || !strcmp(text_string(&names), text_string(&r->names)));
  if (!is_alike) {
    error_set("%s has %zu numbers in the fields %.200s, but %s has %zu%s%s", path, r->count,
              text_string(&r->names), type->name, element_number_count(type),
              names.length ? " in " : "", text_string(&names));
  }
  text_free(&names);
  return is_alike ? KW_OK : KW_SYSTEM;
}

static kw_status read_records(stream *in, const npy_record *r, data_array *out) {
  TRY(check_fields(in->path, r, out->type));
  const element_type stored_type = {.name = "record", .size = r->size};
  data_array stored = {.type = &stored_type, .most_bytes = out->most_bytes};
  kw_status status = raw_read_unchanged(in, &stored);
  if (!status) status = array_reserve(out, stored.count, in->path);
  if (!status) memset(out->bytes, 0, stored.count * out->type->size);
  for (size_t i = 0; !status && i < stored.count * r->count; i++) {
    const record_number *from = &r->numbers[i % r->count];
    const element_part to = element_number_at(out->type, i);
    status = raw_convert(in->path, i / r->count, from->encoding,
                         (const char *)stored.bytes + i / r->count * r->size + from->offset,
                         to.type, out->bytes + to.offset);
  }
  out->count = stored.count;
  free(stored.bytes);
  return status;
}

static kw_status read_numbers(stream *in, const npy_header *h, data_array *out) {
  const element_type *type = out->type;
  const bool is_complex = h->element.kind == 'c';
  if (is_complex && (type->kind == ELEMENT_STRUCT || element_number_count(type) != 2)) {
    return FAIL(KW_SYSTEM,
                "%s holds complex numbers, which %s cannot; save its real and imaginary parts",
                in->path, type->name);
  }
  out->type = composite_carrier(type);
  if (h->element.ticks > 0 && out->type->kind == ELEMENT_FLOAT && out->type->size < 8)
    return FAIL(KW_SYSTEM, "%s holds dates, for which %s is too coarse", in->path, out->type->name);
  TRY(raw_read(in, h->element, out));
  return is_complex ? composite_fold(out, type, FOLD_ROWS, in->path) : KW_OK;
}

// Memory is taken only for what has been read.
kw_status npy_read(stream *in, const npy_header *h, data_array *out) {
  const element_type *type = out->type;
  const size_t size =
      h->record.size ? h->record.size : h->element.size * (h->element.kind == 'c' ? 2 : 1);
  double count = 1;
  for (size_t axis = 0; axis < h->rank; axis++)
    count = h->extents[axis] ? count * (double)h->extents[axis] : 0;
  const double held = (double)(in->size - (in->at - in->window)) / (double)size;
  if (in->size >= 0 && held != count) return refuse_size(in, count, held);
  TRY(array_check_count(out, count / (double)element_number_count(type), in->path));
  TRY(h->record.size ? read_records(in, &h->record, out) : read_numbers(in, h, out));
  if ((double)out->count != count) return refuse_size(in, count, (double)out->count);
  out->rank = h->rank;
  memcpy(out->extents, h->extents, sizeof out->extents);
  if (h->is_fortran && h->rank > 1) to_c_order(out);
  if (out->type == type) return KW_OK;
  const fold_kind kind = type->kind == ELEMENT_COMPLEX ? FOLD_REALS
                         : h->rank > 1                 ? FOLD_AXIS
                                                       : FOLD_ROWS;
  return composite_fold(out, type, kind, in->path);
}

static void write_elements(const data_array *a, FILE *out) {
  const element_part first = element_part_at(a->type, 0);
  const bool is_widened = encoding_of(first.type).kind == 'V';
  if (a->type->kind == ELEMENT_STRUCT || (first.lanes != 3 && !is_widened)) {
    if (a->count) fwrite(a->bytes, a->type->size, a->count, out);
    return;
  }
  for (size_t i = 0; i < a->count * first.lanes; i++) {
    const unsigned char *number = a->bytes + element_number_at(a->type, i).offset;
    if (is_widened) fwrite("\0", 1, 2, out);  // a bf16 is the upper half of an f32
    fwrite(number, first.type->size, 1, out);
  }
}

void npy_write(const data_array *a, FILE *out) {
  const bool has_lanes = a->type->kind == ELEMENT_VECTOR;
  const size_t rank = a->rank + has_lanes;
  text header = {0};
  text_add(&header, "{'descr': ");
  npy_add_type(a->type, &header);
  text_add(&header, ", 'fortran_order': False, 'shape': (");
  for (size_t axis = 0; axis < rank; axis++) {
    text_printf(&header, "%s%zu%s", axis ? ", " : "",
                axis < a->rank ? a->extents[axis] : element_number_count(a->type),
                rank == 1 ? "," : "");
  }
  text_add(&header, "), }");
  // Version 1 gives the header's length in two bytes, and version 2 in four.
  const size_t length_bytes = header.length + 64 > UINT16_MAX ? 4 : 2;
  text_printf(&header, "%*s\n", (int)(63 - (8 + length_bytes + header.length) % 64), "");
  fprintf(out, "%s%c%c", magic, (int)length_bytes / 2, 0);
  fwrite(&header.length, 1, length_bytes, out);
  fputs(text_string(&header), out);
  write_elements(a, out);
  text_free(&header);
}
