$ local groups, sweeps, vectors = require "kwhet.groups", require "kwhet.sweeps", require "kwhet.vectors"
$ local aligned = p.vector == 1 or require("kwhet.blocks").may_align(s, device)
$ local v = vectors.new(require("kwhet.numbers").bits_type(s.type), p.vector, device, aligned)
$ local entries = vectors.new("i32", p.vector, device, aligned)
$ local T, width = v.scalar, math.max(s.width, 1)
$ local source = p.table == "local" and "copy" or "table"
$
$ local function element(entry, column)
$   local at = width == 1 and entry or ("(ulong)%s * %d + %s"):format(entry, width, column)
$   return ("(uint)%s < entries ? %s[%s] : 0"):format(entry, source, at)
$ end
$ local function single(offset)
$   if width == 1 then return element("index[" .. offset .. "]") end
$   return element(("index[(skew + %s) / %d]"):format(offset, width), ("(skew + %s) %% %d"):format(offset, width))
$ end
$
$ -- A vector of outputs takes a vector of indices, or part of one row, or parts of several.
$ local function step(offsets)
$   local within_row = v.width > 1 and width % v.width == 0
$   for u, offset in ipairs(offsets) do
$     if width == 1 then
const ${entries.name} entry${u} = ${entries:load("index", offset)};
$     elseif within_row then
const uint entry${u} = index[(skew + ${offset}) / ${width}];
$     end
$   end
$   for u, offset in ipairs(offsets) do
$     if within_row then
$       local at = ("(ulong)entry%d * %d + (skew + %s) %% %d"):format(u, width, offset, width)
$       local row = p.table == "global" and v:load("table", at) or ("vload%d(0, %s + %s)"):format(v.width, source, at)
const ${v.name} found${u} = entry${u} < entries ? ${row} : ${v.size < 4 and "(" .. v.name .. ")" or ""}0;
$     else
${v.name} found${u};
$       for i = 0, v.width - 1 do
${v:lane("found" .. u, i)} = ${width == 1 and element(entries:lane("entry" .. u, i)) or single(offset .. " + " .. i)};
$       end
$     end
$   end
$   for u, offset in ipairs(offsets) do
${v:store("out", offset, "found" .. u)}
$   end
$ end
${v:declaration()}
${width == 1 and entries:declaration() or ""}

${groups.kernel(p.group, device)} gather(${p.table == "constant" and "constant" or "global const"} ${T} *restrict table, global const int *restrict index,
                   global ${T} *restrict out, ulong outputs, uint entries${p.table == "local" and ", local " .. T .. " *restrict copy" or ""}) {
$ if p.table == "local" then
  for (uint k = get_local_id(0); k < entries${width > 1 and " * " .. width or ""}; k += ${p.group}) copy[k] = table[k];
  barrier(CLK_LOCAL_MEM_FENCE);
$ end
  const ulong first = get_group_id(0) * (ulong)${p.tile}, length = min(outputs - first, (ulong)${p.tile});
  out += first;
$ if width == 1 then
  index += first;
$ else
  index += first / ${width};
  const ulong skew = first % ${width};  // the column of the tile's first output
$ end
$ local loop = sweeps.loop {
$   p = p, lanes = p.group, lane = "get_local_id(0)", ahead = { { name = "index", size = 4 } },
$   step = function(offsets) return capture(step, offsets) end, tail = "out[j] = " .. single("j") .. ";",
$ }
  ${loop}
}
