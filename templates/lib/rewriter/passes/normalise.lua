-- Makes a kernel of a function of the syntax tree: with its helpers inlined, its vectors and structs taken apart, its
-- early exits as guards, and its counting loops in one form.
local blocks = require "kwhet.rewriter.tree.blocks"
local forms = require "kwhet.rewriter.analyses.forms"
local lists = require "kwhet.rewriter.tree.lists"
local loops = require "kwhet.rewriter.normalise.loops"
local make = require "kwhet.rewriter.tree.expressions"
local memory = require "kwhet.rewriter.tree.memory"
local names = require "kwhet.rewriter.print.names"
local new_state = require "kwhet.rewriter.normalise.state"
local nodes = require "kwhet.rewriter.tree.nodes"
local places = require "kwhet.rewriter.normalise.places"
local prune = require "kwhet.rewriter.tree.prune"
local rewrite = require "kwhet.rewriter.tree.rewrite"
local statements = require "kwhet.rewriter.normalise.statements"
local syntax = require "kwhet.rewriter.tree.syntax"
local types = require "kwhet.rewriter.tree.types"
local walk = require "kwhet.rewriter.tree.walk"

---@class Parameter
---@field name string as it is printed
---@field type Declared
---@field buffer Buffer? of a pointer
---@field variable Node? of a number
---@field opaque Node? of an image or a sampler
---@field binding any what a launch passes for it

---@class Dimension
---@field id Node
---@field size integer how many work-items it has
---@field count Node the same in the kernel
---@field local_id Node? where the template gives the group
---@field group_id Node?

--- A variable that no statement defines has the `text` that gives its value, or is bound by the pass `launch`.
---@class Kernel
---@field name string
---@field place string
---@field params Parameter[]
---@field body Block
---@field items table<string, Node> what get_global_id(0) and the like give, by that text
---@field keeps_groups Refusal? why its work-items cannot be regrouped
---@field dimensions Dimension[]? from `specialise` on

local MOST_GROUP = 1 << 16
local ITEM_FUNCTIONS = {
  get_global_id = { 0, memory.MOST_SCALARS },
  get_global_size = { 1, memory.MOST_SCALARS },
  get_local_id = { 0, MOST_GROUP },
  get_local_size = { 1, MOST_GROUP },
  get_group_id = { 0, memory.MOST_SCALARS },
  get_num_groups = { 1, memory.MOST_SCALARS },
}

local function fixed(t, text, low, high)
  local variable = nodes.variable(t, nil, low, high)
  variable.text = text
  return variable
end

local function new_kernel(f)
  local kernel = { name = f.name, place = f.place, params = {}, body = blocks.new(), items = {} }
  kernel.body.place = f.place
  function kernel.keep_groups(place, reason)
    kernel.keeps_groups = kernel.keeps_groups or { place = place, reason = reason }
  end
  function kernel.item_variable(name, dimension)
    if name == "get_global_offset" then return make.int(0) end
    local text, range = name .. "(" .. dimension .. ")", ITEM_FUNCTIONS[name]
    if not range or dimension < 0 or dimension > 2 then return nil end
    kernel.items[text] = kernel.items[text] or fixed(types.int, "(int)" .. text, range[1], range[2])
    kernel.items[text].is_of_item = true
    return kernel.items[text]
  end
  if f.group then kernel.keep_groups(f.place, "it requires a group size") end
  return kernel
end

-- Until all is read, every buffer counts as written.
local function argument(state, param)
  local t = param.type
  if t.kind == "pointer" then
    if t.space == "local" then state.kernel.keep_groups(state.kernel.place, "it has local memory") end
    param.buffer = {
      name = param.name,
      space = t.space,
      element = t.to,
      is_written = true,
      is_volatile = t.qualifier == "volatile" and t.space == "global",
    }
    return places.start(state, param.buffer, t.to)
  end
  if t.access == "read_write" then state:refuse("it both reads and writes the image `%s`", param.name) end
  if t.kind == "image" or t.kind == "sampler" then
    param.opaque = fixed(types.opaque, param.name)
    return param.opaque
  end
  local value = places.build(state, t, function(own, path)
    local steps = lists.map(
      path,
      function(part) return tonumber(part.name) and "[" .. part.name .. "]" or "." .. part.name end
    )
    return fixed(own, param.name .. table.concat(steps))
  end)
  param.variable = value.op and value
  return value
