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
  from += (matrix * lines + top + y) * pitch + place;
$   for u = 0, side - 1, step do
$     local function element(e) return ("below > %d && place + %d < length ? from[%d * pitch + %d] : 0"):format(u, e, u, e) end
  ${Word} word${u} = ${is_pair and ("(%s) | (uint)(%s) << 16"):format(element(0), element(1)) or element(0)};
$   end
$   if o.turns then
$     for u = 0, side - 1, step do
  square[y + ${u}][x] = word${u};
$     end
  barrier(CLK_LOCAL_MEM_FENCE);
$     for u = 0, side - 1, step do
  word${u} = square[x][y + ${u}];
$     end
  const ulong col = top + x, first = (matrix * length + left + y) * padded + col;
  const int rows = (int)min(length - left, ${side}UL) - (int)y;
$   else
  const ulong col = place, first = ((matrix * lines + top + y) * padded + col)${is_pair and " / 2" or ""};
  const int rows = below;
$   end
  if (col >= padded) return;
$   for u = 0, side - 1, step do
$     local at, word = ("first + %d * padded"):format(is_pair and u // 2 or u), "word" .. u
  if (rows > ${u}) to[${at}] = ${rounds and "to_tf32(" .. word .. ")" or word};
  ${o.has_low and ("if (rows > %d) low[%s] = to_tf32(%s - to_tf32(%s));"):format(u, at, word, word) or ""}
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
