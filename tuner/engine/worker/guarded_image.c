#include "tuner/engine/worker/guarded_image.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/os/system.h"
#include "runtime/images.h"
#include "tuner/engine/problem.h"

enum { GUARD_BYTE = 0xa5, PAGE = 4096, ROW_ALIGNMENT = 128 };

static const size_t origin[3] = {0};

static size_t round_past(size_t size, size_t step) {
  return (size / step + 1) * step;
}

static size_t row_count(const gen_arg *arg) {
  return arg->image.extents[1] * arg->image.extents[2];
}

static size_t row_bytes(const gen_arg *arg) {
  return arg->image.extents[0] * arg->type->size;
}

// A guard is as large as a row, or a slice, so that a coordinate one too large falls in it.
void guarded_image_create(worker *w, const gen_arg *arg, guarded_image *g) {
  *g = (guarded_image){.arg = arg};
  if (arg->count == 0) return;
  if (w->device.is_cpu) {
    g->row_pitch = round_past(row_bytes(arg), ROW_ALIGNMENT);
    const size_t step = g->row_pitch * (arg->image.rank == 3 ? arg->image.extents[1] : 1);
    g->guard_bytes = round_past(step + GUARD, PAGE);
    g->bytes = 2 * g->guard_bytes + round_past(g->row_pitch * row_count(arg), PAGE);
    g->memory = memset(must_have(system_alloc_aligned(PAGE, g->bytes)), GUARD_BYTE, g->bytes);
  }
  must(image_create(w->context, arg, g->memory ? g->memory + g->guard_bytes : NULL, g->row_pitch,
                    g->row_pitch * arg->image.extents[1], &g->image));
}

void guarded_image_free(worker *w, guarded_image *g) {
  if (!g->image) return;
  clFinish(w->queue);
  clReleaseMemObject(g->image);
  system_free_aligned(g->memory);
  *g = (guarded_image){0};
}

// PoCL 3.1 crashes in a copy between an image and a sub-buffer.
void image_load(worker *w, const gen_arg *arg, cl_mem pixels, cl_mem image) {
  size_t start = 0;
  cl_mem root = opencl_root_of(pixels, &start);
  must_cl(clEnqueueCopyBufferToImage(w->queue, root, image, start, origin, arg->image.extents, 0,
                                     NULL, NULL),
          "filling an image");
}

void guarded_image_load(worker *w, const guarded_image *g, cl_mem pixels) {
  if (g->image) image_load(w, g->arg, pixels, g->image);
}

void guarded_image_save(worker *w, const guarded_image *g, cl_mem pixels) {
  if (!g->image) return;
  size_t start = 0;
  cl_mem root = opencl_root_of(pixels, &start);
  must_cl(clEnqueueCopyImageToBuffer(w->queue, g->image, root, origin, g->arg->image.extents, start,
                                     0, NULL, NULL),
          "reading an image");
}

// Whether the bytes are all untouched, which they are afterwards in any case.
static bool mend(unsigned char *from, const unsigned char *to) {
  const size_t size = (size_t)(to - from);
  const bool is_whole = *from == GUARD_BYTE && !memcmp(from, from + 1, size - 1);
  if (!is_whole) memset(from, GUARD_BYTE, size);
  return is_whole;
}

bool guarded_image_intact(worker *w, const guarded_image *g) {
  if (!g->memory) return true;
  must_cl(clFinish(w->queue), "running the kernel");
  const char *where = NULL;
  unsigned char *row = g->memory + g->guard_bytes;
  if (!mend(g->memory, row)) where = "before its start";
  for (size_t i = 0; i < row_count(g->arg); i++, row += g->row_pitch) {
    if (!mend(row + row_bytes(g->arg), row + g->row_pitch)) where = "past the end of a row";
  }
  if (!mend(row, g->memory + g->bytes)) where = "past its last row";
  return !where || FALSE_BECAUSE("wrote outside the image '%s', %s", g->arg->name, where);
}
