// What a device can do at most. limits.c defines its macros and operations before this text. It is
// one kernel, because PoCL spends a tenth of a second on each kernel's first launch.

#define PASTE(a, b) a##b
#define WIDE(type, lanes) PASTE(type, lanes)
#if ON_CPU
#define BLOCK uint16
#define FLOATS WIDE(float, LANES)
#define DOUBLES WIDE(double, HALF_LANES)
#else
#define BLOCK uint4
#define FLOATS float
#define DOUBLES double
#endif
#if HAS_CLANG_BUILTINS
#define STORE(value, to) __builtin_nontemporal_store(value, to)
#define PREFETCH(from) __builtin_prefetch((from) + 32)
#else
#define STORE(value, to) (*(to) = (value))
#define PREFETCH(from)
#endif

// A group takes a stretch of `steps` blocks for each item, and its items go through it side by side.
#define EACH_STEP(i)                                                                  \
  for (size_t step = 0, i = get_group_id(0) * get_local_size(0) * steps + get_local_id(0); \
       step < steps; step += 2, i += 2 * get_local_size(0))

#define FOUR(X) X X X X
#define EACH_CHAIN(X) X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11)
#define START(c) T x##c = (T)(get_local_id(0) + c);
#define ADVANCE(c) x##c = x##c * factor + term;
#define ADD(c) +x##c
#if ON_CPU
#define ROUNDS(X) FOUR(X)
#else
#define ROUNDS(X) FOUR(FOUR(X X))
#endif
#define CHAINS(Type)                                           \
  {                                                            \
    typedef Type T;                                            \
    const T factor = (T)seed, term = (T)0.25f;                 \
    EACH_CHAIN(START)                                          \
    for (uint step = 0; step < steps; step += ON_CPU ? 4 : 32) { \
      ROUNDS(EACH_CHAIN(ADVANCE))                              \
    }                                                          \
    ((global T *)a)[get_global_id(0)] = EACH_CHAIN(ADD);       \
  }

kernel void limits(int op, global BLOCK *a, global BLOCK *b, uint steps, float seed) {
  const size_t apart = get_local_size(0);
  if (op == OP_READ) {
    BLOCK sum = 0;
    EACH_STEP(i) {
      PREFETCH(a + i);
      PREFETCH(b + i);
      PREFETCH(a + i + apart);
      PREFETCH(b + i + apart);
      sum += a[i] + b[i] + a[i + apart] + b[i + apart];
    }
    if (all(sum == steps + 1)) a[0] = sum;
  } else if (op == OP_COPY) {
    EACH_STEP(i) {
      PREFETCH(a + i);
      PREFETCH(a + i + apart);
      const BLOCK first = a[i], second = a[i + apart];
      STORE(first, b + i);
      STORE(second, b + i + apart);
    }
  } else if (op == OP_F32) {
    CHAINS(FLOATS)
#if HAS_F64
  } else if (op == OP_F64) {
    CHAINS(DOUBLES)
#endif
  }
}
