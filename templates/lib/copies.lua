-- Copies that the items of a group share, to or from local memory. In each step, every item moves one vector.
local plus = require("kwhet.numbers").plus

local copies = {}

---@class Step
---@field first integer the vectors in the steps before
---@field index string the place of the item's vector, which in the last step may be past the end
---@field clamped string that place or else the last one, for an `item` that is a uint
---@field or_zero fun(value: string): string that value, or zero past the end

--- Statements in which `group` items, numbered by `item`, copy `count` vectors to the local array `to`. `copy` does
--- it all, through registers that hold `batch` steps at a time. `load` and `store` are its halves, for work to stand
--- between. Where a loop fills the registers again, `declare` and `reload` take the place of `load`.
---@param run { name: string, c_type: string, count: integer, group: integer, to: string, batch: integer?,
---  from: fun(step: Step): string } `name` begins the registers' names, and `from` gives the item's vector
---@return { copy: string, load: string, store: string, declare: string, reload: string }
function copies.new(run)
  local texts = { copy = {}, load = {}, store = {}, declare = {}, reload = {} }
  for first = 0, run.count - 1, run.group do
    local exists = first + run.group > run.count and "item < " .. run.count - first
    local step, register = { first = first, index = plus("item", first) }, run.name .. first
    step.clamped = exists and ("min(%s, %du)"):format(step.index, run.count - 1) or "(" .. step.index .. ")"
    function step.or_zero(value) return exists and exists .. " ? " .. value .. " : 0" or value end
    local load = ("%s = %s;"):format(register, run.from(step))
    local store = ("((local %s *)%s)[%s] = %s;"):format(run.c_type, run.to, step.index, register)
    table.insert(texts.declare, ("%s %s = 0;"):format(run.c_type, register))
    table.insert(texts.reload, load)
    table.insert(texts.load, ("const %s %s"):format(run.c_type, load))
    table.insert(texts.store, exists and ("if (%s) %s"):format(exists, store) or store)
  end
  local batch = run.batch or #texts.load
  for first = 1, #texts.load, batch do
    local last = math.min(first + batch - 1, #texts.load)
    table.move(texts.load, first, last, #texts.copy + 1, texts.copy)
    table.move(texts.store, first, last, #texts.copy + 1, texts.copy)
  end
  for name, lines in pairs(texts) do texts[name] = table.concat(lines, "\n") end
  return texts
end

--- Iterates over the steps in which `group` items copy `lines` of `length` elements, in vectors of `width`. All are
--- powers of two, so adding a step's place to that of the item's first vector never carries. A step gives its number,
--- expressions for the line and the place along it, and its offset in local memory, where lines are `stride` apart.
---@param tile { lines: integer, length: integer, width: integer, group: integer, stride: integer?, access: string? }
---@param line string the variable with the line of the item's first vector
---@param along string the variable with its place along that line
function copies.steps(tile, line, along)
  local step, count = -1, ceil_div(tile.lines * tile.length, tile.group * tile.width)
  return function()
    step = step + 1
    if step == count then return nil end
    local ahead = step * tile.width * (tile.access == "blocked" and 1 or tile.group)
    local down, across = ahead // tile.length, ahead % tile.length
    return step, plus(line, down), plus(along, across), down * (tile.stride or tile.length) + across
  end
end

return copies
