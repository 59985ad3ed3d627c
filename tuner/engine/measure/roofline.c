#include "tuner/engine/measure/roofline.h"

#include <math.h>
#include <string.h>

static bool uses_f64(gen_template *t, const db_problem *p) {
  text about = {0};
  const bool is_known = t && !gen_template_describe(t, p->shape, &about);
  const bool uses =
      is_known ? strstr(about.data, "\"type\":\"f64\"") : strstr(p->shape_json, "\"f64\"");
  text_free(&about);
  return uses;
}

static roofline compare(const db_winner *w, const db_limits *l, double gflops, double launches) {
  roofline r = {.memory_ms = w->bytes / l->gbps / 1e6,
                .arithmetic_ms = gflops > 0 ? w->flops / gflops / 1e6 : 0,
                .launch_ms = launches * l->launch_ms,
                .gbps = l->gbps,
                .gflops = gflops,
                .launches = launches};
  r.ms = fmax(fmax(r.memory_ms, r.arithmetic_ms), r.launch_ms);
  r.share = r.ms / w->ms;
  r.bound = r.ms == r.launch_ms   ? BOUND_LAUNCH
            : r.ms == r.memory_ms ? BOUND_MEMORY
                                  : BOUND_ARITHMETIC;
  r.nearest = r.bound;
  if (r.share < ROOFLINE_DISTANT) r.bound = BOUND_OTHER;
  return r;
}

kw_status roofline_of(db *d, const db_winner *w, gen_template *t, double launches, roofline *out) {
  arena memory = {0};
  db_limits *l;
  size_t count;
  const db_filter filter = {.device_id = w->problem.device_id, .driver = w->problem.driver};
  const kw_status status = db_all_limits(d, &filter, &memory, &l, &count);
  *out = (roofline){0};
  if (!status && count && l->gbps > 0 && w->ms > 0 && (w->flops > 0 || w->bytes > 0)) {
    const bool is_f64 = w->flops > 0 && uses_f64(t, &w->problem);
    *out = compare(w, l, is_f64 ? l->gflops_f64 : l->gflops, fmax(launches, 1));
  }
  arena_free(&memory);
  return status;
}
