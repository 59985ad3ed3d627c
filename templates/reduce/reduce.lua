local blocks = require "kwhet.blocks"
local groups = require "kwhet.groups"
local numbers = require "kwhet.numbers"
local sweeps = require "kwhet.sweeps"

local LANES, TILES = numbers.doubling(1, 1024), numbers.doubling(1 << 11, 1 << 20)

local function is_float(s) return type_info(s.type).kind == "float" end

-- Floats have one sign, so that a sum cannot cancel and is held to a few roundings. A least or greatest
-- value is near zero, where floats are dense enough for each long row to have its own.
local function values(s)
  local low = type_info(s.type).kind == "signed" and -(1 << 31) or 0
  if not is_float(s) then return { fill = integers(low, low + (1 << 32) - 1), leading = "lda" } end
  local hard = [[
    random_at(i / cols, 1) < 0.5f && random_below(cols, 2) == 0 ?
    (random(3) < 0.3f ? NAN : random(3) < 0.7f ? INFINITY : -INFINITY) : 0.1f]]
  local extremes = { min = "random(0) + 0x1p-24f * random(1)", max = "-random(0) - 0x1p-24f * random(1)" }
  local scaled = s.type == "f16" and "0x1p15f * (%s)" or "%s"
  local fill = extremes[s.op] and formula(scaled:format(extremes[s.op])) or uniform(0.5, 1.5)
  return { fill = fill, edge = formula(hard, { cols = math.max(s.cols, 1) }), leading = "lda" }
end

-- The items that combine one row's pieces.
local function second_lanes(p, s)
  if p.stages == 1 or p.lanes == 1 then return 1 end
  return numbers.at_most(LANES, math.min(p.group, ceil_div(s.cols, 4 * p.tile)))
end

return {
  name = "reduce",
  summary = "the sum, sum of squares, least or greatest value of each row",
  notes = {
    [[NaN propagates, and integers wrap. A row of nothing has the sum 0; it has no least or greatest
      value, and asking for one is an error. With `f16` and `bf16`, `out` is `f32`.]],
    [[Floating-point sums are pairwise within a step and compensated from step to step, so the error
      stays within a few roundings of the sum of magnitudes however long a row is.]],
  },
  scratch = "one value for each `tile` of `a` with two stages, and none with one.",

  shape = {
    dim("rows", { default = 1 }),
    dim("cols"),
    choice("type", { "f32", "f64", "i32", "i64", "f16", "bf16", "u32", "u64" }, { explicit = { "f16", "u32", "u64" } }),
    choice("op", { "sum", "min", "max", "sumsq" }),
    leading("lda"),
  },
  offsets = 32,
  typical = { "cols=16Mi", "rows=4096,cols=4096", "rows=1Mi,cols=16" },
  accepts = function(s)
    return s.cols > 0 or s.rows == 0 or s.op:sub(1, 3) == "sum", "a row of nothing has no " .. s.op
  end,
  args = function(s)
    local rounds, wide = is_float(s) and s.op:sub(1, 3) == "sum", numbers.wide(s.type)
    return {
      input("a", s.type, { s.rows, s.cols }, values(s)),
      output("out", wide, { s.rows }, { tolerance = { relative = rounds and 8 * numbers.epsilon(wide) or 0 } }),
    }
  end,
  work = function(s) return { bytes = s.rows * (s.cols + 1.0) * sizeof(s.type) } end,

  params = sweeps.params(
    param("lanes", LANES, "items that share a row or a tile"),
    param("stages", { 1, 2 }, "with 2, rows are cut into tiles, and a second launch combines those"),
    param("tile", TILES, "elements in a tile"),
    groups.exchange
  ),
  constraints = sweeps.constraints("lanes",
    groups.can_exchange,
    function(p) return p.lanes <= p.group end,
    function(p, s) return p.stages == 1 and p.tile == TILES[1] or p.stages == 2 and p.tile < s.cols end,
    function(p, s)
      return p.lanes * p.unroll * p.vector <= math.max(1, p.stages == 1 and 2 * s.cols or p.tile)
    end,
    function(p, s) return p.streams == 1 or p.streams * 128 <= s.cols end,
    -- One item of a GPU takes seconds over millions of elements.
    function(p, s, device) return not device.is_gpu or (p.stages == 1 and s.cols or p.tile) <= p.lanes << 16 end
  ),
  default = function(s, device)
    local p, wanted = sweeps.default(s.type, s.cols, device), (device.is_cpu and 8 or 6) * device.units
    local tile = numbers.at_most(TILES, math.max(1.0 * s.rows * s.cols / wanted, 1 << 14))
    if (s.rows < wanted or s.cols > 1 << 24) and tile < s.cols then p.stages, p.tile = 2, tile end
    p.lanes = device.is_cpu and 1 or numbers.at_most(LANES, math.min(s.cols // (p.vector * p.unroll), 256))
    if p.lanes == 1 then p.access = "blocked" end
    if device.is_gpu and p.stages == 2 and device.max_group >= 1024 then
      if s.cols >= 1 << 22 then
        p.group, p.lanes, p.tile = 1024, 1024, numbers.at_most(TILES, math.max(1 << 14, s.cols >> 14))
      elseif s.cols * sizeof(s.type) <= 384 << 10 and s.rows <= device.units then
        -- One large group reads so short a row in less time than a second launch takes.
        p.group, p.lanes, p.stages, p.tile = 1024, 1024, 1, TILES[1]
      end
    end
    if p.lanes > 1 and device.compute_capability >= 70 then p.exchange = "shuffle" end
    if device.is_cpu and s.cols < 256 then p.group = 64 end
    return p
  end,

  specialize = function(p, s, device)
    local starts_align = blocks.distance(s, "lda", s.cols) % p.vector == 0 or s.rows == 1
    return { aligned = starts_align and (p.vector == 1 or blocks.may_align(s, device)), second = second_lanes(p, s) }
  end,
  source = file "reduce.cl",
  launch = function(p, s)
    local function whole_rows(kernel, a, cols, lanes)
      local args = blocks.arguments(s, { a, "out", u64(s.rows), u64(cols) }, a == "a" and s.lda or cols)
      return groups.launch(kernel, args, s.rows * lanes, p.group)
    end
    if p.stages == 1 then return { whole_rows("reduce_rows", "a", s.cols, p.lanes) } end
    local parts = ceil_div(s.cols, p.tile)
    local results = scratch("results", numbers.wide(s.type), s.rows * parts)
    local args = blocks.arguments(s, { "a", results, u64(s.rows), u64(s.cols), u64(parts) }, s.lda)
    return {
      groups.launch("reduce_tiles", args, s.rows * parts * p.lanes, p.group),
      whole_rows("reduce_results", results, parts, second_lanes(p, s)),
    }
  end,

  reference = {
    specialize = {},
    source = file "reference.cl",
    launch = function(_, s)
      -- Each launch combines sixteen values into one, until a row has one value left.
      local list, from, cols, wide = {}, "a", s.cols, numbers.wide(s.type)
      repeat
        local left = math.max(1, ceil_div(cols, 16))
        local to = left == 1 and "out" or scratch("level" .. #list, wide, s.rows * left)
        local args = { from, to, u64(cols), u64(left), i32(#list == 0 and 1 or 0) }
        local kernel = #list == 0 and wide ~= s.type and "combine_narrow" or "combine"
        list[#list + 1] = { kernel = kernel, args = args, items = { s.rows * left } }
        from, cols = to, left
      until left == 1
      return list
    end,
  },
}
