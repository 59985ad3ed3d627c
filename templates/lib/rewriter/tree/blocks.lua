-- Statements, and the functions that append them to a block.
--
-- A variable is defined once and never assigned. What C does by assigning is done by `outs`: those of an `if` are what
-- the branch that ran yields, and a loop's `carried` variables start as its `inits`, become what its body yields, and
-- end as its `outs`.
--
--   let      args: a node, which is evaluated here, and may have the user's `name`
--   read     args: index, mask?          outs: the value. For a buffer that is written; others have load nodes.
--   store    args: index, value, mask?
--   atomic   args: index, operands       outs: the old value
--   effect   args: those of the function `name`, such as a barrier
--   array    declares the private `buffer`
--   if       args: the condition         body, orelse
--   for      args: from, to              `counter` goes up by one while it is below `to`
--   while    `test`, of the carried variables
--
-- A risky node has a `let` before its first use, in the same block or one around it. That is where the user's kernel
-- evaluates it. All else is safe to evaluate anywhere.
local lists = require "kwhet.rewriter.tree.lists"
local make = require "kwhet.rewriter.tree.expressions"
local memory = require "kwhet.rewriter.tree.memory"
local nodes = require "kwhet.rewriter.tree.nodes"

local blocks = {}

---@class Block its entries are statements
---@field parent Block?
---@field lets table<Node, Statement>
---@field yields Node[]
---@field place string? the user's line that new statements get

---@class Statement
---@field kind string
---@field args Node[]
---@field outs Node[]
---@field place string?
---@field access Access?
---@field role string? what the pass that made it wants others to know

local NONE = {}

-- A branch of up to this many simple operations is cheaper to compute than to jump over.
local MOST_SPECULATED, COSTLY = 12, 8
local CHEAP_CALLS = lists.set_of "min max fmin fmax fabs abs fma mad clamp"

---@param parent Block?
---@return Block
function blocks.new(parent) return { parent = parent, lets = {}, yields = NONE, place = parent and parent.place } end

