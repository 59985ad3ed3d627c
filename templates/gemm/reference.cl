$ local T = ctype(s.type)
kernel void gemm(${T} alpha, global const ${T} *a, global const ${T} *b, ${T} beta, global ${T} *c,
                 ulong m, ulong n, ulong k) {
  const ulong across = (n + ${s.width - 1}) / ${s.width}, left = get_global_id(0) % across * ${s.width};
  const ulong row = get_global_id(0) / across % m, matrix = get_global_id(0) / across / m;
  a += matrix * m * k;
  b += matrix * k * n;
  c += (matrix * m + row) * n;
  ${T} sums[${s.width}] = {0};
  for (ulong i = 0; i < k; i++) {
#pragma unroll
    for (uint j = 0; j < ${s.width}; j++) {
      const ulong col = min(left + j, n - 1);
      sums[j] += a[${s.transa == "no" and "row * k + i" or "i * m + row"}] * b[${s.transb == "no" and "i * n + col" or "col * k + i"}];
    }
  }
  for (uint j = 0; j < ${s.width} && left + j < n; j++) {
    c[left + j] = alpha * sums[j] + (beta == 0 ? 0 : beta * c[left + j]);
  }
}
