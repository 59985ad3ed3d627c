$ local common, vectors = require("shared").pieces(s, device), require "kwhet.vectors"
$ local v, taps = vectors.new(s.type, p.vector, device), vectors.new(require("shared").tap_type(s), p.vector, device)
$ -- Channels that do not start on a vector's boundary are copied one sample at a time.
$ local io = vectors.new(s.type, s.aligned and p.vector or 1, device, true)
$ local T, V, W = v.scalar, v.name, p.vector
$ local span, halo, one_pass = p.group * p.tile, round_up(s.pass - 1, W), s.pass == s.taps
$
$ -- Goes on from a declaration of samples to one of taps.
$ local function and_taps(qualifiers) return taps.name == V and "," or "; " .. qualifiers .. taps.name end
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
const ${taps.name} h${k // W} = weights[${k // W}];
$     end
$     if k > 0 and (k - 1) % W == 0 then
const ${V} ${name(-k // W)} = from[${-k // W}];
$     end
$     for j = 0, p.tile - 1 do
sum${j} = ${common.multiply_add(common.one, taps:lane("h" .. k // W, k % W), v:lane(name((j - k) // W), (j - k) % W), "sum" .. j)};
$     end
$   end
$ end
$
$ local copies = (halo + span) // io.width
$ local function below(limit, at) return at + p.group > limit and ("item < %d"):format(limit - at) end
$ local function only_below(limit, at) return below(limit, at) and "if (" .. below(limit, at) .. ") " or "" end
$ local function or_zero(limit, at, value) return below(limit, at) and below(limit, at) .. " ? " .. value .. " : 0" or value end
$
$ local function load_taps(first_tap, count)
// Every load is under way before the first is waited for: a short signal is all latency.
$   for at = 0, count - 1, p.group do
const ${taps.scalar} tap${at} = ${or_zero(count, at, taps:read("h", ("%sitem + %d"):format(first_tap and first_tap .. " + " or "", at)))};
$   end
$ end
$ local function stage_taps(count)
$   for at = 0, count - 1, p.group do
${only_below(count, at)}((local ${taps.scalar} *)filter)[item + ${at}] = tap${at};
$   end
$ end
$
$ -- The window's samples, from `first` on, where all of them are inside the signal.
$ local inside = ("first >= 0 && first + %d <= n"):format(halo + span)
$ local function load_samples(declaration)
global const ${v.stored} *const from = x + first + item * ${io.width};
$   for at = 0, copies - 1, p.group do
${declaration}in${at} = ${or_zero(copies, at, io:load("from", at * io.width))};
$   end
$ end
$ local function stage_samples(are_loaded)
if (${inside}) {
  ${are_loaded and "" or capture(load_samples, "const " .. io.name .. " ")}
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
$ end
$
$ local function clear_sums()
$   for j = 0, p.tile - 1 do
${T} sum${j} = 0;
$   end
$ end
$ local function apply_all(count)
$   local looped = count // p.unroll * p.unroll
local const ${V} *from = window + ${halo // W} + item * ${p.tile // W}${and_taps("local const ")} *weights = filter;
$   if looped > 0 then
#pragma unroll 1
for (int k = 0; k < ${looped}; k += ${p.unroll}, from -= ${p.unroll // W}, weights += ${p.unroll // W}) {
  ${capture(apply, p.unroll)}
}
$   end
$   if count > looped then apply(count - looped) end
$ end
$ local function pass(first_tap, count)
$   load_taps(first_tap, count)
const long first = start - ${first_tap and first_tap .. " - " or ""}${halo};
$   stage_samples(false)
$   stage_taps(count)
barrier(CLK_LOCAL_MEM_FENCE);

$   apply_all(count)
$ end
$
$ -- `results` is local memory that no item still reads.
$ local function store_through(results, singles)
$   for at = 0, p.tile // W - 1 do
${results}[item * ${p.tile // W} + ${at}] = ${v:build(function(i) return "sum" .. at * W + i end)};
$   end
barrier(CLK_LOCAL_MEM_FENCE);
if (start + ${span} <= n) {
  global ${v.stored} *const to = y + start + item * ${io.width};
$   for at = 0, span // io.width - 1, p.group do
  ${io:store("to", at * io.width, ("((local %s *)%s)[item + %d]"):format(io.name, results, at))}
$   end
} else {
  const int room = n - start - item;
$   for at = 0, span - 1, p.group do
  if (room > ${at}) ${v:write("y", "start + item + " .. at, ("%s[item + %d]"):format(singles, at))}
$   end
}
$ end
$ local function store_directly()
global ${v.stored} *const to = y + start + item * ${p.tile};
const long room = n - start - item * ${p.tile};
if (room >= ${p.tile}) {
$   for at = 0, p.tile - 1, io.width do
  ${io:store("to", at, io:build(function(i) return "sum" .. at + i end))}
$   end
} else {
$   for j = 0, p.tile - 2 do
  if (room > ${j}) ${v:write("to", j, "sum" .. j)}
$   end
}
$ end
$
$ local function one_round()
$   clear_sums()

$   local looped = s.taps // s.pass * s.pass
$   if one_pass then
${capture(pass, nil, s.taps)}
$   else
for (int tap = 0; tap < ${looped}; tap += ${s.pass}) {
  ${capture(pass, "tap", s.pass)}
  barrier(CLK_LOCAL_MEM_FENCE);
}
$     if s.taps > looped then pass(looped, s.taps - looped) end
$   end

$   if p.store == "staged" then
// Through local memory, so that neighbouring items write neighbouring outputs.
barrier(CLK_LOCAL_MEM_FENCE);
$     store_through("window", "staged")
$   else
$     store_directly()
$   end
$ end
$ local function several_rounds()
local ${V} results[${span // W}];
$   load_taps(nil, s.taps)
long first = start - ${halo};
$   for at = 0, copies - 1, p.group do
${io.name} in${at} = 0;
$   end
if (${inside}) {
  ${capture(load_samples, "")}
}
$   stage_taps(s.taps)
#pragma unroll 1
for (int left = ${p.rounds - 1}; left >= 0 && first + ${halo} < n; left--) {
  const long start = first + ${halo};
  ${capture(stage_samples, true)}
  barrier(CLK_LOCAL_MEM_FENCE);
  first += ${span};
  if (left > 0 && ${inside}) {
    ${capture(load_samples, "")}
  }
  ${capture(clear_sums)}
  ${capture(apply_all, s.taps)}
  ${capture(store_through, "results", ("((local %s *)results)"):format(T))}
}
$ end
${io:declaration()}

${common.sample_function}

${common.signature}
  local ${V} window[${(halo + span) // W}]${and_taps("local ")} filter[${ceil_div(s.pass, W)}];
  local ${T} *const staged = (local ${T} *)window;
  const int item = get_local_id(0);
  ${common.find_channel("get_group_id(0)", span * p.rounds)}
  ${capture(p.rounds > 1 and several_rounds or one_round)}
}

${common.keep_kernel}
