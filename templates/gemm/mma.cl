$ -- A phase is 16 terms. Its fragments are read during the phase before, across the barrier too.
$ local a, b = table.unpack(product.operands)
$ local phases = p.tile_k // 16
$ a.own, a.first, b.own, b.first = p.warp_m // 16, "warp_top", p.warp_n // 16, "warp_left"
$ -- Which half of a 16 x 16 block an item names a row of, in the order that mma takes its registers.
$ a.outer_half, a.k_half, b.outer_half, b.k_half = "lane / 8 % 2", "lane / 16", "lane / 16", "lane / 8 % 2"
$
$ local function load(phase)
$   for _, o in ipairs(product.operands) do
$     for i = 0, o.own - 1 do
$       local at = o.along_k and o:moved(o.name .. "_own", 16 * i, 2 * phase) or o:moved(o.name .. "_own", 16 * phase, 2 * i)
${o.name}_terms[${phase % 2}][${i}] = ${o.along_k and "load_matrices" or "load_transposed"}(buffers + now + ${at});
$     end
$   end
$ end
$
$ function product.start()
$   for _, o in ipairs(product.operands) do
$     if o.along_k then
const uint ${o.name}_own = ${o.name}_place(${o.first} + ${o.outer_half} * 8 + lane % 8, ${o.k_half});
$     else
const uint ${o.name}_own = ${o.name}_place(${o.k_half} * 8 + lane % 8, ${o.first} / 8 + ${o.outer_half});
$     end
uint4 ${o.name}_terms[2][${o.own}];
$   end
$   load(0)
$ end
$
$ function product.step(fetch, turn)
$   for phase = 0, phases - 1 do
${phase < phases - 1 and fetch(phase, phases - 1) or turn}
$     load((phase + 1) % phases)
$     for i = 0, a.own - 1 do
$       for j = 0, 2 * b.own - 1 do
mma(sums + ${4 * (i * 2 * b.own + j)}, a_terms[${phase % 2}][${i}], b_terms[${phase % 2}][${j // 2}].${j % 2 == 0 and "lo" or "hi"});
$       end
$     end
$   end
$ end
$
$ product.is_async, product.ahead, product.finish = false, p.buffers - 1, ""
${require("swizzled").source(p, s, device, product)}
