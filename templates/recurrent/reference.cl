$ local T = ctype(s.type)
kernel void advance(global const ${T} *w, global const ${T} *v, global const ${T} *threshold,
                    global const ${T} *input, global const ${T} *state, global ${T} *next, ulong neurons,
                    ulong steps, uint t${s.trace == "yes" and ", global " .. T .. " *states" or ""}) {
  const ulong sequence = get_global_id(0) / neurons, i = get_global_id(0) % neurons;
  ${T} x = 0;
  for (ulong j = 0; j < neurons; j++) x += w[i * neurons + j] * state[sequence * neurons + j];
  x = x + v[i] * input[sequence * steps + t] - threshold[i];
  x = ${({ step = "x >= 0 ? 1 : 0", tanh = "tanh(x)", relu = "x < 0 ? 0 : x" })[s.activation]};
  next[get_global_id(0)] = x;
$ if s.trace == "yes" then
  states[(sequence * steps + t) * neurons + i] = x;
$ end
}

kernel void copy(global const ${T} *from, global ${T} *to) {
  to[get_global_id(0)] = from[get_global_id(0)];
}
