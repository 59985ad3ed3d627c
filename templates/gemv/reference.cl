$ local v, straight = require("kwhet.vectors").new(s.type, 1, device), s.trans == "no"
$ local T, S = v.scalar, v.stored
kernel void gemv(${T} alpha, global const ${S} *a, global const ${S} *x, ${T} beta, global ${S} *y, ulong m, ulong n) {
  const ulong at = get_global_id(0);
  ${T} sum = 0;
  for (ulong j = 0; j < ${straight and "n" or "m"}; j++) sum += ${v:read("a", straight and "at * n + j" or "j * n + at")} * ${v:read("x", "j")};
  ${v:write("y", "at", ("(alpha == 0 ? 0 : alpha * sum) + (beta == 0 ? 0 : beta * %s)"):format(v:read("y", "at")))}
}
