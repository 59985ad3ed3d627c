-- The same kernel with its floats computed as doubles, by which a variant that reorders sums is judged. Memory keeps
-- its types.
local blocks = require "kwhet.rewriter.tree.blocks"
local kernels = require "kwhet.rewriter.tree.kernels"
local lists = require "kwhet.rewriter.tree.lists"
local make = require "kwhet.rewriter.tree.expressions"
local prune = require "kwhet.rewriter.tree.prune"
local rewrite = require "kwhet.rewriter.tree.rewrite"
local types = require "kwhet.rewriter.tree.types"
local walk = require "kwhet.rewriter.tree.walk"

local float, double = types.float, types.double

local function widened(node) return node.type == float and make.cast(double, node) or node end

local function as_before(originals, operands)
  return lists.map(operands, function(operand, i) return make.cast(originals[i].type, operand) end)
end

local function keeps_types(node)
  local name = node.op == "call" and node.name or ""
  return node.op == "load"
    or node.type.lanes > 1
    or name == "as_"
    or name == "nextafter"
    or name:find("^convert_")
    or lists.find(node, function(operand) return operand.type.lanes > 1 end)
end

local function rebuild(node, operands)
  if keeps_types(node) then return widened(rewrite.rebuild(node, as_before(node, operands))) end
  local t = node.type == float and double or node.type
  if node.op == "cast" then return make.cast(t, operands[1]) end
  if node.op ~= "call" then return make.rebuild(node, operands) end
  local name = node.name:gsub("^native_", ""):gsub("^half_", "")
  if name == "recip" then return make.divide(make.cast(double, make.int(1)), operands[1]) end
  return name == "divide" and make.divide(operands[1], operands[2]) or make.call(name, t, operands)
end

local function keep_memory(r, s, out)
  if not s.access and s.kind ~= "effect" then return end
  local args, result = as_before(s.args, r:values(s.args)), nil
  if s.kind == "store" then
    blocks.store(out, r:access(s.access), args[1], args[2])
  elseif s.kind == "read" then
    result = blocks.read(out, r:access(s.access), args[1])
  elseif s.kind == "atomic" then
    result = blocks.atomic(out, s.name, s.access, args)
  else
    result = blocks.effect(out, s.name, args, s.outs[1] and s.outs[1].type)
  end
  r:bind_all(s.outs, { result and widened(result) })
  return true
end

---@param kernel Kernel
---@return Kernel
return function(kernel)
  local r, is_defined = rewrite.new(keep_memory), {}
  r.rebuild = rebuild
  for _, variable in ipairs(walk.definitions(kernel.body)) do
    is_defined[variable] = true
  end
  walk.nodes(kernel.body, function(node)
    if not node[1] and not is_defined[node] then r:bind(node, widened(node)) end
  end)
  return kernels.with(kernel, { body = prune(r:body(kernel.body)) })
end
