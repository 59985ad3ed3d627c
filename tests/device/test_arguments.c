// Calls from C with offsets, and with the types beyond plain numbers.
#include <math.h>

#include "tests/support/opencl_rig.h"
#include "tests/support/passes.h"

#define TYPES KWHET_FIXTURES "/types/"
#define BUFFER(b) \
  { sizeof(cl_mem), &(b) }

static kwhet *k;
static kwhet_plan *plan;

static void replan(const char *kernel, const char *shape) {
  kwhet_plan_destroy(plan);
  assert_ok(kwhet_plan_create(k, kernel, shape, &plan));
}

static kwhet_status transpose_at(cl_mem buffer, size_t from, size_t to) {
  const kwhet_arg args[] = {BUFFER(buffer), BUFFER(buffer)};
  return kwhet_enqueue_at(plan, rig.queue, 2, args, (const size_t[]){from, to}, 0, NULL, NULL);
}

TEST(blocks_of_one_buffer_may_interleave_but_not_overlap) {
  cl_int got[40];
  cl_mem whole = ramp_of(40);
  replan("transpose", "rows=4,cols=4,type=i32,lda=10,ldout=10");
  assert_refused(transpose_at(whole, 1, 4), KWHET_INVALID_ARGUMENT, "'a' and 'out' overlap");
  assert_refused(transpose_at(whole, 1, 7), KWHET_INVALID_ARGUMENT,
                 "'out' does not fit its buffer");
  assert_refused(transpose_at(whole, SIZE_MAX / 2, 5), KWHET_INVALID_ARGUMENT,
                 "'a' does not fit its buffer");
  assert_ok(transpose_at(whole, 1, 5));
  buffer_read(whole, got, sizeof got);
  for (int i = 0; i < 40; i++)
    assert_int_equal(got[i], i % 10 >= 5 && i % 10 < 9 ? (i % 10 - 5) * 10 + i / 10 + 1 : i);
  buffer_release(whole);
  kwhet_plan *none;
  assert_refused(kwhet_plan_create(k, "transpose", "rows=4,cols=4,lda=3", &none), KWHET_BAD_SHAPE,
                 "lda=3 is too small: the rows of 'a' have 4");
}

TEST(a_template_without_offsets_takes_those_of_a_sub_buffer) {
  static cl_int got[2 * N];
  const cl_int step = 0;
  cl_mem whole = ramp_of(2 * N);
  const kwhet_arg args[] = {KWHET_ARG(step), BUFFER(whole), BUFFER(whole)};
  replan(PASSES_PATH, "n=64");
  assert_refused(
      kwhet_enqueue_at(plan, rig.queue, 3, args, (const size_t[]){0, 1, N}, 0, NULL, NULL),
      KWHET_UNSUPPORTED, "the offset of 'x' must be a multiple of");
  assert_refused(
      kwhet_enqueue_at(plan, rig.queue, 3, args, (const size_t[]){1, 0, N}, 0, NULL, NULL),
      KWHET_INVALID_ARGUMENT, "'step' is a scalar");
  assert_ok(
      kwhet_enqueue_at(plan, rig.queue, 3, args, (const size_t[]){0, N / 2, N}, 0, NULL, NULL));
  buffer_read(whole, got, sizeof got);
  for (int i = 0; i < 2 * N; i++)
    assert_int_equal(got[i], i >= N && i < N + 64 ? N / 2 + 63 - (i - N) : i);
  buffer_release(whole);
}

TEST(halves_with_offsets_and_then_without) {
  enum { ONE = 0x3c00, TWO = 0x4000, FOUR = 0x4400, SEVEN = 0x4700 };
  cl_half values[] = {ONE, TWO, 0, 0};
  cl_mem x = buffer_of(values, sizeof values), y = buffer_of(values, sizeof values);
  const kwhet_arg args[] = {BUFFER(x), BUFFER(y)};
  replan(TYPES "halves.lua", "n=1");
  assert_ok(kwhet_enqueue_at(plan, rig.queue, 2, args, (const size_t[]){1, 3}, 0, NULL, NULL));
  assert_ok(kwhet_enqueue(plan, rig.queue, 2, args, 0, NULL, NULL));
  buffer_read(y, values, sizeof values);
  assert_memory_equal(values, ((cl_half[]){FOUR, TWO, 0, SEVEN}), sizeof values);
  buffer_release(x);
  buffer_release(y);
}

TEST(a_vector_as_a_scalar) {
  cl_float2 by = {{0, 2}}, value = {{3, 4}};
  cl_mem x = buffer_of(&value, sizeof value), y = buffer_of(&value, sizeof value);
  const kwhet_arg args[] = {KWHET_ARG(by), BUFFER(x), BUFFER(y)};
  replan(TYPES "turn.lua", "n=1");
  assert_ok(kwhet_enqueue(plan, rig.queue, 3, args, 0, NULL, NULL));
  buffer_read(y, &value, sizeof value);
  assert_true(value.s[0] == -8 && value.s[1] == 6);
  buffer_release(x);
  buffer_release(y);
}

