-- What transpose's algorithms have in common: the matrix is cut into tiles, one to a group.
local blocks = require "kwhet.blocks"
local groups = require "kwhet.groups"
local numbers = require "kwhet.numbers"

local shared = {}

--- The parameters of the tiles, followed by any others that are given.
---@param sides integer[]
---@param ... table
---@return table[]
function shared.params(sides, ...)
  return {
    param("tile_rows", sides, "rows of `a` in a tile"),
    param("tile_cols", sides, "columns of `a` in a tile"),
    param("order", { "across", "down" }, "the way in which tiles follow one another through `a`"),
    ...
  }
end

---@param p table
---@param s table
---@param group integer
---@return table[]
function shared.launches(p, s, group)
  local down, across = ceil_div(s.rows, p.tile_rows), ceil_div(s.cols, p.tile_cols)
  local args = { "a", "out", u64(s.rows), u64(s.cols), u32(p.order == "down" and down or across) }
  blocks.arguments(s, args, blocks.distance(s, "lda", s.cols), blocks.distance(s, "ldout", s.rows))
  return { groups.launch("transpose", args, down * across * group, group) }
end

local HEAD = [[
${kernel} transpose(global const ${T} *restrict a, global ${T} *restrict out, ulong rows, ulong cols,
                      uint tiles_in_line${more}) {
  const uint line = (uint)get_group_id(0) / tiles_in_line, place = (uint)get_group_id(0) % tiles_in_line;
  const ulong top = (ulong)${p.order == "down" and "place" or "line"} * ${p.tile_rows};
  const ulong left = (ulong)${p.order == "down" and "line" or "place"} * ${p.tile_cols};
  const uint height = min(rows - top, (ulong)${p.tile_rows}), width = min(cols - left, (ulong)${p.tile_cols});
  a += top * ${lda} + left;
  out += left * ${ldout} + top;
]]

--- The start of the kernel. It points `a` and `out` at the group's tile, of `height` rows and `width` columns.
---@param p table
---@param s table
---@param kernel string from groups.kernel
---@return string
function shared.head(p, s, kernel)
  local names = { p = p, T = ctype(numbers.bits_type(s.type)), kernel = kernel }
  names.more, names.lda, names.ldout = blocks.parameters(s, "ulong", "lda", "ldout"), shared.pitches(s)
  return render(HEAD, names)
end

--- What the source calls the distances between the rows of `a`, and of `out`.
---@param s table
---@return string, string
function shared.pitches(s) return blocks.distance_name(s, "lda", "cols"), blocks.distance_name(s, "ldout", "rows") end

return shared
