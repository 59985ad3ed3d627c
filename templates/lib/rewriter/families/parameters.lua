-- The parameters of the passes, and for which kernels each is offered. The offers are the same on every device, so that
-- results can be merged; constraints leave a device those that it has a use for.
local lists = require "kwhet.rewriter.tree.lists"

local function has_axis(axis)
  return function(facts) return (facts.rank or #(facts.sides or {})) >= axis end
end

local function always() return true end

local function has_edges(facts)
  return facts.rank and lists.position(facts.layouts[facts.x_dimension].has_edges, true)
end

---@type table<string, { values: any[], summary: string, is_offered: fun(facts: Facts): any }>
return {
  x_dimension = {
    values = { 0, 1, 2 },
    is_offered = has_axis(2),
    summary = "the dimension that is the axis x, which runs along memory",
  },
  group = {
    values = { 1, 0, 2, 4, 8, 16, 32, 64, 128, 256, 512 },
    is_offered = always,
    summary = "work-items of a group along x; with 0, the driver chooses",
  },
  group_y = {
    values = { 1, 2, 4, 8, 16, 32 },
    summary = "the same along y",
    is_offered = function(facts) return has_axis(2)(facts) or facts.parts end,
  },
  vector = {
    values = { 1, 2, 4, 8, 16 },
    is_offered = always,
    summary = "adjacent items, or steps of a loop, taken together",
  },
  tile = { values = { 1, 2, 4, 8 }, is_offered = always, summary = "vectors of items in a work-item, along x" },
  tile_y = { values = { 1, 2, 4, 6, 8 }, is_offered = has_axis(2), summary = "rows of items in a work-item" },
  tile_z = { values = { 1, 2, 4 }, is_offered = has_axis(3), summary = "the same along z" },
  order = {
    values = { "x", "y" },
    is_offered = has_axis(2),
    summary = "the axis along which a CPU takes its tiles in turn",
  },
  unroll = {
    values = { 1, 2, 4, 8, 16, 32 },
    summary = "steps of a long loop in a row",
    is_offered = function(facts) return facts.loops.innermost[false] or facts.shared end,
  },
  unroll_short = {
    values = { false, true },
    summary = "whether short loops are written out whole",
    is_offered = function(facts) return facts.loops.innermost[false] end,
  },
  interleave = {
    values = { false, true },
    summary = "whether the unrolled steps of a sliding window lie a vector apart, which reorders them",
    is_offered = function(facts)
      local layout = facts.rank and facts.layouts[facts.x_dimension]
      return layout and layout.may_interleave and layout.window
    end,
  },
  peel = {
    values = { "none", "rows", "all" },
    is_offered = has_edges,
    summary = "where inner tiles run without guards and clamps: along y and z, or along x too",
  },
  depth = {
    values = { 8, 16, 32, 64, 256 },
    is_offered = always,
    summary = "steps of a loop that a GPU stages at once",
  },
  team = {
    values = { 1, 4, 8, 16, 32, 64, 128, 256 },
    is_offered = always,
    summary = "work-items of a GPU that share a loop",
  },
  layers = {
    values = { 1, 2, 4, 8, 16 },
    summary = "pieces that a loop is cut into within a GPU's group, which merges them",
    is_offered = function(facts) return facts.layers end,
  },
  parts = {
    values = { 1, 4, 16, 64, 256, 1024, 4096 },
    summary = "pieces that a loop is cut into, for a second launch to merge",
    is_offered = function(facts) return facts.parts end,
  },
  table_copies = {
    values = { 1, 8, 32 },
    summary = "banks of each table entry on a GPU, so that neighbouring work-items can update it at once",
    is_offered = function(facts) return facts.table_entries end,
  },
  table_tiles = {
    values = { 1, 4, 16, 64, 256, 4096, 65536 },
    summary = "tiles that a work-item adds into its copy of a table",
    is_offered = function(facts) return facts.table_entries end,
  },
}
