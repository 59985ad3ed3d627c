#include "runtime/chain.h"

#include "runtime/kernels.h"

static void advance(chain *c, cl_event event) {
  if (c->last) clReleaseEvent(c->last);
  c->last = event;
  c->wait_count = c->linked && event ? 1 : 0;
  c->wait_list = c->wait_count ? &c->last : NULL;
}

static kw_status enqueue_launch(chain *c, size_t index, cl_uint pass, bool needs_event) {
  const gen_launch *launch = &c->variant->launches[index];
  const bool watched = pass == 0 && c->call->first;
  TRY(kernel_bind(c->kernels[index], launch, pass == 0 ? c->call->args : NULL, pass));
  cl_event event = NULL;
  const cl_int code =
      clEnqueueNDRangeKernel(c->call->queue, c->kernels[index], (cl_uint)launch->rank,
                             gen_launch_has_offset(launch) ? launch->offset : NULL, launch->items,
                             launch->group[0] ? launch->group : NULL, c->wait_count, c->wait_list,
                             needs_event || c->linked || watched ? &event : NULL);
  if (code != CL_SUCCESS) {
    return FAIL(KW_OPENCL, "launching '%s' failed: %s (%d)", launch->kernel,
                opencl_error_name(code), code);
  }
  if (watched && clRetainEvent(event) == CL_SUCCESS) c->call->first[index] = event;
  advance(c, event);
  return KW_OK;
}

static kw_status enqueue_marker(chain *c) {
  cl_event event;
  TRY(opencl_check(clEnqueueMarkerWithWaitList(c->call->queue, c->wait_count, c->wait_list, &event),
                   "enqueueing a marker"));
  advance(c, event);
  return KW_OK;
}

kw_status chain_enqueue(chain *c, bool needs_event) {
  const gen_variant *v = c->variant;
  if (v->launch_count == 0) return needs_event || c->wait_count ? enqueue_marker(c) : KW_OK;
  for (const gen_loop *loop = v->loops; loop < v->loops + v->loop_count; loop++) {
    for (cl_uint pass = 0; pass < loop->times; pass++) {
      for (size_t i = loop->first; i < loop->first + loop->count; i++) {
        const bool is_last = i + 1 == v->launch_count && pass + 1 == loop->times;
        TRY(enqueue_launch(c, i, pass, is_last && needs_event));
      }
    }
  }
  return KW_OK;
}

kw_status chain_start(chain *c, cl_device_id device) {
  const launcher_call *call = c->call;
  const gen_variant *v = c->variant;
  c->wait_count = call->wait_count;
  c->wait_list = call->wait_count ? call->wait_list : NULL;
  if (!call->queue) return FAIL(KW_INVALID, "the queue is NULL");
  if (call->wait_count && !call->wait_list) {
    return FAIL(KW_INVALID, "wait_count is %u, but wait_list is NULL", call->wait_count);
  }
  cl_device_id its_device;
  TRY(opencl_check(clGetCommandQueueInfo(call->queue, CL_QUEUE_DEVICE, sizeof(cl_device_id),
                                         (void *)&its_device, NULL),
                   "querying the queue"));
  if (its_device != device)
    return FAIL(KW_INVALID,
                "the queue is for another device than the plan; open a handle for each");
  if (v->launch_count == 1 && v->loops[0].times == 1 && !v->scratch_count) return KW_OK;
  cl_command_queue_properties properties;
  TRY(opencl_check(
      clGetCommandQueueInfo(call->queue, CL_QUEUE_PROPERTIES, sizeof properties, &properties, NULL),
      "querying the queue"));
  c->linked = (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0;
  return KW_OK;
}
