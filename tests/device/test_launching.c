// kwhet_enqueue: its checks, its events, and plans of several launches.
#include "base/os/system.h"
#include "tests/support/passes.h"

static kwhet *k;
static kwhet_plan *plan;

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

TEST(a_second_queue_neither_waits_for_the_first_nor_takes_its_scratch) {
  kwhet_plan *fresh;
  assert_ok(kwhet_plan_create(k, PASSES_PATH, "n=1Ki", &fresh));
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
  assert_ok(kwhet_plan_create(own, PASSES_PATH, "n=1Ki", &brief));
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
  assert_ok(kwhet_plan_create(k, PASSES_PATH, "n=0", &empty));
  assert_ok(enqueue(empty, rig.queue, (call){0}, NULL, &done));
  assert_ok(clWaitForEvents(1, &done));
  clReleaseEvent(done);
  kwhet_plan_destroy(empty);
}

TEST(bad_arguments_are_named) {
  const call c = new_call(0);
  const double wide = 1;
  cl_mem small = ramp_of(25);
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
  cl_mem whole = ramp_of(2 * N), middle = part_of(whole, N / 2);
  const call c = {2, part_of(whole, 0), part_of(whole, N)};
  assert_refused(enqueue(plan, rig.queue, (call){0, c.x, middle}, NULL, NULL),
                 KWHET_INVALID_ARGUMENT, "overlap");
  assert_ok(enqueue(plan, rig.queue, c, NULL, NULL));
  finish_call(c);
  buffer_release(middle);
  buffer_release(whole);
}

// Both run in the one context, so the rig's is set aside meanwhile.
TEST(two_devices_in_a_context_each_need_their_own_handle) {
  cl_platform_id platform;
  cl_device_id devices[2];
  cl_uint count = 0;
  clGetDeviceInfo(rig.device.handle, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), (void *)&platform,
                  NULL);
  assert_ok(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 2, devices, &count));
  if (count < 2 && !rig.device.is_cpu) skip();
  const opencl_rig usual = rig;
  rig.context = clCreateContext(NULL, 2, devices, NULL, NULL, NULL);
  cl_command_queue queues[2];
  kwhet_plan *plans[2];
  for (size_t i = 0; i < 2; i++) {
    kwhet *own;
    queues[i] = clCreateCommandQueue(rig.context, devices[i], 0, NULL);
    assert_ok(kwhet_open(rig.context, devices[i], NULL, &own));
    assert_ok(kwhet_plan_create(own, PASSES_PATH, "n=1Ki", &plans[i]));
    kwhet_close(own);
  }
  for (size_t i = 0; i < 2; i++) {
    const call c = new_call((cl_int)i + 1);
    rig.queue = queues[i];
    assert_refused(enqueue(plans[1 - i], queues[i], c, NULL, NULL), KWHET_INVALID_ARGUMENT,
                   "another device");
    assert_ok(enqueue(plans[i], queues[i], c, NULL, NULL));
    finish_call(c);
  }
  for (size_t i = 0; i < 2; i++) {
    kwhet_plan_destroy(plans[i]);
    clReleaseCommandQueue(queues[i]);
  }
  clReleaseContext(rig.context);
  rig = usual;
}

static int set_up(void **state) {
  system_set_variable("POCL_DEVICES", "pthread pthread");
  rig_open(state);
  assert_ok(kwhet_open(rig.context, rig.device.handle, NULL, &k));
  assert_ok(kwhet_plan_create(k, PASSES_PATH, "n=1Ki", &plan));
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
      cmocka_unit_test(a_second_queue_neither_waits_for_the_first_nor_takes_its_scratch),
      cmocka_unit_test(a_plan_outlives_its_handle_and_work_outlives_its_plan),
      cmocka_unit_test(an_empty_call_takes_null_buffers_and_still_gives_an_event),
      cmocka_unit_test(bad_arguments_are_named),
      cmocka_unit_test(sub_buffers_may_be_neighbours_but_not_overlap),
      cmocka_unit_test(two_devices_in_a_context_each_need_their_own_handle),
  };
  return cmocka_run_group_tests(tests, set_up, tear_down);
}
