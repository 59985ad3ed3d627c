#include "runtime/layer/serve/server.h"

#include <stdio.h>

#include "base/hash_index.h"
#include "base/os/system.h"
#include "runtime/arguments.h"
#include "runtime/layer/serve/events.h"
#include "runtime/layer/serve/match.h"
#include "runtime/layer/serve/user_events.h"
#include "runtime/layer/serve/verify.h"
#include "runtime/layer/serve/winners.h"
#include "runtime/log.h"

// A program whose sizes keep changing would otherwise fill the terminal.
enum { MOST_LINES = 1000 };

static bool logs, verifies;

// Each line is printed once.
static void say(const layer_kernel *kernel, const capture_geometry *g, const char *verdict,
                const char *detail) {
  static mutex lock = MUTEX_UNLOCKED;
  static hash_index said;
  text line = {0};
  text_printf(&line, "%s ", kernel->name);
  for (size_t d = 0; d < g->rank; d++) text_printf(&line, "%s%" PRIu64, d ? "x" : "", g->items[d]);
  text_printf(&line, ": %s", verdict);
  text_add_printable(&line, detail);
  const uint64_t hash = hash_string(0, text_string(&line));
  mutex_lock(&lock);
  if (said.count < MOST_LINES && !index_get(&said, hash, NULL) && index_try_put(&said, hash, 0))
    log_print("%s", text_string(&line));
  mutex_unlock(&lock);
  text_free(&line);
}

static const char *why_unknown(const layer_kernel *kernel) {
  if (winners_get()->trouble) return winners_get()->trouble;
  if (kernel_uses_svm(kernel)) return "it may use shared virtual memory";
  if (!kernel->build) return "it was not built from one source";
  if (kernel->build->obstacle == CAPTURE_UNCLEAR_HEADERS) return "its headers cannot be told";
  if (!offers_program_of(kernel->build)) return "it is from a binary whose source was never seen";
  return NULL;
}

// Verifying runs on copies, which would hide overlapping arrays, so the arguments are checked
// first.
static const char *why_unverified(offer *o, const layer_kernel *kernel, const launch_call *call,
                                  const capture_geometry *g, const kwhet_arg *args) {
  if (!verifies || o->is_verified) return NULL;
  if (arguments_check(&o->problem, o->problem.arg_count, args, NULL)) return error_text();
  if (user_events_are_open()) {
    say(kernel, g, "NOT verified, so the winner is not used: ", "a user event is open");
    return "it is not verified";
  }
  o->is_verified = verify_offer(o, kernel, call, args);
  say(kernel, g,
      o->is_verified ? "verified: " : "NOT verified, so the winner is not used: ", error_text());
  if (!o->is_verified) offer_withdraw(o);
  return o->is_verified ? NULL : o->reason;
}

// Calls that share scratch memory wait for each other, which could deadlock while a user event is
// open, so each then gets its own. The lock makes that test and the enqueueing one step.
static bool enqueue_winner(const offer *o, const kwhet_arg *args, const launch_call *call) {
  static mutex lock = MUTEX_UNLOCKED;
  if (!o->plan->chosen->variant.scratch_count) return events_enqueue(o->plan, args, call, false);
  mutex_lock(&lock);
  const bool is_enqueued = events_enqueue(o->plan, args, call, user_events_are_open());
  mutex_unlock(&lock);
  return is_enqueued;
}

// NULL if the winner has been enqueued, and otherwise why not.
static const char *try_offer(const offer_list *list, offer *o, const layer_kernel *kernel,
                             const launch_call *call, const capture_geometry *g) {
  kwhet_arg args[GEN_MOST_ARGS];
  if (!offer_load(list, o, kernel->build)) return o->reason;
  const char *why = match_launch(o, kernel, call->kernel, g, args);
  if (why) return why;
  if (!offer_prepare(list, o, kernel->build)) return o->reason;
  why = why_unverified(o, kernel, call, g, args);
  if (why) return why;
  if (!enqueue_winner(o, args, call)) return error_text();
  if (logs) say(kernel, g, "the winner, ", o->plan->chosen->variant.config);
  return NULL;
}

