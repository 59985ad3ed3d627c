-- Folds: the ways in which many values become one. An item adds values to accumulators, finishes
-- those into a summary, and summaries are merged across items.
local groups = require "kwhet.groups"

local folds = {}

---@class Fold
---@field name string the variable that holds the summary, and the prefix of all others
---@field type string the summary's C type
---@field identity string the summary of nothing
---@field width integer of the vectors that are added
local Fold = {}
Fold.__index = Fold

local LIMITS = {
  f32 = { "-INFINITY", "INFINITY" }, f64 = { "-INFINITY", "INFINITY" },
  i32 = { "INT_MIN", "INT_MAX" }, i64 = { "LONG_MIN", "LONG_MAX" },
  u32 = { "0", "UINT_MAX" }, u64 = { "0", "ULONG_MAX" },
}

-- The values in `f.name_0` and up, merged in pairs into the first.
local TREE = [[
$ for i, value in ipairs(values) do
$   local term = keeps and ("%s != 0 ? %s : (%s)%s"):format(keeps[i], value, f.vector, f.identity) or value
${f.vector} ${f.name}_${i - 1} = ${term};
$ end
$ local gap = 1
$ while gap < #values do
$   for i = 0, #values - 1 - gap, 2 * gap do
${f.name}_${i} = ${f:merge(f.name .. "_" .. i, f.name .. "_" .. i + gap, f.width)};
$   end
$   gap = 2 * gap
$ end
]]

local HALVE = [[
$ local whole, width = f.name .. "_all", f.width
$ while width > 2 do
$   width = width // 2
const ${ctype(f.element, width)} ${f.name}_by${width} = ${f:merge(whole .. ".lo", whole .. ".hi", width)};
$   whole = f.name .. "_by" .. width
$ end
${f.type} ${f.name} = ${width == 1 and whole or f:merge(whole .. ".lo", whole .. ".hi")};
]]

-- For what does not round: least and greatest values, integer sums, and merging summaries.
local EXACT = {
  start = "${f.vector} ${f.name}_all = ${f.identity};",
  add = TREE .. '${f.name}_all = ${f:merge(f.name .. "_all", f.name .. "_0", f.width)};',
  finish = HALVE,
}

-- Kahan's sum of pairwise steps, whose error does not grow with the number of steps.
local COMPENSATED = {
  start = "${f.vector} ${f.name}_all = 0, ${f.name}_excess = 0;",
  add = TREE .. [[
$ local all, excess, step = f.name .. "_all", f.name .. "_excess", f.name .. "_0"
${step} -= ${excess};
${excess} = ((${all} + ${step}) - ${all}) - ${step};
${excess} = ${excess} - ${excess} == 0 ? ${excess} : 0;  // not finite once the sum is not
${all} += ${step};
]],
  finish = HALVE,
}

-- A summary is (count, origin, mean from the origin, sum of squared deviations). Values are measured
-- from one of them, so that a large offset costs no digits. If that one is an outlier, the digits
-- that it costs grow with the count, so plain sums are closed into the summary every so often.
local CLOSE = [[
$ for i = 0, f.width - 1 do
$   local names = { N = f.name, L = f.width == 1 and "" or (".s%x"):format(i) }
${(("N = N_close(N, N_countL, N_originL, N_sumL, N_squaresL);"):gsub("%u", names))}
$ end
]]

