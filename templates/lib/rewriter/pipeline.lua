-- The passes, in order.
local build_in_formats = require "kwhet.rewriter.passes.specialise.formats"
local carry = require "kwhet.rewriter.passes.carry"
local coalesce = require "kwhet.rewriter.passes.vector.coalesce"
local coarsen = require "kwhet.rewriter.passes.coarsen"
local hoist = require "kwhet.rewriter.passes.hoist"
local interleave = require "kwhet.rewriter.passes.interleave"
local kernels = require "kwhet.rewriter.tree.kernels"
local launch = require "kwhet.rewriter.passes.launch"
local lists = require "kwhet.rewriter.tree.lists"
local map = require "kwhet.rewriter.passes.map"
local nodes = require "kwhet.rewriter.tree.nodes"
local normalise = require "kwhet.rewriter.passes.normalise"
local peel = require "kwhet.rewriter.passes.peel"
local precise = require "kwhet.rewriter.passes.precise"
local privatise = require "kwhet.rewriter.passes.privatise"
local require_no_waiting = require "kwhet.rewriter.analyses.waiting"
local specialise = require "kwhet.rewriter.passes.specialise"
local split = require "kwhet.rewriter.passes.split"
local spread = require "kwhet.rewriter.passes.spread"
local stage = require "kwhet.rewriter.passes.stage"
local tile = require "kwhet.rewriter.passes.tile"
local unpack = require "kwhet.rewriter.passes.unpack"
local unroll = require "kwhet.rewriter.passes.unroll"
local vector = require "kwhet.rewriter.passes.vector"

local pipeline = {}

local function if_chosen(key, pass)
  return function(kernel, choice) return choice[key] and pass(kernel, choice) or nil end
end

-- A kernel that `stage` has added has its dimensions in order, and has yet to be mapped.
local function map_added(kernel, choice, call) return not kernel.axes and map.run(kernel, choice, call) or nil end

-- A pass takes a kernel, the choice of parameters and the call. It gives a kernel, a list of them, or nil if it has
-- nothing to do. Those that regroup work-items are not for a kernel that keeps its groups. Those without a name only
-- finish what another began.
local PASSES = {
  { name = "precise", run = if_chosen("is_precise", precise) },
  { name = "unpack", run = if_chosen("unpacks", unpack), regroups = true },
  { name = "spread", run = if_chosen("spreads", spread), regroups = true },
  { name = "split", run = split.run },
  { run = map.orient, regroups = true },
  { name = "peel", run = peel.run, regroups = true },
  { name = "map", run = map.run, regroups = true },
  { name = "stage", run = stage.run, regroups = true },
  { run = map_added, regroups = true },
  { name = "interleave", run = interleave.run, regroups = true },
  { name = "unroll", run = unroll.run },
  { name = "vector", run = vector, regroups = true },
  { name = "tile", run = tile.run, regroups = true },
  { name = "coarsen", run = coarsen.run },
  { name = "privatise", run = privatise.run, regroups = true },
  { run = launch },
  { name = "hoist", run = hoist.invariants },
  { name = "carry", run = carry },
  { name = "coalesce", run = coalesce },
}

--- The choice that leaves every pass with nothing to do.
pipeline.PLAIN = {
  group = 1,
  group_y = 1,
  vector = 1,
  tile = 1,
  tile_y = 1,
  tile_z = 1,
  unroll = 1,
  unroll_short = false,
  interleave = false,
  peel = "none",
  order = "x",
  depth = 0,
  team = 1,
  layers = 1,
  parts = 1,
  table_tiles = 1,
  table_copies = 1,
}
pipeline.PLAIN.plain = pipeline.PLAIN

---@alias Observer fun(pass: string, kernels: Kernel[])

--- What all variants start from. It ends the life of all earlier kernels.
---@param tree Syntax
---@param f table
---@param call Call
---@param observe Observer?
---@return Kernel
function pipeline.front(tree, f, call, observe)
  nodes.reset()
  local kernel = normalise(tree, f, false, call.offset)
  require_no_waiting(kernel.body)
  if observe then observe("normalise", { kernel }) end
  kernel = specialise(build_in_formats(kernel, call), call)
  if observe then observe("specialise", { kernel }) end
  kernel = hoist.registers(kernel)
  if observe then observe("hoist", { kernel }) end
  return kernel
end

--- The kernels of one variant, in the order of their launches.
---@param kernel Kernel
---@param choice table
---@param call Call
---@param observe Observer?
---@return Kernel[]
function pipeline.back(kernel, choice, call, observe)
  local list = { kernels.with(kernel, { choice = choice }) }
  for _, pass in ipairs(PASSES) do
    local has_changed = false
    list = lists.flatten(lists.map(list, function(each)
      local result = not (pass.regroups and each.keeps_groups) and pass.run(each, each.choice, call)
      has_changed = has_changed or result
      return result and result[1] and result or { result or each }
    end))
    if observe and has_changed and pass.name then observe(pass.name, list) end
  end
  return list
end

--- A kernel after any pass, as one that can be launched.
---@param kernel Kernel
---@param call Call
---@return Kernel
function pipeline.finished(kernel, call)
  if kernel.global_size or not kernel.dimensions then return kernel end
  local choice = kernel.choice
  if not kernel.axes and not kernel.keeps_groups then
    choice = kernels.with(pipeline.PLAIN, { group = (kernel.team or kernel.layers) and choice.group or 0 })
    kernel = map.run(kernel, choice, call)
  end
  return launch(kernel, choice, call)
end

return pipeline
