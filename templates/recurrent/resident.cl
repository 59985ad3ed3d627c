$ local shared, numbers = require "shared", require "kwhet.numbers"
$ local v, fma = require("kwhet.vectors").new(s.type, p.vector, device), numbers.multiply_add(device)
$ local T, V, N, W = v.scalar, v.name, s.neurons, p.vector
$ local length, own = ceil_div(N, W), ceil_div(N, p.group)
$
$ -- An item past the last neuron repeats that one, and writes to a spare place. Behind a branch, NVIDIA's
$ -- compiler would load the weights anew at each step.
$ local spare = own * p.group - N
$ local function place(k)
$   local item = numbers.plus("item", k * p.group)
$   if (k + 1) * p.group <= N or N % W == 0 then return item end
$   return ("%s < %d ? %s : %s + %d"):format(item, N, item, item, length * W - N)
$ end
$
$ local function products(from, count)
$   for u = 0, count - 1 do
$     local j = from and numbers.plus(from, u) or u
$     local weight = p.weights == "registers" and "w" .. u or ("weights[(%s) * %d + i]"):format(j, N)
sum${u % p.unroll} = ${fma}(${weight}, now[${j}], sum${u % p.unroll});
$   end
$ end
${shared.fire(s)}

// Vector j of row i, with zeros past the row's end.
${V} weights_at(global const ${T} *w, uint i, uint j) {
  w += i * ${N} + j * ${W};
$ local function element(k) return (length - 1) * W + k < N and "w[" .. k .. "]" or ("j < %d ? w[%d] : 0"):format(length - 1, k) end
  return ${v:build(element)};
}

$ if p.weights == "global" then
// Neighbouring neurons' weights go side by side.
kernel void pack(global const ${T} *restrict w, global ${V} *restrict weights) {
  const uint k = get_global_id(0);
  if (k < ${length * N}) weights[k] = weights_at(w, k % ${N}, k / ${N});
}

$ end
${require("kwhet.groups").kernel(p.group, device)} run(global const ${p.weights == "global" and V .. " *restrict weights" or T .. " *restrict w"}, global const ${T} *restrict v,
         global const ${T} *restrict threshold, global const ${T} *restrict input,
         global ${T} *restrict state, uint steps${shared.trace_parameter(s)}) {
  local ${V} both[2][${length + ceil_div(spare, W)}];
$ if p.weights == "local" then
  local ${V} weights[${length * N}];
$ end
  const uint item = get_local_id(0);
  const ulong sequence = get_group_id(0);
  state += sequence * ${N};
  input += sequence * steps;

  for (uint i = item; i < ${length * W}; i += ${p.group}) {
    ((local ${T} *)both[0])[i] = i < ${N} ? state[i] : 0;
    ((local ${T} *)both[1])[i] = 0;
  }
$ if p.weights == "local" then
  for (uint k = item; k < ${length * N}; k += ${p.group}) weights[k] = weights_at(w, k % ${N}, k / ${N});
$ end
$ for k = 0, own - 1 do
  const uint neuron${k} = min(${numbers.plus("item", k * p.group)}, ${N - 1}u);
  const ${T} gain${k} = v[neuron${k}], threshold${k} = threshold[neuron${k}];
$ end
$ for j = 0, p.weights == "registers" and length - 1 or -1 do
  const ${V} w${j} = weights_at(w, neuron0, ${j});
$ end

  ${T} coming = input[0];
  for (uint t = 0; t < steps; t++) {
    barrier(CLK_LOCAL_MEM_FENCE);
    local const ${V} *const now = both[t % 2];
    const ${T} drive = coming;
    coming = input[min(t + 1, steps - 1)];
$ for k = 0, own - 1 do
    {
      const uint i = neuron${k};
$   local sums = {}
$   for u = 1, p.unroll do sums[u] = "sum" .. u - 1 end
      ${V} ${table.concat(sums, " = 0, ")} = 0;
$   if p.weights == "registers" then
      ${capture(products, nil, length)}
$   else
      for (uint j = 0; j < ${length - length % p.unroll}; j += ${p.unroll}) {
        ${capture(products, "j", p.unroll)}
      }
      ${capture(products, tostring(length - length % p.unroll), length % p.unroll)}
$   end
      const ${V} sum = ${table.concat(sums, " + ")};
      const ${T} value = fire(${v:total("sum")}, gain${k}, drive, threshold${k});
      ((local ${T} *)both[(t + 1) % 2])[${place(k)}] = value;
$   if s.trace == "yes" then
      if (${numbers.plus("item", k * p.group)} < ${N}) ${shared.record(s, "sequence", "value")}
$   end
    }
$ end
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint i = item; i < ${N}; i += ${p.group}) state[i] = ((local ${T} *)both[steps % 2])[i];
}
