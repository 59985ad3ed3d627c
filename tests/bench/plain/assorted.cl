// Thirty kernels in as many styles and fields, written before any of them was tuned.

// Image processing.
__kernel void sobel(__global const uchar *src, __global uchar *dst, const uint width, const uint height) {
  uint x = get_global_id(0), y = get_global_id(1);
  if (x >= 1 && x < width - 1 && y >= 1 && y < height - 1) {
    uint c = y * width + x;
    int gx = src[c - width + 1] + 2 * src[c + 1] + src[c + width + 1] - src[c - width - 1] - 2 * src[c - 1] - src[c + width - 1];
    int gy = src[c + width - 1] + 2 * src[c + width] + src[c + width + 1] - src[c - width - 1] - 2 * src[c - width] - src[c - width + 1];
    dst[c] = convert_uchar_sat(sqrt((float)(gx * gx + gy * gy)));
  }
}

constant float GAUSS[5] = {0.0625f, 0.25f, 0.375f, 0.25f, 0.0625f};

kernel void blur(global const float *in, global float *out, int w, int h) {
  int id = get_global_id(0);
  if (id >= w * h) return;
  int px = id % w, py = id / w;
  float total = 0.0f;
  for (int j = -2; j < 3; ++j)
    for (int i = -2; i < 3; ++i) {
      int sx = px + i, sy = py + j;
      if (sx < 0 || sx >= w || sy < 0 || sy >= h) continue;
      total += GAUSS[i + 2] * GAUSS[j + 2] * in[sy * w + sx];
    }
  out[id] = total;
}

kernel void grey(global const uchar4 *rgba, global uchar *luma, int n) {
  size_t i = get_global_id(0);
  if (i < n) {
    float4 p = convert_float4(rgba[i]) / 255.0f;
    luma[i] = (uchar)(255.0f * pow(0.25f * p.x + 0.5f * p.y + 0.25f * p.z, 0.45f));
  }
}

#define SORT(a, b) { float t = fmin(a, b); b = fmax(a, b); a = t; }

kernel void median(global const float *in, global float *out, int cols, int rows) {
  const int c = get_global_id(0), r = get_global_id(1);
  if (c >= cols || r >= rows) return;
  float v[9];
  int k = 0;
  for (int dr = -1; dr <= 1; dr++)
    for (int dc = -1; dc <= 1; dc++) v[k++] = in[min(max(r + dr, 0), rows - 1) * cols + min(max(c + dc, 0), cols - 1)];
  for (int i = 0; i < 5; i++)
    for (int j = i + 1; j < 9; j++) SORT(v[i], v[j]);
  out[r * cols + c] = v[4];
}

kernel void disparity(global const uchar *left, global const uchar *right, global int *shift, int width, int height) {
  int x = get_global_id(0), y = get_global_id(1);
  if (x + 24 > width || y >= height) return;
  int best = INT_MAX, where = 0;
  for (int d = 0; d < 16; d++) {
    int cost = 0;
    for (int k = 0; k < 8; k++) cost += abs(left[y * width + x + k] - right[y * width + x + k + d]);
    if (cost < best) best = cost, where = d;
  }
  shift[y * width + x] = where;
}

// Machine learning.
kernel void dense(global const float *input, global const float *weights, global const float *bias, global float *output,
                  int batch, int inputs, int outputs) {
  int b = get_group_id(0) * get_local_size(0) + get_local_id(0);
  if (b >= batch) return;
  for (int o = 0; o < outputs; o++) {
    float z = bias[o];
    for (int i = 0; i < inputs; i++) z = fma(input[b * inputs + i], weights[o * inputs + i], z);
    output[b * outputs + o] = z > 0 ? z : 0.01f * z;
  }
}

kernel void layer_norm(global const float *x, global const float *gamma, global float *y, int tokens, int features) {
  const int t = get_global_id(0);
  if (t >= tokens) return;
  global const float *row = x + t * features;
  float mean = 0, variance = 0;
  for (int f = 0; f < features; f++) mean += row[f];
  mean /= features;
  for (int f = 0; f < features; f++) variance += (row[f] - mean) * (row[f] - mean);
  const float scale = rsqrt(variance / features + 1e-5f);
  for (int f = 0; f < features; f++) y[t * features + f] = (row[f] - mean) * scale * gamma[f];
}

kernel void convolve(global const float *maps, global const float *filters, global float *result, int side, int count) {
  int x = get_global_id(0), y = get_global_id(1), f = get_global_id(2);
  if (x >= side || y >= side || f >= count) return;
  float acc = 0;
  for (int c = 0; c < 8; c++)
    for (int ky = 0; ky < 3; ky++)
      for (int kx = 0; kx < 3; kx++)
        acc += maps[(c * (side + 2) + y + ky) * (side + 2) + x + kx] * filters[((f * 8 + c) * 3 + ky) * 3 + kx];
  result[(f * side + y) * side + x] = acc;
}

