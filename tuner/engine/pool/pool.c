#include "tuner/engine/pool/pool.h"

#include "base/memory.h"
#include "base/os/clock.h"
#include "tuner/engine/pool/blame.h"
#include "tuner/engine/worker/device_lock.h"

_Static_assert((int)MOST_WORKERS <= (int)PROCESS_MOST_WAITED_FOR, "all are waited for at once");

// The time limits are applied, and the caller gets control, at least this often.
static const double step_seconds = 0.1;
// A wait for the device's lock is mentioned once all workers have spent this long in it.
static const double long_wait_seconds = 1;

void pool_open(pool *p, const worker_settings *settings) {
  *p = (pool){.settings = *settings};
  if (!settings->clock) p->settings.clock = os_seconds;
  if (!settings->interface) p->settings.interface = &worker_processes;
}

double pool_now(const pool *p) {
  return p->settings.clock();
}

static void warn(pool *p, bool is_passing) {
  const uint64_t hash = hash_string(0, error_text());
  if (p->warn && !index_get(&p->warned, hash, NULL)) p->warn(p->warn_context, is_passing);
  index_put(&p->warned, hash, 0);
}

static bool stop_worker(const pool *p, pool_slot *slot, text *cause) {
  const bool is_from_outside = slot->worker && p->settings.interface->stop(slot->worker, cause);
  slot->worker = NULL;
  return is_from_outside;
}

static kw_status start_worker(const pool *p, pool_slot *slot) {
  if (slot->worker) return KW_OK;
  *slot = (pool_slot){.job = slot->job};
  return p->settings.interface->start(p->settings.wrapper, &slot->worker);
}

static void set_up(const pool *p, pool_slot *slot) {
  const bundle *files = &p->template->files;
  text device = {0}, lock = {0};
  device_json(p->settings.device, &device);
  device_lock_name(p->settings.device, p->settings.device_index, &lock);
  worker_setup setup = {.device_index = p->settings.device_index,
                        .device_json = text_string(&device),
                        .lock_name = text_string(&lock),
                        .folder = files->folder,
                        .temp_path = text_string(&p->settings.folder->path),
                        .unverified = p->settings.unverified,
                        .file_count = files->count,
                        .data = *p->data};
  for (size_t i = 0; i < files->count; i++) setup.files[i] = files->files[i];
  p->settings.interface->send_setup(slot->worker, &setup);
  slot->is_set_up = true;
  text_free(&device);
  text_free(&lock);
}

// An item whose failure is to be confirmed, or that is to be probed for an endless loop, is sent
// alone.
static job_kind choose_items(pool_slot *slot) {
  const job *j = slot->job;
  slot->sent_count = 0;
  for (size_t i = 0; i < j->count; i++) {
    const job_item *item = &j->items[i];
    if (item->done) continue;
    const bool by_itself = j->kind == JOB_TRIAL && (item->alone || item->cut_off > 0);
    if (by_itself) slot->sent_count = 0;
    slot->sent[slot->sent_count++] = i;
    if (by_itself) return item->cut_off > 0 ? JOB_PROBE : JOB_TRIAL;
  }
  return j->kind;
}

// The checks add small numbers to the data's seed. Hashing keeps the user's seeds 1 and 2 apart.
static uint64_t data_seed(uint64_t seed) {
  text digits = {0};
  text_printf(&digits, "%llu", (unsigned long long)seed);
  const uint64_t hash = hash_string(0, text_string(&digits));
  text_free(&digits);
  return hash;
}

static void send_items(const pool *p, pool_slot *slot) {
  const job *j = slot->job;
  worker_job sent = {.kind = choose_items(slot),
                     .shape = j->shape,
                     .seed = data_seed(p->settings.seed),
                     .cold = p->settings.cold,
                     .alone = j->alone,
                     .is_unaligned = j->is_unaligned,
                     .gaps = j->gaps,
                     .call = j->call,
                     .best_ms = p->best_ms,
                     .reference_ms = p->reference_ms,
                     .budget_ms = j->budget_ms,
                     .batch_ms = j->batch_ms};
  for (; sent.count < slot->sent_count; sent.count++)
    sent.configs[sent.count] = j->items[slot->sent[sent.count]].config;
  slot->served += slot->sent_count;
  p->settings.interface->send_job(slot->worker, &sent);
}

