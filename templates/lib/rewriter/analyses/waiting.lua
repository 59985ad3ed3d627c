-- Whether work-items may wait for each other, as they do for a lock. Merging two of them would then hang.
local lists = require "kwhet.rewriter.tree.lists"
local refusal = require "kwhet.rewriter.tree.refusal"
local walk = require "kwhet.rewriter.tree.walk"

local function is_polling(s, path)
  return s.kind == "atomic"
    and not s.outs[1].is_unused
    and lists.find(path, function(outer) return outer.kind == "while" end)
end

local function may_release(s, path, buffer)
  return walk.is_effect(s) and s.access and s.access.buffer == buffer and not is_polling(s, path)
end

--- Raises a refusal if a loop polls an array with an atomic, and another statement could be what it waits for. A loop
--- that only retries an update, or takes work from a queue, has no such statement.
---@param body Block
return function(body)
  walk.statements(body, function(s, path)
    local buffer = is_polling(s, path) and s.access.buffer
    local release = buffer and walk.find(body, function(other, around) return may_release(other, around, buffer) end)
    if release then refusal.raise(s.place, "its work-items may wait for each other through `%s`", buffer.name) end
  end)
end
