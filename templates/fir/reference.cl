$ local vectors, streams = require "kwhet.vectors", s.stream == "yes"
$ local v, taps = vectors.new(s.type, 1, device), vectors.new(require("shared").tap_type(s), 1, device)
$ local T, S = v.scalar, v.stored
$ local function times(sample)
$   if not taps.is_complex then return taps:read("h", "k") .. " * " .. sample end
$   return ("h[k].x * @ + h[k].y * (%s)(-@.y, @.x)"):format(T):gsub("@", function() return sample end)
$ end
kernel void fir(global const ${S} *x, global const ${taps.stored} *h, global ${S} *y,
$ if streams then
                global const ${S} *history,
$ end
                long n, long taps) {
  const long at = get_global_id(0), i = at % n;
  ${T} sum = 0;
  for (long k = 0; k < taps; k++) {
$ if streams then
    sum += ${(times(("(k <= i ? %s : %s)"):format(v:read("x", "at - k"), v:read("history", "(at / n + 1) * (taps - 1) + i - k"))))};
$ else
    if (k <= i) sum += ${(times(v:read("x", "at - k")))};
$ end
  }
  ${v:write("y", "at", "sum")}
}
$ if streams then

kernel void keep(global const ${S} *x, global ${S} *history, long n, long taps) {
  const long kept = taps - 1, channel = get_global_id(0);
  for (long j = 0; j < kept; j++) {
$   local moved, fresh = v:read("history", "channel * kept + j + n"), v:read("x", "channel * n + j + n - kept")
    ${v:write("history", "channel * kept + j", ("j + n < kept ? %s : %s"):format(moved, fresh))}
  }
}
$ end
