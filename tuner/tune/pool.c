#include "tuner/tune/pool.h"

#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tuner/support/system.h"
#include "tuner/tune/blame.h"

enum { STEP_MS = 100, DEVICE_UUID_KHR = 0x106a };

// Names the piece of hardware. All CPU devices are the same piece; two cards of a model are not.
static void add_lock_stem(const pool *p, message *m) {
  unsigned char uuid[16] = {(unsigned char)p->device_index};
  clGetDeviceInfo(p->device->handle, DEVICE_UUID_KHR, sizeof uuid, uuid, NULL);
  const hash_name card =
      hash_to_name(hash_bytes(hash_string(0, p->device->name), uuid, sizeof uuid));
  char stem[64];
  snprintf(stem, sizeof stem, "/tmp/kwhet-%s", p->device->is_cpu ? "cpu" : card.hex);
  message_add(m, "lock", stem);
}

static void greet(const pool *p, pool_slot *slot) {
  const bundle *files = &p->template->files;
  message m = {0};
  text facts = {0};
  device_json(p->device, &facts);
  message_add(&m, "facts", text_string(&facts));
  text_free(&facts);
  text_add_bytes(&m.bytes, text_string(&p->data->files.bytes), p->data->files.bytes.length);
  message_add_number(&m, "device", (double)p->device_index);
  add_lock_stem(p, &m);
  message_add(&m, "folder", files->folder);
  for (size_t i = 0; i < files->count; i++) {
    message_add(&m, "name", files->files[i].name);
    message_add(&m, "content", files->files[i].content);
  }
  message_send(slot->process.socket, &m);
  slot->greeted = true;
}

// An item under suspicion, or waiting to be probed, goes by itself.
static job_op choose_items(pool_slot *slot) {
  const job *j = slot->job;
  slot->sent_count = 0;
  for (size_t i = 0; i < j->count; i++) {
    const job_item *item = &j->items[i];
    if (item->done) continue;
    const bool by_itself = j->op == JOB_TRIAL && (item->suspect || item->cut_off > 0);
    if (by_itself) slot->sent_count = 0;
    slot->sent[slot->sent_count++] = i;
    if (by_itself) return item->cut_off > 0 ? JOB_PROBE : JOB_TRIAL;
  }
  return j->op;
}

// A failure to send shows as the worker's death at the next step.
static void send_job(const pool *p, pool_slot *slot) {
  const job *j = slot->job;
  message m = {0};
  char seed[24];
  snprintf(seed, sizeof seed, "%" PRIu64, p->seed);
  message_add_number(&m, "op", choose_items(slot));
  message_add(&m, "shape", j->shape);
  message_add(&m, "seed", seed);
  message_add_number(&m, "cold", p->cold);
  message_add_number(&m, "alone", j->alone);
  message_add_number(&m, "best_ms", p->best_ms);
  message_add_number(&m, "budget_ms", j->budget_ms);
  for (size_t i = 0; i < slot->sent_count; i++)
    message_add(&m, "config", j->items[slot->sent[i]].config);
  slot->served += slot->sent_count;
  message_send(slot->process.socket, &m);
}

static kw_status start_worker(const pool *p, pool_slot *slot) {
  if (slot->process.pid) return KW_OK;
  *slot = (pool_slot){.job = slot->job};
  return process_start(&slot->process, p->wrapper);
}

static bool has_work(const job *j) {
  for (size_t i = 0; i < j->count; i++) {
    if (!j->items[i].done) return true;
  }
  return j->count == 0 && j->summary.bytes.length == 0;
}

// Sends what is left of the slot's job, or ends the job if nothing is.
static kw_status resume(const pool *p, pool_slot *slot) {
  if (!has_work(slot->job)) {
    slot->job->done = true;
    slot->job = NULL;
    return KW_OK;
  }
  TRY(start_worker(p, slot));
  if (slot->greeted) send_job(p, slot);
  return KW_OK;
}

void pool_assign(pool *p, const gen_template *t, const supplies *data) {
  if (p->template == t) return;
  pool_shrink(p, 0);
  p->template = t;
  p->data = data;
  snprintf(p->conditions, sizeof p->conditions, "%s,%s%s", p->cold ? "cold" : "warm",
           data->timed ? "given:" : "generated", data->timed ? hash_to_name(data->timed).hex : "");
}

