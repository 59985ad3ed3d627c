-- What a template must say of a kernel, as far as its source tells: the shape's keys, the launch and the arguments.
local arrays = require "kwhet.rewriter.draft.arrays"
local bounds = require "kwhet.rewriter.draft.bounds"
local find_items = require "kwhet.rewriter.draft.items"
local forms = require "kwhet.rewriter.analyses.forms"
local guards = require "kwhet.rewriter.analyses.guards"
local hoist = require "kwhet.rewriter.passes.hoist"
local images = require "kwhet.rewriter.tree.images"
local is_output = require "kwhet.rewriter.draft.roles"
local lists = require "kwhet.rewriter.tree.lists"
local make = require "kwhet.rewriter.tree.expressions"
local names = require "kwhet.rewriter.print.names"
local nodes = require "kwhet.rewriter.tree.nodes"
local normalise = require "kwhet.rewriter.passes.normalise"
local refusal = require "kwhet.rewriter.tree.refusal"
local relations = require "kwhet.rewriter.draft.relations"
local rewrite = require "kwhet.rewriter.tree.rewrite"
local sizes = require "kwhet.rewriter.draft.sizes"
local strides = require "kwhet.rewriter.draft.strides"
local syntax = require "kwhet.rewriter.tree.syntax"
local types = require "kwhet.rewriter.tree.types"
local walk = require "kwhet.rewriter.tree.walk"

---@class Outline
---@field keys Node[] each with its `key` and its `typical` value
---@field items Items
---@field params table[] each with its `name` and `type`, and a `key`, an `array` or an `image`
---@field flops Form?
---@field why Refusal? only its signature could be read

-- A typical shape has up to this many operations and bytes, which a CPU tunes in a minute.
local MOST_WORK, MOST_BYTES = 1 << 28, 1 << 26
-- Typical values: of a window's radius or side, of a limit on a loop that data may end, and of such a loop's length.
local RADIUS, LIMIT, RUN = 3, 256, 32

