// The library leaks nothing, and survives the failure of any allocation.
#include <sqlite3.h>

#include "tests/device/accounting.h"
#include "tests/support/passes.h"
#include "tests/support/results.h"

static const char *db_path;
static cl_command_queue second_queue;

typedef struct {
  long blocks, bytes, objects;
} holdings;

static holdings held(void) {
  return (holdings){books.blocks, books.bytes + (long)sqlite3_memory_used(), books.objects};
}

static void assert_holds(holdings before) {
  const holdings after = held();
  if (memcmp(&before, &after, sizeof after) != 0) {
    STOP("leaked %ld blocks, %ld bytes and %ld OpenCL objects, with allocation %ld failing",
         after.blocks - before.blocks, after.bytes - before.bytes, after.objects - before.objects,
         books.failing);
  }
}

TEST(ten_thousand_plans_leave_nothing) {
  const holdings start = held();
  const call c = new_call(1);
  holdings settled = {0};
  kwhet *k;
  assert_ok(kwhet_open(rig.context, rig.device.handle, db_path, &k));
  for (int i = 0; i < 10000; i++) {
    kwhet_plan *plan;
    assert_ok(kwhet_plan_create(k, "passes", formatted("n=%d", 64 * (16 + i % 5000)), &plan));
    if (i % 5000 == 0)
      assert_ok(enqueue(plan, rig.queue, c, NULL, NULL) || clFinish(rig.queue) ||
                enqueue(plan, second_queue, c, NULL, NULL) || clFinish(second_queue));
    kwhet_plan_destroy(plan);
    if (i == 2000) settled = held();
  }
  assert_int_equal(held().objects, settled.objects);
  assert_in_range(held().bytes, 0, settled.bytes + (256 << 10));
  kwhet_close(k);
  finish_call(c);
  assert_holds(start);
}

// Every function that allocates, on the paths of a stored template, a neighbour's winner, a binary,
// and scratch that two queues share.
static kwhet_status use_everything(call c) {
  kwhet *k = NULL;
  kwhet_plan *plan = NULL;
  char *json = NULL, *shape = NULL;
  const kwhet_array x = {"x", "i32", 1, (size_t[]){N}};
  kwhet_status status = kwhet_open(rig.context, rig.device.handle, db_path, &k);
  if (!status) status = kwhet_describe(k, "passes", NULL, &json);
  if (!status) status = kwhet_infer_shape(k, "passes", NULL, 1, &x, &shape);
  if (!status) status = kwhet_plan_create(k, "passes", shape, &plan);
  for (int i = 0; i < 3 && !status; i++) {
    cl_command_queue queue = i % 2 ? second_queue : rig.queue;
    status = enqueue(plan, queue, c, NULL, NULL);
    clFinish(queue);
  }
  free(json);
  free(shape);
  kwhet_plan_destroy(plan);
  kwhet_close(k);
  return status;
}

// Some failures are absorbed, as when Lua collects and tries again. The answer must then be right.
static long fail_in_turn(bool keeps_failing, long stride) {
  long errors = 0;
  for (long failing = 1, attempts = 1; failing <= attempts; failing += stride) {
    const holdings start = held();
    const call c = new_call(2);
    books.attempts = 0;
    books.failing = failing;
    books.keeps_failing = keeps_failing;
    error_set("%s", "");
    const kwhet_status status = use_everything(c);
    attempts = books.attempts >= failing ? failing + stride : 0;
    errors += status != KWHET_OK;
    assert_true(!status || *kwhet_error());
    if (!status) finish_call(c);
    if (status) buffer_release(c.x), buffer_release(c.y);
    assert_holds(start);
    books.failing = 0;
  }
  return errors;
}

TEST(each_allocation_may_fail) {
  assert_true(fail_in_turn(false, 1) > 100);
}

TEST(memory_may_run_out_for_good) {
  assert_true(fail_in_turn(true, sample_count(1) > 1 ? 1 : 7) > 100);
}

static int set_up(void **state) {
  accounting_start();
  rig_open(state);
  second_queue = clCreateCommandQueue(rig.context, rig.device.handle, 0, NULL);
  const destination to = {db_path = temporary_path("resources.db"), PASSES_PATH};
  store_winner(to, "n=512", "{}");
  store_winner(to, "n=4096", "{}");
  store_binary(to, "n=512", "{}");
  return 0;
}

static int tear_down(void **state) {
  clReleaseCommandQueue(second_queue);
  return rig_close(state);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(ten_thousand_plans_leave_nothing),
      cmocka_unit_test(each_allocation_may_fail),
      cmocka_unit_test(memory_may_run_out_for_good),
  };
  return cmocka_run_group_tests(tests, set_up, tear_down);
}
