-- Python's operators, for the expressions of a T1 file. True and False are 1 and 0.
local python = {}

---@param value any
---@return any # the value if Python takes it as true, else nil
function python.if_true(value)
  local is_empty = value == 0 or value == "" or type(value) == "table" and #value == 0
  return not is_empty and value or nil
end

---@param value any
---@return any
function python.if_false(value) return not python.if_true(value) and value or nil end

---@param value any
---@return integer
function python.negation(value) return python.if_true(value) and 0 or 1 end

---@param list any[]
---@param index integer
---@return any
function python.element(list, index)
  return list[index < 0 and #list + 1 + index or index + 1] or error("an index is outside its list")
end

local function has(list, wanted)
  for _, value in ipairs(list) do
    if value == wanted then return true end
  end
  return false
end

local COMPARISONS = {
  ["<="] = function(a, b) return a <= b end,
  [">="] = function(a, b) return a >= b end,
  ["=="] = function(a, b) return a == b end,
  ["!="] = function(a, b) return a ~= b end,
  ["<"] = function(a, b) return a < b end,
  [">"] = function(a, b) return a > b end,
  ["in"] = function(a, b) return has(b, a) end,
  ["not in"] = function(a, b) return not has(b, a) end,
}

--- Values with comparisons between them.
---@return integer
function python.chain(a, comparison, b, ...)
  if not comparison then return 1 end
  return COMPARISONS[comparison](a, b) and python.chain(b, ...) or 0
end

local function divisor(b) return b ~= 0 and b or error("division by zero") end

local function of_all(pick)
  return function(first, ...) return type(first) == "table" and pick(table.unpack(first)) or pick(first, ...) end
end

python["+"] = function(a, b)
  return type(a) == "table" and table.move(b, 1, #b, #a + 1, { table.unpack(a) }) or a + b
end
python["-"] = function(a, b) return a - b end
python["*"] = function(a, b) return a * b end
python["/"] = function(a, b) return a / divisor(b) end
python["//"] = function(a, b) return a // divisor(b) end
python["%"] = function(a, b) return a % divisor(b) end
python["**"] = function(a, b) return math.tointeger(a ^ b) or a ^ b end
python.min, python.max = of_all(math.min), of_all(math.max)
python.abs, python.ceil, python.floor = math.abs, math.ceil, math.floor
python.int = function(a) return a < 0 and math.ceil(a) or math.floor(a) end
python.len = function(list) return #list end
python.list = function(list) return list end

return python
