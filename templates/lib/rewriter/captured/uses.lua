-- What a captured kernel does with each of its parameters. Where its body cannot be read, the worst is assumed.
local dependence = require "kwhet.rewriter.analyses.dependence"
local images = require "kwhet.rewriter.tree.images"
local kernels = require "kwhet.rewriter.tree.kernels"
local lists = require "kwhet.rewriter.tree.lists"
local nodes = require "kwhet.rewriter.tree.nodes"
local normalise = require "kwhet.rewriter.passes.normalise"
local refusal = require "kwhet.rewriter.tree.refusal"
local rewrite = require "kwhet.rewriter.tree.rewrite"
local syntax = require "kwhet.rewriter.tree.syntax"
local walk = require "kwhet.rewriter.tree.walk"

---@class Use
---@field name string
---@field type Declared
---@field is_read boolean?
---@field is_written boolean?
---@field steers boolean? its numbers decide an address, a loop or a divisor, so that random ones are not safe
---@field is_size boolean? an integer that is worth building in
---@field scalar Type? as which alone it is accessed

---@class Uses its entries are those of the parameters
---@field sees_group boolean

-- Refuses what reaches beyond the arguments. A winner is another program, with variables of its own.
local function require_self_contained(tree, item, seen)
  local variable = item[1] == "variable" and item or item[1] == "name" and tree.globals[item[2]]
  if variable and variable[4] == "global" then refusal.raise(nil, "it uses the global variable `%s`", variable[3]) end
  if item[1] == "call" and item[2] == "printf" then refusal.raise(nil, "it prints") end
  local called = item[1] == "call" and not seen[item[2]] and tree.functions[item[2]]
  if called then
    seen[item[2]] = true
    require_self_contained(tree, called.body, seen)
  end
  for _, part in ipairs(item) do
    if type(part) == "table" then require_self_contained(tree, part, seen) end
  end
end

local function from_signature(tree, f)
  local uses = lists.map(f.params, function(param)
    local t = syntax.type(tree, param[6])
    local is_written = t.kind == "pointer" and t.qualifier ~= "const" and t.space ~= "constant"
      or t.kind == "image" and t.access ~= "read_only"
    return { name = param[3], type = t, is_read = t.access ~= "write_only", is_written = is_written, steers = true }
  end)
  uses.sees_group = true
  return uses
end

-- A copy of the body in which each number that comes from memory is a variable, and those variables by their source.
local function with_numbers_apart(body)
  local sources = {}
  local r = rewrite.new(function(own, s, out)
    local node = s.kind == "let" and s.args[1]
    local source = node and (node.access and node.access.buffer or node.op == "call" and node.is_risky and node[1].text)
    if not source and s.kind ~= "read" then return false end
    own:copy(s, out)
    local variable = source and nodes.variable(node.type) or own:value(s.outs[1])
    if source then own:bind(node, variable) end
    source = source or s.access.buffer
    sources[source] = lists.join(sources[source] or {}, { variable })
    return true
  end)
  r.is_scoped = true
  return r:body(body), sources
end

-- The numbers that decide where the kernel goes and how long it runs, and apart from them all conditions.
local function deciding_nodes(body)
  local deciding, conditions = {}, {}
  walk.statements(body, function(s)
    local _, index = walk.access(s)
    local node = s.kind == "let" and s.args[1]
    local is_unsampled = node and node.op == "call" and node.is_risky and not node[3]
    local risky_operand = node and node.is_risky and (is_unsampled or node.op ~= "call") and node[2]
    deciding[#deciding + 1] = index or s.test or risky_operand or nil
    if s.kind == "for" then table.move(s.args, 1, 2, #deciding + 1, deciding) end
    if images.is_write(s) then deciding[#deciding + 1] = s.args[2] end
    if s.kind == "if" then conditions[#conditions + 1] = s.args[1] end
  end)
  return deciding, conditions
end

local function note_accesses(body, by_buffer)
  walk.statements(body, function(s)
    local access = walk.access(s)
    local use = access and by_buffer[access.buffer]
    if not use then return end
    use.is_read = use.is_read or s.kind ~= "store"
    use.scalar = (use.scalar == nil or use.scalar == access.scalar) and access.scalar
  end)
end

local function compares_integers(node) return node[2] and node.type.name == "bool" and node[1].type.is_integer end

-- An integer that is only compared with data, or computed with, is left an argument: it may be a seed or a threshold.
local function find_sizes(deciding, conditions, is_data)
  local is_size = {}
  local function mark(node)
    for _, variable in ipairs(nodes.variables(node)) do
      is_size[variable] = true
    end
  end
  lists.map(deciding, mark)
  for _, condition in ipairs(conditions) do
    for _, test in ipairs(nodes.within(condition, compares_integers)) do
      if not is_data(test) then mark(test) end
    end
  end
  return is_size
end

local function add_body(uses, kernel)
  local by_buffer, all_sources = {}, {}
  local body, sources = with_numbers_apart(kernel.body)
  local deciding, conditions = deciding_nodes(body)
  for i, param in ipairs(kernel.params) do
    local use, own = uses[i], sources[param.buffer or param.name] or {}
    use.steers = dependence.any(deciding, (dependence.on(body, own, { through_memory = true })))
    all_sources = lists.join(all_sources, own)
    if param.buffer then
      by_buffer[param.buffer], use.is_read, use.is_written = use, false, param.buffer.is_written
    end
  end
  note_accesses(kernel.body, by_buffer)
  local is_size = find_sizes(deciding, conditions, (dependence.on(body, all_sources)))
  for i, param in ipairs(kernel.params) do
    uses[i].is_size = is_size[param.variable or false] and param.type.is_integer
  end
  uses.sees_group = kernels.sees_group(kernel)
  return uses
end

---@param tree Syntax
---@param f table the kernel
---@param offsets integer[]
---@return Uses
return function(tree, f, offsets)
  require_self_contained(tree, f.body, {})
  nodes.reset()
  local function from_body() return add_body(from_signature(tree, f), normalise(tree, f, false, offsets)) end
  return refusal.catch(from_body) or from_signature(tree, f)
end
