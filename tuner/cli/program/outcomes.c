#include "tuner/cli/program/outcomes.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "base/os/signals.h"
#include "tuner/cli/program/profile.h"
#include "tuner/cli/table.h"
#include "tuner/cli/tune/summary.h"
#include "tuner/formats/figures.h"

static const tune_result *result_of(const kind_outcome *o) {
  return o->results.count && o->results.all->winner.config ? o->results.all : NULL;
}

// That of the variant which `kwhet exec` will run.
static double ms_after(const db_winner *w) {
  return captured_winner_gains(w->ms, w->reference_ms) ? w->ms : w->reference_ms;
}

static double saved_seconds(const recorded_program *r, const kind_outcome *all) {
  double saved = 0;
  for (const kind_outcome *o = all; o < all + r->run.kind_count; o++) {
    const tune_result *result = result_of(o);
    if (result && result->winner.reference_ms > 0)
      saved += o->kind->seconds * (1 - ms_after(&result->winner) / result->winner.reference_ms);
  }
  return saved;
}

// Kernels on several queues overlap, so their times can add up to more than the run's.
static double expected_gain(const recorded_program *r, const kind_outcome *all) {
  const double whole = fmax(r->seconds, r->run.kernel_seconds);
  return whole / (whole - saved_seconds(r, all));
}

static const char *remark_on(const tune_result *r) {
  if (r->blindness) return "not searched: its data cannot tell right from wrong";
  if (ms_after(&r->winner) != r->winner.ms || !r->explanation.summary)
    return r->explanation.note_count ? r->explanation.notes[0] : "nothing was clearly faster";
  return r->explanation.summary;
}

static bool has_same_reason(const kind_outcome *a, const kind_outcome *b) {
  return a->reason && b->reason && !strcmp(a->reason, b->reason);
}

// Each reason is printed once, at the first kind that has it.
static void print_reason(const kind_outcome *all, const kind_outcome *end,
                         const kind_outcome *first) {
  text kinds = {0};
  for (const kind_outcome *o = all; o < end; o++) {
    if (!has_same_reason(o, first)) continue;
    if (o < first) return;
    text_printf(&kinds, "%s%s %s", kinds.length ? ", " : "", o->kind->kind.kernel,
                kind_items(o->kind));
  }
  print_safely(must_format("  %s: %s\n", text_string(&kinds), first->reason));
  text_free(&kinds);
}

static void print_reasons(const recorded_program *r, const kind_outcome *all) {
  size_t brief = 0, listed = 0;
  for (const kind_outcome *o = all; o < all + r->run.kind_count; o++) {
    brief += !o->reason && !result_of(o);
    if (!o->reason) continue;
    if (!listed++) puts("\nNot tuned:");
    print_reason(all, all + r->run.kind_count, o);
  }
  if (brief)
    printf("\n%zu kind%s of launch took too little time to be tuned.\n", brief,
           brief > 1 ? "s" : "");
}

void outcomes_print(const recorded_program *r, const kind_outcome *all) {
  table t = {.alignment = "llrrrrl"};
  const kind_outcome *tuned = all;
  while (tuned < all + r->run.kind_count && !result_of(tuned)) tuned++;
  if (tuned == all + r->run.kind_count) {
    print_reasons(r, all);
    return;
  }
  TABLE_ROW(&t, "kernel", "items", "share", "before", "after", "gain", "");
  for (const kind_outcome *o = all; o < all + r->run.kind_count; o++) {
    const tune_result *result = result_of(o);
    if (!result) continue;
    const db_winner *w = &result->winner;
    const char *remark = remark_on(result);
    TABLE_ROW(&t, o->kind->kind.kernel, kind_items(o->kind),
              format_percent(o->kind->seconds / r->run.kernel_seconds), format_ms(w->reference_ms),
              format_ms(ms_after(w)), format_gain(w->reference_ms, ms_after(w)),
              must_format("%.*s", (int)strcspn(remark, "\n"), remark));
  }
  putchar('\n');
  table_print(&t, "");
  print_reasons(r, all);
  const double kernels = r->run.kernel_seconds;
  printf("\nWith `kwhet exec`, expect %s for the kernels together, and %s for the whole run.\n",
         format_gain(kernels, kernels - saved_seconds(r, all)),
         format_gain(expected_gain(r, all), 1));
}

void outcomes_print_json(const context *c, const recorded_program *r, const kind_outcome *all) {
  json_t *kinds = json_array();
  for (const kind_outcome *o = all; o < all + r->run.kind_count; o++) {
    json_t *kind = kind_json(o->kind);
    const char *reason = o->reason || result_of(o) ? o->reason : "it took too little time";
    json_object_set_new(kind, "result", result_of(o) ? summary_json(result_of(o)) : json_null());
    json_object_set_new(kind, "reason", json_text(reason));
    json_array_append_new(kinds, kind);
  }
  json_print(json_pack("{so sb so so sf}", "database", json_text(c->db_path.data), "interrupted",
                       interrupt_count() > 0, "profile", profile_json(r), "kinds", kinds,
                       "expected_gain", expected_gain(r, all)));
}
