// Whether two blocks of a buffer share a byte, against looking at every byte.
#include "runtime/blocks.h"
#include "tests/support/testing.h"

static block random_block(size_t pitch) {
  const size_t from = random_below(60), length = 1 + random_below(pitch),
               rows = 1 + random_below(9);
  return (block){from, from + (rows - 1) * pitch + length, length, pitch};
}

static bool holds(const block *b, size_t byte) {
  return byte >= b->from && byte < b->to && (byte - b->from) % b->pitch < b->length;
}

TEST(blocks_overlap_exactly_where_they_share_a_byte) {
  size_t interleaved = 0;
  for (size_t i = 0; i < 100000; i++) {
    const block a = random_block(1 + random_below(24));
    const block b = random_block(i % 2 ? a.pitch : 1 + random_below(24));
    bool shares = false;
    for (size_t byte = a.from; byte < a.to; byte++) shares |= holds(&a, byte) && holds(&b, byte);
    if (blocks_overlap(&a, &b) != shares) {
      STOP("{%zu, %zu, %zu, %zu} and {%zu, %zu, %zu, %zu}", a.from, a.to, a.length, a.pitch, b.from,
           b.to, b.length, b.pitch);
    }
    interleaved += !shares && a.from < b.to && b.from < a.to;
  }
  assert_true(interleaved > 1000);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(blocks_overlap_exactly_where_they_share_a_byte)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
