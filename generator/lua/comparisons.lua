-- A template's own comparison of an output with the reference's, and the two that are built in.
local errors = require "errors"
local host = require "host"
local types = require "types"
local values = require "values"

local comparisons = {}

-- Two such lists, and the work of sorting them, fit the sandbox.
local MOST_NUMBERS = 1 << 20

local function count_numbers(a)
  local each = 0
  for _, part in ipairs(types.parts(a.type)) do each = each + part.lanes end
  return each * a.count
end

--- Refuses an argument that is too large to be given to a comparison.
---@param a table
function comparisons.check_size(a)
  if count_numbers(a) <= MOST_NUMBERS then return end
  errors.refuse("unsupported", "'%s' holds %d numbers, and `compare` can take at most %d", a.name, count_numbers(a),
    MOST_NUMBERS)
end

--- Text that changes with a comparison's code, and with the values that it refers to.
---@param value any
---@param depth integer?
---@return string
function comparisons.identity(value, depth)
  depth = depth or 0
  if type(value) == "table" then return "" end
  if type(value) ~= "function" then return tostring(value) end
  local is_lua, code = pcall(string.dump, value, true)
  if not is_lua or depth == 4 then return "" end
  local parts = { (string.gsub(code, ".", function(byte) return string.format("%02x", string.byte(byte)) end)) }
  for i = 1, debug.getinfo(value, "u").nups do
    parts[i + 1] = comparisons.identity(select(2, debug.getupvalue(value, i)), depth + 1)
  end
  return table.concat(parts, ",")
end

