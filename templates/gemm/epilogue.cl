$ -- Updates c from a warp's sums. They pass through local memory in slabs of 16 rows, so that neighbouring items store
$ -- neighbouring vectors. Where the rows of c are not aligned, each is shifted in the slab by as much as it is in c.
$ local vectors, plus = require "kwhet.vectors", require("kwhet.numbers").plus
$ local cols, vector, single = product.warp_n, vectors.new(out_type, 4, device, true), vectors.new(out_type, 1, device)
$ local function shift(row) return s.c_aligned and "0" or ("(first_shift + %s * (int)(ldc %% 4)) %% 4"):format(row) end
$
$ -- Takes `rowU`, `placeU` in the slab, `colU` and `is_ownU` for each U below `count`. The old values are asked for
$ -- together, since a load cannot pass a store to the same array.
$ local function update(v, count, top)
$   for u = 0, count - 1 do
const bool is_inside${u} = is_own${u} && ${plus("row" .. u, top)} < height;
global ${v.stored} *to${u} = c + (${plus("row" .. u, top)}) * ldc + col${u};
${v.name} new${u} = alpha * *(local const ${v.name} *)(slab + row${u} * ${slab_stride} + place${u});
$   end
if (beta != 0) {
$   for u = 0, count - 1 do
  const ${v.name} old${u} = is_inside${u} ? ${v:load("to" .. u, 0)} : 0;
$   end
$   for u = 0, count - 1 do
  new${u} += beta * old${u};
$   end
}
$   for u = 0, count - 1 do
if (is_inside${u}) ${v:store("to" .. u, 0, "new" .. u)}
$   end
$ end
const int height = (int)min(m - top, ${p.tile_m}UL) - (int)warp_top;
const int width = clamp((int)min(n - left, ${p.tile_n}UL) - (int)warp_left, 0, ${cols});
c += (piece * m + top + warp_top) * ldc + left + warp_left;
${s.c_aligned and "" or ("const int first_shift = (size_t)c / %d %% 4;"):format(sizeof(out_type))}
local float *const slab = (local float *)tiles + warp * ${16 * slab_stride};
local float *const own = slab + lane / 4 * ${slab_stride} + lane % 4 * 2 + ${shift("lane / 4")};
$ for top = 0, product.warp_m - 1, 16 do
barrier(CLK_LOCAL_MEM_FENCE);
$   for i = 0, cols // 2 - 1, 2 do
$     local at, sum = i // 2 % 2 * 8 * slab_stride + i // 4 * 8, top // 16 * cols // 2 + i
$     if s.c_aligned then
*(local float2 *)(own + ${at}) = (float2)(sums[${sum}], sums[${sum + 1}]);
$     else
own[${at}] = sums[${sum}], own[${at + 1}] = sums[${sum + 1}];
$     end
$   end
barrier(CLK_LOCAL_MEM_FENCE);
$   local count = math.min(cols // 8, 8)
#pragma unroll 1
for (uint first = 0; first < ${16 * cols}; first += ${count * 128}) {
$   for u = 0, count - 1 do
$     local ahead = "(" .. plus("first", u * 128) .. ")"
  const int row${u} = ${ahead} / ${cols} + lane * 4 / ${cols}, place${u} = ${ahead} % ${cols} + lane * 4 % ${cols};
  const int col${u} = place${u} - ${shift("row" .. u)};
  const bool is_own${u} = col${u} >= 0 && col${u} + 4 <= width;
$   end
  ${capture(update, vector, count, top)}
}
$   if not s.c_aligned then
{
  // Four items take the part of a vector that a row starts with, and four the part that it ends with.
$     for u = 0, 3 do
  const int row${u} = ${4 * u} + lane / 8, shift${u} = ${shift("row" .. u)}, end${u} = (width + shift${u}) / 4 * 4;
  const int place${u} = lane % 4 + (lane % 8 < 4 ? 0 : end${u}), col${u} = place${u} - shift${u};
  const bool is_own${u} = col${u} >= 0 && col${u} < width && (lane % 8 < 4 ? shift${u} > 0 : end${u} >= shift${u});
$     end
  ${capture(update, single, 4, top)}
}
$   end
$ end
