// Tuning in the background. A thread has the command tune a handle's shapes one step at a time:
// first a short step of each, then further ones, and each time the most used shape first. The
// thread calls neither OpenCL nor SQLite, and ends whenever it has nothing to do.
#ifndef KWHET_RUNTIME_BACKGROUND_H
#define KWHET_RUNTIME_BACKGROUND_H

#include <stdatomic.h>

#include "runtime/device.h"

typedef struct background background;

// A kernel at a shape. It lasts as long as the background does.
typedef struct wanted_shape {
  atomic_size_t uses;         // plans and calls
  const char *_Atomic state;  // as kwhet_plan_info gives it
  // The rest is the background's own.
  struct wanted_shape *next;
  size_t steps, silent_ends;
  bool is_over;
  hash_name edition;
  text kernel, shape, config, failure;
} wanted_shape;

// Fails if there is no command or no place for a database.
kw_status background_open(const char *db_path, const device_info *device, background **out);
// Sets what is left of the budget, and the most trials for a shape, or 0 for the usual number.
// Shapes that were done are looked at again.
void background_set_budget(background *b, double seconds, size_t trials);
// What a plan is for, and the configuration that it has.
typedef struct {
  const char *kernel, *shape, *config;
  hash_name edition;  // of the template
} planned_shape;

// Finds or adds the shape, and counts a use. NULL if there is no room for it.
wanted_shape *background_want(background *b, planned_shape planned);
// Stops the command, and waits for that. Accepts NULL.
void background_close(background *b);

#endif
