$ local plus = require("kwhet.numbers").plus
$ local operands, G, size, T = product.operands, product.group, sizeof(s.type), ctype(s.type)
$ local per_chunk, Offset = 16 // size, s.long_rows and "ulong" or "uint"
$
$ -- What lies past the edge is never stored. A copy of it is skipped; or in TF32, where a branch between the products
$ -- costs more than it saves, the last line stands in for it.
$ local skips = size == 2
$
$ -- Each item's copies of 16 bytes in one step.
$ local copies = {}
$ for _, o in ipairs(operands) do
$   local across = o.length // per_chunk
$   for line = 0, o.lines - 1, G // across do
$     local copy = { operand = o, array = o.name, line = line, at = o.name .. "_at" .. line }
$     copy.to = o:moved(o.name .. "_slot", line, 0)
$     local outer = o.along_k and plus(o.name .. "_line", line) or o.name .. "_along"
$     copy.guard = skips and ("if (%s < %s_side) "):format(outer, o.name) or ""
$     copies[#copies + 1] = copy
$     copies[#copies + 1] = o.has_low and { operand = o, array = "b_low", line = line, at = copy.at, to = plus(copy.to, o.bytes), guard = copy.guard } or nil
$   end
$ end
$
$ local function locate(o)
$   local across, first, name = o.length // per_chunk, o.outer == "m" and "top" or "left", o.name
const uint ${name}_line = item / ${across} % ${o.lines}, ${name}_along = item % ${across} * ${per_chunk};
const uint ${name}_slot = ${name}_place(${name}_line, item % ${across});
$   if o.along_k then
ulong ${name}_next = (matrix * ${o.outer} + ${first}) * ${name}_pitch + begin;
const ulong ${name}_step = ${tile_k};
$   else
ulong ${name}_next = (matrix * k + begin) * ${name}_pitch + ${first};
const ulong ${name}_step = ${tile_k} * ${name}_pitch;
$   end
$   if skips then
const uint ${name}_side = min(${o.outer} - ${first}, ${o.side}UL);
$   else
const uint ${name}_last = (min(${o.outer} - ${first}, ${o.side}UL) - 1)${o.along_k and "" or " & -" .. per_chunk};
$   end
$   for _, copy in ipairs(copies) do
$     if copy.array == name then
$       local line, along = plus(name .. "_line", copy.line), name .. "_along"
$       local function within(at) return (skips and "(%s)" or "min(%s, %s_last)"):format(at, name) end
const ${Offset} ${copy.at} = ${o.along_k and within(line) or "(" .. line .. ")"} * (${Offset})${name}_pitch + ${o.along_k and along or within(along)};
$     end
$   end
$ end
$
$ local function fetch_tail()
$   for _, copy in ipairs(copies) do
$     local o = copy.operand
$     local exists = (o.along_k and o.name .. "_along" or plus(o.name .. "_line", copy.line)) .. " < tail"
$     local bytes = o.along_k and ("min((tail - %s_along) * %d, 16u)"):format(o.name, size) or 16
${copy.guard}copy_part_async(buffers + ${copy.to}, ${copy.array} + ${o.name}_next + whole * ${o.name}_step + (${exists} ? ${copy.at} : 0),
                ${exists} ? ${bytes} : 0);
$   end
$ end
$
$ -- Starts one of some `parts` of the next tiles on its way to `spare`, if the loop is to reach them.
$ local function fetch(part, parts, condition)
if (${condition or "to_go > " .. product.ahead}) {
$   for i = #copies * part // parts + 1, #copies * (part + 1) // parts do
$     local copy = copies[i]
  ${copy.guard}copy_async(buffers + spare + ${copy.to}, ${copy.array} + ${copy.operand.name}_next + ${copy.at});
$   end
}
$   if part == parts - 1 then
commit_copies();
a_next += a_step;
b_next += b_step;
spare = next_buffer(spare);
$   end
$ end
$
$ local function turn()
await_oldest_copies();
barrier(CLK_LOCAL_MEM_FENCE);
now = next_buffer(now);
$ end
${instructions}

${require("shared").functions(s, device)}

${packing}

// Where 16 bytes of a line lie in a buffer. Their order in a row changes from row to row, so that a column of
// eight meets every bank.
$ for _, o in ipairs(operands) do
uint ${o.name}_place(uint line, uint chunk) {
  const uint plain = line * ${o.row_bytes} + chunk % ${o.row_bytes // 16} * 16;
  return ${o.start} + chunk / ${o.row_bytes // 16} * ${o.lines * o.row_bytes} + (plain ^ (plain >> 3 & ${o.row_bytes - 16}));
}

$ end
uint next_buffer(uint start) {
  return start == ${(p.buffers - 1) * buffer_bytes} ? 0 : start + ${buffer_bytes};
}

${require("kwhet.groups").kernel(G, device)} gemm(float alpha, global const ${T} *restrict a, global const ${T} *restrict b,${operands[2].has_low and " global const float *restrict b_low," or ""} float beta,
          global ${ctype(out_type)} *restrict c, ulong m, ulong n, ulong k, ulong a_pitch, ulong b_pitch, ulong ldc,
          ulong span, uint parts, uint band) {
  DECLARE_TILES(${local_bytes})
  local char *const buffers = (local char *)tiles;
  const uint item = get_local_id(0), lane = item % 32, warp = item / 32;
  const uint warp_top = warp / ${p.tile_n // product.warp_n} * ${product.warp_m}, warp_left = warp % ${p.tile_n // product.warp_n} * ${product.warp_n};

  ${require("shared").place_tile(p)}
  // Only the last tile can be short of terms. It goes first, so that the loop copies whole ones.
  const uint whole = (depth - 1) / ${tile_k}, tail = depth - whole * ${tile_k}UL, steps = alpha == 0 ? 0 : whole + 1;

$ for _, o in ipairs(operands) do
  ${capture(locate, o)}
$ end

  uint now = 0, spare = ${buffer_bytes};
  ${capture(fetch_tail)}
  commit_copies();
#pragma unroll 1
  for (uint ahead = 1; ahead < ${product.ahead}; ahead++) {
    ${capture(fetch, 0, 1, "steps > ahead")}
  }
  await_oldest_copies();
  barrier(CLK_LOCAL_MEM_FENCE);

  float sums[${product.warp_m * product.warp_n // 32}] = {0};
  ${capture(product.start)}
#pragma unroll 1
  for (uint to_go = steps; to_go > 0; to_go--) {
    ${capture(product.step, function(...) return capture(fetch, ...) end, capture(turn))}
  }
  ${product.finish}

  ${epilogue}
}
