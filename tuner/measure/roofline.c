#include "tuner/measure/roofline.h"

#include <math.h>
#include <string.h>

#include "tuner/cli/format.h"

// A share above this is more than the noise in measuring the limit.
static const double beyond = 1.1;
// Below this share, something that the limits do not cover takes most of the time.
static const double distant = 0.25;

static bool uses_f64(gen_template *t, const db_problem *p) {
  text about = {0};
  const bool is_known = t && !gen_template_describe(t, p->shape, &about);
  const bool uses =
      is_known ? strstr(about.data, "\"type\":\"f64\"") : strstr(p->shape_json, "\"f64\"");
  text_free(&about);
  return uses;
}

static json_t *explanation(const db_winner *w, const char *bound, double share, const db_limits *l,
                           double gflops, double launches) {
  text words = {0};
  const char *verb = share < distant ? "is its nearest limit" : "bounds it";
  if (*bound == 'l') {
    text_printf(&words, "Launch cost %s: %.0f launch%s of %s take%s %.0f%% of its time.", verb,
                launches, launches > 1 ? "es" : "", format_ms(l->launch_ms).text,
                launches > 1 ? "" : "s", 100 * fmin(share, 1));
  } else if (*bound == 'm') {
    text_printf(&words, "Memory %s: it moves %s GB/s, %.0f%% of the device's %s.", verb,
                format_rate(w->bytes, w->ms).text, 100 * share, format_rate(l->gbps, 1e-6).text);
    if (share > beyond) text_add(&words, " Much of its data must stay in the caches.");
  } else {
    text_printf(&words, "Arithmetic %s: it does %s GFLOP/s, %.0f%% of the device's %s.", verb,
                format_rate(w->flops, w->ms).text, 100 * share, format_rate(gflops, 1e-6).text);
    if (share > beyond)
      text_add(&words, " It uses faster units than multiply-adds, or fewer operations.");
  }
  if (share < distant && !(w->flops > 0)) {
    text_add(&words, " Its template's work has no flops, so arithmetic may be what bounds it.");
  } else if (share < 0.9) {
    text_printf(&words, " At most %s is left to gain.", format_gain(1, share).text);
  }
  json_t *result = json_text(text_string(&words));
  text_free(&words);
  return result;
}

static json_t *limit_json(const db_winner *w, const db_limits *l, double gflops, double launches) {
  const double memory_ms = w->bytes / l->gbps / 1e6;
  const double arithmetic_ms = gflops > 0 ? w->flops / gflops / 1e6 : 0;
  const double launch_ms = launches * l->launch_ms;
  const double ms = fmax(fmax(memory_ms, arithmetic_ms), launch_ms);
  const char *bound = ms == launch_ms ? "launch" : ms == memory_ms ? "memory" : "arithmetic";
  return json_pack("{ss so so so so so so so so}", "bound", bound, "share",
                   json_positive(ms / w->ms), "ms", json_positive(ms), "memory_ms",
                   json_positive(memory_ms), "arithmetic_ms", json_positive(arithmetic_ms),
                   "launch_ms", json_positive(launch_ms), "gbps", json_positive(l->gbps), "gflops",
                   json_positive(gflops), "why",
                   explanation(w, bound, ms / w->ms, l, gflops, launches));
}

kw_status roofline_add(db *d, const db_winner *w, gen_template *t, double launches, json_t *entry) {
  arena memory = {0};
  db_limits *l;
  size_t count;
  const db_filter filter = {.device_id = w->problem.device_id, .driver = w->problem.driver};
  const kw_status status = db_all_limits(d, &filter, &memory, &l, &count);
  json_t *limit = json_null();
  if (!status && count && l->gbps > 0 && w->ms > 0 && (w->flops > 0 || w->bytes > 0)) {
    const bool is_f64 = w->flops > 0 && uses_f64(t, &w->problem);
    limit = limit_json(w, l, is_f64 ? l->gflops_f64 : l->gflops, fmax(launches, 1));
  }
  json_object_set_new(entry, "limit", limit);
  arena_free(&memory);
  return status;
}
