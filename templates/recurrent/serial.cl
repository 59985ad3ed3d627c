$ local shared = require "shared"
$ local v, fma = require("kwhet.vectors").new(s.type, p.vector, device), require("kwhet.numbers").multiply_add(device)
$ local T, N, count, skips = v.scalar, s.neurons, p.tile // p.vector, p.skip ~= "none"
$ local strips, sums = ceil_div(N, p.tile), require("kwhet.registers").new("sum", v.name, count)
$
$ local function step()
global const ${T} *const factors = factors_of(work, sequence, t);
$   if skips then
uint count = 0;
// Unrolled, since Zen 3 is slower at a loop this short where its code happens to cross a cache line.
#pragma unroll 8
for (uint j = 0; j < ${N}; j++) {
  listed[count] = j;
  count += factors[j] != idle;
}
$   end
$   if p.prefetch > 0 then
for (uint k = 0; k < ${p.prefetch}; k++) listed[count + k] = 0;
$   end
for (uint strip = first_strip; strip < end_strip; strip++) {
  global const ${T} *const weights = weights_of(work, strip);
  ${sums:declare()}
#pragma unroll 1
  for (uint k = 0; k < ${skips and "count" or N}; k++) {
    const size_t j = ${skips and "listed[k]" or "k"};
$   for at = 0, p.prefetch > 0 and p.tile - 1 or -1, 64 // sizeof(s.type) do
    __builtin_prefetch(weights + (size_t)listed[k + ${p.prefetch}] * ${p.tile} + ${at});
$   end
    const ${v.name} factor = factors[j];
$   for u = 0, count - 1 do
    sum${u} = ${fma}(${v:load("weights", ("j * %d + %d"):format(p.tile, u * v.width))}, factor, sum${u});
$   end
  }
  ${sums:spill("sums")}
  const uint top = strip * ${p.tile};
  for (uint k = 0; k < ${N % p.tile == 0 and p.tile or ("min(%du, %d - top)"):format(p.tile, N)}; k++) {
    settle(work, batch, steps, t, sequence, top + k, ((${T} *)sums)[k]${s.trace == "yes" and ", states" or ""});
  }
}
$ end
${require("packed").text(p, s, device)}

kernel void advance(global ${T} *restrict work, ulong batch, uint steps, uint t${shared.trace_parameter(s)}) {
$ if skips then
  local uint listed[${N + p.prefetch}];
  const ${T} idle = idle_factor(work);
$ end
$ if p.split > 1 then
  const ulong sequence = get_global_id(0) / ${p.split};
  const uint part = get_global_id(0) % ${p.split};
  const uint first_strip = part * ${strips} / ${p.split}, end_strip = (part + 1) * ${strips} / ${p.split};
  ${capture(step)}
$ else
  const ulong sequence = get_global_id(0);
  const uint first_strip = 0, end_strip = ${strips};
  for (; t < steps; t++) {
    ${capture(step)}
  }
$ end
}
