-- Shares out the steps of folds, and of loops whose steps are independent: among the lanes of a CPU's vectors, among a
-- team of a GPU's work-items, among the layers of a group, and among several groups with a second launch.
local cut_into_layers = require "kwhet.rewriter.passes.split.layers"
local kernels = require "kwhet.rewriter.tree.kernels"
local lists = require "kwhet.rewriter.tree.lists"
local loops = require "kwhet.rewriter.passes.split.loops"
local parts = require "kwhet.rewriter.passes.split.parts"
local refusal = require "kwhet.rewriter.tree.refusal"
local strategies = require "kwhet.rewriter.passes.split.strategies"
local widen = require "kwhet.rewriter.passes.vector.widen"

local split = {}

--- The folds that would be shared. Raises a refusal if there are none.
---@param kernel Kernel
---@param call Call
---@param has_parts boolean among several launches, or layers
---@param shares_loops boolean among lanes or a team
---@return table
function split.choose(kernel, call, has_parts, shares_loops)
  local chosen = (has_parts and parts or loops).choose(kernel, call)
  local obstacle = shares_loops
    and call.device.is_cpu
    and widen.obstacle(lists.map(chosen, function(fold) return fold.loop end))
  if obstacle then refusal.raise(obstacle.place, "this has no form for vectors") end
  return chosen
end

local function strategy_for(choice, device)
  if not choice.shares_loops then return strategies.serial() end
  if device.is_cpu then return strategies.lanes(choice.vector, choice.unroll) end
  return strategies.team(choice.team, choice.group, choice.vector, choice.unroll)
end

--- Where loops are shared, `vector` and `unroll` are spent on them, and the later passes get 1 for both.
---@param kernel Kernel
---@param choice table
---@param call Call
---@return (Kernel|Kernel[])?
function split.run(kernel, choice, call)
  local has_parts = choice.parts > 1 or choice.layers > 1
  if not choice.shares_loops and not has_parts then return nil end
  local chosen, strategy = split.choose(kernel, call, has_parts, choice.shares_loops), strategy_for(choice, call.device)
  kernel = kernels.changed(kernel, strategy.deed, {
    reorders = lists.find(chosen, function(fold) return fold.rounded[1] end) ~= nil,
    choice = choice.shares_loops and kernels.with(choice, { vector = 1, unroll = 1 }) or choice,
  })
  if choice.layers > 1 then return cut_into_layers(kernel, chosen, choice) end
  if choice.parts == 1 then return loops.share(kernel, chosen, strategy) end
  kernel = kernels.changed(kernel, "loops cut into " .. choice.parts .. " parts, which a second launch merges", {})
  return parts.cut(kernel, chosen, choice, call, strategy)
end

return split
