#include "tests/support/fake_workers.h"

#include <math.h>

#include "base/memory.h"

enum { MOST_STEPS = 4 * JOB_MOST_ITEMS, MOST_PROBLEMS = 8, ROUNDS = 9 };
static const double build_seconds = 0.1;

// A worker spends `seconds` on an activity. Then it dies, replies, or just goes on.
typedef struct {
  worker_phase phase;
  int item;
  double seconds;
  bool dies, replies, is_from_outside;
  worker_reply reply;
} step;

typedef struct {
  step steps[MOST_STEPS];
  size_t next, count, served;
  double since;
} fake_worker;

fake_engine fake;
static size_t running;
static gen_template template;
static tune_problem problems[MOST_PROBLEMS];

static double clock_now(void) {
  return fake.now;
}

static void add_reply(fake_worker *w, int item, double seconds, const worker_reply *reply) {
  w->steps[w->count++] = (step){PHASE_RUNNING, item, seconds, .replies = true, .reply = *reply};
}

// False if the worker will not get through it.
static bool add_build(fake_worker *w, int item, fake_fault fault) {
  const bool hangs = fault == FAKE_HANGS || fault == FAKE_HANGS_COMPILER || fault == FAKE_IS_PAUSED;
  const worker_phase phase =
      fault == FAKE_FINE || fault == FAKE_CRASHES_COMPILER || fault == FAKE_HANGS_COMPILER
          ? PHASE_BUILDING
          : PHASE_RUNNING;
  w->steps[w->count++] =
      (step){phase, item,
             hangs                    ? INFINITY
             : fault == FAKE_IS_RESET ? 2
                                      : build_seconds,
             .dies = fault != FAKE_FINE,
             .is_from_outside = fault == FAKE_IS_KILLED || fault == FAKE_IS_PAUSED};
  return fault == FAKE_FINE;
}

static void add_result(fake_worker *w, const worker_job *job, size_t item, fake_outcome outcome) {
  worker_reply reply = {
      REPLY_RESULT, item, {outcome.status, {outcome.ms, outcome.jitter}, .detail = "made up"}};
  item_result *result = &reply.result;
  if (outcome.detail) copy_truncated(result->detail, sizeof result->detail, outcome.detail);
  result->disagrees = outcome.status == TRIAL_WRONG;
  if (job->kind == JOB_PROBE) *result = (item_result){.status = TRIAL_SLOW};
  for (; job->kind == JOB_FINALS && result->sample_count < ROUNDS; result->sample_count++)
    result->samples[result->sample_count] =
        outcome.ms * (1 + outcome.jitter * ((double)(result->sample_count % 3) - 1));
  add_reply(
      w, (int)item,
      job->kind == JOB_FINALS ? job->budget_ms / 1e3 / (double)job->count : 5 * outcome.ms / 1e3,
      &reply);
}

static void take_job(void *worker, const worker_job *job) {
  static unsigned char binary[] = "binary";
  fake_worker *w = worker;
  fake_call call = {job->kind, *job->shape ? (int)strtol(job->shape + strlen("n="), NULL, 10) : 0,
                    FAKE_REFERENCE, w->served};
  worker_reply done = {.kind = REPLY_DONE,
                       .output.limits = {1, 1, 1, 1e-6},
                       .output.binary = {1, binary, sizeof binary}};
  w->next = w->count = 0;
  w->since = fake.now;
  w->served += job->count;
  if (job->kind == JOB_REFERENCE) {
    const fake_outcome outcome = fake.behave(call);
    done.output.reference = (reference_costs){outcome.ms, build_seconds, 0.001};
    if (!add_build(w, BLAME_REFERENCE, outcome.fault)) return;
  }
  if (job->kind == JOB_LIMITS && !add_build(w, BLAME_SETUP, fake.limits_fault)) return;
  call.v = FAKE_BATCH;
  if (job->kind == JOB_TRIAL && job->count > 1 && !job->alone &&
      !add_build(w, BLAME_BATCH, fake.behave(call).fault))
    return;
  for (size_t i = 0; i < job->count; i++) {
    call.v = (int)strtol(strchr(job->configs[i], ':') + 1, NULL, 10);
    const fake_outcome outcome = fake.behave(call);
    if (!add_build(w, (int)i, outcome.fault)) return;
    add_result(w, job, i, outcome);
  }
  add_reply(w, BLAME_SETUP, 0, &done);
}

static kw_status start(const char *const *wrapper, void **worker) {
  (void)wrapper;
  fake_worker *w = *worker = must_alloc(1, sizeof *w);
  w->since = fake.now;
  add_reply(w, BLAME_SETUP, 0.01, &(worker_reply){.kind = REPLY_STARTED});
  fake.workers_started++;
  running++;
  return KW_OK;
}

static void take_setup(void *worker, const worker_setup *setup) {
  (void)worker;
  assert_string_equal(setup->files[0].name, "t.lua");
}

static double step_end(const fake_worker *w) {
  return w && w->next < w->count ? w->since + w->steps[w->next].seconds : INFINITY;
}

