-- Loads and stores as text, and the functions that a source needs for those with masks.
local lists = require "kwhet.rewriter.tree.lists"
local types = require "kwhet.rewriter.tree.types"

local access = {}

local function pointer_type(a, pointee)
  local buffer = a.buffer
  return buffer.space .. ((buffer.is_written or buffer.space == "constant") and " " or " const ") .. pointee .. " *"
end

local function start(p, a)
  local name = p:buffer(a.buffer)
  return a.buffer.element == a.scalar and name or "((" .. pointer_type(a, a.scalar.name) .. ")" .. name .. ")"
end

local function element(a, pointer, index)
  return a.scalar == types.half and "vload_half(" .. index .. ", " .. pointer .. ")" or pointer .. "[" .. index .. "]"
end

local function assignment(a, pointer, index, value)
  if a.scalar == types.half then return "vstore_half(" .. value .. ", " .. index .. ", " .. pointer .. ")" end
  return pointer .. "[" .. index .. "] = " .. value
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

local function is_whole(a) return a.stride == 1 and a.scalar ~= types.half end

-- The vector at an address as something to assign to, if it can be. On PoCL 3.1 a pointer of low alignment is 1.5
-- times as fast as vloadn.
local function in_place(p, a, address)
  local pointee = a.type.name
  if not a.is_aligned then
    if not p.device.has_clang_builtins then return nil end
    pointee = "unaligned_" .. pointee
    p:define(pointee, ("typedef %s __attribute__((aligned(%d))) %s;"):format(a.type.name, a.scalar.size, pointee))
  end
  return "*(" .. pointer_type(a, pointee) .. ")(" .. address .. ")"
end

local function whole_load(p, a, address)
  return in_place(p, a, address) or "vload" .. a.type.lanes .. "(0, " .. address .. ")"
end

local function whole_store(p, a, address, value)
  local place = in_place(p, a, address)
  return place and place .. " = " .. value or "vstore" .. a.type.lanes .. "(" .. value .. ", 0, " .. address .. ")"
end

local function lane_index(a, index, lane)
  if not a.stride then return ("%s.s%x"):format(index, lane) end
  local offset = lane * a.stride
  return offset == 0 and index or index .. (offset < 0 and " - " or " + ") .. math.abs(offset)
end

local LOAD_SOME = [[
// The lanes that the mask has, and zero in the others.
@attribute@type @name(@pointerfrom, @index at, @mask mask) {@whole
  return (@type)(@lanes);
}]]

local STORE_SOME = [[
// Stores the lanes that the mask has.
@attributevoid @name(@pointerto, @index at, @type value, @mask mask) {@whole
  @lanes
}]]

-- Defines the function that makes such an access under a mask, and returns its name.
local function masked(p, a, is_store)
  local t, mask = a.type, types.vector(types.int, a.type.lanes)
  local spacing = a.stride and (a.stride < 0 and "back" or "by") .. math.abs(a.stride) or "at"
  local name = table.concat({ is_store and "store" or "load", a.buffer.space, a.scalar.name .. t.lanes, spacing }, "_")
    .. (a.buffer.is_written and not is_store and "_written" or "")
  if p.defined[name] then return name end
  local all = is_whole(a) and "\n  if (" .. p:lane_test("all", mask) .. "(mask)) "
  local lanes = lists.count(t.lanes, function(lane)
    local index, s = lane_index(a, "at", lane), (".s%x"):format(lane)
    if is_store then return "if (mask" .. s .. ") " .. assignment(a, "to", index, "value" .. s) .. ";" end
    return "mask" .. s .. " ? " .. element(a, "from", index) .. " : 0"
  end)
  local words = {
    attribute = p.device.has_clang_builtins and "__attribute__((noinline)) " or "",
    type = t.name,
    name = name,
    pointer = pointer_type(a, a.scalar.name),
    index = a.stride and "int" or mask.name,
    mask = mask.name,
    lanes = table.concat(lanes, is_store and "\n  " or ",\n    "),
    whole = not all and ""
      or is_store and all .. "{\n    " .. whole_store(p, a, "to + at", "value") .. ";\n    return;\n  }"
      or all .. "return " .. whole_load(p, a, "from + at") .. ";",
  }
  local text = is_store and STORE_SOME or LOAD_SOME
  for word, value in pairs(words) do
    text = text:gsub("@" .. word, value)
  end
  p:define(name, text)
  return name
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
  if a.type.lanes == 1 then return element(a, start(p, a), p:text(index)) end
  if is_whole(a) then return whole_load(p, a, access.address(p, a, index)) end
  local pointer, first = start(p, a), p:text(index)
  local lanes = lists.count(a.type.lanes, function(lane) return element(a, pointer, lane_index(a, first, lane)) end)
  return "(" .. a.type.name .. ")(" .. table.concat(lanes, ", ") .. ")"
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
  if a.type.lanes == 1 then return assignment(a, start(p, a), p:text(index), stored) end
  if is_whole(a) then return whole_store(p, a, access.address(p, a, index), stored) end
  local pointer, first = start(p, a), p:text(index)
  return table.concat(
    lists.count(
      a.type.lanes,
      function(lane) return assignment(a, pointer, lane_index(a, first, lane), ("%s.s%x"):format(stored, lane)) end
    ),
    "; "
  )
end

--- Whether an access repeats the text of its index and value for each lane.
---@param a Access
---@return boolean
function access.goes_by_lanes(a) return a.type.lanes > 1 and not is_whole(a) end

return access
