// kwhet_enqueue: its checks, its events, and plans of several launches.
#include <pthread.h>

#include "tests/support/opencl_rig.h"

enum { N = 1024, PASSES = 5 };

// Each pass adds `step` times its number, through scratch and local memory, and reverses the array.
static const char passes_template[] =
    "return { name = 'passes', shape = { dim('n', { multiple = 64 }) },\n"
    "args = function(s) return { scalar('step', 'i32'), input('x', 'i32', { s.n }), output('y', "
    "'i32', { s.n }) } end,\n"
    "source = [[\n"
    "kernel void copy(global const int *from, global int *to) { to[get_global_id(0)] = "
    "from[get_global_id(0)]; }\n"
    "kernel void turn(global const int *from, global int *to, local int *held, int step, uint "
    "pass) {\n"
    "  held[get_local_id(0)] = from[get_global_id(0)] + step * pass;\n"
    "  barrier(CLK_LOCAL_MEM_FENCE);\n"
    "  to[get_global_size(0) - 1 - get_global_id(0)] = held[get_local_id(0)];\n"
    "}]],\n"
    "launch = function(_, s)\n"
    "  local between = scratch('between', 'i32', s.n)\n"
    "  local function copy(from, to) return { kernel = 'copy', args = { from, to }, items = { s.n "
    "} } end\n"
    "  local args = { 'y', between, local_memory('i32', 64), 'step', iteration() }\n"
    "  return { copy('x', 'y'),\n"
    "    { times = 5, { kernel = 'turn', args = args, items = { s.n }, group = { 64 } }, "
    "copy(between, 'y') } }\n"
    "end }";

static kwhet *k;
static kwhet_plan *plan;
static const char *path;
static cl_int ramp[2 * N];

typedef struct {
  cl_int step;
  cl_mem x, y;
} call;

static call new_call(cl_int step) {
  return (call){step, buffer_of(ramp, N * sizeof *ramp), buffer_of(ramp, N * sizeof *ramp)};
}

static kwhet_status enqueue(kwhet_plan *p, cl_command_queue queue, call c, cl_event wait,
                            cl_event *done) {
  const kwhet_arg args[] = {KWHET_ARG(c.step), KWHET_ARG(c.x), KWHET_ARG(c.y)};
  return kwhet_enqueue(p, queue, 3, args, wait ? 1 : 0, wait ? &wait : NULL, done);
}

static void finish_call(call c) {
  cl_int y[N];
  buffer_read(c.y, y, sizeof y);
  for (int i = 0; i < N; i++)
    assert_int_equal(y[i], N - 1 - i + c.step * PASSES * (PASSES - 1) / 2);
  buffer_release(c.x);
  buffer_release(c.y);
}

static cl_int state_of(cl_event event) {
  cl_int state = -1;
  clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
  return state;
}

TEST(loops_scratch_and_local_memory) {
  const call c = new_call(3);
  assert_ok(enqueue(plan, rig.queue, c, NULL, NULL));
  finish_call(c);
}

TEST(an_out_of_order_queue_keeps_the_order_and_the_wait_list) {
  cl_command_queue queue = clCreateCommandQueue(rig.context, rig.device.handle,
                                                CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL);
  cl_event gate = clCreateUserEvent(rig.context, NULL), done[2];
  const call calls[] = {new_call(1), new_call(2)};
  assert_ok(enqueue(plan, queue, calls[0], gate, &done[0]));
  assert_ok(enqueue(plan, queue, calls[1], NULL, &done[1]));
  clFlush(queue);
  assert_true(state_of(done[0]) > CL_RUNNING && state_of(done[1]) > CL_RUNNING);
  clSetUserEventStatus(gate, CL_COMPLETE);
  for (size_t i = 0; i < 2; i++) {
    assert_ok(clWaitForEvents(1, &done[i]));
    finish_call(calls[i]);
    clReleaseEvent(done[i]);
  }
  clReleaseEvent(gate);
  clReleaseCommandQueue(queue);
}

static void *enqueue_many(void *calls) {
  cl_command_queue queue = clCreateCommandQueue(rig.context, rig.device.handle, 0, NULL);
  bool failed = false;
  for (size_t i = 0; i < 10; i++)
    failed |= enqueue(plan, queue, ((call *)calls)[i], NULL, NULL) != KWHET_OK;
  clFinish(queue);
  clReleaseCommandQueue(queue);
  return failed ? calls : NULL;
}

TEST(threads_share_a_plan_and_its_scratch_across_queues) {
  call calls[40];
  pthread_t threads[4];
  for (cl_int i = 0; i < 40; i++) calls[i] = new_call(i);
  for (size_t i = 0; i < 4; i++) pthread_create(&threads[i], NULL, enqueue_many, calls + 10 * i);
  for (size_t i = 0; i < 4; i++) {
    void *failure;
    pthread_join(threads[i], &failure);
    assert_null(failure);
  }
  for (size_t i = 0; i < 40; i++) finish_call(calls[i]);
}

