$ local shared, packed = require "shared", require "packed"
$ local T, N, strips = ctype(s.type), s.neurons, ceil_div(s.neurons, p.tile)
$ local padded, fma = strips * p.tile, require("kwhet.numbers").multiply_add(device)
$
$ -- A statement for each of `count` terms. They are loaded in runs that fit any group's registers.
$ local function in_runs(count, load, add)
$   for first = 0, count - 1, 32 do
$     for k = first, math.min(first + 32, count) - 1 do
const ${T} term${k} = ${load(k)};
$     end
$     for k = first, math.min(first + 32, count) - 1 do
${add(k)}
$     end
$   end
$ end
${packed.text(p, s, device)}

// Each strip's part of every neuron's sum. Launches write two such tables in turn.
global ${T} *parts_of(global ${T} *work, ulong batch, uint steps, ulong sequence, uint launch) {
  return array_of(work, batch, 0) + (batch * steps + 63) / 64 * 64 + (2 * sequence + launch % 2) * ${strips * padded};
}

// Ends step 2 * launch - 1, takes the step after that, and begins the next.
${require("kwhet.groups").kernel(p.group, device)} advance(global ${T} *restrict work, ulong batch, uint steps, uint launch${shared.trace_parameter(s)}) {
  local ${T} factors0[${N}], own[${p.tile}];
  const uint item = get_local_id(0), strip = (uint)get_group_id(0) % ${strips};
  const ulong sequence = (uint)get_group_id(0) / ${strips};
  global ${T} *const held = array_of(work, sequence, STATE);
$ if p.skip ~= "none" then
  const ${T} idle = idle_factor(work);
$ end

  for (uint i = item; i < ${N}; i += ${p.group}) {
    if (launch == 0) {
      factors0[i] = factors_of(work, sequence, 0)[i];
      continue;
    }
    global const ${T} *const parts = parts_of(work, batch, steps, sequence, launch - 1) + i;
    const uint t = 2 * launch - 1;
    ${T} total = 0;
    ${capture(in_runs, strips, function(k) return "parts[" .. k * padded .. "]" end, function(k) return "total += term" .. k .. ";" end)}
    const ${T} value = factors0[i] = fire_at(work, batch, steps, t, sequence, i, total);
    if (i / ${p.tile} == strip) {
      if (t == steps - 1) held[i] = value;
      ${shared.record(s, "sequence", "value")}
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  ${require("strip").sums(p, s, device, 1)}
  const uint t = 2 * launch;
  if (item < ${p.tile}) {
    const uint i = strip * ${p.tile} + item;
    ${T} value = 0;
    if (i < ${N} && t < steps) {
      value = fire_at(work, batch, steps, t, sequence, i, sum);
      if (t == steps - 1) held[i] = value;
      ${shared.record(s, "sequence", "value")}
    }
    own[item] = value;
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  for (uint i = item; i < ${N}; i += ${p.group}) {
    global const ${T} *const from = weights_of(work, i / ${p.tile}) + strip * ${p.tile * p.tile} + i % ${p.tile};
    ${T} total = 0;
$ local function weight(k)
$   local tests = { p.skip ~= "none" and ("own[%d] != idle"):format(k) or nil }
$   if padded - p.tile + k >= N then tests[#tests + 1] = "strip < " .. strips - 1 end
$   return (#tests > 0 and table.concat(tests, " && ") .. " ? from[%d] : 0" or "from[%d]"):format(k * p.tile)
$ end
    ${capture(in_runs, p.tile, weight, function(k) return ("total = %s(term%d, own[%d], total);"):format(fma, k, k) end)}
    parts_of(work, batch, steps, sequence, launch)[strip * ${padded} + i] = total;
  }
}
