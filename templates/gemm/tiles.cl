$ local vectors, updates, plus = require "kwhet.vectors", require "kwhet.updates", require("kwhet.numbers").plus
$ local blocks, wide = require "kwhet.blocks", require("kwhet.numbers").wide(s.type)
$ local T, G, size, operands, ldc = ctype(wide), product.group, sizeof(wide), product.operands, blocks.distance_name(s, "ldc", "n")
$ local is_async, Offset = p.copy == "async", s.long_rows and "ulong" or "uint"
$
$ -- Each operand is also the tile that `kwhet.copies` steps through.
$ for _, o in ipairs(operands) do
$   o.group, o.width = G, math.min(s[o.name .. "_width"], math.max(o.lines * o.length // G, 1))
$   o.v = vectors.new(o.is_packed and wide or s.type, o.width, device, true)
$   o.pitch, o.first = o.along_k and s.dense and "k" or o.name .. "_pitch", o.outer == "m" and "top" or "left"
$ end
$ local function steps(o) return require("kwhet.copies").steps(o, o.name .. "_line", o.name .. "_along") end
$
$ local function locate(o)
$   local item = o.lines * o.length < G and "item % " .. o.lines * o.length or "item"
const uint ${o.name}_line = ${item} * ${o.v.width} / ${o.length}, ${o.name}_along = item * ${o.v.width} % ${o.length};
const uint ${o.name}_slot = ${o.name}_line * ${o.stride} + ${o.name}_along;
${o.name} += ${o.along_k and ("(matrix * %s + %s) * %s + begin"):format(o.outer, o.first, o.pitch) or ("(matrix * k + begin) * %s + %s"):format(o.pitch, o.first)};
$   if s[o.name .. "_ragged"] then
// What lies past the edge is never stored, so anything within may stand in for it.
const uint ${o.name}_last = min(${o.outer} - ${o.first}, ${o.side}UL) - ${o.along_k and 1 or o.v.width};
$   end
$   for u, line, along in steps(o) do
$     local function within(at) return s[o.name .. "_ragged"] and ("min(%s, %s_last)"):format(at, o.name) or "(" .. at .. ")" end
const ${Offset} ${o.name}_at${u} = ${o.along_k and within(line) or "(" .. line .. ")"} * (${Offset})${o.pitch} + ${o.along_k and along or within(along)};
${is_async and "" or ("%s %s_held%d;"):format(o.v.name, o.name, u)}
$   end
$ end
$
$ -- Starts the next tiles on their way to `buffer`. Only the first can be short of terms.
$ local function fetch(buffer, is_first)
$   for _, o in ipairs(operands) do
$     for u, line, along, slot in steps(o) do
$       local exists, at, bytes = (o.along_k and along or line) .. " < odd", o.name .. "_at" .. u, o.v.width * size
$       if is_async then
$         local to = ("(uint)(size_t)(%s_tiles[%s] + %s)"):format(o.name, buffer, plus(o.name .. "_slot", slot))
$         local instruction = ("cp.async.%s.shared.global [%%0], [%%1], %d"):format(bytes == 16 and "cg" or "ca", bytes)
$         if is_first then
asm volatile("${instruction}, %2;" :: "r"(${to}),
             "l"(${o.name} + (${exists} ? ${at} : 0)), "r"(${exists} ? ${bytes} : 0));
$         else
asm volatile("${instruction};" :: "r"(${to}), "l"(${o.name} + ${at}));
$         end
$       else
${o.name}_held${u} = ${is_first and exists .. " ? " or ""}${o.v:load(o.name, at)}${is_first and " : 0" or ""};
$       end
$     end
${o.name} += ${is_first and "odd" or p.tile_k}${o.along_k and "" or " * " .. o.pitch};
$   end
$ end
$
$ -- Makes the oldest tiles that are on their way visible to the group, in `buffer`.
$ local function arrive(buffer)
$   if is_async then
asm volatile("cp.async.wait_group ${p.buffers - 2};" ::: "memory");
$   end
$   for _, o in ipairs(is_async and {} or operands) do
$     for u, _, _, slot in steps(o) do
*(local ${o.v.name} *)(${o.name}_tiles[${buffer}] + ${plus(o.name .. "_slot", slot)}) = ${o.name}_held${u};
$     end
$   end
barrier(CLK_LOCAL_MEM_FENCE);
a_now = a_tiles[${buffer}];
b_now = b_tiles[${buffer}];
$ end
$ local commit = is_async and 'asm volatile("cp.async.commit_group;" ::: "memory");' or ""
$
$ local function turn()
${p.buffers == 1 and "barrier(CLK_LOCAL_MEM_FENCE);" or ""}
spare = buffer;
buffer = buffer == ${p.buffers - 1} ? 0 : buffer + 1;
$   arrive("buffer")
$ end
$
$ -- The widest run of neighbouring sums that can be stored at once.
$ local out_width = s.c_width
$ for j = 1, s.c_width - 1 do
$   while j < out_width and not product.sums[0][j] do out_width = out_width // 2 end
$ end
$ local out, typedefs = vectors.new(wide, out_width, device, true), {}
$ for _, v in ipairs { out, operands[1].v, operands[2].v } do typedefs[v:declaration()] = true end
$ for declaration in pairs(typedefs) do
${declaration}
$ end

${require("shared").functions(s, device)}

${updates.unchecked_function(out)}

${pack}

${require("kwhet.groups").kernel(G, device)} gemm(${T} alpha, global const ${operands[1].v.stored} *restrict a, global const ${operands[2].v.stored} *restrict b, ${T} beta,
          global ${T} *restrict c, ulong m, ulong n, ulong k, ulong a_pitch, ulong b_pitch, ulong span,
          uint parts, uint band${blocks.parameters(s, "ulong", "ldc")}) {
$ for _, o in ipairs(operands) do
  local ${T} ${o.name}_tiles[${p.buffers}][${o.size}] __attribute__((aligned(16)));
$ end
$ if p.buffers * (operands[1].size + operands[2].size) * size >= device.local_bytes then
  ${require("kwhet.groups").own_target(device)}
$ end
  local const ${T} *a_now, *b_now;
  const uint item = get_local_id(0);

  ${require("shared").place_tile(p)}
$ -- Testing alpha for each sum instead costs an H100 up to 6%.
  const uint steps = alpha == 0 ? 0 : (depth + ${p.tile_k - 1}) / ${p.tile_k}, odd = (depth - 1) % ${p.tile_k} + 1;

$ for _, o in ipairs(operands) do
  ${capture(locate, o)}
$ end
  ${product.start}

  ${capture(fetch, 0, true)}
  ${commit}
$ for ahead = 1, p.buffers - 2 do
  if (steps > ${ahead}) {
    ${capture(fetch, ahead)}
  }
  ${commit}
$ end
  ${capture(arrive, 0)}
  ${p.lookahead and capture(product.load, 0) or ""}
#pragma unroll 1
  for (uint to_go = steps, buffer = 0, spare = ${p.buffers - 1}; to_go > 0; to_go--) {
    if (to_go > ${math.max(p.buffers - 1, 1)}) {
      ${capture(fetch, "spare")}
    }
    ${commit}
$ for phase = 0, product.phases - 1 do
    ${p.lookahead and phase == product.phases - 1 and capture(turn) or ""}
    ${capture(product.load, p.lookahead and (phase + 1) % product.phases or phase)}
    ${capture(product.multiply, phase)}
$ end
    ${p.lookahead and "" or capture(turn)}
  }

  const int height = (int)min(m - top, ${p.tile_m}UL) - (int)row, width = (int)min(n - left, ${p.tile_n}UL) - (int)col;
  c += (piece * m + top + row) * ${ldc} + left + col;
$ for i, sums in pairs(product.sums) do
$   for j in pairs(sums) do
$     if j % out.width == 0 then
$       local value = out:build(function(lane) return sums[j + lane] end)
  if (height > ${i} && width > ${j}) combine${out.width}(c + ${i} * ${ldc} + ${j}, ${value}, alpha, beta);
$     end
$   end
$ end
}
