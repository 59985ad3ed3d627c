-- What `tiled` and `tensor` have in common: a group makes a tile of c, from tiles of the operands
-- that pass through local memory in the orientation that they have in global memory.
local blocks = require "kwhet.blocks"
local groups = require "kwhet.groups"
local numbers = require "kwhet.numbers"
local shared = require "shared"
local updates = require "kwhet.updates"

local tiles = {}

local KERNEL, PACK = file "tiles.cl", file "pack.cl"
local PACK_GROUP = 256

local function pack_side(s) return 256 // numbers.wide_size(s.type) end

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
    shared.band,
    shared.split,
    ...
  }
end

local function is_listed(p, o) return p.pack == "both" or p.pack == o.name end

local function widest(s) return 16 // numbers.wide_size(s.type) end

-- The widest access of at most 16 bytes on which every row of an array starts and ends.
local function aligned_width(s, device, key, length)
  local width = widest(s)
  while not blocks.rows_align(s, device, key, length, width) do width = width // 2 end
  return width
end

local function is_misaligned(s, device, o) return aligned_width(s, device, o.leading, s[o.row]) < widest(s) end

local function other_side(s, o) return o.outer == "m" and s.n or s.m end

-- From this size of the other operand on, a copy costs less than narrow loads.
local READ_OFTEN = 1024

local function packed_count(p, s, o) return 1.0 * s.batch * s.k * round_up(s[o.outer], p["tile_" .. o.outer]) end

local function can_pack(p, s, device, o)
  return device.max_group >= PACK_GROUP and packed_count(p, s, o) * numbers.wide_size(s.type) <= device.max_buffer_bytes
end

-- Parameters are tuned on dense arrays. So an operand that only its offset or its gaps misalign is packed unasked.
local function is_packed(p, s, device, o)
  return is_listed(p, o) or other_side(s, o) >= READ_OFTEN and s[o.row] % widest(s) == 0
    and is_misaligned(s, device, o) and can_pack(p, s, device, o)
end

--- The operands as the kernel sees them. Each gains `is_packed`, `side`, that of its tile, and in local memory
--- `stride` and `size`.
---@param p table
---@param s table
---@param padding fun(p: table, s: table, along_k: boolean): integer elements after each row in local memory
---@param packs fun(o: Operand): boolean
---@return Operand[]
local function staged_operands(p, s, padding, packs)
  local operands = shared.operands(s)
  for _, o in ipairs(operands) do
    o.is_packed = packs(o)
    o.along_k, o.side = o.along_k and not o.is_packed, p["tile_" .. o.outer]
    o.length, o.lines = o.along_k and p.tile_k or o.side, o.along_k and o.side or p.tile_k
    o.stride = o.length + padding(p, s, o.along_k)
    o.size = o.lines * o.stride
  end
  return operands
end

-- Packing pays where it turns an operand round, aligns it or widens it, and the copy is read many times.
local function packing_helps(s, device, o)
  return other_side(s, o) >= 256 and (o.along_k or is_misaligned(s, device, o) or numbers.wide(s.type) ~= s.type)
end

