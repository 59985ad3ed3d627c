$ -- A group moves a square of words, and a word holds two elements of f16 or bf16.
$ local step, is_pair = group // side, sizeof(s.type) == 2
$ local Word, Element = is_pair and "uint" or "float", is_pair and "ushort" or "float"
$ local parameters, needs_square = {}, false
$ for i, o in ipairs(operands) do
$   local rounds = o.name == "b" and not is_pair
$   local own = "global const %s *restrict #, ulong #_lines, ulong #_length, ulong #_pitch, ulong #_padded, uint #_squares,\n"
$   own = own .. "global %s *restrict #_copy" .. (o.has_low and ", global float *restrict b_low" or "")
$   parameters[i], needs_square = own:gsub("#", o.name):format(ctype(s.type), Word), needs_square or o.turns
// Copies square number `id` of ${o.name} to aligned rows of `padded` elements${o.turns and ", along k" or ""}${rounds and ", in TF32" or ""}.
void pack_${o.name}(uint id, global const ${Element} *restrict from, ulong lines, ulong length, ulong pitch, ulong padded,
            global ${Word} *restrict to${o.has_low and ", global float *restrict low" or ""}${o.turns and (", local float (*square)[%d]"):format(side + 1) or ""}) {
  const uint down = (lines + ${side - 1}) / ${side}, across = (length + ${span - 1}) / ${span};
  const uint x = get_local_id(0) % ${side}, y = get_local_id(0) / ${side};
  const ulong left = id % across * ${span}UL, top = id / across % down * ${side}UL, matrix = id / across / down;
  const ulong place = left + x${is_pair and " * 2" or ""};
  const int below = (int)min(lines - top, ${side}UL) - (int)y;
  // Nothing depends on what lies past the edge, so anything within may stand in for it.
  from += (matrix * lines + min(top + y, lines - 1)) * pitch + min(place, length - 1);
  ${is_pair and "const uint second = place + 1 < length;" or ""}
$   for u = 0, side - 1, step do
  ${u > 0 and ("if (below > %d) from += %d * pitch;"):format(u, step) or ""}
  ${Word} word${u} = ${is_pair and "upsample(from[second], from[0])" or "*from"};
$   end
$   if o.turns then
$     for u = 0, side - 1, step do
  square[y + ${u}][x] = word${u};
$     end
  barrier(CLK_LOCAL_MEM_FENCE);
$     for u = 0, side - 1, step do
  word${u} = square[x][y + ${u}];
$     end
  const ulong col = top + x;
  const ulong at = (matrix * length + left + y) * padded + col;
  const int rows = (int)min(length - left, ${side}UL) - (int)y;
$   else
  const ulong col = place;
  const ulong at = ((matrix * lines + top + y) * padded + col)${is_pair and " / 2" or ""};
  const int rows = below;
$   end
  if (col >= padded) return;
  const ulong gap = padded * ${is_pair and step // 2 or step};
$   local function store(u)
$     local word, at = "word" .. u, ("at + %d * gap"):format(u // step)
to[${at}] = ${rounds and "to_tf32(" .. word .. ")" or word}${o.has_low and (", low[%s] = to_tf32(%s - to_tf32(%s))"):format(at, word, word) or ""};
$   end
$   -- With a test before every store, the compiler would put off each load until its own test.
  if (rows > ${side - step}) {
$   for u = 0, side - 1, step do
    ${capture(store, u)}
$   end
    return;
  }
$   for u = 0, side - step - 1, step do
  if (rows > ${u}) ${capture(store, u)}
$   end
}

$ end
${require("kwhet.groups").kernel(group, device)} pack(
    ${table.concat(parameters, ",\n")}) {
  ${needs_square and ("local float square[%d][%d];"):format(side, side + 1) or ""}
  const uint id = get_group_id(0);
$ for i, o in ipairs(operands) do
$   local call = "pack_#(id%s, (global const %s *)#, #_lines, #_length, #_pitch, #_padded, #_copy%s%s);"
$   call = call:gsub("#", o.name):format(i == 2 and " - a_squares" or "", Element, o.has_low and ", b_low" or "", o.turns and ", square" or "")
  ${i == 2 and "else " or #operands == 2 and "if (id < a_squares) " or ""}${call}
$ end
}