-- A list for each number in an element, with that number's value in every element.
local function columns_of(a, bytes)
  local columns = {}
  for i, part in ipairs(types.parts(a.type)) do
    for lane = 0, part.lanes - 1 do
      local column = host.unpack(part.type.name, bytes, part.offset + lane * part.type.size, a.type.size)
      column.check, column.is_float = a.checks[i], part.type.is_float
      columns[#columns + 1] = column
    end
  end
  return columns
end

-- An element is a number, a list of lanes, or a table of fields.
local function elements_of(a, bytes)
  if not a.type.parts then return host.unpack(a.type.name, bytes, 0, a.type.size) end
  local columns, list = columns_of(a, bytes), {}
  for i = 1, a.count do
    local element, taken = {}, 0
    for _, part in ipairs(a.type.parts) do
      local lanes = {}
      for lane = 1, part.lanes do lanes[lane] = columns[taken + lane][i] end
      taken = taken + part.lanes
      if part.name == "" then element = lanes else element[part.name] = part.lanes == 1 and lanes[1] or lanes end
    end
    list[i] = element
  end
  return list
end

local function is_close(got, want, check, typical)
  if got == want or got ~= got and want ~= want then return true end
  local gap = math.abs(got - want)
  if math.type(gap) == "integer" and (gap < 0 or (got - want < 0) ~= (got < want)) then return false end
  return gap < math.huge
    and gap <= math.max(check.absolute + check.relative * math.abs(want) + check.typical * typical, check.floor)
end

-- Each row's elements add up to the same. The terms' own size stands for the typical one, since they may cancel.
local function compare_sums(a, got, want)
  local length = a.extents[#a.extents] or 1
  for k, column in ipairs(want) do
    for first = 1, a.count, length do
      local got_sum, want_sum, got_squares, want_squares = 0, 0, 0.0, 0.0
      for i = first, first + length - 1 do
        got_sum, got_squares = got_sum + got[k][i], got_squares + (got[k][i] + 0.0) ^ 2
        want_sum, want_squares = want_sum + column[i], want_squares + (column[i] + 0.0) ^ 2
      end
      local typical = math.sqrt(math.max(got_squares, want_squares))
      if not is_close(got_sum, want_sum, column.check, typical) then
        return false, string.format("%sadds up to %s, but should to %s",
          a.count > length and string.format("its row %d ", first // length) or "it ", got_sum, want_sum)
      end
    end
  end
  return true
end

-- The positions of the elements in ascending order, with NaN last. Integers count first, since they do not round.
local function order_of(columns)
  local keys, order = {}, {}
  for _, wants_floats in ipairs { false, true } do
    for _, column in ipairs(columns) do keys[#keys + 1] = column.is_float == wants_floats and column or nil end
  end
  for i = 1, #columns[1] do order[i] = i end
  table.sort(order, function(i, j)
    for k = 1, #keys do
      local x, y = keys[k][i], keys[k][j]
      if x ~= y and (x == x or y == y) then return y ~= y or x < y end
    end
    return false
  end)
  return order
end

-- One list of numbers is sorted without a Lua function, which is several times as fast.
local function sort(columns)
  if #columns > 1 then
    local order = order_of(columns)
    for _, column in ipairs(columns) do
      local before = table.move(column, 1, #column, 1, {})
      for i, from in ipairs(order) do column[i] = before[from] end
    end
    return
  end
  local column, kept = columns[1], {}
  for _, value in ipairs(column) do kept[#kept + 1] = value == value and value or nil end
  table.sort(kept)
  for i = 1, #column do column[i] = kept[i] or 0 / 0 end
end

local function typical_size(column)
  local sizes = {}
  for i = 1, #column, #column // 1024 + 1 do
    local size = math.abs(column[i])
    sizes[#sizes + 1] = size > 0 and size < math.huge and size or nil
  end
  table.sort(sizes)
  return sizes[#sizes // 2 + 1] or 0
end

-- Rounding can order two elements differently on the two sides, if their first numbers are close. So an
-- element's match is looked for this far ahead.
local MOST_DISPLACED = 1024

local function compare_unordered(a, got, want)
  sort(got)
  sort(want)
  local typical = {}
  for k, column in ipairs(want) do typical[k] = typical_size(column) end
  local function first_difference(at, wanted_at)
    for k, column in ipairs(want) do
      if not is_close(got[k][at], column[wanted_at], column.check, typical[k]) then return k end
    end
  end
  for i = 1, a.count do
    local at, last = i, math.min(a.count, i + MOST_DISPLACED)
    while at <= last and first_difference(at, i) do at = at + 1 end
    if at > last then
      local k = first_difference(i, i)
      return false, string.format("once sorted, its element %d has %s in place of %s", i - 1, got[k][i], want[k][i])
    end
    for _, column in ipairs(got) do column[at] = column[i] end
  end
  return true
end

-- The host sends an array only once it has been asked for, and then calls again.
local function lazy_arrays(problem, sent, side, asked)
  return setmetatable({}, {
    __metatable = false,
    __index = function(arrays, name)
      local at = problem.positions[name] or errors.fail(errors.unknown("argument", name, values.names(problem.args)))
      local a = problem.args[at]
      comparisons.check_size(a)
      if not sent[side][at] then
        asked.side, asked.index = side, at - 1
        error(asked)
      end
      local list = elements_of(a, sent[side][at])
      rawset(arrays, name, a.role == "scalar" and list[1] or list)
      return arrays[name]
    end,
  })
end

local GOT, WANT = 0, 1

--- Runs the comparison of one argument. See gen_compare.
---@param problem table a complete one
---@param name string
---@param arrays string for each: its side, its argument's position from 0, and its bytes
---@return { reason: string?, side: integer?, index: integer? }
function comparisons.run(problem, name, arrays)
  local sent, asked, at = { [GOT] = {}, [WANT] = {} }, {}, 1
  while at <= #arrays do
    local side, index, bytes
    side, index, bytes, at = string.unpack("=BBs", arrays, at)
    sent[side][index + 1] = bytes
  end
  local position = problem.positions[name]
  local a = problem.args[position]
  local compare, built_in = a.stated.compare, { sum = compare_sums, unordered = compare_unordered }
  if built_in[compare] then
    return { reason = select(2, built_in[compare](a, columns_of(a, sent[GOT][position]),
      columns_of(a, sent[WANT][position]))) }
  end
  local call = { s = problem.view }
  call.got, call.want = lazy_arrays(problem, sent, GOT, asked), lazy_arrays(problem, sent, WANT, asked)
  local ran, agrees, reason = pcall(compare, call.got[name], call.want[name], call)
  if asked.index then return asked end
  if ran and type(agrees) ~= "boolean" then
    errors.fail_at(errors.place_of(compare), "`compare` must return true or false, but returns %s", values.show(agrees))
  end
  -- A wrong answer may well hold what the function cannot work with, such as an index out of range.
  if not ran then return { reason = "`compare` failed: " .. tostring(agrees) } end
  return { reason = not agrees and tostring(reason or "`compare` returned false") or nil }
end

return comparisons
