$ local T, adds = ctype(s.type), s.op:sub(1, 3) == "sum"
$ -- Unsigned arithmetic is sure to wrap.
$ if adds and s.type:sub(1, 1) == "i" then T = "u" .. T end
kernel void combine(global const ${T} *from, global ${T} *to, ulong cols, ulong left, int is_first) {
  const ulong row = get_global_id(0) / left, first = get_global_id(0) % left * 16;
  ${T} values[16];
  for (int j = 0; j < 16; j++) {
    values[j] = first + j < cols ? from[row * cols + first + j] : ${adds and 0 or "values[0]"};
$ if s.op == "sumsq" then
    if (is_first) values[j] *= values[j];
$ end
  }
  for (int gap = 8; gap > 0; gap /= 2) {
    for (int j = 0; j < gap; j++) {
      const ${T} other = values[j + gap];
$ if adds then
      values[j] += other;
$ else
      if (other ${s.op == "min" and "<" or ">"} values[j] || other != other) values[j] = other;
$ end
    }
  }
  to[get_global_id(0)] = values[0];
}
