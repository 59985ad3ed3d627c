-- What conv2d's algorithms have in common: the image is cut into tiles, and has an edge.
local blocks = require "kwhet.blocks"
local groups = require "kwhet.groups"
local numbers = require "kwhet.numbers"

local shared = {}

--- Whether a small tile and its halo fit in local memory, along with the filter.
---@param s table
---@param device table
---@return boolean
function shared.halo_fits(s, device)
  local room = device.is_cpu and device.local_bytes or groups.local_bytes(device)
  return ((s.frows + 16.0) * (s.fcols + 72) + 1.0 * s.frows * (s.fcols + 3)) * numbers.wide_size(s.type) < room
    and (device.is_cpu or s.fcols <= 128)
end

--- The parameter `unroll`, and its constraint.
shared.unroll = param("unroll", { 1, 2, 3, 4, 5, 7, 8 }, "rows of the filter in a step, which share their loads")

---@param p table
---@param s table
---@return boolean
function shared.unroll_is_used(p, s) return p.unroll <= s.frows end

--- The launch of `items` items for each tile.
---@param s table
---@param height integer
---@param width integer
---@param items integer
---@param group integer
---@return table[]
function shared.launches(s, height, width, items, group)
  local down, across = ceil_div(s.rows, height), ceil_div(s.cols, width)
  local args = { "image", "filter", "out", i64(s.rows), i64(s.cols), u64(across) }
  blocks.arguments(s, args, blocks.distance(s, "lda", s.cols), blocks.distance(s, "ldout", s.cols))
  return { groups.launch("conv2d", args, down * across * items, group) }
end

--- What the source calls the distances between rows, and the arguments that tell a function about the image.
---@param s table
---@return { lda: string, ldout: string, image: string, parameter: string }
function shared.layout(s)
  return {
    lda = blocks.distance_name(s, "lda", "cols"), ldout = blocks.distance_name(s, "ldout", "cols"),
    image = s.dense and "image, rows, cols" or "image, rows, cols, lda",
    parameter = blocks.parameters(s, "long", "lda"),
  }
end

local HEAD = [[
$ local S = v.stored
// The pixel at any row and column.
${v.scalar} pixel(global const ${S} *image, long rows, long cols${layout.parameter}, long r, long c) {
$ if s.edge == "zero" then
  return r >= 0 && r < rows && c >= 0 && c < cols ? ${v:read("image", "r * " .. layout.lda .. " + c")} : 0;
$ else
  return ${v:read("image", "clamp(r, 0L, rows - 1) * " .. layout.lda .. " + clamp(c, 0L, cols - 1)")};
$ end
}

${kernel} conv2d(global const ${S} *restrict image, global const ${S} *restrict filter, global ${S} *restrict out,
            long rows, long cols, ulong across${more}) {
  const ulong band = ${tile} / across;
  const long top = band * ${height}, left = (${tile} - band * across) * ${width};
]]

--- The function `pixel`, and the start of the kernel, which finds the `top` and `left` of its tile.
---@param s table
---@param device table
---@param tiling { group: integer, tile: string, height: integer, width: integer }
---@return string
function shared.head(s, device, tiling)
  local names = {
    s = s, v = require("kwhet.vectors").new(s.type, 1, device), kernel = groups.kernel(tiling.group, device),
    layout = shared.layout(s), more = blocks.parameters(s, "long", "lda", "ldout"),
  }
  for name, value in pairs(tiling) do names[name] = value end
  return render(HEAD, names)
end

local BLOCK = [[
$ local plus = require("kwhet.numbers").plus
$ local function rows_of_filter(count)
#pragma unroll ${s.fcols <= columns_unrolled and s.fcols or 1}
for (int j = 0; j < ${s.fcols}; j++) {
$   for u = 0, count - 1 do
  const ${v.name} weight${u} = ${v:read("weights", plus("j", u * s.fcols))};
$   end
$   for r = 0, p.item_rows + count - 2 do
$     for x = 0, p.vectors - 1 do
  in = ${load(r, x)};
$       for u = math.max(0, r - p.item_rows + 1), math.min(r, count - 1) do
  sum${r - u}_${x} = ${fma}(weight${u}, in, sum${r - u}_${x});
$       end
$     end
$   end
}
$ end
${v.name} in;
${sums:declare()}
global const ${v.stored} *weights = filter;
#pragma unroll 1
for (int i = 0; i < ${s.frows // p.unroll}; i++, from += ${p.unroll} * ${pitch}, weights += ${p.unroll * s.fcols}) {
  ${capture(rows_of_filter, p.unroll)}
}
${s.frows % p.unroll > 0 and capture(rows_of_filter, s.frows % p.unroll) or ""}
]]

--- Statements that declare and compute `sums`, a block of `p.item_rows` by `p.vectors` vectors. The pointer
--- `from` is at the first pixel that it needs, and `load(r, x)` gives a vector at column `j` from there.
---@param block { p: table, s: table, v: Vector, sums: RegisterBlock, fma: string, pitch: string, load: function,
---  columns_unrolled: integer }
---@return string
function shared.block(block) return render(BLOCK, block) end

return shared