inline float gelu_of(float v) { return 0.5f * v * (1.0f + tanh(0.7978846f * (v + 0.044715f * v * v * v))); }

kernel void gelu(global float *data, uint n) {
  for (size_t i = get_global_id(0); i < n; i += get_global_size(0)) data[i] = gelu_of(data[i]);
}

kernel void quantised(global const char *a, global const char *b, global int *c, int m, int n, int k) {
  int i = get_global_id(1), j = get_global_id(0);
  if (!(i < m && j < n)) return;
  global const char *p = a + i * k, *q = b + j;
  int s = 0, l = 0;
  while (l < k) {
    s += *p++ * *q;
    q += n;
    l++;
  }
  c[i * n + j] = s;
}

// Linear algebra and statistics.
kernel void transposed_product(global double *A, global double *x, global double *y, int nx, int ny) {
  int i, j;
  j = get_global_id(0);
  if (j < ny) {
    for (i = 0; i < nx; i++) y[j] += A[i * ny + j] * x[i];
  }
}

kernel void rank_update(global float *a, global float *c, float alpha, float beta, int ni, int nj) {
  int j = get_global_id(0), i = get_global_id(1);
  if ((i < nj) && (j < nj)) {
    c[i * nj + j] *= beta;
    for (int k = 0; k < ni; k++) c[i * nj + j] += alpha * a[i * ni + k] * a[j * ni + k];
  }
}

kernel void shortest_paths(global const int *d, global int *next, int n) {
  int from = get_global_id(0), to = get_global_id(1);
  if (from >= n || to >= n) return;
  int best = d[from * n + to];
  for (int via = 0; via < n; via++) {
    int length = d[from * n + via] + d[via * n + to];
    if (length < best) best = length;
  }
  next[from * n + to] = best;
}

#define LARGER(a, b) ((a) > (b) ? (a) : (b))

kernel void row_range(global const float *table, global float2 *range, long rows, long cols) {
  long r = get_global_id(0);
  if (r >= rows) return;
  float lo = table[r * cols], hi = lo;
  for (long c = 1; c < cols; c++) {
    hi = LARGER(hi, table[r * cols + c]);
    lo = fmin(lo, table[r * cols + c]);
  }
  range[r] = (float2)(lo, hi);
}

kernel void ranks(global const float *values, global uint *rank, uint n) {
  uint me = get_global_id(0), below = 0;
  if (me >= n) return;
  for (uint other = 0; other < n; other++) below += values[other] < values[me] || (values[other] == values[me] && other < me);
  rank[me] = below;
}

kernel void density(global const float *samples, global const float *grid, global float *estimate, int count, int points,
                    float bandwidth) {
  const int g = get_global_id(0);
  if (g > points - 1) return;
  estimate[g] = 0.0f;
  for (int s = count - 1; s >= 0; s--) {
    const float u = (grid[g] - samples[s]) / bandwidth;
    estimate[g] += exp(-0.5f * u * u);
  }
}

// Physics and chemistry.
typedef struct {
  float x, y, z, charge;
} atom;

kernel void potential(global const atom *atoms, global float *grid, int count, int side) {
  int ix = get_global_id(0), iy = get_global_id(1);
  if (ix >= side || iy >= side) return;
  float energy = 0;
  for (int a = 0; a < count; a++) {
    atom it = atoms[a];
    energy += it.charge / length((float3)(ix * 0.01f - it.x, iy * 0.01f - it.y, 2 - it.z));
  }
  grid[iy * side + ix] = energy;
}

kernel void life(global const char *board, global char *next, int size) {
  int col = get_global_id(0), row = get_global_id(1), alive = 0;
  if (row >= size || col >= size) return;
  for (int r = row - 1; r <= row + 1; r++)
    for (int c = col - 1; c <= col + 1; c++) alive += board[((r + size) % size) * size + (c + size) % size] & 1;
  next[row * size + col] = alive == 3 || (alive == 4 && (board[row * size + col] & 1));
}

kernel void wave(global const float *now, global float *other, global const float *speed, int nx, int nz) {
  int z = get_global_id(0), x = get_global_id(1);
  if (z < 2 || x < 2 || z >= nz - 2 || x >= nx - 2) return;
  int at = z * nx + x;
  float curve = -5 * now[at] + 1.3333f * (now[at - 1] + now[at + 1] + now[at - nx] + now[at + nx]) -
                0.0833f * (now[at - 2] + now[at + 2] + now[at - 2 * nx] + now[at + 2 * nx]);
  other[at] = 2 * now[at] - other[at] + speed[at] * curve;
}

kernel void pendulum(global float2 *state, int n, int steps) {
  int i = get_global_id(0);
  if (i >= n) return;
  float2 s = state[i];
  for (int t = 0; t < steps; t++) {
    s.y -= 0.001f * (s.x - s.x * s.x * s.x / 6) + 0.001f * s.y;
    s.x += 0.001f * s.y;
  }
  state[i] = s;
}