kw_status pool_start(pool *p) {
  for (size_t i = 0; i < p->workers; i++) TRY(start_worker(p, &p->slots[i]));
  return KW_OK;
}

void pool_submit(pool *p, job *j) {
  job **end = &p->waiting;
  while (*end) end = &(*end)->next;
  j->next = NULL;
  *end = j;
}

static kw_status dispatch(pool *p) {
  for (int needs_life = 1; needs_life >= 0; needs_life--) {
    for (pool_slot *slot = p->slots; slot < p->slots + p->workers && p->waiting; slot++) {
      if (slot->job || (needs_life && !slot->process.pid)) continue;
      slot->job = p->waiting;
      p->waiting = p->waiting->next;
      TRY(resume(p, slot));
    }
  }
  return KW_OK;
}

static kw_status report(pool *p, const job *j, const job_item *item) {
  return item && item->done && j->op == JOB_TRIAL ? p->on_trial(p->context, item) : KW_OK;
}

static kw_status take_result(pool *p, pool_slot *slot, const message *m) {
  const double number = message_number(m, "item"), status = message_number(m, "status");
  if (!(number >= 0 && number < (double)slot->sent_count && status >= 0 &&
        status < TRIAL_STATUS_COUNT)) {
    return KW_OK;
  }
  job_item *item = &slot->job->items[slot->sent[(size_t)number]];
  item->time = (timing){message_number(m, "ms"), message_number(m, "spread")};
  item->disagrees = message_number(m, "disagrees") != 0;
  item->elsewhere = message_number(m, "elsewhere") != 0;
  item->sample_count = 0;
  for (const char *sample; item->sample_count < MOST_ROUNDS &&
                           (sample = message_nth(m, "sample", item->sample_count));) {
    item->samples[item->sample_count++] = strtod(sample, NULL);
  }
  job_item_finish(item, (trial_status)status, message_text(m, "detail"));
  return report(p, slot->job, item);
}

static kw_status bury(pool *p, pool_slot *slot, double exceeded) {
  job_item *blamed = NULL;
  TRY(blame_death(p, slot, exceeded, &blamed));
  if (!slot->job) return KW_OK;
  TRY(report(p, slot->job, blamed));
  return resume(p, slot);
}

static kw_status listen_to(pool *p, pool_slot *slot) {
  message m = {0};
  kw_status status = KW_OK;
  if (!message_receive(slot->process.socket, &m)) {
    status = bury(p, slot, 0);
  } else if (!slot->greeted) {
    greet(p, slot);
    if (slot->job) send_job(p, slot);
  } else if (slot->job && !strcmp(message_text(&m, "reply"), "result")) {
    status = take_result(p, slot, &m);
  } else if (!strcmp(message_text(&m, "reply"), "verified")) {
    const double ms = message_number(&m, "ms");
    if (p->verified_ms == 0 || ms < p->verified_ms) p->verified_ms = ms;
  } else if (slot->job) {
    text_free(&slot->job->summary.bytes);
    slot->job->summary = m;
    m = (message){0};
    status = resume(p, slot);
  }
  text_free(&m.bytes);
  return status;
}

kw_status pool_step(pool *p) {
  TRY(dispatch(p));
  struct pollfd watched[MOST_WORKERS];
  for (size_t i = 0; i < p->workers; i++) {
    watched[i] =
        (struct pollfd){p->slots[i].process.pid ? p->slots[i].process.socket : -1, POLLIN, 0};
  }
  if (poll(watched, p->workers, STEP_MS) < 0) return KW_OK;
  for (size_t i = 0; i < p->workers; i++) {
    pool_slot *slot = &p->slots[i];
    if (watched[i].revents) {
      TRY(listen_to(p, slot));
    } else if (slot->job && slot->process.pid) {
      const double exceeded = blame_overrun(p, slot);
      if (exceeded > 0) TRY(bury(p, slot, exceeded));
    }
  }
  return KW_OK;
}

void pool_abandon(pool *p) {
  p->waiting = NULL;
  for (pool_slot *slot = p->slots; slot < p->slots + MOST_WORKERS; slot++) {
    if (slot->job) process_stop(&slot->process, NULL);
    slot->job = NULL;
  }
}

void pool_shrink(pool *p, size_t keep) {
  for (size_t i = keep; i < MOST_WORKERS; i++) process_stop(&p->slots[i].process, NULL);
}
