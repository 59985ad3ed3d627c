-- How many work-items a kernel needs, and in which groups.
local bounds = require "kwhet.rewriter.draft.bounds"
local forms = require "kwhet.rewriter.analyses.forms"
local guards = require "kwhet.rewriter.analyses.guards"
local lists = require "kwhet.rewriter.tree.lists"
local make = require "kwhet.rewriter.tree.expressions"
local nodes = require "kwhet.rewriter.tree.nodes"
local prune = require "kwhet.rewriter.tree.prune"
local rewrite = require "kwhet.rewriter.tree.rewrite"
local sizes = require "kwhet.rewriter.draft.sizes"
local walk = require "kwhet.rewriter.tree.walk"

local USUAL_GROUPS = { { 64 }, { 16, 16 }, { 4, 4, 4 } }
local KEYS = { row = "rows", col = "cols", column = "columns", x = "width", y = "height", z = "depth" }

local function rank_of(kernel, is_read)
  for d = 2, 1, -1 do
    for _, name in ipairs { "get_global_id", "get_local_id", "get_group_id" } do
      if is_read[kernel.item_variable(name, d)] then return d + 1 end
    end
  end
  return 1
end

-- A kernel that indexes a local array by its global id runs as one group, of that array's size.
local function single_group(kernel)
  local id = kernel.item_variable("get_global_id", 0)
  local store = walk.find(
    kernel.body,
    function(s)
      return s.kind == "store" and s.access.buffer.is_declared_local and forms.distance(s.args[1], id) == 0
    end
  )
  return store and store.access.buffer.count
end

