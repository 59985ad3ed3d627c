-- A kernel's statements as text. A node gets a variable if it is used twice, if the user named it, or if printing it
-- where it is used would move a load past a statement.
local access = require "kwhet.rewriter.print.access"
local expression = require "kwhet.rewriter.print.expression"
local nodes = require "kwhet.rewriter.tree.nodes"

local NONE = {}
local FENCES = { "CLK_LOCAL_MEM_FENCE", "CLK_GLOBAL_MEM_FENCE", "CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE" }
local COMPOUND = { ["+"] = true, ["-"] = true, ["*"] = true }

-- These are printed wherever they are used, since a variable would change their meaning or only hinder the reader.
local function stays_inline(node)
  return nodes.may_fuse(node)
    or expression.is_splat(node)
    or node.op == "part"
    or node.op == "+" and node[2].op == "constant" and node.type.is_integer
end

-- Counts the uses of each node. A run is a number for the statements between two that are no `let`.
local function count_uses(p, body)
  local uses, first_run, run = {}, {}, 0
  local function use(node, times)
    local before = uses[node] or 0
    uses[node], first_run[node] = before + times, first_run[node] or run
    if before == 0 and node.op == "variable" and node.is_of_item then p.ids[#p.ids + 1] = node end
    local is_repeated = node.op == "load" and not node[2] and access.goes_by_lanes(node.access)
    local more = before == 0 and (is_repeated and 2 or 1) or 0
    if before < 2 and uses[node] >= 2 and stays_inline(node) then more = more + 1 end
    for i = 1, more > 0 and #node or 0 do
      use(node[i], more)
    end
  end
  local function use_all(list, times)
    for i = 1, #list do
      use(list[i], times)
    end
  end
  local function visit(block)
    run = run + 1
    for _, s in ipairs(block) do
      p.run_of[s] = run
      if s.kind ~= "let" then
        use_all(s.args, (s.access and access.goes_by_lanes(s.access) or s.kind == "for") and 2 or 1)
        use_all(s.inits or NONE, 1)
        run = run + 1
        if s.test then use(s.test, 1) end
        for _, inner in ipairs { s.body, s.orelse } do
          visit(inner)
        end
      end
    end
    use_all(block.yields, 1)
    for _, value in ipairs(block.yields) do
      p.is_yielded[value] = true
    end
    run = run + 1
  end
  visit(body)
  p.uses, p.first_run = uses, first_run
end

local function line(p, text) p.lines[#p.lines + 1] = p.indent .. text end

local function name_node(p, node, name)
  p.named[node], p.scope[#p.scope + 1] = name, node
  return name
end

local function name_for(node)
  if node.op == "load" then return node.access.buffer.name end
  return node.type.name == "bool" and "holds" or node.low and "at" or "value"
end

local prepare

local function materialise(p, node, wanted)
  for i = 1, #node do
    prepare(p, node[i])
  end
  local text = expression.text(p, node)
  line(
    p,
    "const " .. node.type.name .. " " .. name_node(p, node, p.fresh(wanted or name_for(node))) .. " = " .. text .. ";"
  )
end

-- Gives variables to those in the node that need one.
function prepare(p, node)
  if p.named[node] or not node[1] then return end
  if node.op == "keep" or (p.uses[node] or 0) > 1 and not stays_inline(node) then return materialise(p, node) end
  for i = 1, #node do
    prepare(p, node[i])
  end
end

-- A `keep` that is assigned or stored is rounded by that.
local function prepare_whole(p, node)
  prepare(p, node.op == "keep" and p.uses[node] == 1 and not p.named[node] and node[1] or node)
end

local function texts(p, list)
  local result = {}
  for i = 1, #list do
    prepare_whole(p, list[i])
  end
  for i = 1, #list do
    result[i] = expression.text(p, list[i])
  end
  return result
end

local function assignment(p, target, value)
  local node = value.op == "keep" and not p.named[value] and value[1] or value
  if
    not p.named[node]
    and COMPOUND[node.op]
    and p.named[node[1]] == target
    and node.type.scalar.size >= 4
    and not (node[2].value and node[2].value < 0)
  then
    return target .. " " .. node.op .. "= " .. expression.text(p, node[2]) .. ";"
  end
  local text = expression.text(p, value)
  return text ~= target and target .. " = " .. text .. ";" or nil
end

-- Assigns all at once: a variable that a later value reads gets its own by way of a copy.
local function assign_all(p, targets, values)
  local lines, copies = {}, {}
  for i = 1, #values do
    prepare_whole(p, values[i])
  end
  p.last_reader = {}
  for i = 1, #values do
    p.reader = i
    lines[i] = assignment(p, targets[i], values[i]) or false
  end
  local last_reader = p.last_reader
  p.last_reader = {}
  for i, text in ipairs(lines) do
    if text and (last_reader[targets[i]] or 0) > i then
      local copy = p.fresh("next_" .. targets[i])
      text = "const " .. values[i].type.name .. " " .. copy .. " = " .. expression.text(p, values[i]) .. ";"
      copies[#copies + 1] = targets[i] .. " = " .. copy .. ";"
    end
    if text then line(p, text) end
  end
  for _, text in ipairs(copies) do
    line(p, text)
  end
end

local PRINT = {}

local function print_block(p, block, targets)
  local indent, depth, loop_names = p.indent, #p.scope, p.is_assignable
  p.indent, p.is_assignable = indent .. "  ", {}
  for _, name in ipairs(targets) do
    p.is_assignable[name] = block.is_loop_body
  end
  for _, s in ipairs(block) do
    PRINT[s.kind](p, s)
  end
  assign_all(p, targets, block.yields)
  for i = #p.scope, depth + 1, -1 do
    p.named[p.scope[i]], p.scope[i] = nil, nil
  end
  p.indent, p.is_assignable = indent, loop_names
end

function PRINT.let(p, s)
  local node = s.args[1]
  local uses = p.uses[node]
  if not uses or p.named[node] or nodes.may_fuse(node) or expression.is_splat(node) then return end
  local is_used_next = uses == 1 and p.first_run[node] == p.run_of[s]
  if not is_used_next or s.name and not p.is_yielded[node] then materialise(p, node, s.name) end
end

local function define(p, variable, text, wanted)
  local name = name_node(p, variable, p.fresh(variable.name or wanted))
  line(p, "const " .. variable.type.name .. " " .. name .. " = " .. text .. ";")
end

function PRINT.read(p, s)
  texts(p, s.args)
  define(p, s.outs[1], access.load(p, s.access, s.args[1], s.args[2]), s.access.buffer.name)
end

function PRINT.store(p, s)
  for _, node in ipairs(s.args) do
    prepare_whole(p, node)
    if access.goes_by_lanes(s.access) and not s.args[3] and not p.named[node] and node.type.lanes > 1 then
      materialise(p, node)
    end
  end
  line(p, access.store(p, s.access, table.unpack(s.args)) .. ";")
end

local function call(p, s, args)
  local text = s.name .. "(" .. table.concat(args, ", ") .. ")"
  if s.outs[1] and p.uses[s.outs[1]] then
    define(p, s.outs[1], text, "result")
  else
    line(p, text .. ";")
  end
end

function PRINT.atomic(p, s)
  local args = texts(p, s.args)
  args[1] = access.address(p, s.access, s.args[1])
  call(p, s, args)
end

function PRINT.effect(p, s)
  local takes_fences = s.name:find("barrier$") or s.name:find("fence$")
  call(
    p,
    s,
    takes_fences and #s.args == 1 and FENCES[s.args[1].value] and { FENCES[s.args[1].value] } or texts(p, s.args)
  )
end

function PRINT.array(p, s)
  p.buffers[s.buffer] = p.fresh(s.buffer.name)
  line(
    p,
    ("%s %s[%d] __attribute__((aligned(16)));"):format(s.buffer.element.name, p.buffers[s.buffer], s.buffer.count)
  )
end

PRINT["if"] = function(p, s)
  local condition, targets, is_preset = texts(p, s.args)[1], {}, #s.orelse == 0
  for _, value in ipairs(s.orelse.yields) do
    is_preset = is_preset and (p.named[value] or not value[1])
  end
  for i, out in ipairs(s.outs) do
    local first = is_preset and " = " .. expression.text(p, s.orelse.yields[i]) or ""
    targets[i] = p.fresh(out.name or "value")
    line(p, out.type.name .. " " .. targets[i] .. first .. ";")
  end
  line(p, "if (" .. condition .. ") {")
  print_block(p, s.body, targets)
  if not is_preset then
    line(p, "} else {")
    print_block(p, s.orelse, targets)
  end
  line(p, "}")
  for i, out in ipairs(s.outs) do
    name_node(p, out, targets[i])
  end
end

-- A loop goes on in the variable of the one before or around it, if nothing else reads that.
local function print_loop(p, s, head)
  local inits, targets = texts(p, s.inits), {}
  for i, variable in ipairs(s.carried) do
    local goes_on = s.inits[i].op == "variable" and p.uses[s.inits[i]] == 1 and p.is_assignable[inits[i]]
    targets[i] = goes_on and inits[i] or p.fresh(variable.name or "value")
    if not goes_on then line(p, variable.type.name .. " " .. targets[i] .. " = " .. inits[i] .. ";") end
    name_node(p, variable, targets[i])
  end
  if s.role == "unrolled" then line(p, "#pragma unroll " .. math.min(16, nodes.known(s.args[2]))) end
  if s.role == "rare" or s.role == "remainder" then line(p, "#pragma unroll 1") end
  line(p, head() .. " {")
  s.body.is_loop_body = true
  print_block(p, s.body, targets)
  line(p, "}")
  for i, out in ipairs(s.outs) do
    p.is_assignable[name_node(p, out, targets[i])] = true
  end
end

PRINT["for"] = function(p, s)
  local bounds = texts(p, s.args)
  print_loop(p, s, function()
    local name = name_node(p, s.counter, p.fresh(s.counter.name or "i"))
    return ("for (%s %s = %s; %s < %s; %s++)"):format(s.counter.type.name, name, bounds[1], name, bounds[2], name)
  end)
end

PRINT["while"] = function(p, s)
  print_loop(p, s, function() return "while (" .. expression.text(p, s.test) .. ")" end)
end

--- The lines of a body.
---@param p Printer
---@param body Block
---@return string[]
return function(p, body)
  p.lines, p.indent, p.scope, p.named, p.last_reader = {}, "", {}, {}, {}
  p.run_of, p.is_yielded, p.is_assignable, p.ids = {}, {}, {}, {}
  count_uses(p, body)
  for _, id in ipairs(p.ids) do
    local query = id.text:sub(#"(int)" + 1)
    p.named[id] = p.fresh(id.name or query:gsub("^get_", ""):gsub("%((%d)%)", "_%1"))
    line(p, "  const int " .. p.named[id] .. " = " .. query .. ";")
  end
  print_block(p, body, NONE)
  return p.lines
end