end

local GROUP_FUNCTIONS = { "get_local_id", "get_local_size", "get_group_id", "get_num_groups" }

local function first_use_of_groups(kernel, body)
  local is_of_group, found = {}, nil
  for _, name in ipairs(GROUP_FUNCTIONS) do
    for d = 0, 2 do
      is_of_group[kernel.items[name .. "(" .. d .. ")"] or name] = name
    end
  end
  walk.nodes(
    body,
    function(node, s)
      found = found or is_of_group[node] and { place = s.place, reason = "it calls " .. is_of_group[node] }
    end
  )
  return found
end

-- Finds the global id and size where they are put together from the group's, as CUDA programs do. A kernel that builds
-- in its group's size is right for that size alone, which goes into `assumed_group`.
local function without_groups(kernel)
  local r = rewrite.new()
  kernel.assumed_group = {}
  walk.nodes(kernel.body, function(node)
    local form = node.type.is_integer and node[1] and forms.of(node)
    for d = 0, form and form.constant == 0 and 2 or -1 do
      local function item(name) return kernel.item_variable(name, d) end
      local size, rest = forms.separate(form, item "get_group_id")
      local is_size = #size == 1
        and size.constant == 0
        and size[1].factor == 1
        and size[1].key == forms.of(item "get_local_size")[1].key
      if #forms.add(rest, forms.of(item "get_local_id"), -1) == 0 and (is_size or #size == 0 and size.constant > 0) then
        kernel.assumed_group[d + 1] = not is_size and size.constant or kernel.assumed_group[d + 1]
        r:bind(node, make.cast(node.type, item "get_global_id"))
      elseif forms.distance(node, make.multiply(item "get_num_groups", item "get_local_size")) == 0 then
        r:bind(node, make.cast(node.type, item "get_global_size"))
      end
    end
  end)
  return prune(r:body(kernel.body))
end

local function settle_groups(kernel)
  local use = first_use_of_groups(kernel, kernel.body)
  if not use then return end
  local body = without_groups(kernel)
  if kernel.keeps_groups or first_use_of_groups(kernel, body) then
    kernel.keep_groups(use.place, use.reason)
    kernel.global_body = body
  else
    kernel.body = body
  end
end

-- What grows in an inner loop is seen to grow in the outer one only in a further round. `specialise` makes those, but a
-- draft has to do without it.
local function loop_steps(body, is_draft)
  local depth = 0
  walk.statements(body, function(s, path)
    if s.carried then depth = math.max(depth, 1 + #lists.filter(path, function(outer) return outer.carried end)) end
  end)
  if depth == 0 then return {} end
  local rounds = lists.count(is_draft and depth or 1, function() return loops.count end)
  return { loops.lift_test, false, loops.separate_exits, table.unpack(rounds) }
end

---@param tree Syntax
---@param f table one of its kernels
---@param states_bounds boolean? see loops.count
---@param offsets integer[]? of the launch's global ids. They are built in, so the result is launched without them.
---@return Kernel
return function(tree, f, states_bounds, offsets)
  local kernel = new_kernel(f)
  local state = new_state(tree, kernel)
  state.inline, state.declare_global, state.offsets = statements.inline, statements.declare_global, offsets or {}
  kernel.params = lists.map(
    f.params,
    function(param)
      return { name = names.unreserved(param[3]), own_name = param[3], type = syntax.type(tree, param[6]) }
    end
  )
  state:inline(f, lists.map(kernel.params, function(param) return argument(state, param) end))
  for _, param in ipairs(kernel.params) do
    if param.buffer then param.buffer.is_written = param.buffer.is_stored_to or param.buffer.space == "local" end
  end
  kernel.body = prune(rewrite.new():body(prune(kernel.body)))
  for _, hook in ipairs(loop_steps(kernel.body, states_bounds)) do
    local r = rewrite.new(hook or nil)
    r.states_bounds = states_bounds
    kernel.body = prune(r:body(kernel.body))
  end
  settle_groups(kernel)
  return kernel
end