-- The group that the kernel requires, builds in, or sizes its local arrays for; and whether that is only a guess.
local function group_of(kernel, required, rank)
  local assumed = kernel.assumed_group or {}
  if not required and not assumed[1] and not assumed[2] and not kernel.keeps_groups then return nil end
  local is_guess = false
  return lists.count(rank, function(d)
    local side = required and tonumber(required[d + 1]) > 0 and tonumber(required[d + 1]) or assumed[d + 1]
    walk.statements(side and {} or kernel.body, function(s)
      local buffer = s.kind == "store" and s.access.buffer.is_declared_local and s.access.buffer
      local stride = buffer
        and forms.value((forms.separate(forms.of(s.args[1]), kernel.item_variable("get_local_id", d))))
      local room = stride
        and stride > 0
        and (rank == 1 and buffer.count // stride or rank == 2 and math.floor(math.sqrt(buffer.count)))
      side = room and math.min(side or room, room) or side
    end)
    is_guess = is_guess or not side
    return side or USUAL_GROUPS[rank][d + 1]
  end),
    is_guess
end

local function global_accesses(body, facts)
  local found = {}
  bounds.each_statement(body, facts, function(s, known)
    local access, index = walk.access(s)
    if
      access and access.buffer.space ~= "private" and access.buffer.space ~= "local"
      or s.kind == "effect" and s.name:find("^write")
    then
      found[#found + 1] =
        { buffer = access and access.buffer, index = index, facts = known, writes = walk.is_effect(s) }
    end
  end)
  return found
end

local function by_guards(accesses, id)
  local counts = {}
  for _, access in ipairs(accesses) do
    local count = access.writes and bounds.count(id, access.facts)
    if access.writes and not count then return nil end
    counts[#counts + 1] = count or nil
  end
  local greatest
  for _, count in ipairs(sizes.greatest(counts)) do
    greatest = greatest and forms.of(make.greatest(sizes.node(greatest), sizes.node(count))) or count
  end
  return greatest
end

-- A work-item that writes nothing because of data may have no guard on its stores, but has one on its loads.
local function by_guarded_loads(accesses, id)
  local own = lists.filter(
    accesses,
    function(access) return access.index and lists.position(nodes.variables(access.index), id) end
  )
  return by_guards(lists.map(own, function(access) return { writes = true, facts = access.facts } end), id)
end

local function stride_of(access, atom)
  local stride = access.index and forms.separate(forms.of(access.index), atom)
  local is_size = stride and not forms.find(stride, guards.varies)
  return is_size and sizes.usual(stride) > 0 and stride or nil
end

-- Without a guard, an id runs as far as the next larger stride, or as a loop that goes through the same array.
local function by_addresses(accesses, id, ids)
  local best
  local function consider(count)
    best = count and sizes.usual(count) > 1 and (not best or sizes.usual(count) < sizes.usual(best)) and count or best
  end
  for _, access in ipairs(accesses) do
    local stride = stride_of(access, id)
    for _, other in ipairs(stride and access.writes and ids or {}) do
      consider(stride_of(access, other) and sizes.divide(stride_of(access, other), stride))
    end
  end
  for _, access in ipairs(not best and accesses or {}) do
    for _, other in ipairs(stride_of(access, id) and accesses or {}) do
      local count = other.buffer == access.buffer
        and not lists.find(ids, function(each) return stride_of(other, each) end)
        and bounds.count(other.index, other.facts)
      local rows = count and sizes.divide(count, stride_of(access, id))
      consider(rows and #rows > 0 and rows or nil)
    end
  end
  return best
end

---@class Items
---@field counts Form[] before they are rounded up to groups
---@field group integer[]?
---@field is_guess boolean? the group
---@field facts Form[]
---@field body Block with the launch's sizes in place of the functions that give them

-- A size for a dimension that nothing bounds: an integer argument that the kernel does not read, or else a new one.
local function own_size(kernel, id, is_read, keys)
  local idle = lists.find(
    kernel.params,
    function(param)
      return param.variable
        and param.variable.type.is_integer
        and not is_read[param.variable]
        and not keys[param.variable]
    end
  )
  return forms.of(keys.add(idle and idle.variable, KEYS[id.name] or "n"))
end

--- `keys.add(variable, name)` makes a shape key of a variable, or of a new one.
---@param kernel Kernel
---@param required string[]? the group in its attribute
---@param keys table
---@return Items
return function(kernel, required, keys)
  local body, is_read, r = kernel.global_body or kernel.body, {}, rewrite.new()
  walk.nodes(body, function(node) is_read[node] = true end)
  local ids = lists.count(rank_of(kernel, is_read), function(d) return kernel.item_variable("get_global_id", d) end)
  local items = { facts = lists.map(ids, forms.of), ids = ids }
  local single = #ids == 1 and single_group(kernel)
  items.group, items.is_guess = group_of(kernel, single and { single } or required, #ids)
  for d, side in ipairs(items.group or {}) do
    r:bind(kernel.item_variable("get_local_size", d - 1), make.int(side))
    items.facts = lists.join(items.facts, bounds.below(kernel.item_variable("get_local_id", d - 1), forms.number(side)))
  end
  body, r = prune(r:body(body)), rewrite.new()
  local accesses = global_accesses(body, items.facts)
  items.counts = lists.map(ids, function(id, d)
    local side = items.group and items.group[d] or 1
    local guarded_groups = items.group and by_guards(accesses, kernel.item_variable("get_group_id", d - 1))
    local guarded = single and forms.number(single)
      or by_guards(accesses, id)
      or by_guarded_loads(accesses, id)
      or guarded_groups and forms.add(forms.number(0), guarded_groups, side)
    local count = guarded or by_addresses(accesses, id, ids)
    if not count then
      local counts_groups = not is_read[id] and is_read[kernel.item_variable("get_group_id", d - 1)]
      count = forms.add(forms.number(0), own_size(kernel, id, is_read, keys), counts_groups and side or 1)
    end
    local only = #count == 1
      and count.constant == 0
      and count[1].factor == 1
      and #count[1].atoms == 1
      and count[1].atoms[1]
    local is_multiple = side == 1 or not guarded and only and only.op == "variable"
    if is_multiple and side > 1 then only.multiple_of = side end
    local groups = sizes.quotient(is_multiple and count or forms.add(count, forms.number(side - 1)), forms.number(side))
    local launched = is_multiple and count or forms.add(forms.number(0), groups, side)
    r:bind(kernel.item_variable("get_global_size", d - 1), sizes.node(launched))
    r:bind(kernel.item_variable("get_num_groups", d - 1), sizes.node(groups))
    items.facts = lists.join(
      items.facts,
      bounds.below(id, launched),
      bounds.below(kernel.item_variable("get_group_id", d - 1), groups)
    )
    return count
  end)
  for d = #ids, 2 do
    r:bind(kernel.item_variable("get_global_size", d), make.int(1))
  end
  items.body = prune(r:body(body))
  return items
end
