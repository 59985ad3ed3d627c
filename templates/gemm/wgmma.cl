$ -- A phase is 32 bytes of k. Products run on past the barrier, so the buffer before `now` is not yet free.
$ local a, b = table.unpack(product.operands)
$ local PHASES = 4
$ local function tile(o, phase, past)
$   return "buffers + now + " .. (past or 0) + o.start + phase * (o.along_k and 32 or 16 * o.row_bytes)
$ end
$
$ local function step_of_halves(fetch, turn)
begin_products();
$   for phase = 0, PHASES - 1 do
wgmma(sums, 1, ${tile(a, phase)} + warp / 4 * ${64 * 128}, ${tile(b, phase)});
$   end
commit_products();
${fetch(0, 1)}
await_earlier_products();
${turn}
$ end
$
$ -- In TF32, a passes through registers, where it is rounded.
$ local function load(phase)
const float4 a${phase} = as_float4(load_matrices(buffers + now + ${a:moved("a_own", 0, 2 * phase)}));
const float4 high${phase} = (float4)(${(("to_tf32(#.s0), to_tf32(#.s1), to_tf32(#.s2), to_tf32(#.s3)"):gsub("#", "a" .. phase))});
$ end
$
$ local function step_of_tf32(fetch, turn)
$   for phase = 0, PHASES - 1 do
$     load(phase)
begin_products();
wgmma(sums, 1, high${phase}, ${tile(b, phase)});
commit_products();
${fetch(phase, PHASES)}
await_earlier_products();
$   end
${turn}
$ end
$
$ local function add_recent()
await_all_products(recent);
#pragma unroll
for (uint i = 0; i < ${p.tile_n // 2}; i++) sums[i] += recent[i];
pin(sums);
$ end
$
$ -- Tensor cores truncate their sums, so each step's are added up by ordinary additions.
$ local function step_of_tf32x3(fetch, turn)
$   for phase = 0, PHASES - 1 do
$     load(phase)
const float4 low${phase} = a${phase} - high${phase};
${phase == 0 and capture(add_recent) or ""}
begin_products();
wgmma(recent, ${phase > 0}, low${phase}, ${tile(b, phase)});
wgmma(recent, 1, high${phase}, ${tile(b, phase, b.bytes)});
wgmma(recent, 1, high${phase}, ${tile(b, phase)});
commit_products();
${fetch(phase, PHASES)}
await_earlier_products();
$   end
${turn}
$ end
$
$ function product.start()
${s.type == "f32" and "const uint a_own = a_place(warp_top + lane % 16, lane / 16);" or ""}
${b.has_low and ("float recent[%d] = {0};\npin(recent);"):format(p.tile_n // 2) or ""}
pin(sums);
$ end
$
$ product.is_async, product.ahead = true, p.buffers - 2
$ product.step = b.has_low and step_of_tf32x3 or s.type == "f32" and step_of_tf32 or step_of_halves
$ product.finish = b.has_low and capture(add_recent) or "await_all_products(sums);"
${require("swizzled").source(p, s, device, product)}
