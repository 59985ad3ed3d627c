#include "tuner/tune/tuning.h"

#include <math.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "generator/template_space.h"
#include "runtime/catalog.h"
#include "tuner/support/system.h"
#include "tuner/tune/interrupt.h"
#include "tuner/tune/progress.h"

enum { MOST_USEFUL_WORKERS = 12 };

// A guest that takes this share of the winner's time, or less, has earned a match.
static const double challenge = 0.97;

// Every worker has its own copy of the arrays, of the answer, and of a scratch buffer or two.
static size_t count_workers(const tuning *t) {
  const device_info *device = t->pool->device;
  double bytes = device->is_cpu ? 0x1p28 : 0x1p29;  // a driver's own needs
  for (size_t i = 0; i < t->problem->arg_count; i++)
    bytes += 3.0 * (double)t->problem->args[i].bytes;
  double memory = (double)device->memory_bytes;
  if (device->is_cpu)
    memory = fmin(2 * memory, (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE) / 2);
  cpu_set_t cores;
  const int core_count = sched_getaffinity(0, sizeof cores, &cores) ? 1 : CPU_COUNT(&cores);
  const double wanted = t->options->workers
                            ? (double)t->options->workers
                            : fmin(fmin(core_count, MOST_USEFUL_WORKERS), floor(memory / bytes));
  const double variants = t->guest_count ? (double)t->guest_count : t->search.size;
  return (size_t)fmax(1, fmin(wanted, variants > 0 ? variants : wanted));
}

kw_status tuning_wait(tuning *t, job *jobs, size_t count, int interrupts, const char *doing,
                      bool *finished) {
  kw_status status = KW_OK;
  size_t done = 0;
  while (!status && done < count && interrupt_count() < interrupts) {
    progress_show(t, doing);
    status = pool_step(t->pool);
    while (done < count && jobs[done].done) done++;
  }
  *finished = done == count;
  if (!*finished) pool_abandon(t->pool);
  return status;
}

static void open_with(tuning *t, job_op op, const char *shape) {
  job *j = &t->openings[t->opening_count++];
  *j = (job){.op = op, .shape = shape};
  pool_submit(t->pool, j);
}

// The device's limits mean something only beside a template's own account of its work.
static kw_status needs_limits(tuning *t, bool *needs) {
  db_limits *stored;
  size_t count;
  const db_filter here = {.device_id = t->ledger.key.device_id, .driver = t->ledger.key.driver};
  TRY(db_all_limits(t->database, &here, &t->memory, &stored, &count));
  *needs = (count == 0 || t->measures_limits) && (t->problem->flops > 0 || t->problem->bytes > 0);
  return KW_OK;
}

static kw_status store_limits(tuning *t) {
  const job *j = &t->openings[t->opening_count > 1];
  const db_limits limits = {t->ledger.key.device_id,
                            t->ledger.key.driver,
                            NULL,
                            message_number(&j->summary, "gbps"),
                            message_number(&j->summary, "gflops"),
                            message_number(&j->summary, "gflops_f64"),
                            message_number(&j->summary, "launch_ms")};
  return j->op == JOB_LIMITS && limits.gbps > 0 ? db_put_limits(t->database, &limits) : KW_OK;
}

// Meanwhile the other workers get ready, and the reference is run at the tiny shapes of the finals,
// so that a fault there does not show only after the whole search. Those jobs are not waited for.
static kw_status try_reference(tuning *t, bool *finished) {
  const char *relatives[GEN_RELATIVES];
  TRY(gen_shape_relatives(t->template, t->problem->shape, &t->memory, relatives));
  const size_t workers = t->pool->workers;
  bool measures;
  TRY(needs_limits(t, &measures));
  t->openings = must_alloc(workers + 3, sizeof(job));
  open_with(t, JOB_REFERENCE, t->problem->shape);
  if (measures) open_with(t, JOB_LIMITS, "");
  for (size_t i = 1; i < workers; i++) open_with(t, JOB_TRIAL, t->problem->shape);
  if (!t->guest_count) open_with(t, JOB_CHECK, relatives[GEN_ONES]);
  if (!t->guest_count) open_with(t, JOB_CHECK, relatives[GEN_PRIMES]);
  TRY(tuning_wait(t, t->openings, 1, 1, "running the reference", finished));
  const message *costs = &t->openings->summary;
  t->reference_ms = message_number(costs, "ms");
  t->build_seconds = message_number(costs, "build_seconds");
  t->verify_seconds = message_number(costs, "verify_seconds");
  return KW_OK;
}

static bool has_challenger(const tuning *t) {
  for (const ledger_entry *e = t->ledger.entries; e < t->ledger.entries + t->ledger.count; e++) {
    if (!e->stored && ledger_passed(e) && e->time.ms < challenge * t->previous_ms) return true;
  }
  return false;
}

kw_status tuning_run(tuning *t) {
  pool *p = t->pool;
  t->started = now();
  t->winner = NO_ENTRY;
  t->ledger = (ledger){.database = t->database,
                       .key = catalog_key(t->template, t->problem, p->device),
                       .template = t->template,
                       .conditions = p->conditions,
                       .run_limit = p->run_limit,
                       .build_limit = p->build_limit};
  TRY(template_space_create(t->template, t->problem->shape, &t->space));
  TRY(search_start(&t->search, &t->space, t->options->strategy, p->seed));
  search_keep_shard(&t->search, t->options->shard, t->options->shards);
  p->workers = count_workers(t);
  p->best_ms = p->verified_ms = 0;
  pool_shrink(p, p->workers);
  TRY(pool_start(p));
  const bool is_fresh = t->options->fresh && !t->guest_count;
  TRY(ledger_open(&t->ledger, t->problem, is_fresh ? t->trials_since : ""));
  TRY(tuning_prepare(t));
  bool ready;
  TRY(try_reference(t, &ready));
  if (!ready) return KW_OK;
  TRY(tuning_explore(t));
  if (t->guest_count && !has_challenger(t)) return KW_OK;
  TRY(tuning_finals(t));
  TRY(store_limits(t));
  return t->winner == NO_ENTRY ? KW_OK : tuning_store_shortcuts(t);
}

void tuning_close(tuning *t) {
  pool_abandon(t->pool);
  for (size_t i = 0; i < t->opening_count; i++) text_free(&t->openings[i].summary.bytes);
  free(t->openings);
  ledger_close(&t->ledger);
  search_free(&t->search);
  space_free(&t->space);
  arena_free(&t->memory);
}

bool tuning_confirms_reference(const tuning *t) {
  if (t->pool->data->has_answers) return true;
  for (const ledger_entry *e = t->ledger.entries; e < t->ledger.entries + t->ledger.count; e++) {
    if (ledger_passed(e) && strcmp(e->variant.hex, t->ledger.reference.hex) != 0) return true;
  }
  return false;
}

db_winner tuning_figures(const tuning *t, size_t entry) {
  const ledger_entry *e = entry == NO_ENTRY ? NULL : &t->ledger.entries[entry];
  return (db_winner){
      .problem = t->ledger.key,
      .variant = e ? e->variant.hex : NULL,
      .config = e ? e->config : NULL,
      .conditions = t->ledger.conditions,
      .ms = t->time.ms,
      .spread = t->time.spread,
      .default_ms = t->default_ms,
      .reference_ms = t->reference_ms,
      .flops = t->problem->flops,
      .bytes = t->problem->bytes,
      .edition = t->ledger.edition.hex,
  };
}