static bool has_work(const job *j) {
  for (size_t i = 0; i < j->count; i++) {
    if (!j->items[i].done) return true;
  }
  return j->count == 0 && !j->has_output;
}

// Sends what is left of the slot's job, or ends the job if nothing is.
static kw_status resume(const pool *p, pool_slot *slot) {
  if (!has_work(slot->job)) {
    slot->job->done = true;
    slot->job = NULL;
    return KW_OK;
  }
  TRY(start_worker(p, slot));
  if (slot->is_set_up) send_items(p, slot);
  return KW_OK;
}

void pool_assign(pool *p, const gen_template *t, const user_data *data, size_t size) {
  pool_stop_workers(p, p->template == t ? size : 0);
  p->template = t;
  p->data = data;
  p->size = size;
  p->best_ms = p->verified_ms = p->reference_ms = 0;
  arena_free(&p->outputs);
}

kw_status pool_start(pool *p) {
  for (size_t i = 0; i < p->size; i++) TRY(start_worker(p, &p->slots[i]));
  return KW_OK;
}

void pool_submit(pool *p, job *j) {
  job **end = &p->waiting;
  while (*end) end = &(*end)->next;
  j->next = NULL;
  *end = j;
}

// Running workers get jobs before any new one is started.
static kw_status dispatch(pool *p) {
  for (int may_start = 0; may_start <= 1; may_start++) {
    for (pool_slot *slot = p->slots; slot < p->slots + p->size && p->waiting; slot++) {
      if (slot->job || (!slot->worker && !may_start)) continue;
      slot->job = p->waiting;
      p->waiting = p->waiting->next;
      TRY(resume(p, slot));
    }
  }
  return KW_OK;
}

// The item that a worker calls `number`, or NULL.
static job_item *sent_item(const pool_slot *slot, size_t number) {
  return slot->job && number < slot->sent_count ? &slot->job->items[slot->sent[number]] : NULL;
}

static kw_status notify(const job *j, const job_item *item) {
  return j->on_item ? j->on_item(j->context, item) : KW_OK;
}

// `exceeded` is the limit that the worker has overrun, or 0 if it has died.
static kw_status replace_worker(pool *p, pool_slot *slot, worker_activity activity,
                                double exceeded) {
  text cause = {0};
  const bool is_from_outside = stop_worker(p, slot, exceeded > 0 ? NULL : &cause);
  if (!slot->job) text_free(&cause);
  if (!slot->job) return KW_OK;
  if (exceeded > 0) {
    text_printf(&cause, "it was still %s after %.3g s; see %s", is_from_outside ? "paused" : "busy",
                exceeded, exceeded == slot->job->most_seconds ? "--time" : "--timeout");
  }
  job_item *item = activity.item < 0 ? NULL : sent_item(slot, (size_t)activity.item);
  const bool was_open = item && !item->done;
  const worker_death death = {activity,
                              pool_now(p) - activity.since,
                              slot->job,
                              item,
                              slot->served == slot->sent_count,
                              exceeded,
                              is_from_outside,
                              text_string(&cause)};
  const kw_status status = blame_death(&p->settings, p->template, &death);
  if (!status && slot->job->kind == JOB_LIMITS && slot->job->has_output) {
    error_set("the device's limits could not be measured, which affects only reports: %s",
              text_string(&cause));
    warn(p, true);
  }
  text_free(&cause);
  if (status) return status;
  if (was_open && item->done) TRY(notify(slot->job, item));
  return resume(p, slot);
}

static kw_status take_result(pool_slot *slot, job_item *item, const item_result *result) {
  item->result = *result;
  slot->job->troubles = 0;
  const result_verdict verdict = blame_result(item);
  slot->is_spent |= verdict == RETRY_IN_FRESH_WORKER;
  if (verdict != RESULT_STANDS) item->result = (item_result){0};
  if (verdict != RESULT_STANDS) return KW_OK;
  job_item_finish(item, item->result.status, item->result.detail);
  return notify(slot->job, item);
}

