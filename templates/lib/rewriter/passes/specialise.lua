-- Fits a kernel to one call. Every size gets its value as a range, from which the constructors prove what they can, so
-- the result is right for this call alone. Strides and the bounds of short loops also become constants.
--
-- The guard at the top of a kernel becomes its dimensions: from here on, the body runs only for ids inside them.
local blocks = require "kwhet.rewriter.tree.blocks"
local forms = require "kwhet.rewriter.analyses.forms"
local guards = require "kwhet.rewriter.analyses.guards"
local kernels = require "kwhet.rewriter.tree.kernels"
local lists = require "kwhet.rewriter.tree.lists"
local loops = require "kwhet.rewriter.normalise.loops"
local make = require "kwhet.rewriter.tree.expressions"
local memory = require "kwhet.rewriter.tree.memory"
local nodes = require "kwhet.rewriter.tree.nodes"
local prune = require "kwhet.rewriter.tree.prune"
local refusal = require "kwhet.rewriter.tree.refusal"
local rewrite = require "kwhet.rewriter.tree.rewrite"
local types = require "kwhet.rewriter.tree.types"
local walk = require "kwhet.rewriter.tree.walk"

local SHORT_LOOP = 256
-- Narrower rows are not worth a dimension of their own.
local LEAST_ROW = 8

---@class Call the user's launch at one shape
---@field args any[]
---@field items integer[]
---@field group integer[]?
---@field offset integer[]?
---@field arguments table<string, table> the template's, by name
---@field bytes table<string, integer> of each of the template's arrays
---@field device table
---@field is_exact boolean no variant may reorder an item's arithmetic

local function bind_buffer(kernel, param, call, seen)
  local buffer, bytes = param.buffer, call.bytes[param.binding]
  if buffer.space == "local" then return end
  if not bytes then refusal.raise(kernel.place, "`%s` is none of the template's arrays", param.name) end
  if bytes // buffer.unit > memory.MOST_SCALARS then
    refusal.raise(kernel.place, "`%s` has more than %d numbers", param.name, memory.MOST_SCALARS)
  end
  local twin = seen[param.binding]
  if twin and (twin.is_written or buffer.is_written) then
    refusal.raise(kernel.place, "`%s` and `%s` are one array", twin.name, param.name)
  end
  seen[param.binding], buffer.bytes = buffer, bytes
end

