-- On a GPU, each run of an unrolled loop loads what the next run needs. A launch with too few work-items to hide the
-- wait for memory then works while it waits. The last run loads its own elements again.
local blocks = require "kwhet.rewriter.tree.blocks"
local kernels = require "kwhet.rewriter.tree.kernels"
local lists = require "kwhet.rewriter.tree.lists"
local make = require "kwhet.rewriter.tree.expressions"
local prune = require "kwhet.rewriter.tree.prune"
local rewrite = require "kwhet.rewriter.tree.rewrite"
local walk = require "kwhet.rewriter.tree.walk"

-- The loads that every run makes, at addresses that the runs before it do not decide.
local function predictable_loads(loop)
  local is_predictable = walk.predictability(loop)
  return lists.map(loop.body, function(s)
    local load = s.kind == "let" and s.args[1].op == "load" and s.args[1]
    return load and not load.access.buffer.values and is_predictable(load) and load or nil
  end)
end

local function load_ahead(r, loop, loads, out)
  local from, to, size = r:value(loop.args[1]), r:value(loop.args[2]), #loop.carried
  local inits, names = r:values(loop.inits), rewrite.names(loop.carried)
  local function loaded_for(counter, block)
    local own = rewrite.new(nil, r):bind(loop.counter, counter)
    return lists.map(loads, function(load) return blocks.evaluate(block, own:value(load)) end)
  end
  local function run(body, counter, carried)
    local ahead = loaded_for(make.least(make.add(counter, 1), make.subtract(to, 1)), body)
    local own = rewrite.new(nil, r):bind(loop.counter, counter)
    own:bind_all(lists.join(loop.carried, loads), carried)
    return lists.join(own:block(loop.body, body), ahead)
  end
  local function all_runs(block)
    local head = { from = from, to = to, name = loop.counter.name, names = rewrite.names(loop.carried) }
    head.inits = lists.join(inits, loaded_for(from, block))
    for i, load in ipairs(loads) do
      head.names[size + i] = load.access.buffer.name
    end
    return lists.slice(blocks.count(block, head, run), 1, size)
  end
  r:bind_all(loop.outs, blocks.branch(out, make.compare("<", from, to), all_runs, function() return inits end, names))
end

---@param kernel Kernel
---@return Kernel?
return function(kernel)
  local has_changed = false
  local function visit(r, s, out)
    local loads = s.role == "runs" and predictable_loads(s) or {}
    if loads[1] then load_ahead(r, s, loads, out) end
    has_changed = has_changed or loads[1] ~= nil
    return loads[1]
  end
  local body = prune(rewrite.new(visit):body(kernel.body))
  return has_changed and kernels.changed(kernel, "loads made a run ahead", { body = body }) or nil
end
