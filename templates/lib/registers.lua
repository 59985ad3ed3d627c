-- Register blocks. Each value is a variable of its own, because a compiler may keep an array in memory.
local registers = {}

---@class RegisterBlock
---@field names string[] the variables, row by row
local Block = {}
Block.__index = Block

--- The variables `NAMEi_j` for each row i and column j, from 0. Without `cols`, they are `NAMEi`.
---@param name string
---@param c_type string
---@param rows integer
---@param cols integer?
---@return RegisterBlock
function registers.new(name, c_type, rows, cols)
  local names = {}
  for i = 0, rows - 1 do
    for j = 0, (cols or 1) - 1 do names[#names + 1] = name .. i .. (cols and "_" .. j or "") end
  end
  return setmetatable({ names = names, c_type = c_type, rows = rows, cols = cols or 1 }, Block)
end

--- Iterates over the variables, each with its row and column. With `v`, it gives vectors of neighbouring ones.
---@param v Vector?
---@return fun(): string?, integer?, integer?
function Block:each(v)
  local done = 0
  return function()
    if done == #self.names then return nil end
    local at = done
    local function name(lane) return self.names[at + lane + 1] end
    done = done + (v and v.width or 1)
    return v and v:build(name) or name(0), at // self.cols, at % self.cols
  end
end

local DECLARE = [[
$ for first = 1, #names, cols do
${c_type} ${table.concat(names, " = 0, ", first, first + cols - 1)} = 0;
$ end
]]

--- Statements that declare the variables, as zeros.
---@return string
function Block:declare() return render(DECLARE, self) end

local SPILL = [[
${block.c_type} ${array}[${block.rows}][${block.cols}];
$ for name, i, j in block:each() do
${array}[${i}][${j}] = ${name};
$ end
]]

--- Statements that copy the block to a new private array, which a loop can index.
---@param array string
---@return string
function Block:spill(array) return render(SPILL, { block = self, array = array }) end

return registers
