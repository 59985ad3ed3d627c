$ local numbers = require "kwhet.numbers"
$ local v, fma = require("kwhet.vectors").new(s.type, p.vector, device, true), numbers.multiply_add(device)
$ local W, slices, lda = p.vector, p.group // p.lanes, require("shared").pitch(s)
$ -- Rows that are not aligned are read one element at a time, with the items taking turns.
$ local gap = s.aligned and 1 or p.lanes
$
$ local function step(count)
#pragma unroll 1
for (; ${numbers.plus("row", (count - 1) * slices)} < end; row += ${count * slices}) {
$   for u = 0, count - 1 do
$     local function element(i) return v:read("a", ("(%s) * %s + col%d"):format(numbers.plus("row", u * slices), lda, i)) end
  const ${v.name} in${u} = ${s.aligned and v:load("a", ("(%s) * %s + col0"):format(numbers.plus("row", u * slices), lda)) or v:build(element)};
$   end
$   for u = 0, count - 1 do
  sum = ${fma}(in${u}, (${v.name})${v:read("x", numbers.plus("row", u * slices))}, sum);
$   end
}
$ end
${v:declaration()}

${require("kwhet.updates").functions(s.type, device)}

${require("shared").head(s, device, p.group)}
  const uint item = get_local_id(0), strips = (n + ${p.lanes * W - 1}) / ${p.lanes * W};
  const ulong part = (uint)get_group_id(0) / strips, end = min((part + 1) * span, m);
  const ulong left = (uint)get_group_id(0) % strips * ${p.lanes * W}UL + item % ${p.lanes} * ${s.aligned and W or 1};
$ for i = 0, s.aligned and 0 or W - 1 do
  const ulong col${i} = min(${numbers.plus("left", i * gap)}, n - ${s.aligned and W or 1});
$ end
  ulong row = part * span + item / ${p.lanes};
  ${v.name} sum = 0;
  ${capture(step, p.unroll)}
  ${p.unroll > 1 and capture(step, 1) or ""}

$ if slices > 1 then
  local ${v.name} sums[${p.group}];
  sums[item] = sum;
  for (uint others = ${p.group // 2}; others >= ${p.lanes}; others /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item < others) sums[item] = sum += sums[item + others];
  }
  if (item >= ${p.lanes}) return;
$ end
$ for i = 0, W - 1 do
  if (${numbers.plus("left", i * gap)} < n) update1(y + part * n + ${numbers.plus("left", i * gap)}, ${v:lane("sum", i)}, alpha, beta);
$ end
}
