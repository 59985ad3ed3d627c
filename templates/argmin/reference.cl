$ local v = require("kwhet.vectors").new(s.type, 1, device)
$ local element = v:read("a", "j")
kernel void argmin(global const ${v.stored} *a, global long *index, global ${v.stored} *value, long cols) {
  const size_t row = get_global_id(0);
  a += row * cols;
  ${v.scalar} best = ${v:read("a", 0)};
  long at = 0;
  for (long j = 1; j < cols; j++) {
    if (${element} ${s.op == "min" and "<" or ">"} best || (isnan(${element}) && !isnan(best))) {
      best = ${element};
      at = j;
    }
  }
  index[row] = at;
  ${v:write("value", "row", "best")}
}
