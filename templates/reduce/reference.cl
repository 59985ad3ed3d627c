$ local vectors, adds = require "kwhet.vectors", s.op:sub(1, 3) == "sum"
$ local wide = require("kwhet.numbers").wide(s.type)
$ -- Unsigned arithmetic is sure to wrap.
$ local T = (adds and type_info(s.type).kind == "signed" and "u" or "") .. ctype(wide)
$ for kernel, from in pairs { combine = wide, combine_narrow = wide ~= s.type and s.type or nil } do
kernel void ${kernel}(global const ${from == wide and T or ctype(from)} *from, global ${T} *to, ulong cols, ulong left, int is_first) {
  const ulong row = get_global_id(0) / left, first = get_global_id(0) % left * 16;
  ${T} values[16];
  for (int j = 0; j < 16; j++) {
    values[j] = first + j < cols ? ${vectors.new(from, 1, device):read("from", "row * cols + first + j")} : ${adds and 0 or "values[0]"};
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
$ end
