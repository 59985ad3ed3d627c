$ local shared, packed = require "shared", require "packed"
$ local T, strips = ctype(s.type), ceil_div(s.neurons, p.tile)
${packed.text(p, s, device)}

${require("kwhet.groups").kernel(p.group, device)} advance(global ${T} *restrict work, ulong batch, uint steps, uint t${shared.trace_parameter(s)}) {
  const uint item = get_local_id(0), strip = (uint)get_group_id(0) % ${strips};
  const ulong first = (uint)get_group_id(0) / ${strips} * ${p.share}UL;
$ if p.skip ~= "none" then
  const ${T} idle = idle_factor(work);
$ end
$ for b = 0, p.share - 1 do
  global const ${T} *const factors${b} = factors_of(work, ${b == 0 and "first" or ("min(first + %d, batch - 1)"):format(b)}, t);
$ end

  ${require("strip").sums(p, s, device, p.share)}
  const ulong sequence = first + item / ${p.tile};
  const uint i = strip * ${p.tile} + item % ${p.tile};
  if (item < ${p.tile * p.share} && sequence < batch && i < ${s.neurons}) {
    settle(work, batch, steps, t, sequence, i, sum${s.trace == "yes" and ", states" or ""});
  }
}
