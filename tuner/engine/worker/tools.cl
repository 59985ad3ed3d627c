// Fills, checksums and comparisons, on the device, so that large buffers never cross the bus.
// tools.c defines ON_CPU and POISON before this text, and adds the problem's generators and the
// kernel after it.

#if ON_CPU
#define SHARE ((count + get_global_size(0) - 1) / get_global_size(0))
// Unrolling these loops would gain nothing, and double the time that they take to compile.
#define EACH(i, count_)                          \
  _Pragma("clang loop interleave_count(1)")      \
  for (ulong i = get_global_id(0) * SHARE, end = min(i + SHARE, (ulong)(count_)); i < end; i++)
#else
#define EACH(i, count_) for (ulong i = get_global_id(0); i < (count_); i += get_global_size(0))
#endif

// The layout of `result`, in uints. After these comes a ulong for each item: its first bad element.
enum { TOTAL, FIRST_BAD_ITEM, HEADER };

ulong scramble(ulong x) {
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9UL;
  x = (x ^ (x >> 27)) * 0x94d049bb133111ebUL;
  return x ^ (x >> 31);
}

#define random_bits(i, k) scramble(seed + (i) * 0x9e3779b97f4a7c15UL + (k) * 0xd1342543de82ef95UL)
#define random_float(bits) ((float)(int)((bits) >> 40) * 0x1p-24f)
#define random_double(bits) ((double)(long)((bits) >> 11) * 0x1p-53)
#define random(k) random_at(i, k)
#define random_below(n, k) ((long)mul_hi(random_bits(i, k), (ulong)(n)))

uint mix_word(uint word, uint position) {
  uint x = (word ^ position * 0x9e3779b1u) * 0x85ebca6bu;
  x = (x ^ (x >> 15)) * 0xc2b2ae35u;
  return x ^ (x >> 13);
}

void checksum(global const uchar *bytes, ulong byte_count, global uint *result) {
  const ulong count = byte_count / 4;
  uint sum = 0;
  EACH(i, count) sum += mix_word(((global const uint *)bytes)[i], (uint)i);
  if (get_global_id(0) == 0) {
    for (ulong i = 4 * count; i < byte_count; i++) sum += mix_word(bytes[i], ~(uint)i);
  }
  atomic_add(&result[TOTAL], sum);
}

// Operators and not built-in functions, which keep PoCL from vectorising. A NaN matches any other,
// except that the poison is never a result. `given` has the terms of the tolerance, in the order of
// tools_compare. However small an inout's change, it may be off by four roundings of its value.
#define MAGNITUDE(x) ((x) < 0 ? -(x) : (x))
#define FLOAT_AGREES(T, Bits, EPSILON)                                                      \
  int agrees_##T(T got, T want, long8 given) {                                              \
    const T absolute = as_##T((Bits)given.s0), relative = as_##T((Bits)given.s1);           \
    const T gap = MAGNITUDE(got - want), least = as_##T((Bits)given.s2);                    \
    const int is_near = (gap <= absolute + relative * MAGNITUDE(want)) | (gap <= least);    \
    return (got == want) | (is_near & (gap < INFINITY)) |                                   \
           ((got != got) & (want != want) & (as_##Bits(got) != (Bits)POISON));              \
  }                                                                                         \
  int change_agrees_##T(T got, T want, T first, long8 given) {                              \
    const T share = as_##T((Bits)given.s3), typical = as_##T((Bits)given.s4);               \
    const T rounding = as_##T((Bits)given.s5) * (4 * EPSILON) * MAGNITUDE(want);            \
    return !(MAGNITUDE(got - want) > share * MAGNITUDE(want - first) + typical + rounding); \
  }
#define INTEGER_AGREES(T, Bits, EPSILON)                                         \
  int agrees_##T(T got, T want, long8 given) {                                   \
    const ulong gap = got > want ? (ulong)got - want : (ulong)want - got;        \
    const float relative = as_float((uint)given.s1) * MAGNITUDE((float)want);    \
    return (gap <= (ulong)given.s0) | (gap <= (ulong)given.s2) |                 \
           ((float)(gap - (ulong)given.s0) <= relative);                         \
  }                                                                              \
  int change_agrees_##T(T got, T want, T first, long8 given) { return 1; }

#define AGREES(T, BY_CHANGE, i) \
  (agrees_##T(got[i], want[i], given) & (!BY_CHANGE || change_agrees_##T(got[i], want[i], first[i], given)))
#define COMPARE(op, T, BY_CHANGE)                                                                 \
  void compare##op(global const T *got, global const T *want, global const T *first, ulong count, \
                   long8 given, global uint *result) {                                            \
    uint bad = 0;                                                                                 \
    EACH(i, count) bad += !AGREES(T, BY_CHANGE, i);                                               \
    if (bad == 0) return;                                                                         \
    atomic_add(&result[TOTAL], min(bad, 0xffffffffu / (uint)get_global_size(0)));                 \
    atomic_min(&result[FIRST_BAD_ITEM], (uint)get_global_id(0));                                  \
    EACH(i, count) {                                                                              \
      if (AGREES(T, BY_CHANGE, i)) continue;                                                      \
      ((global ulong *)(result + HEADER))[get_global_id(0)] = i;                                  \
      return;                                                                                     \
    }                                                                                             \
  }
