$ local shared, groups, dots = require "shared", require "kwhet.groups", require "kwhet.dots"
$ local aligned = p.vector > 1 and s.neurons % p.vector == 0 and require("kwhet.blocks").may_align(s, device)
$ local v = require("kwhet.vectors").new(s.type, p.vector, device, aligned)
$ local T, N, states = v.scalar, s.neurons, {}
$
$ -- A step's products are added to one another first, so that only one addition waits for the step before.
$ local function step(offsets)
$   for u, offset in ipairs(offsets) do
const ${v.name} w${u} = ${v:load("w", offset)};
$   end
$   for b = 0, p.share - 1 do
$     local products = {}
$     for u, offset in ipairs(offsets) do products[u] = ("w%d * %s"):format(u, v:load("now" .. b, offset)) end
sums${b} += ${table.concat(products, " +\n         ")};
$   end
$ end
${v:declaration()}

${shared.fire(s)}

// Step t writes half t % 2 of `both`.
${groups.kernel(p.group, device)} advance(global const ${T} *restrict w, global const ${T} *restrict v,
                    global const ${T} *restrict threshold, global const ${T} *restrict input,
                    global const ${T} *state, global ${T} *both, ulong batch, uint steps,
                    uint t${shared.trace_parameter(s)}) {
  const ulong row = get_global_id(0) / ${p.lanes}, first = row / ${N} * ${p.share};
  const ulong i = row % ${N}, length = first < batch ? ${N} : 0;
  global const ${T} *const now = t == 0 ? state : both + (t - 1) % 2 * batch * ${N};
  w += i * ${N};
$ for b = 0, p.share - 1 do
$   states[b + 1] = "now" .. b
  global const ${T} *const now${b} = now + min(first + ${b}, batch - 1) * ${N};
$ end
  ${dots.sums(p, s, device, { v = v, rows = { "w" }, vectors = states, has_tail = N % v.width > 0, step = step })}
$ for b = 0, p.share - 1 do
  if (first + ${b} < batch${p.lanes > 1 and (" && get_local_id(0) %% %d == 0"):format(p.lanes) or ""}) {
    const ulong sequence = first + ${b};
    const ${T} value = fire(sum${b}, v[i], input[sequence * steps + t], threshold[i]);
    both[(t % 2 * batch + sequence) * ${N} + i] = value;
    ${shared.record(s, "sequence", "value")}
  }
$ end
}

kernel void finish(global const ${T} *both, global ${T} *state, ulong count, uint steps) {
  if (get_global_id(0) < count) state[get_global_id(0)] = both[(steps - 1) % 2 * count + get_global_id(0)];
}
