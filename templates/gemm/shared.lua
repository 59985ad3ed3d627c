-- What gemm's algorithms have in common. They treat both operands alike: each has an outer side,
-- m or n, and its rows lie either along that or along k.
local blocks = require "kwhet.blocks"
local numbers = require "kwhet.numbers"
local updates = require "kwhet.updates"

local shared = {}

---@class Operand
---@field name "a"|"b"
---@field outer "m"|"n"
---@field along_k boolean
---@field row "m"|"n"|"k" the length of a row
---@field leading "lda"|"ldb"
---@field pitch string what a source calls the distance between rows

---@param s table
---@return Operand[]
function shared.operands(s)
  local operands = {
    { name = "a", outer = "m", along_k = s.transa == "no", leading = "lda" },
    { name = "b", outer = "n", along_k = s.transb == "yes", leading = "ldb" },
  }
  for _, o in ipairs(operands) do
    o.row = o.along_k and "k" or o.outer
    o.pitch = blocks.distance_name(s, o.leading, o.row)
  end
  return operands
end

--- An expression for an element's position in one matrix of an operand.
---@param operand Operand
---@param outer string
---@param inner string
---@return string
function shared.position(operand, outer, inner)
  if operand.along_k then return ("%s * %s + %s"):format(outer, operand.pitch, inner) end
  return ("%s * %s + %s"):format(inner, operand.pitch, outer)
end

--- An expression for the distance from one matrix of an operand to the next.
---@param s table
---@param operand Operand
---@param dense string that without leading dimensions
---@return string
function shared.matrix_pitch(s, operand, dense)
  return s.dense and dense or (operand.along_k and operand.outer or "k") .. " * " .. operand.pitch
end

--- The elements from one row of an operand to the next.
---@param s table
---@param operand Operand
---@return integer
function shared.distance(s, operand) return blocks.distance(s, operand.leading, s[operand.row]) end

--- What must stand once at the top of a source.
---@param s table
---@param device table
---@return string
function shared.functions(s, device) return updates.functions(s.type, device, not s.dense) end

--- Whether the device has tensor cores that keep the precision which the shape asks for.
---@param s table
---@param device table
---@return boolean
function shared.allows_tensor_cores(s, device)
  return device.compute_capability >= 80 and (s.type ~= "f32" or s.math ~= "exact")
end

--- The tiles of c, over the whole batch.
---@param p table
---@param s table
---@return integer
function shared.tile_count(p, s) return s.batch * ceil_div(s.m, p.tile_m) * ceil_div(s.n, p.tile_n) end

--- For a default: halves the longer side of `p`'s tile, down to `least`, until so many `parts` of the tiles would keep
--- most of the device busy.
---@param p table
---@param s table
---@param device table
---@param least integer
---@param parts integer
function shared.shrink_tile(p, s, device, least, parts)
  while shared.tile_count(p, s) * parts < 0.7 * device.units and math.max(p.tile_m, p.tile_n) > least do
    local side = p.tile_n > p.tile_m and "tile_n" or "tile_m"
    p[side] = p[side] // 2
  end
end

shared.band = param("band", { 1, 4, 8, 16 }, "rows of tiles that groups go down before they go across")

--- A constraint.
---@param p table
---@param s table
---@return boolean
function shared.band_fits(p, s) return p.band == 1 or p.band * p.tile_m <= s.m end

local PLACE_TILE = [[
const uint down = (m + ${p.tile_m - 1}) / ${p.tile_m}, across = (n + ${p.tile_n - 1}) / ${p.tile_n};
const uint piece = (uint)get_group_id(0) / (down * across), tile = (uint)get_group_id(0) % (down * across);
const uint band_top = tile / (band * across) * band, in_band = tile - band_top * across;
const uint band_height = min(band, down - band_top);
const ulong top = (band_top + in_band % band_height) * ${p.tile_m}UL, left = in_band / band_height * ${p.tile_n}UL;
const ulong matrix = piece / parts, begin = piece % parts * span, depth = min(span, k - begin);
]]

--- Statements that find a group's work: the tile at `top` and `left` of a `matrix`, over `depth` terms from `begin`.
---@param p table
---@return string
function shared.place_tile(p) return render(PLACE_TILE, { p = p }) end

local SPLITS = { 1, 2, 3, 4, 6, 8, 16, 32, 64, 128, 256, 512, 1024 }

shared.split = param("split", SPLITS, "parts that k is cut into, for small results")

--- A constraint: the parts are not tiny, and their sums take no more room than the operands.
---@param p table
---@param s table
---@return boolean
function shared.split_pays(p, s)
  local room = math.max(1.0 * s.k * (s.m + s.n) * s.batch, (32 << 20) / numbers.wide_size(s.type))
  return p.split == 1 or s.k >= 64 * p.split and 1.0 * p.split * s.m * s.n * s.batch <= room
end

--- A default: the split that turns `pieces` of work into about `wanted`.
---@param s table
---@param pieces number
---@param wanted number
---@return integer
function shared.split_for(s, pieces, wanted)
  local most = math.min(wanted / math.max(pieces, 1), s.k / 128)
  for i = #SPLITS, 1, -1 do
    if SPLITS[i] <= most and shared.split_pays({ split = SPLITS[i] }, s) then return SPLITS[i] end
  end
  return 1
end

--- The launches of a call, given those that update c[batch][parts][m][n].
---@param s table
---@param device table
---@param parts integer
---@param launches fun(to: any, alpha: any, beta: any, ldc: integer): table[]
---@param can_round boolean? whether they can update an array of f16 or bf16
---@return table[]
function shared.launches(s, device, parts, launches, can_round)
  local update = { out = "c", type = s.type, batch = s.batch, size = s.m * s.n, parts = parts, can_round = can_round }
  local ldc = blocks.distance(s, "ldc", s.n)
  update.rows = not s.dense and { length = s.n, pitch = ldc } or nil
  function update.launches(to, alpha, beta) return launches(to, alpha, beta, to == "c" and ldc or s.n) end
  return updates.launches(update, device)
end

return shared