local function append(out, statement)
  statement.place, statement.outs, statement.args = out.place, statement.outs or NONE, statement.args or NONE
  out[#out + 1] = statement
  return statement
end

--- The `let` that has evaluated the node by now, if any.
---@param out Block
---@param node Node
---@return Statement?
function blocks.let_of(out, node)
  repeat
    if out.lets[node] then return out.lets[node] end
    out = out.parent
  until not out
end

--- Evaluates the node here, unless that has been done.
---@param out Block
---@param node Node
---@param name string?
---@return Node
function blocks.let(out, node, name)
  if node.op == "variable" then node.name = node.name or name end
  if not node[1] then return node end
  if node.op == "cast" and node[1].is_risky then blocks.let(out, node[1]) end
  local earlier = blocks.let_of(out, node)
  if earlier then
    earlier.name = earlier.name or name
  elseif name or node.is_risky then
    out.lets[node] = append(out, { kind = "let", args = { node }, name = name })
  end
  return node
end

--- Evaluates here everything risky in a node that comes from elsewhere.
---@param out Block
---@param node Node
---@return Node
function blocks.evaluate(out, node)
  nodes.each(node, function(each) blocks.let(out, each) end, {})
  return node
end

---@param out Block
---@param access Access
---@param index Node
---@param mask Node?
---@param name string?
---@return Node
function blocks.read(out, access, index, mask, name)
  if not access.buffer.is_written then return blocks.let(out, memory.load(access, index, mask), name) end
  local value = nodes.variable(access.type, name)
  append(out, { kind = "read", access = access, args = { memory.index(index), mask }, outs = { value } })
  return value
end

---@param out Block
---@param access Access
---@param index Node
---@param value Node
---@param mask Node?
function blocks.store(out, access, index, value, mask)
  append(out, { kind = "store", access = access, args = { memory.index(index), value, mask } })
end

---@param out Block
---@param name string such as "atomic_add"
---@param access Access
---@param args Node[] the index, then the operands
---@return Node
function blocks.atomic(out, name, access, args)
  args[1] = memory.index(args[1])
  local old = nodes.variable(access.type)
  append(out, { kind = "atomic", name = name, access = access, args = args, outs = { old } })
  return old
end

--- Calls a function that has effects, and returns its result if it has a type.
---@param out Block
---@param name string
---@param args Node[]
---@param t Type?
---@return Node?
function blocks.effect(out, name, args, t)
  return append(out, { kind = "effect", name = name, args = args, outs = { t and nodes.variable(t) } }).outs[1]
end

--- `flags` is 1 for local memory, 2 for global, and 3 for both.
---@param out Block
---@param flags integer
function blocks.barrier(out, flags) blocks.effect(out, "barrier", { make.int(flags) }) end

---@param out Block
---@param buffer Buffer
function blocks.declare(out, buffer) append(out, { kind = "array", buffer = buffer }) end

local function cost_since(mark, node, seen)
  if node.id <= mark or seen[node] or not node[1] then return 0 end
  seen[node] = true
  local is_costly = node.op == "/" or node.op == "%" or node.op == "call" and not CHEAP_CALLS[node.name]
  local cost = is_costly and COSTLY or 1
  for i = 1, #node do
    cost = cost + cost_since(mark, node[i], seen)
  end
  return cost
end

local function is_speculable(block, mark)
  local cost, seen = 0, {}
  for _, s in ipairs(block) do
    if s.kind ~= "let" or s.args[1].is_risky then return false end
  end
  for _, value in ipairs(block.yields) do
    cost = cost + cost_since(mark, value, seen)
  end
  return cost <= MOST_SPECULATED
end

local function fill(out, build, ...)
  local block = blocks.new(out)
  block.yields = build and build(block, ...) or NONE
  return block
end

--- An `if`, or what it comes to. Each function fills a block and returns what that yields.
---@param out Block
---@param condition Node
---@param build_yes fun(block: Block): Node[]?
---@param build_no (fun(block: Block): Node[]?)?
---@param names table<integer, string>? for the results
---@param role string? with one, it stays an `if`
---@return Node[]
function blocks.branch(out, condition, build_yes, build_no, names, role)
  if condition.op == "constant" then
    local build = condition.value == 1 and build_yes or build_no
    return build and build(out) or NONE
  end
  local mark = nodes.latest()
  local yes, no = fill(out, build_yes), fill(out, build_no)
  -- What both sides evaluate may be a result, and so is evaluated before them.
  for _, s in ipairs(#no > 0 and yes or NONE) do
    if s.kind == "let" and s.args[1].is_risky and no.lets[s.args[1]] then blocks.let(out, s.args[1]) end
  end
  local becomes_select = not role and is_speculable(yes, mark) and is_speculable(no, mark)
  local results, outs, from_yes, from_no = {}, {}, {}, {}
  for i, a in ipairs(yes.yields) do
    local b, name = no.yields[i], names and names[i]
    if a == b then
      results[i] = a
    elseif becomes_select or not role and a.type == condition.type and a.value and b.value then
      results[i] = blocks.let(out, make.select(condition, a, b), name)
    else
      results[i] = nodes.variable(a.type, name, a.low and math.min(a.low, b.low), a.low and math.max(a.high, b.high))
      outs[#outs + 1], from_yes[#outs + 1], from_no[#outs + 1] = results[i], a, b
    end
  end
  if becomes_select then return results end
  yes.yields, no.yields = from_yes, from_no
  append(out, { kind = "if", args = { condition }, outs = outs, body = yes, orelse = no, role = role })
  return results
end

---@class LoopHead
---@field inits Node[]?
---@field names table<integer, string>? of the carried variables
---@field role string?
---@field from Node? of a `for`
---@field to Node?
---@field name string? of its counter
---@field test (fun(carried: Node[]): Node)? of a `while`

local function begin_loop(kind, head)
  local loop = { kind = kind, inits = head.inits or NONE, carried = {}, outs = {}, role = head.role }
  for i, init in ipairs(loop.inits) do
    loop.carried[i] = nodes.variable(init.type, head.names and head.names[i])
  end
  return loop
end

--- Whether the loop's carried variable at that position keeps its first value.
---@param loop Statement
---@param i integer
---@return boolean
function blocks.is_unchanged(loop, i)
  local next_value = loop.body.yields[i]
  return next_value == loop.carried[i] or next_value == loop.inits[i]
end

local function end_loop(out, loop)
  local results = {}
  for i, variable in ipairs(loop.carried) do
    loop.outs[i] = nodes.variable(variable.type, variable.name)
    results[i] = blocks.is_unchanged(loop, i) and loop.inits[i] or loop.outs[i]
  end
  append(out, loop)
  return results
end

--- A `for`, or what it comes to. Returns the last values of what it carries.
---@param out Block
---@param head LoopHead
---@param build fun(body: Block, counter: Node, carried: Node[]): Node[]?
---@return Node[]
function blocks.count(out, head, build)
  local from, to = head.from, head.to
  if from.low >= to.high then return head.inits or NONE end
  if nodes.known(from) and nodes.known(to) == from.low + 1 then return build(out, from, head.inits or NONE) or NONE end
  local loop = begin_loop("for", head)
  loop.args, loop.counter = { from, to }, nodes.variable(from.type, head.name, from.low, to.high - 1)
  loop.body = fill(out, build, loop.counter, loop.carried)
  return end_loop(out, loop)
end

--- A `while`. Returns the last values of what it carries.
---@param out Block
---@param head LoopHead
---@param build fun(body: Block, carried: Node[]): Node[]?
---@return Node[]
function blocks.repeat_while(out, head, build)
  local loop = begin_loop("while", head)
  loop.test = head.test(loop.carried)
  if loop.test.value == 0 then return loop.inits end
  loop.body = fill(out, build, loop.carried)
  return end_loop(out, loop)
end

--- How many steps a `for` with these bounds takes.
---@param from Node
---@param to Node
---@return Node
function blocks.steps(from, to) return make.subtract(make.greatest(to, from), from) end

return blocks