kernel void spheres(global const float4 *balls, global float *depth, int count, int width, int height) {
  int2 pixel = (int2)(get_global_id(0), get_global_id(1));
  if (pixel.x >= width || pixel.y >= height) return;
  float3 ray = normalize((float3)(convert_float2(pixel) / (float)width - 0.5f, 1.0f));
  float nearest = 100;
  for (int b = 0; b < count; b++) {
    float3 centre = balls[b].xyz + (float3)(0, 0, 3);
    float along = dot(centre, ray), miss = dot(centre, centre) - along * along;
    if (miss < 0.5f) nearest = fmin(nearest, along - sqrt(0.6f - miss));
  }
  depth[pixel.y * width + pixel.x] = nearest;
}

// Finance.
float cumulative(float d) {
  float k = 1.0f / (1.0f + 0.2316419f * fabs(d));
  float tail = 0.39894228f * exp(-0.5f * d * d) * k * (0.31938153f + k * (-0.35656378f + k * (1.7814779f + k * (-1.821256f + k * 1.3302744f))));
  if (d > 0) return 1.0f - tail;
  return tail;
}

kernel void option(global const float *price, global const float *strike, global const float *years, global float *call,
                   float rate, int n) {
  int i = get_global_id(0);
  if (i >= n) return;
  float root = sqrt(years[i]), d1 = (log(price[i] / strike[i]) + (rate + 0.045f) * years[i]) / (0.3f * root);
  call[i] = price[i] * cumulative(d1) - strike[i] * exp(-rate * years[i]) * cumulative(d1 - 0.3f * root);
}

uint next_random(uint *state) {
  *state ^= *state << 13;
  *state ^= *state >> 17;
  *state ^= *state << 5;
  return *state;
}

kernel void darts(global const uint *seeds, global uint *hits, int players, int throws) {
  int p = get_global_id(0);
  if (p >= players) return;
  uint state = seeds[p] * 2654435761u + p + 1;
  hits[p] = 0;
  for (int t = 0; t < throws; t++) {
    uint x = next_random(&state) >> 17, y = next_random(&state) >> 17;
    if (x * x + y * y < 1u << 30) hits[p]++;
  }
}

// Signals.
kernel void dft(global const float2 *signal, global float2 *spectrum) {
  int k = get_global_id(0), n = get_global_size(0);
  float2 total = (float2)(0.0f, 0.0f);
  for (int t = 0; t < n; t++) {
    float c, s = sincos(-2 * M_PI_F * ((k * (long)t) % n) / n, &c);
    total += (float2)(signal[t].x * c - signal[t].y * s, signal[t].x * s + signal[t].y * c);
  }
  spectrum[k] = total;
}

kernel void autocorrelation(global const short *samples, global long *lags, int length, int count) {
  int lag = get_global_id(0);
  if (lag >= count) return;
  long sum = 0;
  for (int t = lag; t < length; t++) sum += samples[t] * samples[t - lag];
  lags[lag] = sum;
}

kernel void smooth(global const float *in, global float *out, int channels, int frames, float keep) {
  int channel = get_global_id(0);
  if (channel >= channels) return;
  float level = 0;
  for (int f = 0; f < frames; f++) {
    level = 0.5f * keep * level + in[f * channels + channel];
    out[f * channels + channel] = level;
  }
}

// Text, bits and numbers.
kernel void hamming(global const ulong *codes, global const ulong *queries, global ushort *distance, int n, int q) {
  int code = get_global_id(0), query = get_global_id(1);
  if (code >= n || query >= q) return;
  ushort bits = 0;
  for (int word = 0; word < 4; word++) bits += popcount(codes[4 * code + word] ^ queries[4 * query + word]);
  distance[query * n + code] = bits;
}

kernel void matches(global const uchar *text, constant uchar *pattern, global uint *counts, int length) {
  int start = get_global_id(0), agreed = 0;
  if (start + 16 > length) return;
  for (int i = 0; i < 16; i++) agreed += (text[start + i] & 3) == (pattern[i] & 3);
  atomic_add(counts + (agreed & 31), 1);
}

kernel void collatz(global ushort *steps, uint n) {
  uint start = get_global_id(0);
  if (start >= n) return;
  ulong value = start + 1;
  ushort count = 0;
  for (; value != 1; count++) value = (value % 2) ? 3 * value + 1 : value >> 1;
  steps[start] = count;
}

kernel void checksum(global const uchar *packets, global uint *crc, int count) {
  const int p = get_global_id(0);
  if (p >= count) return;
  uint c = 0xffffffff;
  for (int i = 0; i < 64; i++) {
    c ^= packets[p * 64 + i];
    int bit = 0;
    do {
      c = (c >> 1) ^ (0xedb88320 & -(c & 1));
    } while (++bit < 8);
  }
  crc[p] = ~c;
}