static const char *try_offers(layer_kernel *kernel, const launch_call *call,
                              const capture_geometry *g, bool *has_verdict) {
  const char *why = logs ? why_unknown(kernel) : kernel_uses_svm(kernel) ? "" : NULL;
  if (why) return why;
  cl_device_id device = device_of_queue(call->queue);
  offer_list *list = device ? offers_for(kernel, call->kernel, device) : NULL;
  if (!list || !list->count)
    return "it has no winner for this source, these headers and options, and this device and "
           "driver";
  const unsigned tag = capture_geometry_tag(g);
  why = "it was tuned at other sizes or global offsets";
  for (offer *o = list->all; why && o < list->all + list->count; o++) {
    if (o->geometry_tag != tag) continue;
    why = try_offer(list, o, kernel, call, g);
    *has_verdict |= o->state == OFFER_WITHDRAWN;
  }
  return why;
}

serving server_try(const launch_call *call) {
  layer_kernel *kernel = kernel_find(call->kernel);
  capture_geometry geometry;
  bool has_verdict = false;
  if (!kernel || !geometry_of(call, &geometry)) return SERVED_NOTHING;
  const char *why = try_offers(kernel, call, &geometry, &has_verdict);
  if (!why) return SERVED_WINNER;
  if (logs) say(kernel, &geometry, "its own kernel, since ", why);
  return has_verdict ? SERVED_VERDICT : SERVED_NOTHING;
}

static cl_int CL_API_CALL serve_launch(cl_command_queue queue, cl_kernel handle, cl_uint rank,
                                       const size_t *offset, const size_t *items,
                                       const size_t *group, EVENT_PARAMETERS) {
  const launch_call call = {queue, handle, rank, offset, items, group, EVENT_ARGUMENTS};
  return server_try(&call) == SERVED_WINNER ? CL_SUCCESS : launch_as_given(&call);
}

static bool follows_programs(void) {
  return logs || winners_get()->count > 0;
}

static bool follows_kernel(const layer_build *build, const char *name) {
  char prefix[2 * CAPTURE_NAME_BYTES];
  snprintf(prefix, sizeof prefix, CAPTURED_KERNEL, name, offers_program_of(build));
  return logs || (offers_program_of(build) && winners_next(winners_get(), prefix, &(size_t){0}));
}

static cl_int hide_references(cl_int code, const void *object, bool is_count, cl_uint *value) {
  const cl_uint own = code == CL_SUCCESS && is_count && value ? offers_references_to(object) : 0;
  if (own && *value > own) *value -= own;
  return code;
}

static cl_int CL_API_CALL get_context_info(cl_context context, cl_context_info what, size_t size,
                                           void *value, size_t *length) {
  return hide_references(below.clGetContextInfo(context, what, size, value, length), context,
                         what == CL_CONTEXT_REFERENCE_COUNT, value);
}

static cl_int CL_API_CALL get_queue_info(cl_command_queue queue, cl_command_queue_info what,
                                         size_t size, void *value, size_t *length) {
  return hide_references(below.clGetCommandQueueInfo(queue, what, size, value, length), queue,
                         what == CL_QUEUE_REFERENCE_COUNT, value);
}

static bool is_set(const char *variable) {
  const char *value = system_trusted_variable(variable);
  return value && *value;
}

void server_install(cl_icd_dispatch *table) {
  static const layer_mode mode = {follows_programs, follows_kernel, .build_ends = offers_drop};
  logs = log_is_on();
  verifies = is_set(LAYER_VERIFIES);
  programs_install(table, &mode);
  kernels_install(table, &mode);
  events_install(table);
  user_events_install(table);
  table->clGetContextInfo = get_context_info;
  table->clGetCommandQueueInfo = get_queue_info;
  table->clEnqueueNDRangeKernel = serve_launch;
}
