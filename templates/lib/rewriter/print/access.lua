-- Loads and stores as text.
local elements = require "kwhet.rewriter.print.elements"
local lists = require "kwhet.rewriter.tree.lists"
local masked = require "kwhet.rewriter.print.masked"

local access = {}

local function start(p, a)
  local name = p:buffer(a.buffer)
  return a.buffer.element == a.scalar and name or "((" .. elements.pointer_type(a, a.scalar.name) .. ")" .. name .. ")"
end

--- A pointer to the element at `index`.
---@param p Printer
---@param a Access
---@param index Node
---@return string
function access.address(p, a, index)
  if index.value == 0 then return start(p, a) end
  return start(p, a) .. " + " .. p:term(index)
end

---@param p Printer
---@param a Access
---@param index Node
---@param mask Node?
---@return string
function access.load(p, a, index, mask)
  if mask then
    return masked(p, a, false) .. "(" .. start(p, a) .. ", " .. p:text(index) .. ", " .. p:text(mask) .. ")"
  end
  if a.type.lanes == 1 then return elements.load(a, start(p, a), p:text(index)) end
  if elements.is_whole(a) then return elements.load_whole(p, a, access.address(p, a, index)) end
  local pointer, first = start(p, a), p:text(index)
  local function load_lane(lane) return elements.load(a, pointer, elements.lane_index(a, first, lane)) end
  return "(" .. a.type.name .. ")(" .. table.concat(lists.count(a.type.lanes, load_lane), ", ") .. ")"
end

--- The statement, without its last semicolon.
---@param p Printer
---@param a Access
---@param index Node
---@param value Node
---@param mask Node?
---@return string
function access.store(p, a, index, value, mask)
  local stored = p:text(value)
  if mask then
    return masked(p, a, true)
      .. "("
      .. table.concat({ start(p, a), p:text(index), stored, (p:text(mask)) }, ", ")
      .. ")"
  end
  if a.type.lanes == 1 then return elements.store(a, start(p, a), p:text(index), stored) end
  if elements.is_whole(a) then return elements.store_whole(p, a, access.address(p, a, index), stored) end
  local pointer, first = start(p, a), p:text(index)
  local function store_lane(lane)
    return elements.store(a, pointer, elements.lane_index(a, first, lane), ("%s.s%x"):format(stored, lane))
  end
  return table.concat(lists.count(a.type.lanes, store_lane), "; ")
end

--- Whether an access repeats the text of its index and value for each lane.
---@param a Access
---@return boolean
function access.goes_by_lanes(a) return a.type.lanes > 1 and not elements.is_whole(a) end

return access
