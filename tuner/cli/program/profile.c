#include "tuner/cli/program/profile.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "tuner/cli/table.h"
#include "tuner/formats/figures.h"

enum { MOST_ROWS = 20 };
// Where kernels take less than this share of a run, making them twice as fast is hardly noticed.
static const double least_kernel_share = 0.25;

// All kinds of launch of one kernel.
typedef struct {
  const capture_kind *first;
  uint64_t launches;
  double seconds;
} kernel_total;

static int longest_first(const void *a, const void *b) {
  const double x = ((const kernel_total *)a)->seconds, y = ((const kernel_total *)b)->seconds;
  return (x < y) - (x > y);
}

static kernel_total *add_up(const captured_run *run, size_t *count) {
  kernel_total *all = must_alloc(run->kind_count + 1, sizeof *all);
  *count = 0;
  for (const captured_kind *k = run->kinds; k < run->kinds + run->kind_count; k++) {
    kernel_total *t = all;
    while (t->first &&
           (t->first->program != k->kind.program || strcmp(t->first->kernel, k->kind.kernel) != 0))
      t++;
    *count += !t->first;
    *t = (kernel_total){&k->kind, t->launches + k->kind.launches, t->seconds + k->seconds};
  }
  qsort(all, *count, sizeof *all, longest_first);
  return all;
}

const char *kind_items(const captured_kind *k) {
  const char *items = "-";
  for (size_t d = 0; d < k->kind.geometry.rank; d++)
    items = must_format("%s%s%" PRIu64, d ? items : "", d ? "x" : "", k->kind.geometry.items[d]);
  return items;
}

json_t *kind_json(const captured_kind *k) {
  json_t *items = json_array();
  for (size_t d = 0; d < k->kind.geometry.rank; d++)
    json_array_append_new(items, json_integer((json_int_t)k->kind.geometry.items[d]));
  return json_pack("{so so sI sf}", "kernel", json_text(k->kind.kernel), "items", items, "launches",
                   (json_int_t)k->kind.launches, "seconds", k->seconds);
}

static double other_seconds(const recorded_program *r) {
  return fmax(0,
              r->seconds - r->run.kernel_seconds - r->run.transfer_seconds - r->run.build_seconds);
}

// What takes most of the time: "kernels" unless "transfers" or the "host" leave them too little to
// matter. Builds are left out, since a driver's cache spares later runs most of them.
static const char *dominant_cost(const recorded_program *r) {
  const double transfers = r->run.transfer_seconds, other = other_seconds(r);
  if (r->run.kernel_seconds >= least_kernel_share * (r->run.kernel_seconds + transfers + other))
    return "kernels";
  return transfers > other ? "transfers" : "host";
}

void profile_print(const recorded_program *r) {
  size_t count;
  kernel_total *all = add_up(&r->run, &count);
  table t = {.alignment = "lrrr"};
  for (size_t i = MOST_ROWS; count > MOST_ROWS + 1 && i + 1 < count; i++) {
    all[MOST_ROWS].launches += all[i + 1].launches;
    all[MOST_ROWS].seconds += all[i + 1].seconds;
  }
  TABLE_ROW(&t, "kernel", "launches", "device time", "share");
  for (size_t i = 0; i < count && i <= MOST_ROWS; i++) {
    const bool is_rest = i == MOST_ROWS && count > MOST_ROWS + 1;
    TABLE_ROW(&t, is_rest ? must_format("%zu others", count - MOST_ROWS) : all[i].first->kernel,
              must_format("%" PRIu64, all[i].launches), format_ms(1e3 * all[i].seconds),
              format_percent(all[i].seconds / r->run.kernel_seconds));
  }
  free(all);
  table_print(&t, "");
  printf("\nOf the run's %s, kernels took %s, transfers %s and builds %s.\n",
         format_ms(1e3 * r->seconds), format_ms(1e3 * r->run.kernel_seconds),
         format_ms(1e3 * r->run.transfer_seconds), format_ms(1e3 * r->run.build_seconds));
  if (r->run.unrecorded)
    printf("Another %" PRIu64 " launches were of too many kinds to count.\n", r->run.unrecorded);
  const char *cost = dominant_cost(r);
  if (strcmp(cost, "kernels") != 0) {
    printf("Most of the time goes to %s, so tuning will not help much.\n",
           strcmp(cost, "host") ? cost : "the host's own work and waits");
  }
  putchar('\n');
  fflush(stdout);
}

json_t *profile_json(const recorded_program *r) {
  size_t count;
  kernel_total *all = add_up(&r->run, &count);
  json_t *kernels = json_array();
  for (const kernel_total *t = all; t < all + count; t++) {
    json_array_append_new(kernels,
                          json_pack("{so sI sf}", "kernel", json_text(t->first->kernel), "launches",
                                    (json_int_t)t->launches, "seconds", t->seconds));
  }
  free(all);
  return json_pack("{si sf sf sf sf so so}", "exit_status", r->status, "seconds", r->seconds,
                   "kernel_seconds", r->run.kernel_seconds, "transfer_seconds",
                   r->run.transfer_seconds, "build_seconds", r->run.build_seconds, "dominated_by",
                   json_text(dominant_cost(r)), "kernels", kernels);
}
