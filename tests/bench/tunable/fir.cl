// A FIR filter that any tuner can build: TAPS, TILE and VECTOR are macros. A work-item makes TILE
// vectors of outputs.
#define JOIN_(a, b) a##b
#define JOIN(a, b) JOIN_(a, b)
#if VECTOR == 1
typedef float lanes;
#define LOAD(p) (*(p))
#define STORE(value, p) (*(p) = (value))
#else
typedef JOIN(float, VECTOR) lanes;
#define LOAD(p) JOIN(vload, VECTOR)(0, p)
#define STORE(value, p) JOIN(vstore, VECTOR)(value, 0, p)
#endif

kernel void fir(global const float *x, global const float *h, global float *y, int n) {
  const int first = get_global_id(0) * TILE * VECTOR;
  if (first < TAPS - 1 || first + TILE * VECTOR > n) {
    for (int i = first; i < min(first + TILE * VECTOR, n); i++) {
      float sum = 0;
      for (int k = 0; k < TAPS && k <= i; k++) sum += h[k] * x[i - k];
      y[i] = sum;
    }
    return;
  }
  lanes sums[TILE];
  for (int t = 0; t < TILE; t++) sums[t] = 0;
  for (int k = 0; k < TAPS; k++) {
#pragma unroll
    for (int t = 0; t < TILE; t++) sums[t] += h[k] * LOAD(x + first + t * VECTOR - k);
  }
  for (int t = 0; t < TILE; t++) STORE(sums[t], y + first + t * VECTOR);
}
