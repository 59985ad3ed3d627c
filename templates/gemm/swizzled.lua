-- What `mma` and `wgmma` have in common: a group makes a tile of c from tiles of the operands, which asynchronous
-- copies of 16 bytes bring into a ring of buffers in local memory.
--
-- There a tile keeps the orientation that it has in global memory. Its lines are cut into rows of at most 128 bytes,
-- and the first rows of all lines make the first panel. This is the layout that wgmma reads.
local blocks = require "kwhet.blocks"
local groups = require "kwhet.groups"
local numbers = require "kwhet.numbers"
local repack = require "repack"
local shared = require "shared"
local updates = require "kwhet.updates"

local swizzled = {}

local KERNEL, INSTRUCTIONS, EPILOGUE = file "swizzled.cl", file "ptx.cl", file "epilogue.cl"

-- An expression for the place that lies some lines and chunks of 16 bytes past `place`. Neither sum may carry.
local function moved(o, place, lines, chunks)
  local per_row = o.row_bytes // 16
  local flipped = (chunks ~ lines * o.row_bytes // 128) % per_row * 16
  local added = (lines + chunks // per_row * o.lines) * o.row_bytes
  return numbers.plus(flipped == 0 and place or ("(%s ^ %d)"):format(place, flipped), added)
end

-- The operands as they lie in a buffer, and the bytes of that.
local function staged_operands(p, s, tile_k)
  local operands, start = shared.operands(s), 0
  for _, o in ipairs(operands) do
    o.has_low, o.side, o.moved = repack.has_low(s, o), p["tile_" .. o.outer], moved
    o.along_k = o.along_k or repack.turns(s, o)
    o.length, o.lines = o.along_k and tile_k or o.side, o.along_k and o.side or tile_k
    o.row_bytes, o.bytes = math.min(o.length * sizeof(s.type), 128), o.side * tile_k * sizeof(s.type)
    o.start, start = start, start + o.bytes * (o.has_low and 2 or 1)
  end
  return operands, start
end

---@class Layout how an algorithm shares out a tile
---@field tile_k integer
---@field warp_m integer rows of c that 32 items keep
---@field warp_n integer

local function group_of(p, layout) return 32 * (p.tile_m // layout.warp_m) * (p.tile_n // layout.warp_n) end

-- Eight more elements spread a warp's stores over all banks.
local function slab_stride(layout) return layout.warp_n + 8 end

--- The local memory that a variant takes.
---@param p table
---@param s table
---@param layout Layout
---@return integer
function swizzled.local_bytes(p, s, layout)
  local _, buffer_bytes = staged_operands(p, s, layout.tile_k)
  return math.max(p.buffers * buffer_bytes, group_of(p, layout) // 32 * 16 * slab_stride(layout) * 4)
end

---@class MatrixProduct: Layout how an algorithm multiplies the tiles in the buffer `now`
---@field group integer
---@field operands Operand[]
---@field is_async boolean whether it uses wgmma
---@field ahead integer how many steps ahead the copies run
---@field start fun() has the lines before the loop
---@field step fun(fetch: (fun(part: integer, parts: integer): string), turn: string) has those of one step, with
---  every part of the fetch, and then the turn to the next buffer
---@field finish string what completes `sums`: four for each 16 x 8 block of the warp, row by row

---@param p table
---@param s table
---@param device table
---@param product MatrixProduct
---@return string
function swizzled.source(p, s, device, product)
  local names = { p = p, s = s, device = device, product = product, tile_k = product.tile_k }
  names.packing, names.out_type = repack.source(s, device), s.is_split and "f32" or s.type
  names.buffer_bytes = select(2, staged_operands(p, s, product.tile_k))
  names.local_bytes, names.slab_stride = swizzled.local_bytes(p, s, product), slab_stride(product)
  names.instructions, names.epilogue = render(INSTRUCTIONS, names), render(EPILOGUE, names)
  return render(KERNEL, names)
end

local function specialize(p, s, device, layout)
  local facts = { is_split = select(2, updates.parts(s.k, p.split, layout.tile_k)) ~= 1 }
  facts.long_rows = math.max(s.m, s.n, s.k, s.lda, s.ldb) >= 1 << 23
  facts.c_aligned = blocks.rows_align(s, device, "ldc", s.n, 4)
  for _, o in ipairs(shared.operands(s)) do facts[o.name .. "_packed"] = repack.is_needed(s, device, o) end
  return facts
end

local function launches(p, s, device, layout)
  local span, parts = updates.parts(s.k, p.split, layout.tile_k)
  return shared.launches(s, device, parts, function(to, alpha, beta, ldc)
    local list, arrays, pitches = repack.launches(s, device)
    local args = { alpha, table.unpack(arrays) }
    local rest = { beta, to, u64(s.m), u64(s.n), u64(s.k), u64(pitches.a), u64(pitches.b), u64(ldc), u64(span),
      u32(parts), u32(p.band) }
    table.move(rest, 1, #rest, #args + 1, args)
    local group = group_of(p, layout)
    list[#list + 1] = groups.launch("gemm", args, parts * shared.tile_count(p, s) * group, group)
    return list
  end, true)
end

--- Gives `p`, which has the sides of a tile, a default band and split.
---@param p table
---@param s table
---@param device table
---@param wanted integer the groups that would fill the device
function swizzled.share_out(p, s, device, wanted)
  local count, steps = shared.tile_count(p, s), s.k * sizeof(s.type) / 128
  -- On an H100, the second launch takes as long as about 40 steps of 128 bytes.
  local pays = steps >= 96 or steps >= 48 and count < 0.4 * device.units
  p.split = pays and shared.split_for(s, count, math.min(wanted, count * steps / 8)) or 1
  p.band = s.m >= 16 * p.tile_m and 8 or 1
end

--- Completes an algorithm that has its parameters, its own constraints and its default.
---@param text table a file that completes `product` and calls `swizzled.source`
---@param layout_of fun(p: table, s: table): Layout
---@param algorithm table
---@return table
function swizzled.algorithm(text, layout_of, algorithm)
  local constraints = {
    shared.split_pays,
    shared.band_fits,
    function(p, s, device) return group_of(p, layout_of(p, s)) <= math.min(device.max_group, 512) end,
    function(p, s, device) return swizzled.local_bytes(p, s, layout_of(p, s)) <= device.local_array_bytes end,
    function(_, s, device) return repack.most_bytes(s, device) <= device.max_buffer_bytes end,
    -- The variant for unaligned calls was never timed, and copies both operands.
    function(_, s, device) return not s.unaligned or repack.pays(s, device) end,
  }
  table.move(constraints, 1, #constraints, #algorithm.constraints + 1, algorithm.constraints)
  function algorithm.specialize(p, s, device) return specialize(p, s, device, layout_of(p, s)) end
  function algorithm.source(p, s, device)
    local product = layout_of(p, s)
    product.group, product.operands = group_of(p, product), staged_operands(p, s, product.tile_k)
    return render(text, { p = p, s = s, device = device, product = product })
  end
  function algorithm.launch(p, s, device) return launches(p, s, device, layout_of(p, s)) end
  return algorithm
end

return swizzled
