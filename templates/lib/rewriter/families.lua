-- The families of variants: which passes each uses, and so which parameters and constraints it has.
local defaults = require "kwhet.rewriter.families.defaults"
local lists = require "kwhet.rewriter.tree.lists"

---@class Family
---@field name string
---@field summary string
---@field params string[]
---@field fixed table what every choice of it has
---@field facts fun(found: Survey): Facts? those that it works from, if it applies
---@field constraints string[] by their names in families/constraints.lua
---@field default fun(facts: Facts, device: table): table

local function words(text)
  local list = {}
  for word in text:gmatch("%S+") do
    list[#list + 1] = word
  end
  return list
end

local MAPPED = [[has_layout group_suits_device group_is_known vector_suits_device order_needs_cpu tile_fits_x
  tile_fits_y tile_fits_registers ]]

local function tiled(name, summary, which)
  return {
    name = name,
    summary = summary,
    fixed = { spreads = which == "spread", unpacks = which == "unpacked" },
    default = defaults.tiled,
    params = words(
      [[x_dimension group group_y vector tile tile_y tile_z order unroll unroll_short interleave peel table_tiles
      table_copies]] .. (which == "plain" and " parts layers" or "")
    ),
    facts = function(found) return not found.keeps_groups and found[which] end,
    constraints = words(MAPPED .. [[unrolling_applies interleaving_applies source_is_small peeling_applies
      parts_are_long layers_apply layers_fit walk_applies copies_fit]]),
  }
end

local function staged(name, summary, which)
  return {
    name = name,
    summary = summary,
    fixed = { spreads = which == "spread" },
    default = defaults.staged,
    params = words "x_dimension group group_y vector tile tile_y tile_z order depth",
    facts = function(found)
      local f = not found.keeps_groups and found[which]
      return f
        and lists.find(
          lists.count(f.rank, function(d) return f.layouts[d] end),
          function(layout) return layout.staged end
        )
        and f
    end,
    constraints = words(MAPPED .. "source_is_small staging_applies staged_group_fits"),
  }
end

---@type Family[]
return {
  tiled("tiled", "a work-item does a tile of the kernel's items, in vectors", "plain"),
  staged("staged", "likewise, from copies in local memory on a GPU, or from packed panels on a CPU", "plain"),
  {
    name = "split",
    summary = "a CPU's lanes, or a team of a GPU's work-items, share the steps of each item's loops",
    params = words "group team vector tile unroll parts",
    fixed = { shares_loops = true },
    default = defaults.split,
    facts = function(found) return not found.keeps_groups and found.plain.shared and found.plain end,
    constraints = words [[group_suits_device group_is_known vector_suits_device tile_fits_x tile_fits_registers
      parts_are_long sharing_applies teams_fit source_is_small]],
  },
  tiled("spread", "as `tiled`, with the steps of a loop as one more dimension", "spread"),
  staged("spread-staged", "as `staged`, with the steps of a loop as one more dimension", "spread"),
  tiled("unpacked", "as `tiled`, from arrays that a CPU has copied the images into", "unpacked"),
  {
    name = "unrolled",
    summary = "the kernel's own groups, with its loops unrolled and what they do not change hoisted",
    params = words "unroll unroll_short",
    fixed = {},
    default = defaults.unrolled,
    facts = function(found) return found.keeps_groups and found.plain end,
    constraints = words "unrolling_applies source_is_small",
  },
  {
    name = "coarsened",
    summary = "the kernel's own groups, in which a work-item does a tile of the kernel's items, in vectors",
    params = words "vector tile tile_y unroll unroll_short",
    fixed = {},
    default = defaults.coarsened,
    facts = function(found) return found.plain.sides and found.plain end,
    constraints = words "vector_suits_device tile_divides_group unrolling_applies source_is_small",
  },
  {
    name = "lanes",
    summary = "the kernel's own groups, with the steps of its loops in a CPU's lanes",
    params = words "vector unroll",
    fixed = { shares_loops = true },
    default = defaults.split,
    facts = function(found) return found.keeps_groups and found.plain.shared and found.plain end,
    constraints = words "vector_suits_device sharing_applies source_is_small",
  },
}