--- The constraints, after any others that are given.
---@param group fun(p: table): integer
---@param padding fun(p: table, s: table, along_k: boolean): integer
---@param ... function
---@return function[]
local function constraints(group, padding, ...)
  local own = {
    shared.split_pays,
    function(p, _, device) return group(p) <= math.min(device.max_group, 512) end,
    function(p, s) return p.tile_m < 2 * math.max(s.m, 32) and p.tile_n < 2 * math.max(s.n, 32) end,
    function(p, s)
      local each = p.tile_k * numbers.wide_size(s.type) / group(p)
      return math.min(p.tile_m, p.tile_n) * each >= 4 and (p.tile_m + p.tile_n) * each <= 256
    end,
    -- An asynchronous copy cannot convert.
    function(p, s, device)
      if p.copy == "registers" then return p.buffers <= 2 end
      return p.buffers >= 2 and device.compute_capability >= 80 and (numbers.wide(s.type) == s.type or p.pack == "both")
    end,
    function(p, s, device)
      local a, b = table.unpack(staged_operands(p, s, padding, function(o) return is_packed(p, s, device, o) end))
      local room = math.max(groups.local_bytes(device), p.algorithm == "tensor" and device.local_array_bytes or 0)
      return p.buffers * (a.size + b.size) * numbers.wide_size(s.type) < room
    end,
    -- PoCL 7.1 miscompiles a read of local memory that is used only after the tile has been replaced.
    function(p, _, device) return not (p.lookahead and device.is_cpu) end,
    shared.band_fits,
    function(p, s, device)
      for _, o in ipairs(shared.operands(s)) do
        if is_listed(p, o) and not (packing_helps(s, device, o) and can_pack(p, s, device, o)) then return false end
      end
      return true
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

--- Whether the product is so small that a GPU would be mostly idle with larger tiles than the least.
---@param s table
---@param device table
---@return boolean
function tiles.is_small(s, device)
  local products = 1.0 * math.max(s.m, 16) * math.max(s.n, 16) * math.max(s.k, 32) * s.batch
  return device.is_gpu and products < 7e5 * device.units
end

--- Whether an operand's rows do not all start on the widest load.
---@param s table
---@param device table
---@return boolean
function tiles.is_misaligned(s, device)
  local a, b = table.unpack(shared.operands(s))
  return is_misaligned(s, device, a) or is_misaligned(s, device, b)
end

--- A default for `pack`: the operands that are read often and are misaligned or, with `turns`, lie along k.
---@param s table
---@param device table
---@param turns boolean
---@return string
function tiles.packing(s, device, turns)
  local names = {}
  local has_room = 4.0 * s.batch * s.k * (s.m + s.n) * numbers.wide_size(s.type) < device.memory_bytes
  for _, o in ipairs(has_room and shared.operands(s) or {}) do
    local helps = is_misaligned(s, device, o) or turns and o.along_k
    names[#names + 1] = other_side(s, o) >= READ_OFTEN and helps and o.name or nil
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
  local copies_async = device.compute_capability >= 80 and numbers.wide(s.type) == s.type
  p.copy, p.buffers = copies_async and "async" or "registers", 2
  p.band = s.m >= 16 * p.tile_m and 8 or 1
  local wanted = math.max(1.5, (group < 128 and 512 or 240) / group) * device.units
  p.split = shared.split_for(s, shared.tile_count(p, s), wanted)
  return p
end

--- What the source is built for: each array's alignment, and whether tiles reach past its edge.
---@param p table
---@param s table
---@param device table
---@return table
local function specialize(p, s, device)
  local longest = math.max(s.m, s.n, s.k, s.lda, s.ldb)
  local facts = { c_width = aligned_width(s, device, "ldc", s.n), long_rows = longest >= 1 << 23 }
  for _, o in ipairs(shared.operands(s)) do
    local packed = is_packed(p, s, device, o)
    facts[o.name .. "_packed"] = packed
    facts[o.name .. "_width"] = packed and widest(s) or aligned_width(s, device, o.leading, s[o.row])
    facts[o.name .. "_ragged"] = not packed and s[o.outer] % p["tile_" .. o.outer] ~= 0
  end
  return facts
end

---@class Product how an algorithm multiplies the tiles at `a_now` and `b_now`
---@field group integer
---@field operands Operand[]
---@field start string declares `row` and `col`, the item's place in the tile, its sums, and what is loaded
---@field phases integer
---@field load fun(phase: integer) has the lines that read local memory
---@field multiply fun(phase: integer) has those that add the products to the sums
---@field sums table<integer, table<integer, string>> the sums, by their distance from `row` and `col`

---@param p table
---@param s table
---@param device table
---@param product Product
---@return string
function tiles.source(p, s, device, product)
  local names = { p = p, s = s, device = device, side = pack_side(s), group = PACK_GROUP }
  local pack = (s.a_packed or s.b_packed) and render(PACK, names) or ""
  return render(KERNEL, { p = p, s = s, device = device, product = product, pack = pack })
end

---@param p table
---@param s table
---@param device table
---@param group integer
---@return table[]
local function launches(p, s, device, group)
  local span, parts = updates.parts(s.k, p.split, p.tile_k)
  return shared.launches(s, device, parts, function(to, alpha, beta, ldc)
    local list, arrays, pitches = {}, {}, {}
    for i, o in ipairs(shared.operands(s)) do
      arrays[i], pitches[i] = o.name, s.dense and s[o.outer] or shared.distance(s, o)
      if is_packed(p, s, device, o) then
        arrays[i] = scratch(o.name, numbers.wide(s.type), packed_count(p, s, o))
        pitches[i] = round_up(s[o.outer], p["tile_" .. o.outer])
        local args = { o.name, arrays[i], u64(s[o.outer]), u64(pitches[i]), u64(s.k), i32(o.along_k and 1 or 0) }
        blocks.arguments(s, args, shared.distance(s, o))
        local count = s.batch * ceil_div(pitches[i], pack_side(s)) * ceil_div(s.k, pack_side(s))
        list[#list + 1] = groups.launch("pack", args, count * PACK_GROUP, PACK_GROUP)
      end
    end
    local args = { alpha, arrays[1], arrays[2], beta, to, u64(s.m), u64(s.n), u64(s.k), u64(pitches[1]),
      u64(pitches[2]), u64(span), u32(parts), u32(p.band) }
    local count = parts * shared.tile_count(p, s)
    list[#list + 1] = groups.launch("gemm", blocks.arguments(s, args, ldc), count * group, group)
    return list
  end)
end

--- Completes an algorithm that has its parameters, its own constraints and its default.
---@param text table a file that calls `tiles.source`
---@param group fun(p: table): integer
---@param padding fun(p: table, s: table, along_k: boolean): integer the elements after each row in local memory
---@param algorithm table
---@return table
function tiles.algorithm(text, group, padding, algorithm)
  algorithm.constraints = constraints(group, padding, table.unpack(algorithm.constraints))
  algorithm.specialize = specialize
  function algorithm.source(p, s, device)
    local operands = staged_operands(p, s, padding, function(o) return s[o.name .. "_packed"] end)
    return render(text, { p = p, s = s, device = device, group = group(p), operands = operands })
  end
  function algorithm.launch(p, s, device) return launches(p, s, device, group(p)) end
  return algorithm
end

return tiles
