-- Kernels as a source: what must be defined first, and then each with its head and its local memory.
local expression = require "kwhet.rewriter.print.expression"
local lists = require "kwhet.rewriter.tree.lists"
local names = require "kwhet.rewriter.print.names"
local print_body = require "kwhet.rewriter.print.body"
local types = require "kwhet.rewriter.tree.types"
local walk = require "kwhet.rewriter.tree.walk"

---@class Printer
---@field device table
---@field named table<Node, string> the nodes that have a variable in scope
---@field defined table<string, boolean> the names at the top of the source
---@field fresh fun(wanted: string): string
local Printer = { text = expression.text, term = expression.term }
Printer.__index = Printer

--- Puts a definition at the top of the source, once.
---@param name string
---@param text string
function Printer:define(name, text)
  if not self.defined[name] then self.definitions[#self.definitions + 1] = text end
  self.defined[name] = true
end

--- The name of a buffer, which is declared if it has not been.
---@param buffer Buffer
---@return string
function Printer:buffer(buffer)
  if self.buffers[buffer] then return self.buffers[buffer] end
  local name = self.fresh(buffer.name)
  local declaration = ("%s %s %s[%d]"):format(buffer.space, buffer.element.name, name, buffer.count)
  if buffer.values then
    local values = lists.map(buffer.values, function(value) return (self:text(value)) end)
    self.locals[#self.locals + 1] = "  " .. declaration .. " = {" .. table.concat(values, ", ") .. "};"
  else
    self.locals[#self.locals + 1] = "  " .. declaration .. " __attribute__((aligned(16)));"
  end
  self.buffers[buffer] = name
  return name
end

--- The name of such a sampler.
---@param sampling Sampling
---@return string
function Printer:sampler(sampling)
  local name = "sampler_" .. (sampling.normalized and "normalized_" or "") .. sampling.address .. "_" .. sampling.filter
  self:define(
    name,
    ("constant sampler_t %s = CLK_NORMALIZED_COORDS_%s | CLK_ADDRESS_%s | CLK_FILTER_%s;"):format(
      name,
      tostring(sampling.normalized):upper(),
      sampling.address:upper(),
      sampling.filter:upper()
    )
  )
  return name
end

--- The name of a function that does what `any` or `all` does to a mask. PoCL 3.1 tests its own lane by lane.
---@param which "any"|"all"
---@param t Type
---@return string
function Printer:lane_test(which, t)
  local name, op = which .. "_of_" .. t.name, which == "any" and " | " or " & "
  local word = t.lanes == 16 and "ulong2" or types.mask({ scalar = { size = t.lanes }, lanes = 1 }).unsigned.name
  local value = t.lanes == 16 and "(bytes.s0" .. op .. "bytes.s1)" or "bytes"
  self:define(
    name,
    ("bool %s(%s mask) {\n  const %s bytes = as_%s(convert_char%d(mask));\n  return %s;\n}"):format(
      name,
      t.name,
      word,
      word,
      t.lanes,
      which == "any" and value .. " != 0" or value .. " == (" .. word:gsub("2", "") .. ")-1"
    )
  )
  return name
end

--- The name of a function that does what `abs` does to a signed vector. PoCL 3.1's own is much slower.
---@param t Type
---@param unsigned Type
---@return string
function Printer:magnitude(t, unsigned)
  local name = "abs_of_" .. t.name
  local text = "%s %s(%s x) {\n  const %s bits = as_%s(x);\n  return x < (%s)(0) ? -bits : bits;\n}"
  self:define(name, text:format(unsigned.name, name, t.name, unsigned.name, unsigned.name, t.name))
  return name
end

local function declarator(p, t, name)
  if t.kind == "array" then return declarator(p, t.of, name .. "[" .. t.count .. "]") end
  if t.kind == "struct" and not p.defined["struct " .. t.name] then
    local fields = lists.map(
      t.fields,
      function(field) return "  " .. declarator(p, field.type, field.name) .. ";\n" end
    )
    p:define("struct " .. t.name, "struct " .. t.name .. " {\n" .. table.concat(fields) .. "};")
  end
  if t.kind == "image" then return t.access .. " " .. t.name .. " " .. name end
  return (t.kind == "struct" and "struct " or "") .. (t.kind == "sampler" and "sampler_t" or t.name) .. " " .. name
end

-- No array that is written overlaps another: a call is refused otherwise.
local function parameter(p, param)
  local buffer = param.buffer
  if not buffer then return declarator(p, param.type, param.name) end
  local name = (buffer.space == "local" and "*" or "*restrict ") .. param.name
  local qualifier = buffer.is_volatile and " volatile "
    or (buffer.is_written or buffer.space == "constant") and " "
    or " const "
  return buffer.space
    .. qualifier
    .. declarator(p, buffer.element, buffer.element.kind == "array" and "(" .. name .. ")" or name)
end

local function print_kernel(p, kernel)
  p.taken, p.buffers, p.locals = { [kernel.name] = true }, {}, {}
  for _, param in ipairs(kernel.params) do
    p.taken[param.name], p.buffers[param.buffer or param] = true, param.name
  end
  walk.nodes(kernel.body, function(node) p.taken[node.op == "call" and node.name or ""] = true end)
  p.fresh = names.source(p.taken)
  local params, body =
    lists.map(kernel.params, function(param) return parameter(p, param) end), print_body(p, kernel.body)
  local group = kernel.group and not p.device.is_cpu and lists.count(3, function(i) return kernel.group[i + 1] or 1 end)
  local head = lists.join(
    lists.map(kernel.comments or {}, function(text) return "// " .. text end),
    { group and "__attribute__((reqd_work_group_size(" .. table.concat(group, ", ") .. ")))" or nil },
    { "kernel void " .. kernel.name .. "(" .. table.concat(params, #params > 3 and ",\n    " or ", ") .. ") {" }
  )
  return table.concat(lists.join(head, p.locals, body), "\n") .. "\n}"
end

---@param kernels Kernel[]
---@param device table
---@param preamble string[] lines that come first
---@return string
return function(kernels, device, preamble)
  local p = setmetatable({ device = device, defined = {}, definitions = {} }, Printer)
  local texts = lists.map(kernels, function(kernel) return print_kernel(p, kernel) end)
  return table.concat(lists.join({ preamble[1] and table.concat(preamble, "\n") }, p.definitions, texts), "\n\n")
    .. "\n"
end
