local groups = require "kwhet.groups"
local numbers = require "kwhet.numbers"
local shared = require "shared"
local tiles = require "tiles"

local SIDES = { 2, 4, 8, 16 }

local function group(p) return p.tile_m // p.item_m * (p.tile_n // p.item_n) end

-- Rows across k are read side by side, and never share a bank.
local function padding(p, _, along_k) return along_k and p.padding or 0 end

-- A split takes a second launch, which costs as much as some hundreds of terms.
local function small_default(s, device)
  local p = { tile_m = 16, tile_n = 32, tile_k = 32, item_m = 4, item_n = 2, lanes = 16, padding = 4, buffers = 2 }
  if s.n <= 16 then p.tile_m, p.tile_n, p.lanes = 32, 16, 8 end
  p.split = s.k >= 512 and shared.split_for(s, shared.tile_count(p, s), 7 * device.units) or 1
  return p
end

-- Between the small and the large, a GPU does best with several groups of 128 on each compute unit.
local function shrink(p, s, device)
  if s.n <= 32 then
    if tiles.is_misaligned(s, device) then p.copy = "registers" end
    return
  end
  p.copy, p.lookahead = "registers", false
  if s.m > 32 then
    p.tile_m, p.tile_n, p.item_m, p.item_n = 64, 64, 8, 4
  elseif s.n > 64 then
    p.item_m, p.item_n, p.lanes, p.buffers = 8, 4, 16, 1
  end
  p.split = shared.split_for(s, shared.tile_count(p, s), 5 * device.units)
end

local function roomy_default(s, device)
  if tiles.is_small(s, device) then return small_default(s, device) end
  local is_single, is_large = s.type ~= "f64", tiles.is_large(s, device) and s.k >= 32
  local p = { tile_k = is_large and 8 or 16, lanes = 8, padding = 4, lookahead = not device.is_cpu }
  p.tile_m = numbers.at_most(tiles.sides, math.min(2 * s.m - 1, is_large and 128 or 64))
  p.tile_n = numbers.at_most(tiles.sides, math.min(2 * s.n - 1, is_single and 128 or 64))
  if not is_single then p.tile_k = 8 end
  p.item_m, p.item_n = math.min(is_single and 16 or 8, p.tile_m // 8), math.min(8, p.tile_n // 8)
  p.item_m, p.item_n = math.min(p.item_m, 4 * p.item_n), math.min(p.item_n, 4 * p.item_m)
  tiles.default(p, s, device, group(p))
  if is_large then p.copy, p.pack = "registers", tiles.packing(s, device, true) end
  if device.is_gpu and is_single and not is_large then shrink(p, s, device) end
  return p
end

-- The most sums that an item keeps without spilling, by its registers.
local MOST_SUMS = { [128] = { single = 64, f64 = 32 }, [64] = { single = 16, f64 = 4 } }

-- The group grows to 256 items first, and then the tile shrinks. Terms on their way to local memory take registers too.
local function fit_registers(p, s, device)
  local most = MOST_SUMS[groups.registers(device)]
  if not most then return p end
  while p.item_m * p.item_n > (most[s.type] or most.single) do
    local side = p.item_m >= p.item_n and "m" or "n"
    p["item_" .. side] = p["item_" .. side] // 2
    if group(p) > 256 then p["tile_" .. side] = p["tile_" .. side] // 2 end
  end
  p.lookahead, p.buffers, p.tile_k = false, 2, math.min(p.tile_k, groups.registers(device) // 8)
  p.split = math.min(p.split, shared.split_for(s, shared.tile_count(p, s), 7 * device.units))
  return p
end

return tiles.algorithm(file "tiled.cl", group, padding, {
  name = "tiled",
  summary = [[a group makes a tile of c from tiles in local memory, each 32 items a part of that, and each item a block
    in registers; suits GPUs]],
  params = tiles.params(
    param("item_m", SIDES, "rows of c that an item keeps"),
    param("item_n", SIDES, "columns of c that an item keeps"),
    param("lanes", { 4, 8, 16 }, "of 32 items, those that lie side by side"),
    param("padding", { 0, 4 }, "elements after each row along k in local memory, against bank conflicts")
  ),
  constraints = {
    function(p) return p.lanes * p.item_n <= p.tile_n and 32 // p.lanes * p.item_m <= p.tile_m end,
    function(p) return p.item_m <= 4 * p.item_n and p.item_n <= 4 * p.item_m end,
    -- More sums would spill, and more code would miss the instruction cache.
    function(p, s)
      local words = p.item_m * p.item_n * numbers.wide_size(s.type) // 4
      return words <= 128 and words * group(p) <= 32768 and words * p.tile_k <= 2048
    end,
    -- PoCL takes many seconds to compile a long loop around a barrier.
    function(p, _, device) return not device.is_cpu or p.item_m * p.item_n * p.tile_k <= 256 end,
  },
  default = function(s, device) return fit_registers(roomy_default(s, device), s, device) end,
})
