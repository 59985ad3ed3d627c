#include "runtime/blocks.h"

static size_t greatest_common_divisor(size_t a, size_t b) {
  while (b) {
    const size_t rest = a % b;
    a = b;
    b = rest;
  }
  return a;
}

// The first row of `b` that ends after `position` starts here. It may lie past the last row.
static size_t first_row_ending_after(const block *b, size_t position) {
  if (position < b->from + b->length) return b->from;
  return b->from + ((position - b->from - b->length) / b->pitch + 1) * b->pitch;
}

// Where the rows of `a` fall among those of `b` repeats after `period` rows. So with equal pitches,
// two rows tell, however many there are.
bool blocks_overlap(const block *a, const block *b) {
  if (a->from >= b->to || b->from >= a->to) return false;
  const size_t period = b->pitch / greatest_common_divisor(a->pitch, b->pitch);
  size_t row = first_row_ending_after(a, b->from);
  for (size_t i = 0; i <= period && row < a->to && row < b->to; i++, row += a->pitch) {
    const size_t other = first_row_ending_after(b, row);
    if (other < b->to && other < row + a->length) return true;
  }
  return false;
}
