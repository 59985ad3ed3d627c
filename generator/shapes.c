#include "generator/shapes.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "generator/fields.h"
#include "generator/sandbox.h"

// Below this, one less would be a different kind of problem.
enum { LEAST_RAGGED = 8 };
// Smaller sizes are seldom cut into tiles.
enum { LEAST_TILED = 64 };

typedef struct {
  arena *memory;
  const char **shapes;
} shape_reading;

static void read_shapes(lua_State *lua, void *context) {
  const shape_reading *reading = context;
  size_t count;
  const void *list = field_list(lua, NULL, reading->memory, sizeof(char *), element_string, &count);
  memcpy((void *)reading->shapes, list, count * sizeof(char *));
}

static kw_status derive(gen_template *t, const char *function, const char *shape, const char *more,
                        shape_reading reading) {
  const sandbox_request request = {
      function, {sandbox_string(shape), sandbox_string(more)}, read_shapes, &reading};
  return sandbox_call(t->sandbox, &request);
}

kw_status gen_shape_relatives(gen_template *t, const char *shape, arena *memory,
                              const char *relatives[GEN_RELATIVES]) {
  return derive(t, "relatives", shape, "", (shape_reading){memory, relatives});
}

kw_status gen_shape_samples(gen_template *t, const char *shape, size_t most, arena *memory,
                            const char *samples[GEN_SAMPLES]) {
  char digits[24];
  snprintf(digits, sizeof digits, "%zu", most);
  return derive(t, "samples", shape, digits, (shape_reading){memory, samples});
}

kw_status gen_shape_gaps(gen_template *t, const char *shape, arena *memory,
                         const char *shapes[GEN_GAP_KINDS]) {
  return derive(t, "gaps", shape, "", (shape_reading){memory, shapes});
}

kw_status gen_shape_ends(gen_template *t, const char *range, arena *memory, const char *ends[2]) {
  return derive(t, "ends", range, "", (shape_reading){memory, ends});
}

kw_status gen_shape_at(gen_template *t, const char *like, const gen_place *place, gen_ragged ragged,
                       arena *memory, const char **shape) {
  text sizes = {0};
  for (size_t i = 0; i < place->count; i++, ragged.sizes >>= 1) {
    const unsigned long long size =
        place->sizes[i] <= -1 ? 0 : (unsigned long long)round(exp2(fmin(place->sizes[i], 62)));
    const unsigned long long odd = (ragged.rounds_up && size >= LEAST_TILED ? size : size - 1) | 1;
    text_printf(&sizes, "%llu ", ragged.sizes & 1 && size >= LEAST_RAGGED ? odd : size);
  }
  const kw_status status =
      sizes.failed ? FAIL_MEMORY()
                   : derive(t, "resize", like, text_string(&sizes), (shape_reading){memory, shape});
  text_free(&sizes);
  return status;
}
