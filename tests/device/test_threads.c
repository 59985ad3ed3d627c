// Many threads on one handle and one plan, while a tuner writes. It also runs under
// ThreadSanitizer.
#include <pthread.h>

#include "tests/support/passes.h"
#include "tests/support/results.h"

enum { THREADS = 4, CALLS = 12 };

static kwhet *k;
static kwhet_plan *shared_plan;
static cl_command_queue shared_queue;
static const char *db_path;

typedef struct {
  pthread_t thread;
  call calls[CALLS];
  int number;
  bool failed;
} helper;

// Odd threads have a queue of their own, and even ones share one that is out of order.
static void *enqueue_calls(void *context) {
  helper *h = context;
  cl_command_queue own = clCreateCommandQueue(rig.context, rig.device.handle, 0, NULL);
  cl_command_queue queue = h->number % 2 ? own : shared_queue;
  for (size_t i = 0; i < CALLS; i++)
    h->failed |= enqueue(shared_plan, queue, h->calls[i], NULL, NULL) != KWHET_OK;
  clFinish(queue);
  clReleaseCommandQueue(own);
  return NULL;
}

static void *plan_and_enqueue(void *context) {
  helper *h = context;
  for (size_t i = 0; i < CALLS; i++) {
    kwhet_plan *plan;
    char *json, own_name[32];
    snprintf(own_name, sizeof own_name, "absent%d", h->number);
    h->failed |= !kwhet_plan_create(k, own_name, "n=1", &plan);
    h->failed |= !strstr(kwhet_error(), own_name);
    h->failed |= kwhet_describe(k, "fir", NULL, &json) ||
                 kwhet_plan_create(k, PASSES_PATH, "n=1Ki", &plan) ||
                 enqueue(plan, shared_queue, h->calls[i], NULL, NULL);
    kwhet_plan_destroy(plan);
    free(json);
  }
  clFinish(shared_queue);
  return NULL;
}

// The plan's variant is replaced meanwhile, once a winner is stored at its shape.
static void *refresh_and_enqueue(void *context) {
  helper *h = context;
  const char *first = kwhet_plan_info(shared_plan, "why");
  const size_t length = strlen(first);
  for (size_t i = 0; i < CALLS; i++) {
    while (i == CALLS / 2 && !h->failed &&
           strcmp(kwhet_plan_info(shared_plan, "origin"), "tuned") != 0)
      h->failed |= kwhet_plan_refresh(shared_plan) != KWHET_OK;
    h->failed |= (h->number % 2 && kwhet_plan_refresh(shared_plan)) ||
                 enqueue(shared_plan, shared_queue, h->calls[i], NULL, NULL);
  }
  h->failed |= strlen(first) != length;
  clFinish(shared_queue);
  return NULL;
}

static void run_threads(void *(*work)(void *)) {
  helper helpers[THREADS] = {0};
  for (int i = 0; i < THREADS; i++) {
    helpers[i].number = i;
    for (int j = 0; j < CALLS; j++) helpers[i].calls[j] = new_call(i * CALLS + j);
    assert_ok(pthread_create(&helpers[i].thread, NULL, work, &helpers[i]));
  }
  for (int n = 64; n <= 1024; n *= 2)
    store_winner((destination){db_path, PASSES_PATH}, formatted("n=%d", n), "{}");
  for (helper *h = helpers; h < helpers + THREADS; h++) pthread_join(h->thread, NULL);
  for (helper *h = helpers; h < helpers + THREADS; h++) {
    assert_false(h->failed);
    for (size_t i = 0; i < CALLS; i++) finish_call(h->calls[i]);
  }
}

TEST(a_refresh_is_safe_beside_calls_and_work_in_flight) {
  assert_string_equal(kwhet_plan_info(shared_plan, "origin"), "default");
  run_threads(refresh_and_enqueue);
}

TEST(threads_share_a_plan_and_its_scratch_across_queues) {
  run_threads(enqueue_calls);
}

TEST(threads_share_a_handle_and_keep_their_own_errors) {
  run_threads(plan_and_enqueue);
}

static int set_up(void **state) {
  rig_open(state);
  db_path = temporary_path("threads.db");
  shared_queue = clCreateCommandQueue(rig.context, rig.device.handle,
                                      CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL);
  assert_ok(kwhet_open(rig.context, rig.device.handle, db_path, &k));
  assert_ok(kwhet_plan_create(k, PASSES_PATH, "n=1Ki", &shared_plan));
  return 0;
}

static int tear_down(void **state) {
  kwhet_plan_destroy(shared_plan);
  kwhet_close(k);
  clReleaseCommandQueue(shared_queue);
  return rig_close(state);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_refresh_is_safe_beside_calls_and_work_in_flight),
      cmocka_unit_test(threads_share_a_plan_and_its_scratch_across_queues),
      cmocka_unit_test(threads_share_a_handle_and_keep_their_own_errors),
  };
  return cmocka_run_group_tests(tests, set_up, tear_down);
}