TEST(a_second_queue_neither_waits_for_the_first_nor_takes_its_scratch) {
  kwhet_plan *fresh;
  assert_ok(kwhet_plan_create(k, path, "n=1Ki", &fresh));
  cl_command_queue other = clCreateCommandQueue(rig.context, rig.device.handle, 0, NULL);
  const call held = new_call(3), running = new_call(4), later = new_call(5);
  cl_event gate = clCreateUserEvent(rig.context, NULL);
  assert_ok(enqueue(fresh, rig.queue, held, gate, NULL));
  assert_ok(enqueue(fresh, other, running, NULL, NULL));
  assert_ok(clFinish(other));
  assert_ok(enqueue(fresh, other, later, gate, NULL));
  clSetUserEventStatus(gate, CL_COMPLETE);
  assert_ok(clFinish(other));
  finish_call(held);
  finish_call(running);
  finish_call(later);
  clReleaseEvent(gate);
  clReleaseCommandQueue(other);
  kwhet_plan_destroy(fresh);
}

TEST(a_plan_outlives_its_handle_and_work_outlives_its_plan) {
  kwhet *own;
  kwhet_plan *brief;
  assert_ok(kwhet_open(rig.context, rig.device.handle, NULL, &own));
  assert_ok(kwhet_plan_create(own, path, "n=1Ki", &brief));
  kwhet_close(own);
  const call c = new_call(7);
  cl_event gate = clCreateUserEvent(rig.context, NULL);
  assert_ok(enqueue(brief, rig.queue, c, gate, NULL));
  kwhet_plan_destroy(brief);
  clSetUserEventStatus(gate, CL_COMPLETE);
  clReleaseEvent(gate);
  finish_call(c);
}

TEST(an_empty_call_takes_null_buffers_and_still_gives_an_event) {
  kwhet_plan *empty;
  cl_event done;
  assert_ok(kwhet_plan_create(k, path, "n=0", &empty));
  assert_ok(enqueue(empty, rig.queue, (call){0}, NULL, &done));
  assert_ok(clWaitForEvents(1, &done));
  clReleaseEvent(done);
  kwhet_plan_destroy(empty);
}

TEST(bad_arguments_are_named) {
  const call c = new_call(0);
  const double wide = 1;
  cl_mem small = buffer_of(ramp, 100);
  const kwhet_arg args[] = {KWHET_ARG(wide), KWHET_ARG(c.x), KWHET_ARG(c.y)};
  const kwhet_status invalid = KWHET_INVALID_ARGUMENT;
  assert_refused(kwhet_enqueue(plan, rig.queue, 2, args, 0, NULL, NULL), invalid,
                 "3 arguments (step, x, y), but got 2");
  assert_refused(kwhet_enqueue(plan, rig.queue, 3, args, 0, NULL, NULL), invalid,
                 "'step' is i32, of 4 bytes, but has 8");
  assert_refused(enqueue(plan, rig.queue, (call){0, c.x, small}, NULL, NULL), invalid,
                 "'y' needs 4096 bytes");
  assert_refused(enqueue(plan, rig.queue, (call){0, NULL, c.y}, NULL, NULL), invalid,
                 "'x' is NULL");
  assert_refused(enqueue(plan, rig.queue, (call){0, c.y, c.y}, NULL, NULL), invalid,
                 "'x' and 'y' overlap");
  assert_refused(enqueue(plan, NULL, c, NULL, NULL), invalid, "queue is NULL");
  assert_refused(enqueue(NULL, rig.queue, c, NULL, NULL), invalid, "plan is NULL");
  assert_ok(enqueue(plan, rig.queue, c, NULL, NULL));
  finish_call(c);
  buffer_release(small);
}

static cl_mem part_of(cl_mem whole, size_t first) {
  const cl_buffer_region region = {first * sizeof(cl_int), N * sizeof(cl_int)};
  return clCreateSubBuffer(whole, CL_MEM_READ_WRITE, CL_BUFFER_CREATE_TYPE_REGION, &region, NULL);
}

TEST(sub_buffers_may_be_neighbours_but_not_overlap) {
  cl_mem whole = buffer_of(ramp, sizeof ramp), middle = part_of(whole, N / 2);
  const call c = {2, part_of(whole, 0), part_of(whole, N)};
  assert_refused(enqueue(plan, rig.queue, (call){0, c.x, middle}, NULL, NULL),
                 KWHET_INVALID_ARGUMENT, "overlap");
  assert_ok(enqueue(plan, rig.queue, c, NULL, NULL));
  finish_call(c);
  buffer_release(middle);
  buffer_release(whole);
}

static int set_up(void **state) {
  rig_open(state);
  for (cl_int i = 0; i < 2 * N; i++) ramp[i] = i;
  path = write_file("passes.lua", passes_template);
  assert_ok(kwhet_open(rig.context, rig.device.handle, NULL, &k));
  assert_ok(kwhet_plan_create(k, path, "n=1Ki", &plan));
  return 0;
}

static int tear_down(void **state) {
  kwhet_plan_destroy(plan);
  kwhet_close(k);
  return rig_close(state);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(loops_scratch_and_local_memory),
      cmocka_unit_test(an_out_of_order_queue_keeps_the_order_and_the_wait_list),
      cmocka_unit_test(threads_share_a_plan_and_its_scratch_across_queues),
      cmocka_unit_test(a_second_queue_neither_waits_for_the_first_nor_takes_its_scratch),
      cmocka_unit_test(a_plan_outlives_its_handle_and_work_outlives_its_plan),
      cmocka_unit_test(an_empty_call_takes_null_buffers_and_still_gives_an_event),
      cmocka_unit_test(bad_arguments_are_named),
      cmocka_unit_test(sub_buffers_may_be_neighbours_but_not_overlap),
  };
  return cmocka_run_group_tests(tests, set_up, tear_down);
}
