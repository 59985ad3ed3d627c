-- On a GPU, a tile at an edge would hold up its neighbours while it runs its items one by one. So there the tiles cover
-- only a box, and each item of the border around it gets a work-item of its own.
local blocks = require "kwhet.rewriter.tree.blocks"
local lists = require "kwhet.rewriter.tree.lists"
local make = require "kwhet.rewriter.tree.expressions"

local border = {}

-- The border's items are numbered in an `int`, with room to round that up to whole layers of groups.
local MOST_ITEMS = 1 << 30

---@class Border its entries are strips
---@field box { first: integer, length: integer }[] for each axis
---@field count integer of its items

---@class Strip the items that are outside the box along one axis, and inside it along the later ones
---@field axis integer
---@field lengths integer[] for each axis
---@field first integer the number of its first item
---@field count integer

local function side_of_box(axis)
  if axis.is_moved then return { first = 0, length = axis.size } end
  local unit = axis.vector * axis.tile * (axis.is_strided and axis.group or 1)
  local first = math.min(axis.size, round_up(axis.before or 0, unit))
  return { first = first, length = math.max(0, (axis.size - (axis.after or 0)) // unit * unit - first) }
end

-- The border's work-items are launched in layers of groups across the last axis.
local function work_items_in_layer(axes)
  local count = 1.0 * axes[#axes].group
  for i = 1, #axes - 1 do
    count = count * round_up(ceil_div(axes[i].size, axes[i].vector * axes[i].tile), axes[i].group)
  end
  return count
end

--- Nil if it has too many items.
---@param axes Axis[]
---@return Border?
function border.of(axes)
  local found = { box = lists.map(axes, side_of_box), count = 0 }
  for outer = #axes, 1, -1 do
    local strip = { axis = outer, lengths = {}, first = found.count, count = 1 }
    for i, axis in ipairs(axes) do
      local inside = found.box[i].length
      strip.lengths[i] = i < outer and axis.size or i == outer and axis.size - inside or inside
      strip.count = math.min(strip.count * strip.lengths[i], MOST_ITEMS)
    end
    found[#found + 1], found.count = strip.count > 0 and strip or nil, found.count + strip.count
  end
  return found.count < MOST_ITEMS and work_items_in_layer(axes) < MOST_ITEMS and found or nil
end

local function ids_in(strip, box, number)
  local rest = make.greatest(make.subtract(number, strip.first), 0)
  return lists.map(strip.lengths, function(length, i)
    local place = make.remainder(rest, length)
    rest = make.divide(rest, length)
    if i ~= strip.axis then return make.add(place, i > strip.axis and box[i].first or 0) end
    return make.select(make.compare("<", place, box[i].first), place, make.add(place, box[i].length))
  end)
end

--- The ids, by axis, of the border's item with that number.
---@param found Border
---@param number Node below its count
---@param names string[]
---@param out Block
---@return Node[]
function border.ids(found, number, names, out)
  local function from_strip(at, block)
    local strip = found[at]
    if at == #found then return ids_in(strip, found.box, number) end
    return blocks.branch(
      block,
      make.compare("<", number, strip.first + strip.count),
      function() return ids_in(strip, found.box, number) end,
      function(later) return from_strip(at + 1, later) end
    )
  end
  return lists.map(from_strip(1, out), function(id, i) return blocks.let(out, id, names[i]) end)
end

--- Whether a tile that starts at these ids, by axis, is in the box.
---@param found Border
---@param firsts Node[]
---@return Node
function border.encloses(found, firsts)
  local holds = make.bool(true)
  for i, side in ipairs(found.box) do
    holds = make.both(holds, make.compare(">=", firsts[i], side.first))
    holds = make.both(holds, make.compare("<", firsts[i], side.first + side.length))
  end
  return holds
end

return border