local function bind_parameters(kernel, call, r)
  if #call.args ~= #kernel.params then
    refusal.raise(kernel.place, "it takes %d arguments, and the template passes %d", #kernel.params, #call.args)
  end
  local seen = {}
  for i, param in ipairs(kernel.params) do
    param.binding = call.args[i]
    local value, old = type(param.binding) == "table" and param.binding.value, param.variable
    if param.buffer then bind_buffer(kernel, param, call, seen) end
    if old and old.type.is_integer and value and param.binding.number == old.type.short then
      param.variable = nodes.variable(old.type, nil, value, value)
      param.variable.text = old.text
      r:bind(old, param.variable)
    end
  end
end

local function like_item(variable, old)
  variable.text, variable.is_of_item = old.text, true
  return variable
end

-- Returns the variables of the ids within and of groups, by function and dimension, where the group is known.
local function bind_items(kernel, call, r)
  local ids = { get_local_id = {}, get_group_id = {} }
  for d = 0, 2 do
    local items, side = call.items[d + 1] or 1, call.group and (call.group[d + 1] or 1)
    local assumed = not kernel.keeps_groups and kernel.assumed_group and kernel.assumed_group[d + 1]
    local function item(name) return kernel.item_variable(name, d) end
    local function bind_below(name, count)
      ids[name][d + 1] = like_item(nodes.variable(types.int, item(name).name, 0, count - 1), item(name))
      r:bind(item(name), ids[name][d + 1])
    end
    if items + (call.offset and call.offset[d + 1] or 0) > memory.MOST_SCALARS then
      refusal.raise(kernel.place, "it has more than %d work-items", memory.MOST_SCALARS)
    end
    if assumed and side ~= assumed then refusal.raise(kernel.place, "it takes its group for %d work-items", assumed) end
    if d >= #call.items then r:bind(item "get_global_id", make.int(0)) end
    if side then
      r:bind(item "get_local_size", make.int(side))
      bind_below("get_local_id", side)
      bind_below("get_group_id", items // side)
    end
    r:bind(item "get_global_size", kernels.add_size(kernel.params, "size_" .. d, items))
  end
  return ids
end

local function is_size(node) return node.op == "variable" and guards.is_size(node) and nodes.known(node) end

-- A size that is converted to a float stays an argument: a compiler may divide by a constant in another way.
local function build_in(body, r)
  local chosen = {}
  local function choose(node)
    for _, size in ipairs(nodes.within(node, is_size)) do
      lists.include(chosen, size)
    end
  end
  walk.statements(body, function(s)
    local _, index = walk.access(s)
    for _, term in ipairs(index and forms.of(index) or {}) do
      if #term.atoms > 1 then lists.map(lists.filter(term.atoms, nodes.known), choose) end
    end
    if s.kind == "for" and s.args[2].high - s.args[1].low <= SHORT_LOOP then lists.map(s.args, choose) end
  end)
  walk.nodes(body, function(node)
    if (node.op == "/" or node.op == "%") and node.low and nodes.known(node[2]) then choose(node[2]) end
    if node.op == "cast" and node.type.is_float and nodes.known(node[1]) and guards.is_size(node) then
      r:bind(node, node)
    end
  end)
  for _, size in ipairs(chosen) do
    r:bind(size, nodes.constant(size.type, nodes.known(size)))
  end
  return lists.map(chosen, function(size) return size.text end)
end

local function find_dimensions(kernel, call, ids, body, r)
  local bounds = kernel.keeps_groups and {} or guards.bounds(kernel, body)
  return lists.map(call.items, function(items, d)
    local old, bound = kernel.item_variable("get_global_id", d - 1), bounds[d]
    local limit = bound and forms.value(bound.form) or math.huge
    local size = limit > 0 and math.min(items, limit) or items
    local count = limit == size and bound.node and bound.node.type == types.int and r:value(bound.node)
    local dimension =
      kernels.dimension(size, count or kernels.add_size(kernel.params, "items_" .. d - 1, size), old.name)
    dimension.is_guarded = limit <= items and bound.is_safe
    dimension.local_id, dimension.group_id = ids.get_local_id[d], ids.get_group_id[d]
    r:bind(old, like_item(dimension.id, old))
    return dimension
  end)
end

local function row_length(body, id)
  local shortest
  walk.nodes(body, function(node)
    local by, op = node.low and node[2] and node[2].value, node.op
    by = by
      and (op == ">>" and 1 << by or op == "&" and by & (by + 1) == 0 and by + 1 or (op == "/" or op == "%") and by)
    if by and by >= LEAST_ROW and forms.distance(node[1], id) == 0 then shortest = math.min(shortest or by, by) end
  end)
  return shortest
end

-- An id that is taken apart by / and % becomes two dimensions.
local function unflatten(kernel)
  for d, flat in ipairs(#kernel.dimensions < 3 and not kernel.keeps_groups and kernel.dimensions or {}) do
    local length = row_length(kernel.body, flat.id)
    if length and length < flat.size then
      local rows = ceil_div(flat.size, length)
      local column = kernels.dimension(length, make.int(length), "column")
      local row = kernels.dimension(rows, kernels.add_size(kernel.params, "rows", rows), "row")
      local body, id = blocks.new(), make.add(make.multiply(row.id, length), column.id)
      blocks.branch(
        body,
        make.compare("<", id, flat.count),
        function(inside) rewrite.new(loops.count):bind(flat.id, id):statements(kernel.body, inside) end
      )
      kernel.dimensions = lists.join(kernel.dimensions, { row })
      kernel.dimensions[d], kernel.body = column, prune(body)
      return unflatten(kernel)
    end
  end
  return kernel
end

--- The result's `may_round_up` tells, for each of the user's dimensions, whether more work-items would change nothing.
---@param kernel Kernel
---@param call Call
---@return Kernel
return function(kernel, call)
  local with_values, with_constants, is_read = rewrite.new(loops.count), rewrite.new(loops.count), {}
  walk.nodes(kernel.body, function(node) is_read[node] = true end)
  bind_parameters(kernel, call, with_values)
  local ids = bind_items(kernel, call, with_values)
  local body = prune(with_values:body(kernel.body))
  local built_in, own_bounds = build_in(body, with_constants), guards.bounds(kernel, kernel.body)
  local dimensions = find_dimensions(kernel, call, ids, body, with_constants)
  local may_round_up = lists.map(
    dimensions,
    function(dimension, d)
      return dimension.is_guarded
          and own_bounds[d]
          and own_bounds[d].is_safe
          and not is_read[kernel.item_variable("get_global_size", d - 1)]
        or false
    end
  )
  body = prune(rewrite.new(loops.count):body(prune(with_constants:body(body))))
  local changes = { body = body, dimensions = dimensions, may_round_up = may_round_up }
  return unflatten(kernels.changed(kernel, built_in[1] and lists.quoted(built_in) .. " built in", changes))
end