local MOMENTS = {
  functions = [[
$ local T = ctype(f.element)
${f.type} ${f.name}_merge(${f.type} a, ${f.type} b) {
  if (a.x == 0 || b.x == 0) return a.x == 0 ? b : a;
  const ${T} count = a.x + b.x, gap = (b.y - a.y) + (b.z - a.z), move = gap * (b.x / count);
  return (${f.type})(count, a.y, a.z + move, a.w + b.w + gap * move * a.x);
}

${f.type} ${f.name}_close(${f.type} a, ${T} count, ${T} origin, ${T} sum, ${T} squares) {
  const ${T} mean = sum / count;
  return count == 0 ? a : ${f.name}_merge(a, (${f.type})(count, origin, mean, squares - mean * sum));
}
]],
  start = [[
${f.type} ${f.name} = 0;
${f.vector} ${f.name}_origin = 0, ${f.name}_sum = 0, ${f.name}_squares = 0;
${f.width == 1 and "int" or f.vector} ${f.name}_count = 0;
int ${f.name}_open = 0;
]],
  add = [[
$ local function own(part) return f.name .. "_" .. part end
$ local function kept(i, value, otherwise)
$   return keeps and ("%s != 0 ? %s : %s"):format(keeps[i], value, otherwise) or value
$ end
if (${own "open"} >= 256) {
  ${f:finish()}
  ${own "count"} = ${own "sum"} = ${own "squares"} = 0;
  ${own "open"} = 0;
}
if (${f.width == 1 and own "count" .. " == 0" or "any(" .. own "count" .. " == 0)"}) {
$ for i, value in ipairs(values) do
  ${own "origin"} = ${own "count"} != 0 ? ${own "origin"} : ${kept(i, value, own "origin")};
$ end
}
${own "open"} += ${#values};
$ for i, value in ipairs(values) do
const ${f.vector} ${own("gap" .. i)} = ${kept(i, value .. " - " .. own "origin", 0)};
${own "count"} += ${not keeps and 1 or f.width == 1 and keeps[i] .. " != 0" or keeps[i]};
${own "sum"} += ${own("gap" .. i)};
${own "squares"} += ${own("gap" .. i)} * ${own("gap" .. i)};
$ end
]],
  finish = CLOSE,
}

--- `kind` is "sum", "min", "max" or, for floats, "moments". NaN propagates, and integer sums wrap.
---@param kind string
---@param name string
---@param type_name string a float, or an integer of 32 or 64 bits
---@param width integer
---@return Fold
function folds.new(kind, name, type_name, width)
  local limits = LIMITS[type_name] or error("cannot fold values of the type " .. tostring(type_name), 2)
  local f = {
    kind = kind, name = name, element = type_name, width = width, is_float = type_info(type_name).kind == "float",
    type = ctype(type_name, kind == "moments" and 4 or 1), vector = ctype(type_name, width),
    identity = ({ sum = "0", moments = "0", min = limits[2], max = limits[1] })[kind] or error("no fold " .. kind, 2),
  }
  if kind == "moments" and not f.is_float then error("moments need a floating-point type", 2) end
  f.text = kind == "moments" and MOMENTS or kind == "sum" and f.is_float and COMPENSATED or EXACT
  return setmetatable(f, Fold)
end

--- The fold that combines this one's summaries, one at a time.
---@return Fold
function Fold:again()
  local f = folds.new(self.kind, self.name, self.element, 1)
  if f.kind == "moments" then f.text, f.vector = EXACT, f.type end
  return f
end

--- An expression that merges two summaries, or two vectors of `width` of them. It may evaluate
--- each more than once.
---@param a string
---@param b string
---@param width integer?
---@return string
function Fold:merge(a, b, width)
  if self.kind == "moments" then return ("%s_merge(%s, %s)"):format(self.name, a, b) end
  if self.kind ~= "sum" then
    local wins = ("%s %s %s"):format(a, self.kind == "min" and "<" or ">", b)
    return ("%s ? %s : %s"):format(self.is_float and ("((%s) | (%s != %s))"):format(wins, a, a) or wins, a, b)
  end
  if type_info(self.element).kind ~= "signed" then return a .. " + " .. b end
  -- Only unsigned sums are sure to wrap.
  local signed = ctype(self.element, width)
  return ("as_%s(as_u%s(%s) + as_u%s(%s))"):format(signed, signed, a, signed, b)
end

--- What must stand once at the top of the source; often nothing.
---@return string
function Fold:functions() return self.kind == "moments" and render(MOMENTS.functions, { f = self }) or "" end

--- Declares the accumulators.
---@return string
function Fold:start() return render(self.text.start, { f = self }) end

--- Adds vectors to the accumulators, once in a block. `keeps` has a vector of the same type for
--- each, with 1 in the lanes that count and 0 in the rest.
---@param values string[]
---@param keeps string[]?
---@return string
function Fold:add(values, keeps)
  return render(self.text.add, { f = self, values = values, keeps = keeps or false })
end

--- Declares the summary of the accumulators.
---@return string
function Fold:finish() return render(self.text.finish, { f = self }) end

--- A statement that takes one more value into the summary.
---@param value string
---@return string
function Fold:include(value)
  if self.kind == "moments" then value = ("(%s)(1, %s, 0, 0)"):format(self.type, value) end
  return ("%s = %s;"):format(self.name, self:merge(self.name, value))
end

--- Expressions for the count, mean and population deviation in a summary of moments. The last two
--- are NaN if it is empty.
---@param count string? the exact count, for an f32 summary of more than 2^24 values
---@return string count, string mean, string deviation
function Fold:moments(count)
  local names = { ["@"] = self.name, ["#"] = count or self.name .. ".x" }
  local mean, deviation = "(# == 0 ? NAN : @.y + @.z)", "sqrt((@.w < 0 ? 0 : @.w) / #)"
  return names["#"], (mean:gsub("[@#]", names)), (deviation:gsub("[@#]", names))
end

--- Statements that merge the summaries of each run of `lanes` items, in a group of `size`, into the first.
---@param list Fold[]
---@param size integer
---@param lanes integer
---@param exchange string? as for groups.reduce; not for moments
---@return string
function folds.across(list, size, lanes, exchange)
  local fields, merges = {}, {}
  for i, f in ipairs(list) do
    fields[i], merges[i] = { f.type, f.name }, ("%s = %s;"):format(f.name, f:merge(f.name, "other_" .. f.name))
  end
  if #list == 0 then return "" end
  local merge = table.concat(merges, "\n")
  return groups.reduce { size = size, lanes = lanes, fields = fields, merge = merge, exchange = exchange }
end

return folds
