-- The part of Lua's library that templates may use. The host caps memory and time; this file
-- closes the holes in those caps, and removes whatever differs from one run to the next.
local errors = require "errors"
local values = require "values"

local sandbox = {}

local MOST_STEPS = 1e10
local MOST_ELEMENTS = 1 << 24

local function pick(from, names)
  local picked = {}
  for name in string.gmatch(names, "%S+") do picked[name] = from[name] end
  return picked
end

local function longest_run(subject, class)
  if class == "." then return #subject end
  local longest = 0
  for from, to in string.gmatch(subject, "()" .. class .. "+()") do longest = math.max(longest, to - from) end
  return longest
end

-- An upper bound on the backtracking of a match, which runs in C, unseen by the time limit.
local function worst_steps(subject, pattern)
  local steps, at = string.sub(pattern, 1, 1) == "^" and 1.0 or #subject + 1.0, 1
  while at <= #pattern do
    local class = string.match(pattern, "^%%.", at) or string.match(pattern, "^%[^?.-%f[%%%]]%]", at)
      or string.sub(pattern, at, at)
    at = at + #class
    local repeats = string.match(pattern, "^[*+?-]", at)
    if repeats and class ~= "(" and class ~= ")" then
      local counted, longest = pcall(longest_run, subject, class)
      steps = steps * (repeats == "?" and 2 or 1 + (counted and longest or #subject))
      at = at + 1
    end
  end
  return steps
end

local function bounded(match)
  return function(subject, pattern, ...)
    local plain = match == string.find and select(2, ...)
    if type(subject) == "string" and type(pattern) == "string" and not plain then
      if worst_steps(subject, pattern) > MOST_STEPS then
        errors.fail("the pattern '%.60s' could take too long on a text of %d bytes", pattern, #subject)
      end
    end
    return match(subject, pattern, ...)
  end
end

local function safe_tostring(value)
  local kind, meta = type(value), debug.getmetatable(value)
  if (kind == "table" or kind == "function") and not (meta and meta.__tostring) then return kind end
  return tostring(value)
end

local safe_string = pick(string, "byte char len lower reverse sub upper")
for _, name in ipairs { "find", "match", "gmatch", "gsub" } do safe_string[name] = bounded(string[name]) end

function safe_string.rep(piece, count, separator)
  if piece == "" and (separator or "") == "" then return "" end
  return string.rep(piece, count, separator)
end

function safe_string.format(format, ...)
  local args = table.pack(...)
  for i = 1, args.n do
    if type(args[i]) == "table" or type(args[i]) == "function" then args[i] = safe_tostring(args[i]) end
  end
  if string.find(string.gsub(format, "%%%%", ""), "%%[-%d]*p") then errors.fail("%p is not repeatable") end
  return string.format(format, table.unpack(args, 1, args.n))
end

local safe_table = pick(table, "concat insert pack remove unpack")

function safe_table.move(from, first, last, ...)
  if last + 0.0 - first > MOST_ELEMENTS then errors.fail("too many elements to move") end
  return table.move(from, first, last, ...)
end

-- Lua's own sort picks pivots by the clock, so it orders ties differently on each run.
function safe_table.sort(list, less)
  less = less or function(a, b) return a < b end
  local order, copy = {}, table.move(list, 1, #list, 1, {})
  for i = 1, #copy do order[i] = i end
  table.sort(order, function(i, j) return less(copy[i], copy[j]) or (i < j and not less(copy[j], copy[i])) end)
  for i, from in ipairs(order) do list[i] = copy[from] end
end

local function safe_pairs(t)
  if type(t) ~= "table" then errors.fail("pairs expects a table, but got %s", values.show(t)) end
  local meta = debug.getmetatable(t)
  if meta and meta.__pairs then return meta.__pairs(t) end
  return values.sorted_pairs(t)
end

local function safe_next(t, key)
  local keys = values.keys(t)
  local following = keys[key == nil and 1 or (values.index_of(keys, key) or #keys) + 1]
  if following ~= nil then return following, t[following] end
end

-- Finalizers run with the time limit off, and a made-up length sends C loops astray. The copy
-- keeps either from being added later.
local function safe_setmetatable(t, meta)
  local copy = meta and {}
  for key, value in next, meta or {} do
    if key == "__gc" or key == "__mode" or key == "__len" then errors.fail("%s is not allowed in a template", key) end
    copy[key] = value
  end
  return setmetatable(t, copy)
end

getmetatable("").__index = safe_string

local ABSENT = pick(setmetatable({}, { __index = function() return true end }),
  "collectgarbage coroutine debug dofile getmetatable io load loadfile os package print rawset xpcall")

local function undefined(_, name)
  if ABSENT[name] then errors.fail("'%s' is not available in a template", name) end
  errors.fail("'%s' is not defined", tostring(name))
end

--- Globals for a template, in which reading an undefined name is an error.
---@return table
function sandbox.globals()
  local globals = pick(_G, "assert error ipairs pcall rawequal rawget rawlen select tonumber type")
  globals.pairs, globals.next, globals.tostring = safe_pairs, safe_next, safe_tostring
  globals.setmetatable, globals.string, globals.table = safe_setmetatable, safe_string, safe_table
  globals.math = pick(math, [[abs acos asin atan ceil cos exp floor fmod huge log max maxinteger min mininteger
    modf pi sin sqrt tan tointeger type ult]])
  return setmetatable(globals, { __index = undefined })
end

return sandbox
