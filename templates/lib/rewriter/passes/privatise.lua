-- Gives each group its own copy of a small table that the kernel only updates with atomics: in local memory on a GPU,
-- and on a CPU in private memory, where it needs no atomics. The copy is merged into the table at the end, so each
-- work-item goes through `table_tiles` tiles to make that worth while. A GPU's group may keep each entry in several
-- copies, so that neighbouring work-items do not wait for the same bank.
local blocks = require "kwhet.rewriter.tree.blocks"
local independence = require "kwhet.rewriter.analyses.independence"
local kernels = require "kwhet.rewriter.tree.kernels"
local lists = require "kwhet.rewriter.tree.lists"
local make = require "kwhet.rewriter.tree.expressions"
local memory = require "kwhet.rewriter.tree.memory"
local nodes = require "kwhet.rewriter.tree.nodes"
local prune = require "kwhet.rewriter.tree.prune"
local refusal = require "kwhet.rewriter.tree.refusal"
local rewrite = require "kwhet.rewriter.tree.rewrite"
local types = require "kwhet.rewriter.tree.types"
local walk = require "kwhet.rewriter.tree.walk"

local privatise = {}

-- Of all copies together. A CPU's are on a thread's stack.
local MOST_LOCAL_BYTES, MOST_PRIVATE_BYTES = 32 << 10, 256 << 10
local OPERATORS = { add = "+", sub = "-", inc = "+", dec = "-", ["and"] = "&", ["or"] = "|", xor = "^" }

--- The bytes that all copies together may take.
---@param device table
---@return integer
function privatise.room(device)
  return device.is_cpu and MOST_PRIVATE_BYTES or math.min(MOST_LOCAL_BYTES, device.local_bytes)
end

local function as_table(body, buffer, room)
  local first = walk.find(body, function(s) return s.kind == "atomic" and s.access.buffer == buffer end)
  local kind, t = independence.commuting_kind(first), first.access.scalar
  local other = walk.find(body, function(s)
    local is_alike = s.access == first.access and kind and independence.commuting_kind(s) == kind
    return s.access and s.access.buffer == buffer and not is_alike
  end)
  if other then
    local is_read = other.outs[1] and not other.outs[1].is_unused
    refusal.raise(
      other.place,
      is_read and "the value that `%s` had is used" or "the order of updates to `%s` matters",
      buffer.name
    )
  end
  if t.size ~= 4 then refusal.raise(first.place, "`%s` does not hold integers of 32 bits", buffer.name) end
  if buffer.bytes > room or buffer.bytes == 0 then
    refusal.raise(first.place, "a copy of `%s` does not fit", buffer.name)
  end
  local neutral = math.tointeger(kind == "min" and t.high or kind == "max" and t.low or kind == "and" and -1 or 0)
  return { access = first.access, kind = kind, count = buffer.bytes // t.size, neutral = nodes.constant(t, neutral) }
end

--- The tables that can be copied. Raises a refusal if the body has atomics, and there are none.
---@param body Block
---@param device table
---@return table[]
function privatise.tables(body, device)
  local buffers, tables, why = {}, {}, nil
  walk.statements(body, function(s)
    if s.kind == "atomic" and s.access.buffer.space == "global" then lists.include(buffers, s.access.buffer) end
  end)
  local room = privatise.room(device)
  for _, buffer in ipairs(buffers) do
    local found, reason = refusal.catch(as_table, body, buffer, room)
    tables[#tables + 1], why, room = found, why or reason, room - (found and buffer.bytes or 0)
  end
  if why and #tables == 0 then refusal.raise(why.place, "%s", why.reason) end
  return tables
end

local function combined(operation, a, b)
  return OPERATORS[operation] and make.binary(OPERATORS[operation], a, b) or make.call(operation, a.type, { a, b })
end

local function update(copy, operation, args, out)
  if copy.buffer.space == "local" then return blocks.atomic(out, "atomic_" .. operation, copy, args) end
  local old = blocks.read(out, copy, args[1])
  blocks.store(out, copy, args[1], combined(operation, old, args[2] or nodes.constant(old.type, 1)))
end

-- A group's work-items share out the entries.
local function each_entry(out, count, member, members, fn)
  local turns = make.divide(make.subtract(make.int(count + members - 1), member), members)
  blocks.count(
    out,
    { from = make.int(0), to = turns, name = "turn", role = "rare" },
    function(body, turn) fn(body, blocks.let(body, make.add(make.multiply(turn, members), member), "entry")) end
  )
end

-- Neighbouring work-items start at different copies, which lie in different banks.
local function merge_entry(t, copy, copies, entry, out)
  local as = t.kind == "add" and types.uint or copy.scalar -- An atomic sum wraps.
  local head = { from = make.int(0), to = make.int(copies), names = { "total" }, name = "copy" }
  head.inits = { make.cast(as, t.neutral) }
  local value = blocks.count(out, head, function(body, k, total)
    local place = make.add(make.multiply(entry, copies), make.remainder(make.add(entry, k), copies))
    return { combined(t.kind, total[1], make.cast(as, blocks.read(body, copy, place))) }
  end)[1]
  value = make.cast(copy.scalar, value)
  blocks.branch(
    out,
    make.compare("!=", value, t.neutral),
    function(changed) blocks.atomic(changed, "atomic_" .. t.kind, t.access, { entry, value }) end
  )
end

---@param kernel Kernel
---@param choice table
---@param call Call
---@return Kernel?
function privatise.run(kernel, choice, call)
  local is_cpu, before, after, copies = call.device.is_cpu, blocks.new(), blocks.new(), {}
  local tables = choice.table_tiles > 1 and refusal.catch(privatise.tables, kernel.edge, call.device) or {}
  if #tables == 0 then return nil end
  local member, members = is_cpu and make.int(0) or kernel.local_id, is_cpu and 1 or choice.group * choice.group_y
  if not is_cpu then blocks.barrier(after, 1) end
  for _, t in ipairs(tables) do
    local count = t.count * choice.table_copies
    local own = memory.array("own_" .. t.access.buffer.name, is_cpu and "private" or "local", t.access.scalar, count)
    local copy = memory.access(own, t.access.scalar)
    copies[t.access] = copy
    if is_cpu then blocks.declare(before, own) end
    each_entry(before, count, member, members, function(body, entry) blocks.store(body, copy, entry, t.neutral) end)
    each_entry(after, t.count, member, members, function(body, entry)
      merge_entry(t, copy, choice.table_copies, entry, body)
    end)
  end
  if not is_cpu then blocks.barrier(before, 1) end
  local function redirect(r, s, out)
    if not copies[s.access] then return false end
    local args = r:values(s.args)
    args[1] = make.add(make.multiply(args[1], choice.table_copies), make.remainder(member, choice.table_copies))
    update(copies[s.access], s.name:match("_(%a+)$"), args, out)
    return true
  end
  local function redirected(body) return prune(rewrite.new(redirect):body(body)) end
  local names = lists.map(tables, function(t) return t.access.buffer.name end)
  local changes = {
    body = redirected(kernel.body),
    edge = redirected(kernel.edge),
    before = before,
    after = after,
    walk = choice.table_tiles,
  }
  return kernels.changed(
    kernel,
    ("a copy of %s for each %s"):format(lists.quoted(names), is_cpu and "work-item" or "group")
      .. (choice.table_copies > 1 and (", %d times over"):format(choice.table_copies) or ""),
    changes
  )
end

return privatise
