-- What argmin's algorithms have in common. Each scans a row in pieces of `tile` elements. If that
-- makes several, a second kernel scans the pieces' results: they are in order, so the first best
-- of those is the row's.
local blocks = require "kwhet.blocks"
local groups = require "kwhet.groups"
local vectors = require "kwhet.vectors"

local shared = {}

--- The launches, given functions that tell the items and group that scan so many pieces.
---@param tile integer below 2^31, since positions within a piece have 32 bits
---@param s table
---@param first fun(pieces: integer): integer, integer
---@param second fun(rows: integer): integer, integer
---@return table[]
function shared.launches(tile, s, first, second)
  local parts, launch = ceil_div(s.cols, tile), groups.launch
  if parts == 1 then
    local args = { "a", "index", "value", u64(s.rows), u32(s.cols) }
    return { launch("argmin", blocks.arguments(s, args, s.lda), first(s.rows)) }
  end
  local index, value = scratch("index", "i64", s.rows * parts), scratch("value", s.type, s.rows * parts)
  local args = { "a", index, value, u64(s.rows), u64(s.cols), u32(tile), u32(parts) }
  return {
    launch("scan_pieces", blocks.arguments(s, args, s.lda), first(s.rows * parts)),
    launch("scan_results", { value, index, "index", "value", u64(s.rows), u32(parts) }, second(s.rows)),
  }
end

local CONSIDER = [[
// Takes `value` if it beats the best of the elements before it. The first NaN beats everything.
void consider(${T} *best, uint *at, ${T} value, uint position) {
  if (!(value ${beats == "<" and ">=" or "<="} *best) && *best == *best) {
    *best = value;
    *at = position;
  }
}
]]

-- The heads of the three kernels. Each leaves `a` at the `length` elements of piece `piece`.
local HEADS = {
  argmin = [[
${start} argmin(global const ${S} *restrict a, global long *restrict index,
                   global ${S} *restrict value, ulong rows, uint cols${more}) {
  const ulong piece = ${id};
  const uint length = piece < rows ? cols : 0;
  a += piece * ${lda};
]],
  scan_pieces = [[
${start} scan_pieces(global const ${S} *restrict a, global long *restrict index,
                        global ${S} *restrict value, ulong rows, ulong cols, uint tile,
                        uint parts${more}) {
  const ulong piece = ${id}, row = piece / parts, first = (piece - row * parts) * tile;
  const uint length = row < rows ? min(cols - first, (ulong)tile) : 0;
  a += row * ${lda} + first;
]],
  scan_results = [[
${start} scan_results(global const ${S} *restrict a, global const long *restrict found,
                         global long *restrict index, global ${S} *restrict value, ulong rows,
                         uint parts) {
  const ulong piece = ${id};
  const uint length = piece < rows ? parts : 0;
  a += piece * parts;
]],
}

local POSITIONS = { argmin = "at", scan_pieces = "first + at", scan_results = "found[piece * parts + at]" }

--- The pieces of text that both algorithms use.
---@param s table
---@param device table
---@return table
function shared.pieces(s, device)
  local v, beats = vectors.new(s.type, 1, device), s.op == "min" and "<" or ">"
  local lda = blocks.distance_name(s, "lda", "cols")
  local more = blocks.parameters(s, "ulong", "lda")
  return {
    lda = lda,
    beats = beats,
    worst = s.op == "min" and "INFINITY" or "-INFINITY",
    consider_function = render(CONSIDER, { T = v.scalar, beats = beats }),
    head = function(start, kernel, id)
      return render(HEADS[kernel], { S = v.stored, id = id, start = start, lda = lda, more = more })
    end,
    store = function(kernel)
      return ("index[piece] = %s;\n%s"):format(POSITIONS[kernel], v:write("value", "piece", "best"))
    end,
  }
end

return shared
