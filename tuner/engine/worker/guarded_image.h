// An image on the device. A CPU's lies in the worker's own memory, with guards around it and after
// each row. A GPU's lies where only the driver knows, and the hardware keeps writes within it.
#ifndef KWHET_TUNER_ENGINE_WORKER_GUARDED_IMAGE_H
#define KWHET_TUNER_ENGINE_WORKER_GUARDED_IMAGE_H

#include "tuner/engine/worker/context.h"

typedef struct {
  const gen_arg *arg;
  cl_mem image;           // NULL if it is empty
  unsigned char *memory;  // NULL without guards
  size_t guard_bytes, row_pitch, bytes;
} guarded_image;

// Ends the worker if it fails. `arg` must outlive the image.
void guarded_image_create(worker *w, const gen_arg *arg, guarded_image *g);
// Also takes a zeroed one, as do those below.
void guarded_image_free(worker *w, guarded_image *g);

// These copy between the image and a buffer of its pixels.
void image_load(worker *w, const gen_arg *arg, cl_mem pixels, cl_mem image);
void guarded_image_load(worker *w, const guarded_image *g, cl_mem pixels);
void guarded_image_save(worker *w, const guarded_image *g, cl_mem pixels);
// False if a guard was written; the error text then says where, and the guards are mended.
bool guarded_image_intact(worker *w, const guarded_image *g);

#endif
