#include "runtime/layer/background.h"

#include "base/os/clock.h"
#include "base/os/mutex.h"
#include "runtime/command.h"
#include "runtime/layer/record/files.h"
#include "runtime/layer/record/objects.h"
#include "runtime/layer/record/recorder.h"
#include "runtime/layer/record/timings.h"
#include "runtime/layer/serve/offers.h"
#include "runtime/layer/serve/server.h"
#include "runtime/layer/serve/winners.h"
#include "runtime/log.h"

// The helper answers within milliseconds, unless the machine is overloaded.
static const double most_start_seconds = 10;
// A launch looks for the helper's news if this long has passed since another did.
static const double listen_seconds = 0.2;

static mutex listening = MUTEX_UNLOCKED;  // guards the helper and its reply
static helper tuner;
static tuning_reply reply;
static atomic_bool is_tuning;
static _Atomic double next_listen;
static cl_api_clGetCommandQueueInfo server_queue_info;

static void take_reply(void) {
  const kw_status status = command_receive(&tuner, &reply);
  if (!status && reply.news == TUNING_HAS_NEWS) {
    log_line("%s", reply.text);
    if (!reply.status) winners_reload();
  } else if (status || reply.news == TUNING_ENDED) {
    log_line("the tuning in the background has ended: %s", status ? error_text() : reply.text);
    is_tuning = false;
  }
}

// After the end, the helper stays until the program ends: it removes the recording then, which
// launches in flight may still be writing to.
static void listen(void) {
  const double now = os_seconds();
  double due = next_listen;
  if (now < due || !atomic_compare_exchange_strong(&next_listen, &due, now + listen_seconds))
    return;
  mutex_lock(&listening);
  while (is_tuning && channel_wait(tuner.channel, 0)) take_reply();
  mutex_unlock(&listening);
}

static cl_int CL_API_CALL serve_or_record(cl_command_queue queue, cl_kernel handle, cl_uint rank,
                                          const size_t *offset, const size_t *items,
                                          const size_t *group, EVENT_PARAMETERS) {
  const launch_call call = {queue, handle, rank, offset, items, group, EVENT_ARGUMENTS};
  if (is_tuning) listen();
  const serving served = server_try(&call);
  if (served == SERVED_WINNER) return CL_SUCCESS;
  return served == SERVED_NOTHING && is_tuning ? recorder_launch(&call) : launch_as_given(&call);
}

static cl_int CL_API_CALL get_queue_info(cl_command_queue queue, cl_command_queue_info what,
                                         size_t size, void *value, size_t *length) {
  return timings_hide_profiling(server_queue_info(queue, what, size, value, length), queue, what,
                                value);
}

static kw_status await_folder(void) {
  if (!channel_wait(tuner.channel, most_start_seconds))
    return FAIL(KW_SYSTEM, "the kwhet command does not answer");
  TRY(command_receive(&tuner, &reply));
  if (reply.news != TUNING_RECORDS) return FAIL(KW_SYSTEM, "%s", reply.text);
  return recording_open(reply.text) ? KW_OK
                                    : FAIL(KW_SYSTEM, "the kwhet command is of another release");
}

static kw_status start_helper(double seconds) {
  static tuning_request request;
  helper_program program = {0};
  text database = {0};
  request.task = TUNING_OF_LAUNCHES;
  request.seconds = seconds;
  kw_status status = db_resolve_path(NULL, &database);
  if (!status) status = request_set_place(&request, database.data, NULL);
  if (!status) status = command_find(&program);
  if (!status) status = command_start(&program, &request, &tuner);
  text_free(&database);
  helper_program_close(&program);
  TRY(status);
  status = await_folder();
  if (status) helper_stop(&tuner);
  return status;
}

void background_install(cl_icd_dispatch *table, double seconds) {
  static const layer_mode mode = {.build_took = recorder_note_build,
                                  .binary_fetched = recorder_note_binary,
                                  .build_ends = offers_drop};
  if (start_helper(seconds)) {
    log_line("KWHET_TUNE: %s", error_text());
    return;
  }
  is_tuning = true;
  server_queue_info = table->clGetCommandQueueInfo;
  programs_install(table, &mode);
  kernels_install(table, &mode);
  objects_install(table);
  timings_install(table);
  table->clGetCommandQueueInfo = get_queue_info;
  table->clEnqueueNDRangeKernel = serve_or_record;
}
