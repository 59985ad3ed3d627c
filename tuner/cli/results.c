#include "tuner/cli/results.h"

#include <math.h>
#include <string.h>

#include "base/hash.h"
#include "base/memory.h"
#include "tuner/cli/table.h"
#include "tuner/formats/figures.h"

// Above this share of the device's limit, the possible gain is too small to mention.
static const double close_share = 0.9;

json_t *json_problem(const db_problem *p) {
  return json_pack("{so so so so sb so so}", "device", json_text(p->device), "device_id",
                   json_text(p->device_id), "driver", json_text(p->driver), "kernel",
                   json_text(p->kernel), "builtin", p->builtin, "shape", json_text(p->shape),
                   "shape_json", json_parsed(p->shape_json));
}

json_t *json_winner(const db_winner *w) {
  json_t *object = json_problem(&w->problem);
  json_object_update_new(
      object,
      json_pack("{so so so so so so so so so so so}", "config", json_parsed(w->config), "variant",
                json_text(w->variant), "conditions", json_text(w->conditions), "ms",
                json_positive(w->ms), "spread", w->ms > 0 ? json_real(w->spread) : json_null(),
                "default_ms", json_positive(w->default_ms), "reference_ms",
                json_positive(w->reference_ms), "gflops", json_positive(w->flops / w->ms / 1e6),
                "gbps", json_positive(w->bytes / w->ms / 1e6), "trials",
                json_count((double)w->trials), "failed", json_count((double)w->failures)));
  json_object_set_new(object, "reach", w->reach && *w->reach ? json_parsed(w->reach) : json_null());
  if (w->tuned_at) json_object_set_new(object, "tuned_at", json_text(w->tuned_at));
  return object;
}

static void explain(const roofline *r, const db_winner *w, text *words) {
  const char *verb = r->bound == BOUND_OTHER ? "is the nearest" : "bounds it";
  if (r->bound == BOUND_OTHER) text_add(words, "None of the device's limits bounds it. ");
  const bool is_plural = r->launches > 1;
  if (r->nearest == BOUND_LAUNCH) {
    text_printf(words, "Launch cost %s: %.0f launch%s of %s take%s %.0f%% of its time.", verb,
                r->launches, is_plural ? "es" : "", format_ms(r->launch_ms / r->launches),
                is_plural ? "" : "s", 100 * fmin(r->share, 1));
  } else if (r->nearest == BOUND_MEMORY) {
    text_printf(words, "Memory %s: it moves %s GB/s, %.0f%% of the device's %s.", verb,
                format_rate(w->bytes, w->ms), 100 * r->share, format_rate(r->gbps, 1e-6));
    if (r->share > ROOFLINE_EXCEEDED) text_add(words, " Much of its data must stay in the caches.");
  } else {
    text_printf(words, "Arithmetic %s: it does %s GFLOP/s, %.0f%% of the device's %s.", verb,
                format_rate(w->flops, w->ms), 100 * r->share, format_rate(r->gflops, 1e-6));
    if (r->share > ROOFLINE_EXCEEDED)
      text_add(words, " It uses faster units than multiply-adds, or fewer operations.");
  }
  if (r->bound == BOUND_OTHER && !(w->flops > 0)) {
    text_add(words, " Its template's work has no flops, so arithmetic may be what bounds it.");
  } else if (r->share < close_share) {
    text_printf(words, " At most %s is left to gain.", format_gain(1, r->share));
  }
}

json_t *json_roofline(const roofline *r, const db_winner *winner) {
  static const char *const bounds[] = {[BOUND_LAUNCH] = "launch",
                                       [BOUND_MEMORY] = "memory",
                                       [BOUND_ARITHMETIC] = "arithmetic",
                                       [BOUND_OTHER] = "other"};
  if (r->bound == BOUND_UNKNOWN) return json_null();
  text why = {0};
  explain(r, winner, &why);
  json_t *limit =
      json_pack("{ss so so so so so so so so}", "bound", bounds[r->bound], "share",
                json_positive(r->share), "ms", json_positive(r->ms), "memory_ms",
                json_positive(r->memory_ms), "arithmetic_ms", json_positive(r->arithmetic_ms),
                "launch_ms", json_positive(r->launch_ms), "gbps", json_positive(r->gbps), "gflops",
                json_positive(r->gflops), "why", json_text(text_string(&why)));
  text_free(&why);
  return limit;
}

// A number is ignored only where it starts a word, so the 17 of "file.cl:17" is hashed. A shape at
// the start, as in "at n=5: ", is ignored too.
uint64_t cause_of(const char *detail) {
  static const char *const words[] = {"nan", "inf"};
  const char *after_shape = strncmp(detail, "at ", 3) ? NULL : strstr(detail, ": ");
  char kept[256];
  size_t count = 0;
  for (const char *at = after_shape ? after_shape + 2 : detail;
       *at && *at != '\n' && count < sizeof kept;) {
    const bool may_start = count == 0 || strchr(" [(=", at[-1]);
    size_t length = may_start && strchr("-0123456789", *at) ? strspn(at, "+-.0123456789e") : 0;
    for (size_t i = 0; may_start && i < COUNT_OF(words); i++)
      length += strncmp(at + length, words[i], 3) ? 0 : 3;
    if (length == 0) kept[count++] = *at;
    at += length ? length : 1;
  }
  return hash_bytes(0, kept, count);
}

json_t *json_explanation(const gen_explanation *e) {
  if (!e->summary) return json_null();
  json_t *notes = json_array();
  for (size_t i = 0; i < e->note_count; i++) json_array_append_new(notes, json_text(e->notes[i]));
  return json_pack("{so sb so}", "summary", json_text(e->summary), "reorders", e->reorders, "notes",
                   notes);
}

void explanation_print(const json_t *explanation, const char *label, const char *note_label) {
  const json_t *notes = json_object_get(explanation, "notes");
  const bool reorders = json_is_true(json_object_get(explanation, "reorders"));
  if (!json_is_object(explanation)) return;
  print_safely(must_format("%s%s; %s\n", label, json_text_at(explanation, "summary"),
                           reorders ? "it reorders sums" : "sums keep their order"));
  for (size_t i = 0; i < json_array_size(notes); i++)
    print_safely(must_format("%s%s\n", note_label, json_string_value(json_array_get(notes, i))));
}
