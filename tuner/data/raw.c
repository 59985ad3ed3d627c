// Binary elements, converted to an array's type.
#include <math.h>
#include <stdint.h>
#include <string.h>

#include "tuner/data/array.h"
#include "tuner/files/number.h"

static long double half_value(const unsigned char *bytes) {
  const int exponent = bytes[1] >> 2 & 31, fraction = (bytes[1] & 3) << 8 | bytes[0];
  const long double size = exponent == 31 ? fraction ? NAN : INFINITY
                           : exponent     ? ldexpl(1024 + fraction, exponent - 25)
                                          : ldexpl(fraction, -24);
  return bytes[1] >> 7 ? -size : size;
}

static long double value_of(encoding e, const char *stored) {
  unsigned char bytes[sizeof(long double)] = {0};
  for (size_t i = 0; i < e.size; i++)
    bytes[i] = (unsigned char)stored[e.is_swapped ? e.size - 1 - i : i];
  if (e.kind == 'b') return bytes[0] != 0;
  if (e.kind == 'f' && e.size == 2) return half_value(bytes);
  long double value;
  memcpy(&value, bytes, sizeof value);
  if (e.size <= 8) value = element_value(&(element_type){&e.kind, NULL, e.size}, bytes);
  if (e.ticks == 0) return value;
  return value == INT64_MIN ? NAN : e.ticks < 1 ? value * roundl(1 / e.ticks) : value / e.ticks;
}

static kw_status convert(const stream *in, encoding e, size_t count, data_array *out) {
  const element_type *type = out->type;
  unsigned char *to = out->bytes + out->count * type->size;
  if (e.kind == type->name[0] && e.size == type->size && !e.is_swapped && e.ticks == 0) {
    memcpy(to, in->at, count * e.size);
    return KW_OK;
  }
  for (size_t i = 0; i < count; i++) {
    const long double value = value_of(e, in->at + i * e.size);
    if (!element_store(type, value, to + i * type->size)) {
      return FAIL(KW_SYSTEM, "%s: element %zu is %.19Lg, which %s cannot hold", in->path,
                  out->count + i, value, type->name);
    }
  }
  return KW_OK;
}

kw_status raw_read(stream *in, encoding e, data_array *out) {
  if (in->size > STREAM_WINDOW)
    TRY(array_check_count(out, (double)(in->size - STREAM_WINDOW) / (double)e.size, in->path));
  for (bool ended = false; !ended;) {
    const size_t count = (size_t)(in->end - in->at) / e.size;
    ended = in->ended;
    TRY(array_reserve(out, count, in->path));
    TRY(convert(in, e, count, out));
    out->count += count;
    in->at += count * e.size;
    TRY(stream_refill(in));
  }
  out->rank = 1;
  out->extents[0] = out->count;
  if (in->at == in->end) return KW_OK;
  return FAIL(KW_SYSTEM,
              "%s ends within an element: it has %zu of %zu bytes each, and %zu bytes more",
              in->path, out->count, e.size, (size_t)(in->end - in->at));
}
