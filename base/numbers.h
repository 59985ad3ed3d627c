// Putting numbers in order.
#ifndef KWHET_BASE_NUMBERS_H
#define KWHET_BASE_NUMBERS_H

// For qsort.
static inline int doubles_ascending(const void *a, const void *b) {
  const double x = *(const double *)a, y = *(const double *)b;
  return (x > y) - (x < y);
}

#endif