static kw_status take_reply(pool *p, pool_slot *slot, const worker_reply *reply) {
  job_item *item = sent_item(slot, reply->item);
  const double ms = reply->result.time.ms;
  if (!slot->is_set_up) {
    set_up(p, slot);
    if (slot->job) send_items(p, slot);
  } else if (reply->kind == REPLY_VERIFIED) {
    if (p->verified_ms == 0 || ms < p->verified_ms) p->verified_ms = ms;
  } else if (reply->kind == REPLY_RESULT && item) {
    return take_result(slot, item, &reply->result);
  } else if (reply->kind == REPLY_DONE && slot->job) {
    slot->job->output = reply->output;
    slot->job->has_output = true;
    error_set("%s", reply->output.warning);
    if (*reply->output.warning) warn(p, false);
    if (slot->is_spent) stop_worker(p, slot, NULL);
    return resume(p, slot);
  }
  return KW_OK;
}

static kw_status listen_to(pool *p, pool_slot *slot) {
  const worker_interface *workers = p->settings.interface;
  worker_reply reply;
  if (workers->receive(slot->worker, &p->outputs, &reply)) return take_reply(p, slot, &reply);
  return replace_worker(p, slot, workers->activity(slot->worker), 0);
}

// The clock is read first, so that a pause of the tuner itself is not held against the worker.
static kw_status apply_time_limit(pool *p, pool_slot *slot) {
  const double now = pool_now(p), pace_ms = p->best_ms > 0 ? p->best_ms : p->verified_ms;
  const worker_activity activity = p->settings.interface->activity(slot->worker);
  const double limit = blame_time_limit(&p->settings, slot->job, activity, pace_ms);
  return now > activity.since + limit ? replace_worker(p, slot, activity, limit) : KW_OK;
}

// If none of this pool's workers has the lock, another program does.
static void mention_lock(pool *p) {
  bool is_any_queued = false;
  for (const pool_slot *slot = p->slots; slot < p->slots + p->size; slot++) {
    if (!slot->job || !slot->worker) continue;
    const worker_activity activity = p->settings.interface->activity(slot->worker);
    if (activity.phase != PHASE_QUEUED || pool_now(p) < activity.since + long_wait_seconds) return;
    is_any_queued = true;
  }
  if (!is_any_queued) return;
  error_set("waiting for the device, whose lock another tuner holds");
  warn(p, true);
}

kw_status pool_step(pool *p) {
  TRY(dispatch(p));
  mention_lock(p);
  void *workers[MOST_WORKERS];
  bool ready[MOST_WORKERS];
  const size_t count = p->size;
  for (size_t i = 0; i < count; i++) workers[i] = p->slots[i].worker;
  if (!p->settings.interface->wait(workers, count, step_seconds, ready)) return KW_OK;
  for (size_t i = 0; i < count; i++) {
    pool_slot *slot = &p->slots[i];
    if (ready[i]) {
      TRY(listen_to(p, slot));
    } else if (slot->job && slot->worker) {
      TRY(apply_time_limit(p, slot));
    }
  }
  return KW_OK;
}

// A GPU's driver is slow to let a process go, so all are killed before any is waited for.
static void stop_workers(pool *p, size_t first, bool only_busy) {
  pool_slot *const end = p->slots + MOST_WORKERS;
  for (const pool_slot *slot = p->slots + first; slot < end; slot++) {
    if (slot->worker && (slot->job || !only_busy)) p->settings.interface->kill(slot->worker);
  }
  for (pool_slot *slot = p->slots + first; slot < end; slot++) {
    if (slot->job || !only_busy) stop_worker(p, slot, NULL);
  }
}

void pool_abandon(pool *p) {
  p->waiting = NULL;
  stop_workers(p, 0, true);
  for (size_t i = 0; i < MOST_WORKERS; i++) p->slots[i].job = NULL;
}

void pool_stop_workers(pool *p, size_t keep) {
  stop_workers(p, keep, false);
}

void pool_close(pool *p) {
  pool_stop_workers(p, 0);
  pool_abandon(p);
  index_free(&p->warned);
  arena_free(&p->outputs);
}
