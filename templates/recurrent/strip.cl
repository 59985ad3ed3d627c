$ local numbers = require "kwhet.numbers"
$ local v, fma = require("kwhet.vectors").new(s.type, p.vector, device, true), numbers.multiply_add(device)
$ local T, N, parts = v.scalar, s.neurons, p.tile // p.vector
$ local slices, outputs = p.group // parts, p.tile * share
$ -- The slices' sums are added in two rounds of about the same length.
$ local teams = numbers.at_most(numbers.doubling(1, 32), math.min(math.sqrt(slices), p.group // outputs))
$
$ -- Every load is under way before the first is waited for.
$ local function step(count, limit)
$   local function guard(u) return (u + 1) * slices > limit and ("slice < %d"):format(limit - u * slices) end
$   for u = 0, count - 1 do
$     for b = 0, share - 1 do
$       local load = ("factors%d[%s]"):format(b, numbers.plus("j", u * slices))
const ${T} factor${u}_${b} = ${guard(u) and guard(u) .. " ? " .. load .. " : 0" or load};
$     end
$   end
$   for u = 0, count - 1 do
$     local tests, counts = { guard(u) or nil }, {}
$     for b = 0, share - 1 do counts[b + 1] = ("factor%d_%d != idle"):format(u, b) end
$     if p.skip ~= "none" then tests[#tests + 1] = "(" .. table.concat(counts, " || ") .. ")" end
$     local load = v:load("weights", numbers.plus("j * " .. p.tile, u * slices * p.tile))
const ${v.name} w${u} = ${#tests > 0 and table.concat(tests, " && ") .. " ? " .. load .. " : 0" or load};
$   end
$   for u = 0, count - 1 do
$     for b = 0, share - 1 do
sum${b} = ${fma}(w${u}, (${v.name})factor${u}_${b}, sum${b});
$     end
$   end
$ end
local ${v.name} by_slice[${slices}][${share * parts}];
local ${T} by_team[${teams}][${outputs}];
const uint slice = item / ${parts}, part = item % ${parts};
global const ${T} *const weights = weights_of(work, strip) + part * ${v.width};
${require("kwhet.registers").new("sum", v.name, share):declare()}
uint j = slice;
$ local span = slices * p.unroll
$ if N >= span then
#pragma unroll 1
for (uint round = 0; round < ${N // span}; round++, j += ${span}) {
  ${capture(step, p.unroll, span)}
}
$ end
$ if N % span > 0 then
${capture(step, ceil_div(N % span, slices), N % span)}
$ end

$ for b = 0, share - 1 do
by_slice[slice][${numbers.plus("part", b * parts)}] = sum${b};
$ end
barrier(CLK_LOCAL_MEM_FENCE);
if (item < ${teams * outputs}) {
  ${T} sum = 0;
  for (uint k = 0; k < ${slices // teams}; k++) sum += ((local ${T} *)by_slice)[item + k * ${teams * outputs}];
  ((local ${T} *)by_team)[item] = sum;
}
barrier(CLK_LOCAL_MEM_FENCE);
${T} sum = 0;
if (item < ${outputs}) {
  for (uint k = 0; k < ${teams}; k++) sum += by_team[k][item];
}
