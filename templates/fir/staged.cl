$ local common, vectors = require("shared").pieces(s, device), require "kwhet.vectors"
$ local fma = require("kwhet.numbers").multiply_add(device)
$ local v = vectors.new(s.type, p.vector, device)
$ -- Channels that do not start on a vector's boundary are copied one sample at a time.
$ local io = vectors.new(s.type, s.aligned and p.vector or 1, device, true)
$ local T, V, W = v.scalar, v.name, p.vector
$ local span, halo, one_pass = p.group * p.tile, round_up(s.pass - 1, W), s.pass == s.taps
$
$ -- Applies `count` taps, from `weights[0]` on. x0 is the vector of samples at the item's first
$ -- output, x1 the next, and back1 the one before.
$ local function apply(count)
$   local function name(at) return at < 0 and "back" .. -at or "x" .. at end
$   for at = 0, p.tile // W - 1 do
const ${V} x${at} = from[${at}];
$   end
$   for k = 0, count - 1 do
$     if k % W == 0 then
const ${V} h${k // W} = weights[${k // W}];
$     end
$     if k > 0 and (k - 1) % W == 0 then
const ${V} ${name(-k // W)} = from[${-k // W}];
$     end
$     for j = 0, p.tile - 1 do
sum${j} = ${fma}(${v:lane("h" .. k // W, k % W)}, ${v:lane(name((j - k) // W), (j - k) % W)}, sum${j});
$     end
$   end
$ end
${io:declaration()}

${common.sample_function}

${common.signature}
  local ${V} window[${(halo + span) // W}], filter[${ceil_div(s.pass, W)}];
  local ${T} *const staged = (local ${T} *)window;
  const int item = get_local_id(0);
  ${common.find_channel("get_group_id(0)", span)}
$ for j = 0, p.tile - 1 do
  ${T} sum${j} = 0;
$ end

$ local function pass(first_tap, count)
$   local copies, looped = (halo + span) // io.width, count // p.unroll * p.unroll
$   local function below(limit, at) return at + p.group > limit and ("item < %d"):format(limit - at) end
$   local function only_below(limit, at) return below(limit, at) and "if (" .. below(limit, at) .. ") " or "" end
// Every load is under way before the first is waited for: a short signal is all latency.
$   for at = 0, count - 1, p.group do
$     local tap = ("h[%sitem + %d]"):format(first_tap and first_tap .. " + " or "", at)
const ${T} tap${at} = ${below(count, at) and below(count, at) .. " ? " .. tap .. " : 0" or tap};
$   end
const long first = start - ${first_tap and first_tap .. " - " or ""}${halo};
if (first >= 0 && first + ${halo + span} <= n) {
  global const ${T} *const from = x + first + item * ${io.width};
$   for at = 0, copies - 1, p.group do
$     local load = io:load("from", at * io.width)
  const ${io.name} in${at} = ${below(copies, at) and below(copies, at) .. " ? " .. load .. " : 0" or load};
$   end
$   for at = 0, copies - 1, p.group do
  ${only_below(copies, at)}((local ${io.name} *)window)[item + ${at}] = in${at};
$   end
} else {
$   for at = 0, halo + span - 1, p.group do
  const ${T} in${at} = ${common.sample("first + item + " .. at)};
$   end
$   for at = 0, halo + span - 1, p.group do
  ${only_below(halo + span, at)}staged[item + ${at}] = in${at};
$   end
}
$   for at = 0, count - 1, p.group do
${only_below(count, at)}((local ${T} *)filter)[item + ${at}] = tap${at};
$   end
barrier(CLK_LOCAL_MEM_FENCE);

local const ${V} *from = window + ${halo // W} + item * ${p.tile // W}, *weights = filter;
$   if looped > 0 then
#pragma unroll 1
for (int k = 0; k < ${looped}; k += ${p.unroll}, from -= ${p.unroll // W}, weights += ${p.unroll // W}) {
  ${capture(apply, p.unroll)}
}
$   end
$   if count > looped then apply(count - looped) end
$ end
$ if one_pass then
  ${capture(pass, nil, s.taps)}
$ else
$   local looped = s.taps // s.pass * s.pass
  for (int tap = 0; tap < ${looped}; tap += ${s.pass}) {
    ${capture(pass, "tap", s.pass)}
    barrier(CLK_LOCAL_MEM_FENCE);
  }
$   if s.taps > looped then
  ${capture(pass, looped, s.taps - looped)}
$   end
$ end

$ if p.store == "staged" then
  // Through local memory, so that neighbouring items write neighbouring outputs.
  barrier(CLK_LOCAL_MEM_FENCE);
$   for at = 0, p.tile // W - 1 do
  window[item * ${p.tile // W} + ${at}] = ${v:build(function(i) return "sum" .. at * W + i end)};
$   end
  barrier(CLK_LOCAL_MEM_FENCE);
  if (start + ${span} <= n) {
    global ${T} *const to = y + start + item * ${io.width};
$   for at = 0, span // io.width - 1, p.group do
    ${io:store("to", at * io.width, ("((local %s *)window)[item + %d]"):format(io.name, at))}
$   end
  } else {
    const int room = n - start - item;
$   for at = 0, span - 1, p.group do
    if (room > ${at}) y[start + item + ${at}] = staged[item + ${at}];
$   end
  }
$ else
  global ${T} *const to = y + start + item * ${p.tile};
  const long room = n - start - item * ${p.tile};
  if (room >= ${p.tile}) {
$   for at = 0, p.tile - 1, io.width do
    ${io:store("to", at, io:build(function(i) return "sum" .. at + i end))}
$   end
  } else {
$   for j = 0, p.tile - 2 do
    if (room > ${j}) to[${j}] = sum${j};
$   end
  }
$ end
}

${common.keep_kernel}
