-- Joins accesses to adjacent elements into one of a vector. On a GPU that must be aligned. On a CPU, only stores of
-- lanes are joined: a scalar that is repeated in all lanes is best loaded by itself.
local blocks = require "kwhet.rewriter.tree.blocks"
local forms = require "kwhet.rewriter.analyses.forms"
local kernels = require "kwhet.rewriter.tree.kernels"
local lists = require "kwhet.rewriter.tree.lists"
local make = require "kwhet.rewriter.tree.expressions"
local memory = require "kwhet.rewriter.tree.memory"
local prune = require "kwhet.rewriter.tree.prune"
local rewrite = require "kwhet.rewriter.tree.rewrite"
local types = require "kwhet.rewriter.tree.types"
local walk = require "kwhet.rewriter.tree.walk"

local GPU_BYTES, MOST_LANES = 16, 16

-- A window lists the offsets of accesses from one base that may be done together. Each run that is found in it goes
-- into `runs`, under its statements.
local function find_runs_in(window, is_cpu, runs)
  table.sort(window)
  local access, i = window.access, 1
  local widest = is_cpu and MOST_LANES or math.min(forms.multiple(window.base), GPU_BYTES // access.scalar.size)
  while i < #window do
    local first, width = window[i], widest
    while width > 1 and (window[i + width - 1] ~= first + width - 1 or not is_cpu and first % width ~= 0) do
      width = width // 2
    end
    local run = lists.count(width, function(lane) return window.at[first + lane] end)
    run.access, run.index =
      memory.access(access.buffer, access.scalar, width, 1, not is_cpu), make.add(window.base, first)
    for _, s in ipairs(width > 1 and run or {}) do
      runs[s] = run
    end
    i = i + width
  end
end

-- Local memory that is an argument is aligned only to its elements.
local function is_joinable(s, access, is_cpu)
  local buffer = access.buffer
  return access.type.lanes == 1
    and access.scalar ~= types.half
    and buffer.space ~= "private"
    and not buffer.values
    and (is_cpu or buffer.space ~= "local" or buffer.count)
    and (s.kind == "store" or not is_cpu and s.kind ~= "atomic")
end

-- A load may move past anything. A read may not move past a store, nor a store past an access that may meet it.
local function window_for(open, s, access, base, offset)
  local key = s.kind == "let" and "loads" or access.buffer
  local own = open[key]
  local window = own and own.kind == s.kind and own[access] and own[access][base]
  if not own or own.kind ~= s.kind or s.kind == "store" and (not window or window.at[offset]) then
    own, window = { kind = s.kind }, nil
  end
  open[key], own[access] = own, own[access] or {}
  own[access][base] = window or { access = access, base = base, at = {} }
  return own[access][base]
end

local function find_runs(block, is_cpu, runs)
  local windows, open = {}, {}
  for _, s in ipairs(block) do
    local access, index = walk.access(s)
    if s.body or s.kind == "effect" then open = { loads = open.loads } end
    for _, inner in ipairs { s.body, s.orelse } do
      find_runs(inner, is_cpu, runs)
    end
    if access and is_joinable(s, access, is_cpu) then
      local base, offset = memory.split(index)
      local window = window_for(open, s, access, base, offset)
      if not window.at[offset] then
        window[#window + 1], window.at[offset] = offset, s
      end
      if #window == 2 then lists.include(windows, window) end
    elseif access then
      open[access.buffer] = nil
    end
  end
  for _, window in ipairs(windows) do
    find_runs_in(window, is_cpu, runs)
  end
  return runs
end

-- A run of loads is made where its first comes, and one of stores where its last does.
local function join(r, s, run, out)
  run.seen = (run.seen or 0) + 1
  if s.kind == "store" and run.seen == #run then
    local values = lists.map(run, function(store) return r:value(store.args[2]) end)
    blocks.store(out, run.access, r:value(run.index), make.pack(run.access.type, values))
  elseif s.kind ~= "store" then
    run.vector = run.vector or blocks.read(out, run.access, r:value(run.index))
    r:bind(s.outs[1] or s.args[1], blocks.let(out, make.part(run.vector, lists.position(run, s) - 1), s.name))
  end
end

---@param kernel Kernel
---@param _ table
---@param call Call
---@return Kernel?
return function(kernel, _, call)
  local is_cpu = call.device.is_cpu
  local runs = (kernel.has_lanes or not is_cpu) and find_runs(kernel.body, is_cpu, {})
  if not runs or not walk.find(kernel.body, function(s) return runs[s] end) then return nil end
  local r = rewrite.new(function(own, s, out)
    if runs[s] then join(own, s, runs[s], out) end
    return runs[s]
  end)
  r.is_scoped = true
  return kernels.changed(kernel, "adjacent accesses joined", { body = prune(r:body(kernel.body)) })
end
