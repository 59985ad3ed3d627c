-- Where a block loads a run of adjacent elements for each lane, as when each item goes along its own row, the runs are
-- loaded whole and transposed. That takes a few shuffles for each vector, where gathering takes a load for each lane.
local blocks = require "kwhet.rewriter.tree.blocks"
local lists = require "kwhet.rewriter.tree.lists"
local make = require "kwhet.rewriter.tree.expressions"
local memory = require "kwhet.rewriter.tree.memory"
local types = require "kwhet.rewriter.tree.types"

local runs = {}

local LEAST_PIECE = 4

--- How many of the block's loads lie in the run that this one is in, and its place among them.
---@param block Block
---@param access Access
---@param index Node
---@return integer length, integer place
function runs.around(block, access, index)
  local base, own = memory.split(index)
  local is_loaded, first, last = {}, 0, 0
  for _, s in ipairs(block) do
    if s.kind == "let" and s.args[1].access == access then
      local other, offset = memory.split(s.args[1][1])
      if other == base then is_loaded[offset - own] = true end
    end
  end
  while is_loaded[first - 1] do
    first = first - 1
  end
  while is_loaded[last + 1] do
    last = last + 1
  end
  return last - first + 1, -first
end

-- A run is cut into pieces whose lengths are powers of two, the longest first.
local function piece_at(length, place, most)
  while true do
    local piece = most
    while piece > length do
      piece = piece // 2
    end
    if place < piece then return piece, place end
    length, place = length - piece, place - piece
  end
end

-- The vectors hold the lanes' pieces one after another. Each round keeps every second element.
local function element_of_each(vectors, place, out)
  if #vectors == 1 then return vectors[1] end
  local which = place % 2 == 0 and "even" or "odd"
  local halves = lists.count(#vectors // 2, function(i)
    local a, b = vectors[2 * i + 1], vectors[2 * i + 2]
    return blocks.let(out, make.pack(a.type, { make.part(a, which), make.part(b, which) }))
  end)
  return element_of_each(halves, place // 2, out)
end

--- A load for all lanes, or nil if its run is too short.
---@param lanes Lanes
---@param out Block
---@param wide Access that of all lanes
---@param index Node
---@param length integer
---@param place integer
---@return Node?
function runs.load(lanes, out, wide, index, length, place)
  local piece, within = piece_at(length, place, lanes.width)
  if piece < LEAST_PIECE or wide.scalar == types.half then return nil end
  local base, own = memory.split(index)
  local pieces_each = lanes.width // piece
  local function read(lane, count)
    local first = make.add(lanes:at(base, lane), own - within)
    return blocks.read(out, memory.access(wide.buffer, wide.scalar, count, 1), first)
  end
  local vectors = lists.count(piece, function(i)
    if pieces_each == 1 or wide.stride == piece then return read(i * pieces_each, lanes.width) end
    return make.pack(wide.type, lists.count(pieces_each, function(k) return read(i * pieces_each + k, piece) end))
  end)
  return element_of_each(vectors, within, out)
end

return runs
