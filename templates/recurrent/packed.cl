$ local shared = require "shared"
$ local T, N, W = ctype(s.type), s.neurons, p.vector
$ local updates, columns = p.skip == "unchanged", ceil_div(N, pack_width)
${require("kwhet.vectors").new(s.type, W, device):declaration()}

${shared.fire(s)}

// Each sequence has four arrays. A step multiplies the weights by one of the two arrays of factors
// and fills the other. A factor is a state${updates and ", or a change of state between fresh sums" or ""}.
enum { FACTORS, STATE = 2, SUMS, ARRAYS };

global ${T} *array_of(global ${T} *work, ulong sequence, uint array) {
  return work + ${at.rest} + (sequence * ARRAYS + array) * ${at.padded};
}

global ${T} *factors_of(global ${T} *work, ulong sequence, uint t) {
  return array_of(work, sequence, FACTORS + t % 2);
}

global ${T} *weights_of(global ${T} *work, ulong strip) {
  return work + ${at.weights} + strip * ${N * p.tile};
}

$ if p.skip ~= "none" then
// The factor that can be skipped: zero, unless `pack` found a weight that forbids it.
${T} idle_factor(global const ${T} *work) {
  return *(global const int *)work ? NAN : 0;
}

$ end
$ if updates then
// The state that a call begins with need not be 0 or 1, so the second step starts afresh too.
bool is_fresh(global const ${T} *work, uint t) {
  return t == 1 || t % 16 == 0 || *(global const int *)work;
}

$ end
${T} fire_at(global ${T} *work, ulong batch, uint steps, uint t, ulong sequence, uint i, ${T} sum) {
  const ${T} input = array_of(work, batch, 0)[sequence * steps + t];
  return fire(sum, work[${at.gains} + i], input, work[${at.thresholds} + i]);
}

// Ends step t for neuron i, given its weights times the factors.
void settle(global ${T} *work, ulong batch, uint steps, uint t, ulong sequence, uint i,
            ${T} sum${shared.trace_parameter(s)}) {
  global ${T} *const held = array_of(work, sequence, STATE) + i;
$ if updates then
  global ${T} *const kept = array_of(work, sequence, SUMS) + i;
  *kept = sum = is_fresh(work, t) ? sum : *kept + sum;
$ end
  const ${T} value = fire_at(work, batch, steps, t, sequence, i, sum);
  factors_of(work, sequence, t + 1)[i] = ${updates and "is_fresh(work, t + 1) ? value : value - *held" or "value"};
  *held = value;
  ${shared.record(s, "sequence", "value")}
}

kernel void begin(global ${T} *restrict work, ulong batch, uint steps, global const ${T} *v,
                  global const ${T} *threshold, global const ${T} *input, global const ${T} *state) {
  const ulong k = get_global_id(0);
  if (k == 0) *(global int *)work = 0;
  if (k < ${N}) {
    work[${at.gains} + k] = v[k];
    work[${at.thresholds} + k] = threshold[k];
  }
  if (k < batch * ${N}) factors_of(work, k / ${N}, 0)[k % ${N}] = state[k];
  if (k < batch * steps) array_of(work, batch, 0)[k] = input[k];
}

kernel void pack(global ${T} *restrict work, global const ${T} *restrict w) {
  const ulong piece = get_global_id(0) / ${p.tile // W}, strip = piece / ${columns};
  const uint across = get_global_id(0) % ${p.tile // W} * ${W}, first = piece % ${columns} * ${pack_width};
  const ulong top = strip * ${p.tile} + across;
  if (top >= ${at.padded}) return;
  global ${T} *const to = weights_of(work, strip) + across;
$ if p.skip ~= "none" then
  // Zero times infinity is not zero${updates and ", and adding a large weight and taking it off again loses the small ones" or ""}.
  int harmless = 1;
$ end
  for (uint j = first; j < first + ${pack_width}${N % pack_width > 0 and " && j < " .. N or ""}; j++) {
$ for i = 0, W - 1 do
    const ${T} w${i} = ${at.padded > N and ("top + %d >= %d ? 0 : "):format(i, N) or ""}w[(top + ${i}) * ${N} + j];
$ end
$ for i = 0, W - 1 do
    to[j * ${p.tile} + ${i}] = w${i};
$   if p.skip ~= "none" then
    harmless &= ${updates and ("w%d * w%d <= 256 * 256"):format(i, i) or ("w%d - w%d == 0"):format(i, i)};
$   end
$ end
  }
$ if p.skip ~= "none" then
  if (!harmless) atomic_or((global int *)work, 1);
$ end
}

kernel void finish(global ${T} *restrict work, ulong batch, global ${T} *restrict state) {
  const ulong k = get_global_id(0);
  if (k < batch * ${N}) state[k] = array_of(work, k / ${N}, STATE)[k % ${N}];
}
