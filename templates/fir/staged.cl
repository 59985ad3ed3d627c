$ local copies, vectors, shared = require "kwhet.copies", require "kwhet.vectors", require "shared"
$ local v, h = vectors.new(s.type, p.vector, device), vectors.new(shared.tap_type(s), p.vector, device)
$ -- Channels that do not start on a vector's boundary are copied one sample at a time.
$ local io, common = vectors.new(s.type, s.aligned and p.vector or 1, device, true), shared.pieces(s, device)
$ local T, V, W, G = v.scalar, v.name, p.vector, p.group
$ local span, halo, sums = G * p.tile, round_up(s.pass - 1, W), require("kwhet.registers").new("sum", T, p.tile)
$
$ -- The window holds the samples from `first` on. They arrive as vectors if all of them are inside the signal.
$ local inside = ("first >= 0 && first + %d <= n"):format(halo + span)
$ local samples = copies.new { name = "in", c_type = io.name, count = (halo + span) // io.width, group = G,
$   to = "window", from = function(step) return step.or_zero(io:load("from", step.first * io.width)) end }
$ local edge = copies.new { name = "in", c_type = T, count = halo + span, group = G,
$   to = "window", from = function(step) return common.sample("first + " .. step.index) end }
$ local function copy_of_taps(first, count)
$   return copies.new { name = "tap", c_type = h.scalar, count = count, group = G,
$     to = "filter", from = function(step) return step.or_zero(h:read("h", first .. " + " .. step.index)) end }
$ end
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
const ${h.name} h${k // W} = weights[${k // W}];
$     end
$     if k > 0 and (k - 1) % W == 0 then
const ${V} ${name(-k // W)} = from[${-k // W}];
$     end
$     for sum, j in sums:each() do
${sum} = ${common.multiply_add(common.one, h:lane("h" .. k // W, k % W), v:lane(name((j - k) // W), (j - k) % W), sum)};
$     end
$   end
$ end
$ local function filter_window(count)
local const ${V} *from = window + ${halo // W} + item * ${p.tile // W};
local const ${h.name} *weights = filter;
$   if count >= p.unroll then
#pragma unroll 1
for (int k = 0; k < ${count - count % p.unroll}; k += ${p.unroll}, from -= ${p.unroll // W}, weights += ${p.unroll // W}) {
  ${capture(apply, p.unroll)}
}
$   end
$   if count % p.unroll > 0 then apply(count % p.unroll) end
$ end
$
$ -- `results` is local memory that no item still reads.
$ local function store_through(results)
// Through local memory, so that neighbouring items write neighbouring outputs.
$   for vector, j in sums:each(v) do
${results}[item * ${p.tile // W} + ${j // W}] = ${vector};
$   end
barrier(CLK_LOCAL_MEM_FENCE);
if (start + ${span} <= n) {
  global ${v.stored} *const to = y + start + item * ${io.width};
$   for at = 0, span // io.width - 1, G do
  ${io:store("to", at * io.width, ("((local %s *)%s)[item + %d]"):format(io.name, results, at))}
$   end
} else {
  const int room = n - start - item;
$   for at = 0, span - 1, G do
  if (room > ${at}) ${v:write("y", "start + item + " .. at, ("((local %s *)%s)[item + %d]"):format(T, results, at))}
$   end
}
$ end
${io:declaration()}

${common.sample_function}

${common.signature}
  local ${V} window[${(halo + span) // W}];
  local ${h.name} filter[${ceil_div(s.pass, W)}];
  const int item = get_local_id(0);
  ${common.find_channel("get_group_id(0)", span * p.rounds)}
$ if p.rounds == 1 then
$   -- A long filter takes a loop of whole passes. The last pass has the taps that are left.
$   local looped, passes = s.taps > s.pass and s.taps - s.taps % s.pass or 0, {}
$   if looped > 0 then passes[1] = { first = "tap", count = s.pass, repeats = true } end
$   if s.taps > looped then passes[#passes + 1] = { first = looped, count = s.taps - looped } end
  ${sums:declare()}

$   for _, pass in ipairs(passes) do
$     local taps = copy_of_taps(pass.first, pass.count)
  ${pass.repeats and ("for (int tap = 0; tap < %d; tap += %d) {"):format(looped, s.pass) or "{"}
    // Every load is under way before the first is waited for: a short signal is all latency.
    ${taps.load}
    const long first = start - ${pass.first} - ${halo};
    if (${inside}) {
      global const ${v.stored} *const from = x + first + item * ${io.width};
      ${samples.copy}
    } else {
      ${edge.copy}
    }
    ${taps.store}
    barrier(CLK_LOCAL_MEM_FENCE);

    ${capture(filter_window, pass.count)}
    ${pass.repeats and "barrier(CLK_LOCAL_MEM_FENCE);" or ""}
  }
$   end

$   if p.store == "staged" then
  barrier(CLK_LOCAL_MEM_FENCE);
  ${capture(store_through, "window")}
$   else
  global ${v.stored} *const to = y + start + item * ${p.tile};
  const long room = n - start - item * ${p.tile};
  if (room >= ${p.tile}) {
$     for vector, j in sums:each(io) do
    ${io:store("to", j, vector)}
$     end
  } else {
$     for j = 0, p.tile - 2 do
    if (room > ${j}) ${v:write("to", j, "sum" .. j)}
$     end
  }
$   end
$ else  -- The group takes several windows in turn, and the filter is a single pass.
$   local taps = copy_of_taps(0, s.taps)
  local ${V} results[${span // W}];
  ${taps.load}
  long first = start - ${halo};
  ${samples.declare}
  if (${inside}) {
    global const ${v.stored} *const from = x + first + item * ${io.width};
    ${samples.reload}
  }
  ${taps.store}
#pragma unroll 1
  for (int left = ${p.rounds - 1}; left >= 0 && first + ${halo} < n; left--) {
    const long start = first + ${halo};
    if (${inside}) {
      ${samples.store}
    } else {
      ${edge.copy}
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    // The next window is on its way while this one is filtered.
    first += ${span};
    if (left > 0 && ${inside}) {
      global const ${v.stored} *const from = x + first + item * ${io.width};
      ${samples.reload}
    }
    ${sums:declare()}
    ${capture(filter_window, s.taps)}
    ${capture(store_through, "results")}
  }
$ end
}

${common.keep_kernel}