TEST(structs_lie_as_the_hosts_do) {
  // NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the padding is what is tested.
  struct {
    cl_uchar alive;
    cl_float3 position;
    cl_long id;
    cl_short age;
  } bodies[2] = {{0, {{1, 2, 3}}, 5, 30}, {1, {{1, 2, 3}}, -6, 40}};
  const struct {
    cl_char years;
    cl_float shift[3];
  } step = {2, {10, 20, 30}};
  cl_mem from = buffer_of(bodies, sizeof bodies), to = buffer_of(bodies, sizeof bodies);
  const kwhet_arg args[] = {KWHET_ARG(step), BUFFER(from), BUFFER(to)};
  replan(TYPES "bodies.lua", "n=2");
  assert_ok(kwhet_enqueue(plan, rig.queue, 3, args, 0, NULL, NULL));
  buffer_read(to, bodies, sizeof bodies);
  assert_true(bodies[0].position.s[2] == 3 && bodies[0].age == 32);
  assert_true(bodies[1].position.s[2] == 33 && bodies[1].id == -6 && bodies[1].age == 42);
  buffer_release(from);
  buffer_release(to);
}

static cl_mem image_of(size_t width, cl_channel_type channel, void *pixels) {
  const cl_image_desc about = {CL_MEM_OBJECT_IMAGE2D, width, 1};
  return clCreateImage(rig.context, CL_MEM_COPY_HOST_PTR, &(cl_image_format){CL_RGBA, channel},
                       &about, pixels, NULL);
}

static kwhet_status blur(cl_mem from, cl_addressing_mode mode, cl_mem to) {
  cl_sampler edges = clCreateSampler(rig.context, CL_FALSE, mode, CL_FILTER_NEAREST, NULL);
  const kwhet_arg args[] = {BUFFER(from), {sizeof(cl_sampler), &edges}, BUFFER(to)};
  const kwhet_status status = kwhet_enqueue(plan, rig.queue, 3, args, 0, NULL, NULL);
  clFinish(rig.queue);  // PoCL 3.1 does not retain a sampler for the commands that use it
  clReleaseSampler(edges);
  return status;
}

TEST(images_and_samplers_must_be_the_templates) {
  if (!rig.device.has_images) skip();
  float pixels[8] = {1, 2, 3, 4, 3, 4, 5, 6};
  cl_mem all[] = {image_of(2, CL_FLOAT, pixels), image_of(2, CL_FLOAT, pixels),
                  image_of(1, CL_FLOAT, pixels), image_of(2, CL_UNORM_INT8, pixels),
                  buffer_of(pixels, sizeof pixels)};
  const cl_addressing_mode edge = CL_ADDRESS_CLAMP_TO_EDGE;
  replan(TYPES "blur.lua", "rows=1,cols=2");
  assert_refused(blur(all[0], edge, all[2]), KWHET_INVALID_ARGUMENT, "'to' must have a width of 2");
  assert_refused(blur(all[3], edge, all[1]), KWHET_INVALID_ARGUMENT,
                 "'from' must have pixels of f32x4");
  assert_refused(blur(all[4], edge, all[1]), KWHET_INVALID_ARGUMENT, "'from' must be an image");
  assert_refused(blur(all[0], edge, all[0]), KWHET_INVALID_ARGUMENT, "overlap");
  assert_refused(blur(all[0], CL_ADDRESS_CLAMP, all[1]), KWHET_INVALID_ARGUMENT, "'edges' differs");
  assert_ok(blur(all[0], edge, all[1]));
  assert_ok(clEnqueueReadImage(rig.queue, all[1], CL_TRUE, (size_t[]){0, 0, 0}, (size_t[]){2, 1, 1},
                               0, 0, pixels, 0, NULL, NULL));
  for (size_t i = 0; i < 8; i++) assert_true(pixels[i] == (float)(i < 4 ? i + 2 : i - 1));
  for (size_t i = 0; i < COUNT_OF(all); i++) buffer_release(all[i]);
}

static int set_up(void **state) {
  rig_open(state);
  return kwhet_open(rig.context, rig.device.handle, NULL, &k) ? -1 : 0;
}

static int tear_down(void **state) {
  kwhet_plan_destroy(plan);
  kwhet_close(k);
  return rig_close(state);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(blocks_of_one_buffer_may_interleave_but_not_overlap),
      cmocka_unit_test(a_template_without_offsets_takes_those_of_a_sub_buffer),
      cmocka_unit_test(halves_with_offsets_and_then_without),
      cmocka_unit_test(a_vector_as_a_scalar),
      cmocka_unit_test(structs_lie_as_the_hosts_do),
      cmocka_unit_test(images_and_samplers_must_be_the_templates),
  };
  return cmocka_run_group_tests(tests, set_up, tear_down);
}
