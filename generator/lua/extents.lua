-- A template's arguments while some sizes of the shape are still open.
local problem = require "problem"

local extents = {}

---@class Extent with no field, it depends on open sizes in some other way
---@field size integer? if it depends on no open size
---@field key string? if it is this open size plus `offset`
---@field offset integer?

-- The arguments with a stand-in for each open size, of which `moved` is raised by `step`.
local function probe(template, s, moved, step)
  local full = {}
  for i, key in ipairs(template.keys) do
    full[key.name] = s[key.name]
    if s[key.name] == nil then full[key.name] = 4096 * i + (key.name == moved and step or 0) end
  end
  return problem.arguments(template, full), full
end

local function classify(size, position, axis, probes, stand_ins)
  local result = { size = size }
  for name, moved in next, probes do
    local function change(step)
      local argument = moved[step][position]
      return (argument and argument.extents[axis] or -1) - size
    end
    if change(4095) ~= 0 then
      if not result.size or change(1) ~= 1 or change(4095) ~= 4095 then return {} end
      result = { key = name, offset = size - stand_ins[name] }
    end
  end
  return result
end

---@param template table
---@param s table a shape in which only sizes may be missing
---@return { name: string, role: string, type: Type, extents: Extent[], stated: table }[]
function extents.arguments(template, s)
  local base, stand_ins = probe(template, s)
  local probes, list = {}, {}
  for name in next, stand_ins do
    if s[name] == nil then probes[name] = { probe(template, s, name, 1), [4095] = probe(template, s, name, 4095) } end
  end
  for i, argument in ipairs(base) do
    list[i] = { name = argument.name, role = argument.role, type = argument.type, extents = {}, stated = argument }
    for axis, size in ipairs(argument.extents) do list[i].extents[axis] = classify(size, i, axis, probes, stand_ins) end
  end
  return list
end

--- A number, text such as "n" or "taps-1", or "?".
---@param extent Extent
---@return integer|string
function extents.show(extent)
  if not extent.key then return extent.size or "?" end
  return extent.key .. (extent.offset == 0 and "" or string.format("%+d", extent.offset))
end

return extents