static bool wait_for(void *const *workers, size_t count, double seconds, bool *ready) {
  double until = fake.now + seconds;
  for (size_t i = 0; i < count; i++) until = fmin(until, step_end(workers[i]));
  fake.now = fmax(fake.now, until);
  for (size_t i = 0; i < count; i++) {
    fake_worker *w = workers[i];
    ready[i] = step_end(w) <= fake.now;
    if (!ready[i] || w->steps[w->next].dies || w->steps[w->next].replies) continue;
    w->since += w->steps[w->next++].seconds;
    ready[i] = false;
  }
  return true;
}

static bool receive(void *worker, arena *memory, worker_reply *reply) {
  (void)memory;
  fake_worker *w = worker;
  if (w->steps[w->next].dies) return false;
  *reply = w->steps[w->next].reply;
  w->since += w->steps[w->next++].seconds;
  return true;
}

static worker_activity activity(void *worker) {
  const fake_worker *w = worker;
  if (w->next == w->count) return (worker_activity){PHASE_WAITING, BLAME_SETUP, w->since};
  return (worker_activity){w->steps[w->next].phase, w->steps[w->next].item, w->since};
}

static bool stop(void *worker, text *cause) {
  const fake_worker *w = worker;
  const bool is_from_outside = w->next < w->count && w->steps[w->next].is_from_outside;
  if (cause) text_add(cause, "a made-up signal");
  free(worker);
  running--;
  return is_from_outside;
}

// A fake worker has nothing to end before it is stopped.
static void kill_worker(void *worker) {
  (void)worker;
}

static void report(void *context, const tune_event *event) {
  (void)context;
  const bool is_search = event->kind >= EVENT_SEARCH_BEGINS && event->kind <= EVENT_SEARCH_ENDS;
  if (event->kind == EVENT_STATUS) return;
  assert_true(fake.event_count < FAKE_MOST_EVENTS);
  fake.events[fake.event_count++] =
      (fake_event){event->kind, is_search ? (size_t)(event->problem - problems) : 0, fake.now};
}

static stop_request wants_stop(void *context) {
  (void)context;
  return fake.now >= fake.stop_now_at    ? STOP_NOW
         : fake.now >= fake.stop_soon_at ? STOP_SOON
                                         : STOP_NEVER;
}

void fake_open(int count, const int *sizes) {
  static const worker_interface interface = {start,   take_setup, take_job, wait_for,
                                             receive, activity,   stop,     kill_worker};
  static const user_data no_data;
  static const temp_folder no_folder;
  fake_close(NULL);
  fake = (fake_engine){.stop_soon_at = INFINITY, .stop_now_at = INFINITY, .device = paper_device()};
  fake.request = (tune_request){.problems = problems,
                                .workers = 2,
                                .seconds = INFINITY,
                                .observer = {report, wants_stop, NULL}};
  fake.request.settings = (worker_settings){&fake.device,
                                            .folder = &no_folder,
                                            .run_limit = USUAL_RUN_SECONDS,
                                            .build_limit = USUAL_BUILD_SECONDS,
                                            .clock = clock_now,
                                            .interface = &interface};
  assert_ok(strategy_named("exhaustive", &fake.request.strategy));
  remove(temporary_path("fake.db"));
  assert_ok(db_open(temporary_path("fake.db"), DB_WRITE, 0, &fake.request.database));
  const char *fields = formatted(
      "params = { param('v', (function() local all = {} for v = 1, %d do all[v] = v - 1 end return "
      "all end)()) },"
      " default = { v = 0 }, source = 'kernel void k(global float *y) { y[0] = ${p.v}; }',"
      " work = function(s) return { bytes = 1000 * s.n } end,"
      " reference = { source = 'kernel void k(global float *y) {}',"
      " launch = function() return { { kernel = 'k', args = { 'y' }, items = { 1 } } } end }",
      count);
  assert_ok(load_code(&template, template_with(fields)));
  for (size_t *added = &fake.request.problem_count; sizes[*added]; ++*added)
    assert_ok(tune_problem_create(&template, &no_data, formatted("n=%d", sizes[*added]),
                                  &fake.device, &problems[*added]));
}

int fake_close(void **state) {
  (void)state;
  for (size_t i = 0; i < fake.request.problem_count; i++) gen_problem_free(&problems[i].at);
  gen_template_close(&template);
  db_close(fake.request.database);
  arena_free(&fake.results.memory);
  template = (gen_template){0};
  fake.request = (tune_request){0};
  return 0;
}

// One transaction for the whole tuning spares the disk a flush for each trial.
kw_status fake_tune(void) {
  arena_free(&fake.results.memory);
  fake.results = (tune_results){0};
  fake.event_count = fake.workers_started = 0;
  fake.now = 0;
  assert_ok(db_begin(fake.request.database));
  const kw_status status = engine_tune(&fake.request, &fake.results);
  assert_ok(db_end(fake.request.database, KW_OK));
  assert_int_equal(running, 0);
  return status;
}

int fake_winner(size_t problem) {
  assert_true(problem < fake.results.count);
  const char *config = fake.results.all[problem].winner.config;
  return config ? (int)strtol(strchr(config, ':') + 1, NULL, 10) : -1;
}

const char *fake_query(const char *sql) {
  return query(temporary_path("fake.db"), sql);
}