local function new_keys(params)
  local keys, taken = {}, {}
  for _, param in ipairs(params) do
    taken[param.own_name] = true
  end
  local fresh = names.source(taken)
  function keys.add(variable, wanted)
    variable = variable or nodes.variable(types.int, nil)
    variable.text = variable.text or (taken[wanted] and wanted == "n" and fresh("items") or fresh(wanted))
    if not keys[variable] then
      keys[variable], keys[#keys + 1] = true, variable
    end
    variable.key = variable.key or variable.text
    return variable
  end
  return keys
end

-- Those that steer the statement, or that a branch gives as the rest of an `&&` or `||`.
local function comparisons_of(s)
  local conditions = { s.test }
  if s.kind == "if" then
    local function is_condition(value) return value.type == types.bool end
    conditions = lists.join({ s.args[1] }, lists.filter(lists.join(s.body.yields, s.orelse.yields), is_condition))
  end
  local function is_order(node) return node.op == "<" or node.op == "<=" end
  return lists.flatten(lists.map(conditions, function(condition) return nodes.within(condition, is_order) end))
end

-- An integer is a size if it bounds an id or a loop, or is part of an address.
local function find_sizes(kernel, keys)
  local is_size = {}
  local function mark(node)
    return lists.map(nodes.variables(node), function(variable) is_size[variable] = true end)
  end
  local function bounds_position(c)
    return c[2]
      and c[1].type.is_integer
      and not guards.is_size(c)
      and not nodes.within(c, function(n) return n.access end)[1]
  end
  walk.statements(kernel.body, function(s)
    local _, index = walk.access(s)
    if index then mark(index) end
    if s.kind == "for" then lists.map(s.args, mark) end
    for _, c in ipairs(comparisons_of(s)) do
      if bounds_position(c) then mark(c) end
      for _, variable in ipairs(s.test and nodes.variables(c) or {}) do
        variable.limit = LIMIT
      end
    end
    local width = s.kind == "for" and forms.add(forms.of(s.args[1]), forms.of(s.args[2]))
    local radius = width
      and forms.find(forms.of(s.args[1]), function(atom)
        return guards.is_size(atom) and not forms.find(width, function(other) return other == atom end)
      end)
    for _, variable in ipairs(radius and nodes.variables(radius) or {}) do
      variable.small = RADIUS
    end
  end)
  for _, variable in ipairs(relations.windows(kernel.body)) do
    variable.small = RADIUS
  end
  for _, param in ipairs(kernel.params) do
    local variable = param.variable
    if variable and variable.type.is_integer then variable.key = param.own_name end
    if variable and variable.type.is_integer and is_size[variable] then keys.add(variable) end
  end
end

-- Each side of an image that the kernel asks for becomes a size. They are kept in its parameter's `sides`.
local function name_sides(kernel, keys)
  local r = rewrite.new()
  walk.nodes(kernel.body, function(node)
    local image, d = images.side_asked(node)
    local param = image and lists.find(kernel.params, function(each) return each.opaque == image end)
    if not param then return end
    param.sides = param.sides or {}
    param.sides[d] = param.sides[d] or keys.add(nil, param.own_name .. "_" .. images.SIDES[d])
    param.sides[d].is_extent, param.sides[d].is_positive = true, true
    r:bind(node, param.sides[d])
  end)
  return r:body(kernel.body)
end

local function count_flops(block, facts)
  local total, seen = forms.number(0), {}
  local function add(inner, times, known)
    for _, s in ipairs(inner) do
      local steps = times
      if s.carried then
        steps = s.counter and bounds.count(s.args[2], known)
        local first = steps and forms.of(s.args[1])
        steps = steps
          and not forms.find(first, guards.varies)
          and forms.multiply(times, forms.add(forms.add(steps, forms.number(-1)), first, -1))
        if not steps then refusal.raise(s.place, "data decides") end
      end
      for _, nested in ipairs { s.body, s.orelse } do
        add(nested, steps, known)
      end
      walk.operands(s, function(operand)
        nodes.each(operand, function(node)
          local is_arithmetic = node.type.is_float
            and (node[2] and node.op ~= "select" and node.op ~= "pack" or node.op == "call")
          if is_arithmetic then
            total = forms.add(total, steps, (node.name == "fma" or node.name == "mad") and 2 or 1)
          end
        end, seen)
      end)
    end
  end
  add(block, forms.number(1), facts)
  return total
end

local function steps_of(block, value_of, facts)
  local total = 1
  for _, s in ipairs(block) do
    local length = s.counter and bounds.count(make.binary("-", s.args[2], s.args[1]), facts)
    local times = length and math.max(1, sizes.value(length, value_of) - 1) or s.carried and RUN or 1
    total = total
      + (s.body and times * steps_of(s.body, value_of, lists.join(facts, bounds.facts_inside(s, s.body))) or 0)
  end
  return total
end

-- All sizes but the small ones are one power of two.
local function choose_typical(outline, found)
  for exponent = 26, 2, -1 do
    local function value_of(variable)
      return round_up(
        variable.small or not variable.is_extent and variable.limit or (variable.is_long and RUN or 1) << exponent,
        variable.multiple_of or 1
      )
    end
    local work, bytes = steps_of(outline.items.body, value_of, outline.items.facts), 0
    for _, count in ipairs(outline.items.counts) do
      work = work * sizes.value(count, value_of)
    end
    for _, array in ipairs(found) do
      bytes = bytes + sizes.value(array.counts[1], value_of) * array.element.size
    end
    for _, variable in ipairs(outline.keys) do
      variable.typical = math.tointeger(sizes.value(forms.of(variable), value_of))
    end
    if work <= MOST_WORK and bytes <= MOST_BYTES and exponent <= (outline.has_images and 10 or 22) then return end
  end
end

local function describe_image(param, items)
  local image = { extents = {}, pixel = "f32x4", is_written = param.type.access == "write_only" }
  local function note(name, args, facts)
    if args[1].text ~= param.name or not name:find("_image[fiu]") then return end
    local at = args[name:find("^read") and #args or 2]
    image.pixel = name:find("ui$") and "u8x4" or name:find("i$") and "i32x4" or "f32x4"
    for d = 1, param.type.name == "image3d_t" and 3 or 2 do
      image.extents[d] = image.extents[d]
        or at.op == "pack" and at.type.is_integer and bounds.count(at[d], facts)
        or nil
    end
  end
  bounds.each_statement(items.body, items.facts, function(s, facts)
    local call = s.kind == "effect" and s or s.kind == "let" and s.args[1].op == "call" and s.args[1]
    if call and (call.args or call)[1] then note(call.name, call.args or call, facts) end
  end)
  for d = 1, param.type.name == "image3d_t" and 3 or 2 do
    local side = param.sides and param.sides[d]
    image.extents[d] = side and forms.of(side) or image.extents[d] or items.counts[d] or forms.number(1)
  end
  return image
end

local function from_body(tree, f)
  local kernel = normalise(tree, f, true)
  local keys = new_keys(kernel.params)
  kernel.body = name_sides(kernel, keys)
  kernel.body = hoist.invariants(kernel).body
  find_sizes(kernel, keys)
  kernel.body = relations.without_idle_clamps(kernel.body, keys)
  local outline = { keys = keys, items = find_items(kernel, f.group, keys) }
  strides.mark_limits(outline.items)
  local found = arrays.find(kernel, outline.items, keys)
  for _, form in
    ipairs(lists.join(outline.items.counts, lists.flatten(lists.map(found, function(array) return array.counts end))))
  do
    for _, variable in ipairs(nodes.variables(sizes.node(form))) do
      keys.add(variable).is_extent = true
    end
  end
  relations.mark_positive(keys, outline.items, found)
  outline.params = lists.map(kernel.params, function(param)
    local array = found[param.buffer]
    if array and array.buffer.is_written then
      array.role = is_output(kernel, outline.items, array, keys) and "output" or "inout"
    end
    outline.has_images = outline.has_images or param.type.kind == "image"
    return {
      name = param.own_name,
      type = param.type,
      key = keys[param.variable] and param.variable,
      array = array,
      image = param.type.kind == "image" and describe_image(param, outline.items),
    }
  end)
  outline.flops = refusal.catch(count_flops, outline.items.body, outline.items.facts)
  for _, count in ipairs(outline.flops and outline.items.counts or {}) do
    outline.flops = forms.multiply(outline.flops, count)
  end
  choose_typical(outline, found)
  return outline
end

-- Every integer is taken for a size, and every array is as long as the first.
local function from_signature(tree, f, why)
  local params = lists.map(
    f.params,
    function(param) return { name = param[3], own_name = param[3], type = syntax.type(tree, param[6]) } end
  )
  local keys = new_keys(params)
  for _, param in ipairs(params) do
    param.key = param.type.is_integer and param.type.lanes == 1 and nodes.variable(param.type)
    if param.key then param.key.text = param.name end
    if param.key then keys.add(param.key) end
  end
  local count = forms.of(keys[1] or keys.add(nil, "n"))
  for _, variable in ipairs(keys) do
    variable.typical, variable.is_positive = 1024, true
  end
  for _, param in ipairs(params) do
    local t = param.type
    if t.kind == "pointer" then
      param.array = {
        buffer = { space = t.space },
        element = t.to.size and t.to or types.uchar,
        counts = { count },
        indices = {},
        role = t.qualifier ~= "const" and t.space ~= "constant" and "inout" or nil,
        guess = "its extents, and whether it is an output",
      }
    end
    param.image = t.kind == "image"
      and { extents = { count, count }, pixel = "f32x4", is_written = t.access == "write_only" }
  end
  return {
    keys = keys,
    params = params,
    why = why,
    items = { counts = { count }, group = f.group and { math.max(1, tonumber(f.group[1])) } },
  }
end

---@param tree Syntax
---@param f table
---@return Outline
return function(tree, f)
  nodes.reset()
  local outline, why = refusal.catch(from_body, tree, f)
  if outline then return outline end
  nodes.reset()
  return from_signature(tree, f, why)
end
