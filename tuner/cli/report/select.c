// Which results a report is about.
#include <string.h>

#include "base/memory.h"
#include "base/os/strings.h"
#include "runtime/catalog.h"
#include "tuner/cli/application.h"
#include "tuner/cli/devices.h"
#include "tuner/cli/report/report.h"
#include "tuner/formats/json.h"

typedef struct {
  const char *kernel, *shape, *device, *driver;
  bool only_builtin, device_is_here;
} report_selection;

bool report_names_device(const char *words, const db_problem *p) {
  return find_ignoring_case(must_format("%s %s", p->device, p->driver), words) ||
         (strlen(words) >= 6 && !strncmp(p->device_id, words, strlen(words)));
}

static bool is_selected(const report *r, const report_selection *s, const db_problem *p) {
  const bool on_device =
      !s->device || (s->device_is_here ? !strcmp(p->device_id, r->context->device.id.hex)
                                       : report_names_device(s->device, p));
  return on_device && (!s->driver || find_ignoring_case(p->driver, s->driver)) &&
         (!s->shape || !strcmp(p->shape, s->shape)) && (!s->only_builtin || p->builtin);
}

// A device may be another machine's, and known only from its results.
static kw_status choose_device(report *r, report_selection *s, const db_problem *problems,
                               size_t count) {
  context *c = r->context;
  const kw_status status = devices_choose(s->device, &c->device, &c->device_index);
  s->device_is_here = !status;
  for (size_t i = 0; status && s->device && i < count; i++) {
    if (report_names_device(s->device, &problems[i])) return KW_OK;
  }
  return s->device || !c->database ? status : KW_OK;
}

static kw_status take_shape(report *r, report_selection *s, const char *kernel, const char *shape) {
  context *c = r->context;
  gen_template t = {0};
  text stored = {0};
  kwhet_plan *plan = NULL;
  kw_status status = context_load(c, kernel, &t, NULL);
  if (!status && s->device_is_here) status = application_plan(c, kernel, &t, shape, &plan);
  if (!status) status = gen_shape_infer(&t, shape, NULL, 0, &stored);
  s->shape = must_keep_text(&c->memory, &stored);
  json_object_set_new(r->json, "plan", application_plan_json(plan));
  kwhet_plan_destroy(plan);
  gen_template_close(&t);
  return status;
}

// A plan works without a database, so with `for_plan` an unreadable one is only a warning.
static kw_status open_database(report *r, bool for_plan) {
  const kw_status status = context_open_database(r->context, r->given, DB_READ);
  if (status != KW_DATABASE || !for_plan) return status;
  fprintf(stderr, "kwhet: warning: %s\n", error_text());
  return KW_OK;
}

kw_status report_select(report *r) {
  context *c = r->context;
  const char *kernel = r->given->operand_count ? r->given->operands[0] : NULL;
  const char *shape = option_text(r->given, "--shape");
  report_selection s = {.device = option_text(r->given, "--device"),
                        .driver = option_text(r->given, "--driver"),
                        .only_builtin = kernel && catalog_forced_builtin(kernel)};
  if (shape && !kernel) return FAIL(KW_INVALID, "--shape needs a kernel");
  TRY(open_database(r, shape != NULL));
  r->json = json_pack("{so sn}", "database", json_text(text_string(&c->db_path)), "plan");
  size_t problem_count = 0, winner_count = 0;
  if (c->database)
    TRY(db_problems(c->database, &(db_filter){0}, &c->memory, &r->problems, &problem_count));
  if (s.device || shape) TRY(choose_device(r, &s, r->problems, problem_count));
  if (kernel) TRY(context_stored_name(c, kernel, &s.kernel));
  if (shape) TRY(take_shape(r, &s, kernel, shape));
  const db_filter filter = {.kernel = s.kernel, .count_trials = true};
  if (c->database) TRY(db_winners(c->database, &filter, &c->memory, &r->winners, &winner_count));
  for (const db_problem *p = r->problems; p && p < r->problems + problem_count; p++) {
    if ((!kernel || !strcmp(p->kernel, s.kernel)) && is_selected(r, &s, p))
      r->problems[r->problem_count++] = *p;
  }
  for (size_t i = 0; i < winner_count; i++) {
    if (is_selected(r, &s, &r->winners[i].problem)) r->winners[r->winner_count++] = r->winners[i];
  }
  return KW_OK;
}

const db_winner *report_winner_of(const report *r, const db_problem *p) {
  for (size_t i = 0; i < r->winner_count; i++) {
    if (!db_problem_order(&r->winners[i].problem, p)) return &r->winners[i];
  }
  return NULL;
}

void report_close(report *r) {
  staleness_close(r->checker);
  json_decref(r->json);
}
