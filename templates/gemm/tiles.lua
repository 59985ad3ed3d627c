-- What `tiled` and `tensor` have in common: a group makes a tile of c, from tiles of the operands
-- that pass through local memory in the orientation that they have in global memory.
local groups = require "kwhet.groups"
local numbers = require "kwhet.numbers"
local shared = require "shared"
local updates = require "kwhet.updates"

local tiles = {}

local KERNEL, PACK = file "tiles.cl", file "pack.cl"
local PACK_GROUP = 256

local function pack_side(s) return 256 // sizeof(s.type) end

tiles.sides = numbers.doubling(16, 256)

--- The parameters, followed by any others that are given.
---@param ... table
---@return table[]
function tiles.params(...)
  return {
    param("tile_m", tiles.sides, "rows of c that a group makes"),
    param("tile_n", tiles.sides, "columns of c that a group makes"),
    param("tile_k", { 8, 16, 32 }, "terms that pass through local memory at a time"),
    param("copy", { "registers", "async" }, "how they get there; asynchronous copies are NVIDIA's"),
    param("buffers", { 1, 2, 3, 4 }, "sets of tiles in local memory"),
    param("lookahead", { false, true }, "whether local memory is read one term early, across the barrier too"),
    param("pack", { "none", "a", "b", "both" }, "operands that are first copied, aligned and with rows across k"),
    param("band", { 1, 4, 8, 16 }, "rows of tiles that groups go down before they go across"),
    shared.split,
    ...
  }
end

local function is_packed(p, operand) return p.pack == "both" or p.pack == operand.name end

-- The widest access of at most 16 bytes at which every row of this length can start.
local function aligned_width(length, s)
  local width = 16 // sizeof(s.type)
  while length % width ~= 0 do width = width // 2 end
  return width
end

--- The operands as the kernel sees them. Each gains `side`, that of its tile, and in local memory
--- `stride` and `size`.
---@param p table
---@param s table
---@param padding fun(p: table, along_k: boolean): integer elements after each row in local memory
---@return Operand[]
function tiles.operands(p, s, padding)
  local operands = shared.operands(s)
  for _, o in ipairs(operands) do
    o.along_k, o.side = o.along_k and not is_packed(p, o), p["tile_" .. o.outer]
    o.length, o.lines = o.along_k and p.tile_k or o.side, o.along_k and o.side or p.tile_k
    o.stride = o.length + padding(p, o.along_k)
    o.size = o.lines * o.stride
  end
  return operands
end

local function is_misaligned(s, o) return aligned_width(s[o.along_k and "k" or o.outer], s) * sizeof(s.type) < 16 end

-- Packing pays where it turns an operand round or aligns it, and the copy is read many times.
local function packing_helps(p, s, o)
  local other = o.outer == "m" and s.n or s.m
  return not is_packed(p, o) or other >= 256 and (o.along_k or is_misaligned(s, o))
end

local function packed_count(p, s, o) return 1.0 * s.batch * s.k * round_up(s[o.outer], p["tile_" .. o.outer]) end

