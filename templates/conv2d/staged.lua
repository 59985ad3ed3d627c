local blocks = require "kwhet.blocks"
local groups = require "kwhet.groups"
local numbers = require "kwhet.numbers"
local shared = require "shared"

local function vector(s) return 16 // numbers.wide_size(s.type) end

local function tile(p, s) return p.group // p.lanes * p.item_rows, p.lanes * p.vectors * vector(s) end

-- The tile with its halo, whose sides are whole vectors.
local function window(p, s)
  local height, width = tile(p, s)
  return height + s.frows - 1, width + round_up(s.fcols // 2, vector(s)) + round_up((s.fcols - 1) // 2, vector(s))
end

local function fits(p, s, device)
  local height, width = window(p, s)
  local count = 1.0 * height * width + 1.0 * s.frows * (s.fcols + 3)
  return count * numbers.wide_size(s.type) < groups.local_bytes(device)
end

-- The multiply-adds for a row of the filter. Those of a step should stay within the instruction cache.
local function row_size(p, s) return p.item_rows * p.vectors * vector(s) * s.fcols end

return {
  name = "staged",
  summary = "a group copies a tile with its halo to local memory, and an item makes a block of outputs; suits GPUs",
  params = {
    groups.param { 32, 64, 128, 256, 512 },
    param("lanes", { 8, 16, 32, 64, 128 }, "items side by side"),
    param("item_rows", { 1, 2, 4, 6, 8, 12, 16 }, "rows of outputs that an item makes"),
    -- An odd number spreads the items' reads over all banks.
    param("vectors", { 1, 3, 5 }, "vectors of 16 bytes in each of those rows"),
    shared.unroll,
  },
  constraints = {
    groups.fits,
    shared.unroll_is_used,
    fits,
    function(p) return p.lanes <= p.group and p.item_rows * p.vectors <= 24 end,
    function(p, s) return p.unroll * row_size(p, s) <= 2048 end,
  },
  default = function(s, device)
    local p = { group = 128, lanes = s.cols > 64 and 32 or 8, vectors = 1 }
    -- A small image needs short tiles, to give each compute unit a few groups.
    local groups_of_one_row = 1.0 * s.rows * s.cols / (p.group * vector(s))
    p.item_rows = s.rows > 16 and numbers.at_most({ 1, 2, 4, 8 }, groups_of_one_row / (3 * device.units)) or 1
    p.item_rows = math.min(p.item_rows, numbers.at_most({ 4, 8 }, groups.registers(device) // 16))
    if not fits(p, s, device) or s.fcols > 32 then p.lanes, p.item_rows = 16, math.min(p.item_rows, 2) end
    p.unroll = numbers.at_most(shared.unroll.values, math.min(s.frows, 1600 // row_size(p, s)))
    -- With more rows unrolled, AMD's and Intel's compilers spill.
    if groups.registers(device) <= 128 then p.unroll = math.min(p.unroll, groups.registers(device) // 64) end
    return p
  end,

  specialize = function(p, s, device)
    local height, width = window(p, s)
    local aligned = s.ldout % vector(s) == 0 and blocks.rows_align(s, device, "lda", s.cols, vector(s))
    return { frows = s.frows, fcols = s.fcols, aligned = aligned, height = height, width = width }
  end,
  source = file "staged.cl",
  launch = function(p, s)
    local height, width = tile(p, s)
    return shared.launches(s, height, width, p.group, p.group)
  end,
}
