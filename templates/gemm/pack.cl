$ local blocks, v = require "kwhet.blocks", require("kwhet.vectors").new(s.type, 1, device)
$ local T, step, pitch = v.scalar, group // side, blocks.distance_name(s, "pitch", "length")
// Copies an operand to to[batch][k][padded], with zeros past `outer`.
${require("kwhet.groups").kernel(group, device)} pack(global const ${v.stored} *restrict from, global ${T} *restrict to, ulong outer, ulong padded, ulong k,
          int along_k${blocks.parameters(s, "ulong", "pitch")}) {
  local ${T} square[${side}][${side + 1}];
  const uint down = (k + ${side - 1}) / ${side}, across = (padded + ${side - 1}) / ${side};
  const uint id = get_group_id(0), x = get_local_id(0) % ${side}, y = get_local_id(0) / ${side};
  const ulong left = id % across * ${side}UL, top = id / across % down * ${side}UL, matrix = id / across / down;
  const ulong length = along_k ? k : outer, lines = along_k ? outer : k;
  const ulong place = (along_k ? top : left) + x, line = (along_k ? left : top) + y;
  from += matrix * ${s.dense and "outer * k" or "lines * pitch"} + line * ${pitch} + place;
  to += (matrix * k + top + y) * padded + left + x;
$ for u = 0, side - 1, step do
  const ${T} in${u} = place < length && line + ${u} < lines ? ${v:read("from", u .. " * " .. pitch)} : 0;
$ end
$ for u = 0, side - 1, step do
  square[y + ${u}][x] = in${u};
$ end
  barrier(CLK_LOCAL_MEM_FENCE);
  if (left + x >= padded) return;
$ for u = 0, side - 1, step do
  if (top + y + ${u} < k) to[${u} * padded] = along_k ? square[x][y + ${u}] : square[y + ${u}][x];
$ end
}
