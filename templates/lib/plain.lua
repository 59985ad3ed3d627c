-- Makes a whole template of one that has only a plain kernel and its launch. See docs/plain.md.
local internals = ...

local plain = {}

---@param t table
---@return table
function plain.template(t)
  local winner = internals.frozen_winner(_ENV)
  if winner then return require "kwhet.rewriter.frozen"(t, winner) end
  return require "kwhet.rewriter.template"(t)
end

return plain
