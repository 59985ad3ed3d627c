// Binary elements, converted to an array's type.
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "tuner/formats/arrays/binary.h"

encoding encoding_of(const element_type *type) {
  static const char letters[] = {[ELEMENT_FLOAT] = 'f',
                                 [ELEMENT_SIGNED] = 'i',
                                 [ELEMENT_UNSIGNED] = 'u',
                                 [ELEMENT_BOOL] = 'b'};
  if (type == element_type_named("bf16")) return (encoding){.kind = 'V', .size = type->size};
  return (encoding){.kind = letters[type->kind], .size = type->size};
}

static const element_type *type_of(encoding e) {
  if (e.kind == 'V') return element_type_named("bf16");
  return element_type_of(e.kind == 'i'   ? ELEMENT_SIGNED
                         : e.kind == 'u' ? ELEMENT_UNSIGNED
                                         : ELEMENT_FLOAT,
                         e.size);
}

// NumPy's longdouble is whatever C's is on this machine. It is rounded once, for `wanted`.
static numeric long_value(const unsigned char *bytes, const element_type *wanted) {
  long double value;
  memcpy(&value, bytes, sizeof value);
  if (fabsl(value) < 0x1p64 && value == truncl(value))
    return numeric_of_whole((uint64_t)fabsl(value), signbit(value) != 0);
  const double real = wanted->size == 4 ? (float)value : (double)value;
  return (numeric){.real = real, .overflows = isinf(real) && isfinite(value)};
}

// NumPy's "not a time" is the least integer.
static numeric date_value(const unsigned char *bytes, double ticks) {
  int64_t count;
  memcpy(&count, bytes, sizeof count);
  if (count == INT64_MIN) return numeric_of_real(NAN);
  if (ticks < 1) return numeric_of_real((double)count * round(1 / ticks));
  const int64_t seconds = count / (int64_t)ticks, rest = count % (int64_t)ticks;
  return rest ? (numeric){.real = (double)seconds + (double)rest / ticks}
              : numeric_of_signed(seconds);
}

static numeric value_of(encoding e, const char *stored, const element_type *wanted) {
  unsigned char bytes[sizeof(long double)] = {0};
  for (size_t i = 0; i < e.size; i++)
    bytes[i] = (unsigned char)stored[e.is_swapped ? e.size - 1 - i : i];
  if (e.kind == 'b') return numeric_of_whole(bytes[0] != 0, false);
  if (e.size > 8) return long_value(bytes, wanted);
  if (e.ticks > 0) return date_value(bytes, e.ticks);
  // NumPy has no bf16, so programs keep its bits as uint16.
  if (e.kind == 'u' && e.size == 2 && encoding_of(wanted).kind == 'V')
    return element_load(wanted, bytes);
  return element_load(type_of(e), bytes);
}

static void describe_element(const char *path, size_t position, numeric value) {
  if (value.is_whole) {
    error_set("%s%" PRIu64, value.real < 0 ? "-" : "", value.magnitude);
  } else {
    error_set("%.19g", value.real);
  }
  error_set("%s: element %zu is %s", path, position, error_text());
}

static kw_status store(const char *path, size_t position, numeric value, const element_type *type,
                       void *to) {
  if (element_store(type, value, to)) return KW_OK;
  describe_element(path, position, value);
  return FAIL(KW_SYSTEM, "%s, which %s cannot hold", error_text(), type->name);
}

kw_status raw_convert(const char *path, size_t position, encoding from, const char *stored,
                      const element_type *type, void *to) {
  return store(path, position, value_of(from, stored, type), type, to);
}

// An encoding without a kind is the array's own.
static kw_status convert(const stream *in, encoding e, size_t count, data_array *out) {
  const element_type *type = out->type;
  unsigned char *to = out->bytes + out->count * type->size;
  if (e.kind == 'c') e.kind = 'f';
  if (!e.kind ||
      (e.kind == encoding_of(type).kind && e.size == type->size && !e.is_swapped && e.ticks == 0)) {
    memcpy(to, in->at, count * e.size);
    return KW_OK;
  }
  for (size_t i = 0; i < count; i++) {
    const numeric value = value_of(e, in->at + i * e.size, type);
    TRY(store(in->path, out->count + i, value, type, to + i * type->size));
    // Every large double is whole, so that says nothing about what it stands for.
    if (fabs(value.real) >= 0x1p53 && e.kind == 'f') continue;
    if (!array_has_rounded(out, out->count + i, value)) continue;
    describe_element(in->path, out->count + i, value);
    array_warn_of_rounding(out, out->count + i);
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

kw_status raw_read_unchanged(stream *in, data_array *out) {
  return raw_read(in, (encoding){.size = out->type->size}, out);
}
