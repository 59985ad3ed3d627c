$ local shared, numbers, vectors = require "shared", require "kwhet.numbers", require "kwhet.vectors"
$ local W, fma, plus = 16 // numbers.wide_size(s.type), numbers.multiply_add(device), numbers.plus
$ local v, io = vectors.new(s.type, W, device, s.aligned), vectors.new(s.type, s.aligned and W or 1, device, true)
$ local T, V, G, own = v.scalar, v.name, p.group, p.vectors * W
$ local margin, pitch, filter_pitch = round_up(s.fcols // 2, W), s.width // W, ceil_div(s.fcols, W)
$ local skew, layout = margin - s.fcols // 2, shared.layout(s)
$ local lda, ldout = layout.lda, layout.ldout
$ local sums = require("kwhet.registers").new("sum", T, p.item_rows, own)
$
$ -- Copies the window from `load(row, column)`. To spare its registers, an item holds at most 48 pixels at a time.
$ local function copy(load)
$   local across = s.width // io.width
$   local function from(step) return load(step.clamped .. " / " .. across, ("%s %% %d * %d"):format(step.clamped, across, io.width)) end
$   return require("kwhet.copies").new { name = "in", c_type = io.name, count = s.height * across, group = G,
$     to = "window", from = from, batch = 48 // io.width }.copy
$ end
$
$ -- Each row of pixels is read once, for all the rows of outputs that these rows of the filter give it to.
$ local function rows_of_filter(count)
$   for r = 0, p.item_rows + count - 2 do
$     for x = 0, r < count and filter_pitch - 1 or -1 do
const ${V} w${r}_${x} = weights[${r * filter_pitch + x}];
$     end
$     for x = 0, (skew + own + s.fcols - 2) // W do
const ${V} in${r}_${x} = from[${r * pitch + x}];
$     end
$     for j = 0, s.fcols - 1 do
$       for u = math.max(0, r - p.item_rows + 1), math.min(r, count - 1) do
$         for c = 0, own - 1 do
$           local at, sum = skew + c + j, ("sum%d_%d"):format(r - u, c)
${sum} = ${fma}(${v:lane(("w%d_%d"):format(u, j // W), j % W)}, ${v:lane(("in%d_%d"):format(r, at // W), at % W)}, ${sum});
$         end
$       end
$     end
$   end
$ end
${v:declaration()}

// Pixels from any row and column${io.width > 1 and ". A vector lies wholly inside the image or wholly outside" or ""}.
${io.name} near_edge(global const ${v.stored} *image, long rows, long cols${layout.parameter}, long r, long c) {
  const long row = clamp(r, 0L, rows - 1), col = clamp(c, 0L, cols - ${io.width});
  const ${io.name} found = ${io:load("image", "row * " .. lda .. " + col")};
$ if s.edge == "zero" then
  return row == r && col == c ? found : 0;
$ else
  return c < col ? (${io.name})${io:lane("found", 0)} : c > col ? (${io.name})${io:lane("found", io.width - 1)} : found;
$ end
}

${shared.head(s, device, { group = G, tile = "get_group_id(0)", height = G // p.lanes * p.item_rows, width = p.lanes * own })}
  local ${V} window[${s.height * pitch}], taps[${s.frows * filter_pitch}];
  const uint item = get_local_id(0);
  const long first_row = top - ${s.frows // 2}, first_col = left - ${margin};
$ local taps = s.frows * s.fcols
  const ${T} tap = ${v:read("filter", ("min(item, %du)"):format(taps - 1))};
  if (first_row >= 0 && first_row + ${s.height} <= rows && first_col >= 0 && first_col + ${s.width} <= cols) {
    global const ${v.stored} *const corner = image + first_row * ${lda} + first_col;
    ${copy(function(r, c) return io:load("corner", r .. " * " .. lda .. " + " .. c) end)}
  } else {
    ${copy(function(r, c) return ("near_edge(%s, first_row + %s, first_col + %s)"):format(layout.image, r, c) end)}
  }
  for (uint k = item; k < ${taps}; k += ${G}) {
    ((local ${T} *)taps)[k / ${s.fcols} * ${filter_pitch * W} + k % ${s.fcols}] = k == item ? tap : ${v:read("filter", "k")};
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  const uint y = item / ${p.lanes} * ${p.item_rows}, x = item % ${p.lanes} * ${own};
  local const ${V} *from = window + y * ${pitch} + x / ${W}, *weights = taps;
  ${sums:declare()}
#pragma unroll 1
  for (uint i = 0; i < ${s.frows // p.unroll}; i++, from += ${p.unroll * pitch}, weights += ${p.unroll * filter_pitch}) {
    ${capture(rows_of_filter, p.unroll)}
  }
  ${s.frows % p.unroll > 0 and capture(rows_of_filter, s.frows % p.unroll) or ""}

  const int height = min(rows - top - y, ${p.item_rows}L), width = min(cols - left - x, ${own}L);
  out += (top + y) * ${ldout} + left + x;
$ for value, r, c in sums:each(io) do
  if (height > ${r} && width > ${c}) ${io:store("out", plus(r .. " * " .. ldout, c), value)}
$ end
}
