$ local v = require("kwhet.vectors").new(s.type, 1, device)
$ local T, S, weight = v.scalar, v.stored, v:read("filter", "j")
kernel void conv2d(global const ${S} *image, global const ${S} *filter, global ${S} *out, long rows, long cols,
                   long frows, long fcols) {
  const long at = get_global_id(0), top = at / cols - frows / 2, left = at % cols - fcols / 2;
  const bool inside = top >= 0 && top + frows <= rows && left >= 0 && left + fcols <= cols;
  ${T} sum = 0;
  for (long i = 0; i < frows; i++, filter += fcols) {
    if (inside) {
      // Without this shortcut, a CPU would take minutes over a large filter.
      ${device.is_cpu and "#pragma clang loop vectorize(enable) interleave_count(1)" or ""}
      for (long j = 0; j < fcols; j++) sum += ${weight} * ${v:read("image", "(top + i) * cols + left + j")};
      continue;
    }
    for (long j = 0; j < fcols; j++) {
      const long r = clamp(top + i, 0L, rows - 1), c = clamp(left + j, 0L, cols - 1);
      const bool exists = ${s.edge == "zero" and "r == top + i && c == left + j" or "true"};
      sum += ${weight} * (exists ? ${v:read("image", "r * cols + c")} : 0);
    }
  }
  ${v:write("out", "at", "sum")}
}
