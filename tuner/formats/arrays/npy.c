// NumPy's .npy: a magic word, a version, the length of a header, the header as a Python
// dictionary, and the elements.
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "tuner/formats/arrays/binary.h"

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

static double ticks_of(const char *unit) {
  static const struct {
    const char *name;
    double ticks;
  } units[] = {{"[D]", 1 / 86400.0}, {"[h]", 1 / 3600.0}, {"[m]", 1 / 60.0}, {"[s]", 1},
               {"[ms]", 1e3},        {"[us]", 1e6},       {"[ns]", 1e9}};
  for (size_t i = 0; i < COUNT_OF(units); i++) {
    if (!strncmp(unit, units[i].name, strlen(units[i].name))) return units[i].ticks;
  }
  return 0;
}

static kw_status read_type(const char *at, encoding *e) {
  if (*at == '[') return FAIL(KW_SYSTEM, "it has named fields; save the one that you need");
  if (*at != '\'' && *at != '"') return FAIL(KW_SYSTEM, "its header has no 'descr'");
  const char *name = ++at;
  e->is_swapped = *at == '>';
  at += *at && strchr("<>|=", *at);
  e->kind = *at;
  char *end;
  e->size = strtoul(at + (*at != '\0'), &end, 10);
  if (e->kind == 'M' && e->size == 8 && (e->ticks = ticks_of(end)) > 0) e->kind = 'i';
  const bool is_whole = e->size == 1 || e->size == 2 || e->size == 4 || e->size == 8;
  if (e->kind == 'f' && e->size > 1 && (is_whole || e->size == sizeof(long double))) return KW_OK;
  if ((e->kind == 'b' && e->size == 1) || ((e->kind == 'i' || e->kind == 'u') && is_whole))
    return KW_OK;
  return FAIL(KW_SYSTEM, "its type, '%.*s', is %s", (int)strnlen(name, strcspn(name, "'\"") % 32),
              name,
              e->kind == 'c' ? "complex; save its real and imaginary parts" : "not a number's");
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
  TRY(read_type(value_at(header, "descr"), &h->element));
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

// Memory is taken only for what has been read.
kw_status npy_read(stream *in, const npy_header *h, data_array *out) {
  double count = 1;
  for (size_t axis = 0; axis < h->rank; axis++)
    count = h->extents[axis] ? count * (double)h->extents[axis] : 0;
  const double held = (double)(in->size - (in->at - in->window)) / (double)h->element.size;
  if (in->size >= 0 && held != count) return refuse_size(in, count, held);
  if (h->element.ticks > 0 && !strcmp(out->type->name, "f32"))
    return FAIL(KW_SYSTEM, "%s holds dates, for which f32 is too coarse", in->path);
  TRY(array_check_count(out, count, in->path));
  TRY(raw_read(in, h->element, out));
  if ((double)out->count != count) return refuse_size(in, count, (double)out->count);
  out->rank = h->rank;
  memcpy(out->extents, h->extents, sizeof out->extents);
  if (h->is_fortran && h->rank > 1) to_c_order(out);
  return KW_OK;
}

void npy_write(const data_array *a, FILE *out) {
  text header = {0};
  text_printf(&header, "{'descr': '%c%c%zu', 'fortran_order': False, 'shape': (",
              a->type->size == 1 ? '|' : '<', encoding_of(a->type).kind, a->type->size);
  for (size_t axis = 0; axis < a->rank; axis++)
    text_printf(&header, "%s%zu%s", axis ? ", " : "", a->extents[axis], a->rank == 1 ? "," : "");
  text_add(&header, "), }");
  text_printf(&header, "%*s\n", (int)(63 - (10 + header.length) % 64), "");
  fprintf(out, "%s%c%c%c%c%s", magic, 1, 0, (int)(header.length % 256), (int)(header.length / 256),
          text_string(&header));
  if (a->count) fwrite(a->bytes, a->type->size, a->count, out);
  text_free(&header);
}
