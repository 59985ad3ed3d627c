-- A template's parameters as the host's search spaces see them: by position, from 0.
-- A point is a string with two bytes for each parameter, holding the position of its value.
local errors = require "errors"
local json = require "json"
local values = require "values"

local space = {}

local ABSENT = 0xffff
local LITTLE_ENDIAN = string.pack("=I2", 1) == "\1\0"

local function positions_of(param)
  if not param.positions then
    param.positions = {}
    for i, value in ipairs(param.values) do param.positions[value] = i - 1 end
  end
  return param.positions
end

local function branch(template, algorithm)
  local own, result = { algorithm = { algorithm.name } }, { allowed = {}, constraints = {} }
  for _, param in ipairs(algorithm.params) do own[param.name] = param.values end
  for i, param in ipairs(template.params) do
    result.allowed[i] = own[param.name] and {} or { ABSENT }
    for j, value in ipairs(own[param.name] or {}) do result.allowed[i][j] = positions_of(param)[value] end
  end
  for i, constraint in ipairs(algorithm.constraints) do
    result.constraints[i] = errors.place_of(constraint) or errors.fallback
  end
  return result
end

--- The parameters, and for each algorithm the values that it allows and its constraints' places.
---@param template table
---@return table
function space.describe(template)
  local result = { params = {}, branches = {} }
  for i, param in ipairs(template.params) do
    local texts, numbers = {}, {}
    for j, value in ipairs(param.values) do
      texts[j], numbers[j] = json.encode(value), type(value) == "number" and value or 0 / 0
    end
    result.params[i] = { name = param.name, texts = texts, numbers = numbers }
  end
  for i, algorithm in ipairs(template.algorithms) do result.branches[i] = branch(template, algorithm) end
  return result
end

---@param template table
---@param p table
---@return string point
function space.point(template, p)
  local parts = {}
  for i, param in ipairs(template.params) do
    parts[i] = string.pack("=I2", positions_of(param)[p[param.name]] or ABSENT)
  end
  return table.concat(parts)
end

--- Returns a function that tests one constraint at a point. Its result has one byte that tells
--- whether the constraint holds, then one for each parameter that it read, in order.
---@param template table
---@return fun(constraint: function, point: string, s: table, device: table): string
function space.tester(template)
  local numbers, lists = {}, {}
  for i, param in ipairs(template.params) do numbers[param.name], lists[i] = i, param.values end
  local sorted, byte = values.keys(numbers), string.byte
  local point, seen, count
  local answer = {}

  -- This runs for every read of every constraint, so it allocates nothing.
  local function value_at(i)
    if seen & (1 << i) == 0 then
      seen, count = seen | (1 << i), count + 1
      answer[count] = i - 1
    end
    local low, high = byte(point, 2 * i - 1, 2 * i)
    return lists[i][(LITTLE_ENDIAN and low + 256 * high or high + 256 * low) + 1]
  end

  local p = setmetatable({}, {
    __index = function(_, name)
      local i = numbers[name]
      local value = i and value_at(i)
      if not i then errors.fail(errors.unknown("parameter", name, values.names(template.params))) end
      if value == nil then errors.fail("not every algorithm has the parameter '%s'; test `p.algorithm` first", name) end
      return value
    end,
    __newindex = function() errors.fail("a constraint cannot change a parameter") end,
    __pairs = function()
      local at = 0
      return function()
        while at < #sorted do
          at = at + 1
          local value = value_at(numbers[sorted[at]])
          if value ~= nil then return sorted[at], value end
        end
      end
    end,
    __metatable = false,
  })
  return function(constraint, at, s, device)
    point, seen, count = at, 0, 1
    answer[1] = constraint(p, s, device) and 1 or 0
    return string.char(table.unpack(answer, 1, count))
  end
end

return space
