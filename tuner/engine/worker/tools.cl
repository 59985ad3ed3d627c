// Fills, checksums and comparisons, on the device, so that large buffers never cross the bus.
// tools.c defines ON_CPU and MOVE_PIECE before this text. After it come the problem's operations,
// each with its own macros OWN and PLACE, and the kernel.

#define PARAMETERS                                                                          \
  global uchar *a, global uchar *b, global uchar *c, ulong count, ulong seed, long8 given, \
      global uint *result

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

// `given` has the block's offset, row length and pitch in bytes, a block_move, and a word.
void move(global uchar *dense, global uchar *block, ulong count, long8 given) {
  const ulong length = given.s1, pieces = (length + MOVE_PIECE - 1) / MOVE_PIECE;
  EACH(i, count) {
    const ulong row = i / pieces, first = i % pieces * MOVE_PIECE, at = given.s0 + row * given.s2 + first;
    global uchar *const own = dense + row * length + first;
    global uchar *const to = given.s3 == 1 ? own : block + at, *const from = given.s3 == 1 ? block + at : own;
    const uint bytes = min(length - first, (ulong)MOVE_PIECE);
    _Pragma("nounroll") for (uint k = 0; k < bytes; k++)
      to[k] = given.s3 == 2 ? (uchar)(given.s4 >> (at + k) % 4 * 8) : from[k];
  }
}

ushort round_to_bf16(float x) {
  return x != x ? 0x7fc0 : (as_uint(x) + 0x7fff + (as_uint(x) >> 16 & 1)) >> 16;
}

#define load_plain(p) (*(p))
#define load_bool(p) (*(p))
#define load_f16(p) vload_half(0, p)
#define load_bf16(p) as_float((uint)*(p) << 16)
#define store_plain(value, p) (*(p) = (value))
#define store_bool(value, p) (*(p) = (value) != 0)
#define store_f16(value, p) vstore_half(value, 0, p)
#define store_bf16(value, p) (*(p) = round_to_bf16(value))

#define FILL(STORE, LANES)                                                                          \
  void OWN(run)(PARAMETERS) {                                                                       \
    EACH(j, count)                                                                                  \
    STORE(OWN(value)(j / LANES, j % LANES, seed + j % LANES * 0xa0761d6478bd642fUL, given.lo), PLACE(a, j)); \
  }

// Operators and not built-in functions, which keep PoCL from vectorising. A NaN matches any other,
// except that the poison is never a result. `given` has the terms of the tolerance, in the order of
// tools_compare. `other` is the other half of a complex `want`, whose size counts too.
#define MAGNITUDE(x) ((x) < 0 ? -(x) : (x))
#define FLOAT_AGREES(T, Bits)                                                                  \
  int agrees_##T(T got, T want, T other, int is_poison, long8 given) {                         \
    const T absolute = as_##T((Bits)given.s0), relative = as_##T((Bits)given.s1);              \
    const T gap = MAGNITUDE(got - want), least = as_##T((Bits)given.s2);                       \
    const T size = MAGNITUDE(other) > MAGNITUDE(want) ? MAGNITUDE(other) : MAGNITUDE(want);    \
    const int is_near = (gap <= absolute + (relative > 0 ? relative * size : 0)) | (gap <= least); \
    return (got == want) | (is_near & (gap < INFINITY)) | ((got != got) & (want != want) & !is_poison); \
  }                                                                                            \
  int change_agrees_##T(T got, T want, T first, long8 given) {                                 \
    const T share = as_##T((Bits)given.s3), typical = as_##T((Bits)given.s4);                  \
    const T rounding = as_##T((Bits)given.s5) * MAGNITUDE(want);                               \
    return !(MAGNITUDE(got - want) > share * MAGNITUDE(want - first) + typical + rounding);    \
  }
#define INTEGER_AGREES(T, Bits)                                               \
  int agrees_##T(T got, T want, T other, int is_poison, long8 given) {        \
    const ulong gap = got > want ? (ulong)got - want : (ulong)want - got;     \
    const float relative = as_float((uint)given.s1) * MAGNITUDE((float)want); \
    return (gap <= (ulong)given.s0) | (gap <= (ulong)given.s2) |              \
           ((float)(gap - (ulong)given.s0) <= relative);                      \
  }                                                                           \
  int change_agrees_##T(T got, T want, T first, long8 given) { return 1; }

// `a` is what the variant gave, `b` what it should have, and `c` what an inout held before.
#define COMPARE(T, LOAD, Bits, POISON, IS_COMPLEX, BY_CHANGE)                                    \
  int OWN(agrees)(global uchar *a, global uchar *b, global uchar *c, ulong j, long8 given) {     \
    const T got = LOAD(PLACE(a, j)), want = LOAD(PLACE(b, j));                                   \
    const int is_poison = *(global Bits *)PLACE(a, j) == (Bits)POISON;                           \
    return agrees_##T(got, want, LOAD(PLACE(b, j ^ IS_COMPLEX)), is_poison, given) &             \
           (!BY_CHANGE || change_agrees_##T(got, want, LOAD(PLACE(c, j)), given));               \
  }                                                                                              \
  void OWN(run)(PARAMETERS) {                                                                    \
    uint bad = 0;                                                                                \
    EACH(j, count) bad += !OWN(agrees)(a, b, c, j, given);                                       \
    if (bad == 0) return;                                                                        \
    atomic_add(&result[TOTAL], min(bad, 0xffffffffu / (uint)get_global_size(0)));                \
    atomic_min(&result[FIRST_BAD_ITEM], (uint)get_global_id(0));                                 \
    EACH(j, count) {                                                                             \
      if (OWN(agrees)(a, b, c, j, given)) continue;                                              \
      ((global ulong *)(result + HEADER))[get_global_id(0)] = j;                                 \
      return;                                                                                    \
    }                                                                                            \
  }
