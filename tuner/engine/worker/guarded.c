#include "tuner/engine/worker/guarded.h"

static bool has_narrow_floats(const element_type *type) {
  bool has_them = false;
  for (size_t i = 0; type && i < element_part_count(type); i++)
    has_them |= element_is_narrow(element_part_at(type, i).type);
  return has_them;
}

uint32_t poison_for(const element_type *type) {
  return has_narrow_floats(type) ? UINT32_C(0x7ff77ff7) : UINT32_C(0x7ff7a5c3);
}

// The guard after the body starts at the body's very end, and takes up the rest of its last word.
static size_t padding(const guarded *g) {
  return (4 - g->bytes % 4) % 4;
}

// NVIDIA's driver 580 fails to fill far into a large buffer, so that is done through sub-buffers.
static void fill(worker *w, const guarded *g, uint32_t word, size_t from, size_t bytes) {
  const size_t window = (size_t)1 << 30, end = from + bytes;
  while (from < end) {
    const size_t origin = from / window * window;
    const cl_buffer_region region = {origin, end - origin < window ? end - origin : window};
    cl_int code = CL_SUCCESS;
    cl_mem part = origin == 0 ? g->whole
                              : clCreateSubBuffer(g->whole, CL_MEM_READ_WRITE,
                                                  CL_BUFFER_CREATE_TYPE_REGION, &region, &code);
    if (!code)
      code = clEnqueueFillBuffer(w->queue, part, &word, sizeof word, from - origin,
                                 origin + region.size - from, 0, NULL, NULL);
    must_cl(code, "filling a buffer");
    if (origin > 0) clReleaseMemObject(part);
    from = origin + region.size;
  }
}

void guarded_reset(worker *w, const guarded *g, uint32_t word) {
  const size_t words = g->bytes / 4 * 4;
  fill(w, g, g->guard_word, 0, GUARD);
  fill(w, g, word, GUARD, words);
  fill(w, g, g->guard_word, GUARD + words, GUARD + g->bytes - words + padding(g));
}

// Arithmetic keeps a NaN's bits, so if all guards were the same NaN, y[i] += x[i] past the end
// would write back just what was there. So each guard has another word. Those of inputs are NaN, to
// spoil whatever is computed from them. The rest are between 1 and 2, both as f32 and as f64, so
// that any sum or product changes them. For narrow floats, each half of the word is like that.
static uint32_t next_guard_word(worker *w, const element_type *type, bool written) {
  const uint32_t turn = 1 + w->guards_made++ % 64, high = written ? 0x3ff1 : 0x7ff9;
  return high << 16 | (has_narrow_floats(type) ? (high & 0xff80) + turn
                                               : (written ? 0x5bU : 0x3dU) + 0x102 * turn);
}

kw_status guarded_create(worker *w, const element_type *type, size_t bytes, bool written,
                         guarded *g) {
  *g = (guarded){
      .bytes = bytes, .guard_word = next_guard_word(w, type, written), .poison = poison_for(type)};
  const size_t total = 2 * (size_t)GUARD + bytes + padding(g);
  const cl_buffer_region region = {GUARD, bytes};
  cl_int code;
  g->whole = clCreateBuffer(w->context, CL_MEM_READ_WRITE, total, NULL, &code);
  if (!code && bytes) {
    g->body = clCreateSubBuffer(g->whole, CL_MEM_READ_WRITE, CL_BUFFER_CREATE_TYPE_REGION, &region,
                                &code);
  }
  if (code) {
    return FAIL(KW_OPENCL, "allocating %zu bytes on the device failed: %s", total,
                opencl_error_name(code));
  }
  guarded_reset(w, g, g->poison);
  return KW_OK;
}

void guarded_free(guarded *g) {
  if (g->body) clReleaseMemObject(g->body);
  if (g->whole) clReleaseMemObject(g->whole);
  *g = (guarded){0};
}

static bool is_untouched(const guarded *g, unsigned char byte, size_t offset) {
  return byte == ((const unsigned char *)&g->guard_word)[offset % 4];
}

bool guarded_intact(worker *w, const guarded *g, const char *name) {
  unsigned char before[GUARD], after[GUARD];
  must_cl(clEnqueueReadBuffer(w->queue, g->whole, CL_FALSE, 0, GUARD, before, 0, NULL, NULL),
          "reading a guard");
  worker_read(w, g->whole, GUARD + g->bytes, GUARD, after);
  for (size_t i = 0; i < GUARD; i++) {
    if (!is_untouched(g, after[i], g->bytes + i)) {
      return FALSE_BECAUSE("wrote past the end of '%s': byte %zu of a buffer of %zu", name,
                           g->bytes + i, g->bytes);
    }
    if (!is_untouched(g, before[GUARD - 1 - i], GUARD - 1 - i)) {
      return FALSE_BECAUSE("wrote before the start of '%s', at byte -%zu", name, i + 1);
    }
  }
  return true;
}
