-- Reads and writes of images for the lanes of a vector. Each is a large function, so one call in a loop serves all
-- lanes, and private arrays carry their numbers to it and from it.
local blocks = require "kwhet.rewriter.tree.blocks"
local lists = require "kwhet.rewriter.tree.lists"
local make = require "kwhet.rewriter.tree.expressions"
local memory = require "kwhet.rewriter.tree.memory"
local nodes = require "kwhet.rewriter.tree.nodes"
local types = require "kwhet.rewriter.tree.types"

local pixels = {}

-- An array that starts as the vector. Returns its accesses to one lane and to all.
local function new_array(out, name, vector)
  local t = vector.type
  local array = memory.array(name, "private", t.scalar, t.lanes)
  local whole = memory.access(array, t.scalar, t.lanes, 1)
  blocks.declare(out, array)
  blocks.store(out, whole, make.int(0), vector)
  return memory.access(array, t.scalar), whole
end

-- A function that gives the node's value for a lane that is known only as the kernel runs.
local function by_lane(w, node, out)
  if not w.varies(node) then
    return function() return w:value(node) end
  elseif w:is_direct(node) then
    return function(_, lane) return w:at(node, lane) end
  elseif node.type.lanes == 1 then
    local access = new_array(out, "lanes", w:vector(node))
    return function(block, lane) return blocks.read(block, access, lane) end
  end
  local parts = lists.count(node.type.lanes, function(i) return by_lane(w, make.part(node, i), out) end)
  return function(block, lane)
    return make.pack(node.type, lists.map(parts, function(part) return part(block, lane) end))
  end
end

local function each_lane(w, operands, mask, out, call)
  local sources = lists.map(operands, function(operand) return by_lane(w, operand, out) end)
  local active = mask and new_array(out, "active", mask)
  blocks.count(out, { from = make.int(0), to = make.int(w.width), name = "lane", role = "rare" }, function(body, lane)
    local is_active = active and make.cast(types.bool, blocks.read(body, active, lane)) or make.bool(true)
    blocks.branch(body, is_active, function(block)
      call(block, lane, lists.map(sources, function(source) return source(block, lane) end))
    end)
  end)
end

--- Reads for the lanes of the mask, or for all, and makes the vectors of the pixel's channels known.
---@param w Lanes
---@param read Node
---@param mask Node?
---@param out Block
function pixels.read(w, read, mask, out)
  local zeros = w:spread(read.type.scalar, nodes.constant(read.type.scalar, 0))
  local parts = lists.count(read.type.lanes, function(i) return make.part(read, i) end)
  local channels = lists.map(lists.filter(parts, function(part) return w.is_used[part] end), function(part)
    local single, whole = new_array(out, "channel", zeros)
    return { part = part, single = single, whole = whole }
  end)
  each_lane(w, read, mask, out, function(block, lane, operands)
    local pixel = blocks.let(block, make.call(read.name, read.type, operands), "pixel")
    for _, channel in ipairs(channels) do
      blocks.store(block, channel.single, lane, make.part(pixel, channel.part.which))
    end
  end)
  for _, channel in ipairs(channels) do
    w:remember(channel.part, blocks.read(out, channel.whole, make.int(0)))
  end
end

--- Writes for the lanes of the mask, or for all.
---@param w Lanes
---@param s Statement
---@param mask Node?
---@param out Block
function pixels.write(w, s, mask, out)
  each_lane(w, s.args, mask, out, function(block, _, operands) blocks.effect(block, s.name, operands) end)
end

return pixels
