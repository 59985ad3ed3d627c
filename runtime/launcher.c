#include "runtime/launcher.h"

#include <stdlib.h>

#include "base/os/mutex.h"
#include "runtime/arguments.h"
#include "runtime/chain.h"
#include "runtime/kernels.h"

struct launcher {
  const gen_problem *problem;
  const gen_variant *variant;
  cl_context context;
  cl_device_id device;
  size_t sub_buffer_alignment;
  cl_kernel *kernels;  // one for each launch, with its constant arguments already set
  cl_mem *scratch;     // NULL once it is retired
  // Held from setting arguments to enqueueing, since a kernel's arguments are shared state.
  mutex lock;
  bool has_offsets;  // the kernels hold those of the last call
  bool scratch_is_lent;
  bool scratch_is_shared;  // between queues, or within an out-of-order one
  cl_event last_use;       // of shared scratch
  cl_command_queue last_queue;
};

static void release_scratch(const launcher *l, cl_mem *scratch) {
  for (size_t i = 0; scratch && i < l->variant->scratch_count; i++) {
    if (scratch[i]) clReleaseMemObject(scratch[i]);
  }
  free((void *)scratch);
}

// Replaces the scratch buffers with those that are lent, or else new ones.
static kw_status take_scratch(launcher *l, const cl_mem *lent) {
  cl_mem *taken = calloc(l->variant->scratch_count + 1, sizeof(cl_mem));
  if (!taken) return FAIL_MEMORY();
  for (size_t i = 0; i < l->variant->scratch_count; i++) {
    const gen_scratch *wanted = &l->variant->scratch[i];
    if (wanted->bytes == 0) continue;
    cl_int code = lent ? clRetainMemObject(lent[i]) : CL_SUCCESS;
    cl_mem buffer =
        lent ? lent[i] : clCreateBuffer(l->context, CL_MEM_READ_WRITE, wanted->bytes, NULL, &code);
    if (code != CL_SUCCESS) {
      release_scratch(l, taken);
      return FAIL(KW_OPENCL, "allocating %zu bytes for the scratch buffer '%s' failed: %s",
                  wanted->bytes, wanted->name, opencl_error_name(code));
    }
    taken[i] = buffer;
  }
  release_scratch(l, l->scratch);
  l->scratch = taken;
  return KW_OK;
}

kw_status launcher_create(const launcher_parts *parts, launcher **out) {
  const gen_variant *v = parts->variant;
  launcher *l = calloc(1, sizeof *l);
  *out = NULL;
  if (!l) return FAIL_MEMORY();
  *l = (launcher){.problem = parts->problem,
                  .variant = v,
                  .context = parts->context,
                  .device = parts->device->handle,
                  .sub_buffer_alignment = parts->device->sub_buffer_alignment,
                  .kernels = calloc(v->launch_count + 1, sizeof(cl_kernel)),
                  .scratch_is_lent = parts->scratch != NULL};
  mutex_open(&l->lock);
  kw_status status = l->kernels ? take_scratch(l, parts->scratch) : FAIL_MEMORY();
  for (size_t i = 0; i < v->launch_count && !status; i++) {
    status = kernel_prepare(parts, &v->launches[i], l->scratch, &l->kernels[i]);
  }
  if (status) launcher_destroy(l);
  *out = status ? NULL : l;
  return status;
}

void launcher_destroy(launcher *l) {
  if (!l) return;
  for (size_t i = 0; l->kernels && i < l->variant->launch_count; i++) {
    if (l->kernels[i]) clReleaseKernel(l->kernels[i]);
  }
  release_scratch(l, l->scratch);
  if (l->last_use) clReleaseEvent(l->last_use);
  if (l->last_queue) clReleaseCommandQueue(l->last_queue);
  mutex_close(&l->lock);
  free((void *)l->kernels);
  free(l);
}

// The work in flight keeps the buffers.
void launcher_retire(launcher *l) {
  if (!l) return;
  mutex_lock(&l->lock);
  release_scratch(l, l->scratch);
  l->scratch = NULL;
  mutex_unlock(&l->lock);
}

bool launcher_holds(launcher *l, const void *queue) {
  mutex_lock(&l->lock);
  const bool holds = l->last_queue == queue;
  mutex_unlock(&l->lock);
  return holds;
}

