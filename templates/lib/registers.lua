-- Register blocks. Each value is a variable of its own, because a compiler may keep an array in memory.
local registers = {}

---@class RegisterBlock
---@field names string[] the variables, row by row
local Block = {}
Block.__index = Block

--- The variables `NAMEi_j` for each row i and column j, from 0. Without `cols`, they are `NAMEi`.
---@return RegisterBlock
function registers.new(name, c_type, rows, cols)
  local names = {}
  for i = 0, rows - 1 do
    for j = 0, (cols or 1) - 1 do names[#names + 1] = name .. i .. (cols and "_" .. j or "") end
  end
  return setmetatable({ names = names, c_type = c_type, rows = rows, cols = cols or 1, is_flat = not cols }, Block)
end

--- Iterates over the variables, each with its row and column. With the Vector `v`, it gives vectors of neighbours.
function Block:each(v)
  local width = v and v.width or 1
  local at = -width
  local function name(lane) return self.names[at + lane + 1] end
  return function()
    at = at + width
    if at < #self.names then return v and v:build(name) or name(0), at // self.cols, at % self.cols end
  end
end

--- Statements that declare the variables, as zeros.
function Block:declare()
  local lines = {}
  for first = 1, #self.names, self.cols do
    local row = table.concat(self.names, " = 0, ", first, first + self.cols - 1)
    lines[#lines + 1] = ("%s %s = 0;"):format(self.c_type, row)
  end
  return table.concat(lines, "\n")
end

--- Statements that copy the block to a new private array of that name, which a loop can index.
function Block:spill(array)
  local element = array .. (self.is_flat and "[%d]" or "[%d][%d]")
  local lines = { ("%s %s;"):format(self.c_type, element:format(self.rows, self.cols)) }
  for name, i, j in self:each() do lines[#lines + 1] = ("%s = %s;"):format(element:format(i, j), name) end
  return table.concat(lines, "\n")
end

return registers
