// Both ends are the same program, so a struct is sent as its bytes, followed by whatever it points
// to. One function for each struct serves for both sending and receiving.
#include "tuner/engine/worker/protocol.h"

#include <string.h>

#include "base/memory.h"

enum { MOST_BYTES = 1 << 30 };

typedef struct {
  channel channel;
  arena *memory;  // NULL when sending
  bool failed;
} transfer;

static void transfer_bytes(transfer *t, void *bytes, size_t count) {
  t->failed = t->failed || !(t->memory ? channel_receive(t->channel, bytes, count)
                                       : channel_send(t->channel, bytes, count));
}

// Returns where the elements are on this side, with a zeroed one after those that were received.
static void *transfer_array(transfer *t, const void *elements, size_t count, size_t size) {
  t->failed |= count > MOST_BYTES / size;
  if (t->failed || count == 0) return NULL;
  void *here = t->memory ? must_alloc_in(t->memory, count + 1, size) : (void *)elements;
  transfer_bytes(t, here, count * size);
  return here;
}

// NULL arrives as "".
static void transfer_string(transfer *t, const char **string) {
  size_t length = t->memory || !*string ? 0 : strlen(*string);
  transfer_bytes(t, &length, sizeof length);
  const char *here = transfer_array(t, *string, length, 1);
  if (t->memory) *string = here ? here : "";
}

static bool transfer_setup(transfer *t, worker_setup *s) {
  transfer_bytes(t, s, sizeof *s);
  if (t->memory) s->data.memory = (arena){0};
  transfer_string(t, &s->device_json);
  transfer_string(t, &s->lock_name);
  transfer_string(t, &s->folder);
  transfer_string(t, &s->temp_path);
  for (size_t i = 0; !t->failed && i < s->file_count; i++) {
    transfer_string(t, &s->files[i].name);
    transfer_string(t, &s->files[i].content);
  }
  transfer_string(t, &s->data.shape);
  for (size_t i = 0; !t->failed && i < s->data.count; i++) {
    transfer_string(t, &s->data.arrays[i].argument);
    transfer_string(t, &s->data.arrays[i].path);
  }
  return !t->failed;
}

static bool transfer_job(transfer *t, worker_job *job) {
  transfer_bytes(t, job, sizeof *job);
  transfer_string(t, &job->shape);
  for (size_t i = 0; !t->failed && i < job->count; i++) transfer_string(t, &job->configs[i]);
  return !t->failed;
}

static bool transfer_reply(transfer *t, worker_reply *reply) {
  job_output *out = &reply->output;
  transfer_bytes(t, reply, sizeof *reply);
  out->binary.bytes = transfer_array(t, out->binary.bytes, out->binary.size, 1);
  out->simulation.buffers =
      transfer_array(t, out->simulation.buffers, out->simulation.count, sizeof(simulated_buffer));
  for (size_t i = 0; !t->failed && i < out->simulation.count; i++)
    transfer_string(t, &out->simulation.buffers[i].name);
  return !t->failed;
}

bool send_setup(channel c, const worker_setup *setup) {
  worker_setup copy = *setup;
  return transfer_setup(&(transfer){.channel = c}, &copy);
}

bool receive_setup(channel c, arena *memory, worker_setup *setup) {
  return transfer_setup(&(transfer){.channel = c, .memory = memory}, setup);
}

bool send_job(channel c, const worker_job *job) {
  worker_job copy = *job;
  return transfer_job(&(transfer){.channel = c}, &copy);
}

bool receive_job(channel c, arena *memory, worker_job *job) {
  return transfer_job(&(transfer){.channel = c, .memory = memory}, job);
}

bool send_reply(channel c, const worker_reply *reply) {
  worker_reply copy = *reply;
  return transfer_reply(&(transfer){.channel = c}, &copy);
}

bool receive_reply(channel c, arena *memory, worker_reply *reply) {
  const item_result *result = &reply->result;
  const job_output *out = &reply->output;
  return transfer_reply(&(transfer){.channel = c, .memory = memory}, reply) &&
         reply->kind <= REPLY_DONE && result->status < TRIAL_STATUS_COUNT &&
         result->sample_count <= MOST_ROUNDS && memchr(result->detail, 0, sizeof result->detail) &&
         memchr(out->blindness, 0, sizeof out->blindness) &&
         memchr(out->warning, 0, sizeof out->warning);
}
