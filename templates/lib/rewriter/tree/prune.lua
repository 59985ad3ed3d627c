-- Removes from a body what no effect depends on.
local lists = require "kwhet.rewriter.tree.lists"
local walk = require "kwhet.rewriter.tree.walk"

local function find_live(body)
  local live, around, owner, position, roots = {}, {}, {}, {}, {}
  walk.statements(body, function(s, path)
    around[s] = path[#path]
    for i, out in ipairs(s.outs) do
      owner[out], position[out] = s, i
    end
    for i, variable in ipairs(s.carried or {}) do
      owner[variable], position[variable] = s, i
    end
    if s.kind == "store" or walk.is_effect(s) then roots[#roots + 1] = s end
  end)
  local use
  local function run(s)
    if not s or live[s] then return end
    live[s] = true
    for i = 1, #s.args do
      use(s.args[i])
    end
    if s.test then use(s.test) end
    if s.access then live[s.access.buffer] = true end
    run(around[s])
  end
  function use(node)
    if live[node] then return end
    live[node] = true
    for i = 1, #node do
      use(node[i])
    end
    local s, i = owner[node], position[node]
    if not s then return end
    run(s)
    if s.body then use(s.body.yields[i]) end
    if s.orelse then use(s.orelse.yields[i]) end
    if s.carried then
      use(s.inits[i])
      use(s.carried[i])
    end
  end
  for _, s in ipairs(roots) do
    run(s)
  end
  for _, value in ipairs(body.yields) do
    use(value)
  end
  return live
end

local function sweep(block, live)
  local kept = 0
  for i = 1, #block do
    local s = block[i]
    block[i] = nil
    if live[s] or s.kind == "let" and live[s.args[1]] or s.kind == "array" and live[s.buffer] then
      kept = kept + 1
      block[kept] = s
    elseif s.kind == "let" then
      block.lets[s.args[1]] = nil
    end
    for _, out in ipairs(s.outs) do
      out.is_unused = not live[out]
    end
    if live[s] and s.body then
      local deciding = s.carried or s.outs
      local function only_live(list)
        return list and lists.filter(list, function(_, at) return live[deciding[at]] end)
      end
      s.inits, s.carried, s.outs = only_live(s.inits), only_live(s.carried), only_live(s.outs)
      for _, inner in ipairs { s.body, s.orelse } do
        inner.yields = only_live(inner.yields)
        sweep(inner, live)
      end
    end
  end
  return block
end

--- Changes the body in place. A statement's result that stays, but that nothing reads, is marked `is_unused`.
---@param body Block
---@return Block body
return function(body) return sweep(body, find_live(body)) end
