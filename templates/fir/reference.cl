$ local T, streams = ctype(s.type), s.stream == "yes"
kernel void fir(global const ${T} *x, global const ${T} *h, global ${T} *y,
$ if streams then
                global const ${T} *history,
$ end
                long n, long taps) {
  const long at = get_global_id(0), i = at % n;
  ${T} sum = 0;
  for (long k = 0; k < taps; k++) {
$ if streams then
    sum += h[k] * (k <= i ? x[at - k] : history[(at / n + 1) * (taps - 1) + i - k]);
$ else
    if (k <= i) sum += h[k] * x[at - k];
$ end
  }
  y[at] = sum;
}
$ if streams then

kernel void keep(global const ${T} *x, global ${T} *history, long n, long taps) {
  const long kept = taps - 1, channel = get_global_id(0);
  for (long j = 0; j < kept; j++) {
    history[channel * kept + j] =
        j + n < kept ? history[channel * kept + j + n] : x[channel * n + j + n - kept];
  }
}
$ end