--- The constraints, after any others that are given.
---@param group fun(p: table): integer
---@param padding fun(p: table, along_k: boolean): integer
---@param ... function
---@return function[]
local function constraints(group, padding, ...)
  local own = {
    shared.split_pays,
    function(p, _, device) return group(p) <= math.min(device.max_group, 512) end,
    function(p, s) return p.tile_m < 2 * math.max(s.m, 32) and p.tile_n < 2 * math.max(s.n, 32) end,
    function(p, s)
      local each = p.tile_k * sizeof(s.type) / group(p)
      return math.min(p.tile_m, p.tile_n) * each >= 4 and (p.tile_m + p.tile_n) * each <= 256
    end,
    function(p, _, device)
      if p.copy == "registers" then return p.buffers <= 2 end
      return p.buffers >= 2 and device.compute_capability >= 80
    end,
    function(p, s, device)
      local a, b = table.unpack(tiles.operands(p, s, padding))
      return p.buffers * (a.size + b.size) * sizeof(s.type) < groups.local_bytes(device)
    end,
    -- PoCL 7.1 miscompiles a read of local memory that is used only after the tile has been replaced.
    function(p, _, device) return not (p.lookahead and device.is_cpu) end,
    function(p, s) return p.band == 1 or p.band * p.tile_m <= s.m end,
    function(p, s, device)
      for _, o in ipairs(shared.operands(s)) do
        local fits = not is_packed(p, o) or packed_count(p, s, o) * sizeof(s.type) <= device.max_buffer_bytes
        if not (packing_helps(p, s, o) and fits) then return false end
      end
      return p.pack == "none" or device.max_group >= PACK_GROUP
    end,
  }
  return table.move(own, 1, #own, select("#", ...) + 1, { ... })
end

--- Whether the largest tiles would fill the device.
---@param s table
---@param device table
---@return boolean
function tiles.is_large(s, device)
  return math.min(s.m, s.n) >= 128 and s.m / 128 * s.n / 128 * s.batch >= device.units
end

--- A default for `pack`: the operands that are read often and are misaligned or, with `turns`, lie along k.
---@param s table
---@param device table
---@param turns boolean
---@return string
function tiles.packing(s, device, turns)
  local names = {}
  local has_room = 4.0 * s.batch * s.k * (s.m + s.n) * sizeof(s.type) < device.memory_bytes
  for _, o in ipairs(has_room and shared.operands(s) or {}) do
    local is_read_often = (o.outer == "m" and s.n or s.m) >= 1024
    names[#names + 1] = is_read_often and (is_misaligned(s, o) or turns and o.along_k) and o.name or nil
  end
  return #names == 2 and "both" or names[1] or "none"
end

--- `p`, which has the sides of a tile, with decent values for the other parameters.
---@param p table
---@param s table
---@param device table
---@param group integer
---@return table
function tiles.default(p, s, device, group)
  p.copy, p.buffers = device.compute_capability >= 80 and "async" or "registers", 2
  p.band = s.m >= 16 * p.tile_m and 8 or 1
  local count = s.batch * ceil_div(s.m, p.tile_m) * ceil_div(s.n, p.tile_n)
  p.split = shared.split_for(s, count, math.max(1.5, (group < 128 and 512 or 240) / group) * device.units)
  return p
end

--- What the source is built for: each array's alignment, and whether tiles reach past its edge.
---@param p table
---@param s table
---@return table
local function specialize(p, s)
  local facts = { c_width = aligned_width(s.n, s), long_rows = math.max(s.m, s.n, s.k) >= 1 << 23 }
  for _, o in ipairs(shared.operands(s)) do
    facts[o.name .. "_width"] = aligned_width(is_packed(p, o) and 0 or s[o.along_k and "k" or o.outer], s)
    facts[o.name .. "_ragged"] = not is_packed(p, o) and s[o.outer] % p["tile_" .. o.outer] ~= 0
  end
  return facts
end

---@class Product how an algorithm multiplies the tiles at `a_now` and `b_now`
---@field group integer
---@field operands Operand[]
---@field start string declares `row` and `col`, the item's place in the tile, its sums, and what is loaded
---@field phases integer
---@field load fun(phase: integer): string
---@field multiply fun(phase: integer): string
---@field sums table<integer, table<integer, string>> the sums, by their distance from `row` and `col`

---@param p table
---@param s table
---@param device table
---@param product Product
---@return string
function tiles.source(p, s, device, product)
  local names = { p = p, s = s, device = device, side = pack_side(s), group = PACK_GROUP }
  local pack = p.pack ~= "none" and render(PACK, names) or ""
  return render(KERNEL, { p = p, s = s, device = device, product = product, pack = pack })
end

---@param p table
---@param s table
---@param device table
---@param group integer
---@return table[]
local function launches(p, s, device, group)
  local span, parts = updates.parts(s.k, p.split, p.tile_k)
  return shared.launches(s, device, parts, function(to, alpha, beta)
    local list, arrays, pitches = {}, {}, {}
    for i, o in ipairs(shared.operands(s)) do
      arrays[i], pitches[i] = o.name, s[o.outer]
      if is_packed(p, o) then
        arrays[i] = scratch(o.name, s.type, packed_count(p, s, o))
        pitches[i] = round_up(s[o.outer], p["tile_" .. o.outer])
        local args = { o.name, arrays[i], u64(s[o.outer]), u64(pitches[i]), u64(s.k), i32(o.along_k and 1 or 0) }
        local count = s.batch * ceil_div(pitches[i], pack_side(s)) * ceil_div(s.k, pack_side(s))
        list[#list + 1] = groups.launch("pack", args, count * PACK_GROUP, PACK_GROUP)
      end
    end
    local args = { alpha, arrays[1], arrays[2], beta, to, u64(s.m), u64(s.n), u64(s.k), u64(pitches[1]),
      u64(pitches[2]), u64(span), u32(parts), u32(p.band) }
    local count = s.batch * parts * ceil_div(s.m, p.tile_m) * ceil_div(s.n, p.tile_n)
    list[#list + 1] = groups.launch("gemm", args, count * group, group)
    return list
  end)
end

--- Completes an algorithm that has its parameters, its own constraints and its default.
---@param text table a file that calls `tiles.source`
---@param group fun(p: table): integer
---@param padding fun(p: table, along_k: boolean): integer the elements after each row in local memory
---@param algorithm table
---@return table
function tiles.algorithm(text, group, padding, algorithm)
  algorithm.constraints = constraints(group, padding, table.unpack(algorithm.constraints))
  algorithm.specialize = specialize
  function algorithm.source(p, s, device)
    return render(text, { p = p, s = s, device = device, group = group(p), operands = tiles.operands(p, s, padding) })
  end
  function algorithm.launch(p, s, device) return launches(p, s, device, group(p)) end
  return algorithm
end

return tiles