static void remember_queue(launcher *l, cl_command_queue queue) {
  if (queue == l->last_queue) return;
  clRetainCommandQueue(queue);
  if (l->last_queue) clReleaseCommandQueue(l->last_queue);
  l->last_queue = queue;
}

// Even two in-order queues would race on the scratch buffers, so a call waits for their last use.
static kw_status enqueue_sharing_scratch(launcher *l, chain *c) {
  cl_command_queue queue = c->call->queue;
  cl_event *waits = NULL;
  if (l->last_use && (c->linked || queue != l->last_queue)) {
    waits = calloc(c->wait_count + 1U, sizeof(cl_event));
    if (!waits) return FAIL_MEMORY();
    for (cl_uint i = 0; i < c->wait_count; i++) waits[i] = c->wait_list[i];
    waits[c->wait_count++] = l->last_use;
    c->wait_list = waits;
    // An event of another queue can be waited for only once that queue is flushed.
    if (queue != l->last_queue) clFlush(l->last_queue);
  }
  const kw_status status = chain_enqueue(c, true);
  free((void *)waits);
  if (!c->last) return status;
  clRetainEvent(c->last);
  if (l->last_use) clReleaseEvent(l->last_use);
  l->last_use = c->last;
  remember_queue(l, queue);
  return status;
}

// The work in flight keeps the old buffers.
static kw_status renew_scratch(launcher *l) {
  TRY(take_scratch(l, NULL));
  if (l->last_use) clReleaseEvent(l->last_use);
  l->last_use = NULL;
  for (size_t i = 0; i < l->variant->launch_count; i++)
    TRY(kernel_bind_constants(l->kernels[i], &l->variant->launches[i], l->scratch));
  return KW_OK;
}

// An event costs over 2 us on NVIDIA's driver 580, so none is made while only one in-order queue is
// used. When a second queue appears there is thus no event to wait for, and the scratch is renewed.
static kw_status enqueue_with_scratch(launcher *l, chain *c) {
  if (!l->scratch) TRY(renew_scratch(l));
  const bool same_queue = !l->last_queue || l->last_queue == c->call->queue || l->scratch_is_lent;
  if (!l->scratch_is_shared && !c->linked && same_queue) {
    remember_queue(l, c->call->queue);
    return chain_enqueue(c, c->call->done != NULL);
  }
  const bool would_wait = l->last_use && (c->linked || !same_queue);
  if (would_wait ? c->call->is_independent : !same_queue) TRY(renew_scratch(l));
  l->scratch_is_shared = true;
  return enqueue_sharing_scratch(l, c);
}

// A call without offsets sets none, unless the one before it had some.
static kw_status enqueue_locked(launcher *l, chain *c) {
  const size_t *offsets = c->call->offsets;
  l->has_offsets |= offsets != NULL;
  for (size_t i = 0; l->has_offsets && i < l->variant->launch_count; i++)
    TRY(kernel_bind_offsets(l->kernels[i], &l->variant->launches[i], l->problem, offsets));
  l->has_offsets = offsets != NULL;
  return l->variant->scratch_count ? enqueue_with_scratch(l, c)
                                   : chain_enqueue(c, c->call->done != NULL);
}

static kw_status enqueue_checked(launcher *l, const launcher_call *call) {
  chain c = {.call = call, .variant = l->variant, .kernels = l->kernels};
  TRY(chain_start(&c, l->device));
  mutex_lock(&l->lock);
  const kw_status status = enqueue_locked(l, &c);
  mutex_unlock(&l->lock);
  if (!status && call->done) {
    *call->done = c.last;
  } else if (c.last) {
    clReleaseEvent(c.last);
  }
  return status;
}

// The commands in the queue keep the sub-buffers alive.
static kw_status enqueue_on_sub_buffers(launcher *l, const launcher_call *call) {
  sub_buffers parts;
  launcher_call whole = *call;
  whole.args = parts.args;
  whole.offsets = NULL;
  kw_status status =
      sub_buffers_create(l->problem, call->args, call->offsets, l->sub_buffer_alignment, &parts);
  if (!status) status = enqueue_checked(l, &whole);
  sub_buffers_release(&parts);
  return status;
}

kw_status launcher_enqueue(launcher *l, const launcher_call *call) {
  TRY(arguments_check(l->problem, call->arg_count, call->args, call->offsets));
  return call->offsets && !l->variant->takes_offsets ? enqueue_on_sub_buffers(l, call)
                                                     : enqueue_checked(l, call);
}
