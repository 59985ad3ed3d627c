-- The source of one variant: a banner, its #defines, and the expanded text.
local constructors = require "constructors"
local errors = require "errors"
local text = require "text"
local values = require "values"

local source = {}

--- The loaded template, its globals and the device. api.lua sets the last two before any of the template runs.
source.context = {}

-- What source may know of the shape. With `specialize`, that is the choices and what is stated
-- there; without, every key.
local function visible_facts(template, code, p, problem, device)
  local visible = {}
  for _, key in ipairs(template.keys) do
    local listed = type(code.specialize) == "table" and values.index_of(code.specialize, key.name)
    if key.values or listed or not code.specialize then visible[key.name] = problem.s[key.name] end
  end
  for _, name in ipairs(template.facts) do visible[name] = problem.s[name] end
  if type(code.specialize) == "function" then
    local facts = code.specialize(p, problem.view, device)
    if type(facts) ~= "table" then errors.fail_at(errors.place_of(code.specialize), "expected a table of facts") end
    for name, value in next, facts do visible[name] = value end
  end
  return visible
end

-- A view of those facts, and a table that gains the ones that are read.
local function watched(visible, problem)
  local used = {}
  local view = values.strict(visible, "shape key", function(key)
    if visible[key] == nil and problem.s[key] ~= nil then
      errors.fail("the source reads s.%s, which `specialize` does not state; pass it as an argument or state it", key)
    end
    used[key] = visible[key]
  end)
  return view, used
end

local function evaluate(field, scope)
  if type(field) == "function" then return field(scope.p, scope.s, scope.device) end
  return field
end

local function expand_body(code, scope)
  local out = text.output()
  for i, piece in ipairs(code.source) do
    local value, where = evaluate(piece, scope), type(piece) == "function" and errors.place_of(piece) or code.where
    if type(value) ~= "string" and constructors.kind_of(value) ~= "text" then
      errors.fail_at(where, "`source` must give a string or a file, but gives %s", values.show(value))
    end
    if i > 1 then text.expand("", scope, out) end
    text.expand(value, scope, out, where)
  end
  return out
end

local function macro_texts(code, scope)
  local macros, texts = evaluate(code.defines, scope), {}
  if macros == true then macros = scope.p end
  if macros and type(macros) ~= "table" then errors.fail_at(code.where, "`defines` must give a table") end
  for name, value in pairs(macros or {}) do
    if type(name) ~= "string" or not string.find(name, "^[%a_][%w_]*$") then
      errors.fail_at(code.where, "%s cannot be the name of a macro", values.show(name))
    end
    texts[name] = text.format(value, "the macro " .. name)
  end
  return texts
end

-- A macro that `users` never mentions is left out, so that variants that differ only in it share
-- a program. Token pasting can build a name that is not spelt anywhere.
local function define_lines(macros, users, keeps_all)
  local lines = {}
  keeps_all = keeps_all or string.find(users, "##", 1, true)
  for _, value in next, macros do users = users .. "\n" .. value end
  for name, value in values.sorted_pairs(macros) do
    if keeps_all or string.find(users, "%f[%w_]" .. name .. "%f[^%w_]") then
      lines[#lines + 1] = "#define " .. name .. " " .. value
    end
  end
  return lines
end

-- Clang's hints about caches are not OpenCL C, and Mesa's rusticl ends the process that builds them.
local PORTABLE_HINTS = {
  { "__builtin_prefetch", "(...) ((void)0)" },
  { "__builtin_nontemporal_store", "(value, to) (*(to) = (value))" },
}

local function add_preamble(head, content, device)
  if string.find(content, "%f[%w_]double") and not string.find(content, "cl_khr_fp64", 1, true) then
    head[#head + 1] = device.has_f64 and "#pragma OPENCL EXTENSION cl_khr_fp64 : enable" or nil
  end
  for _, hint in ipairs(device.has_clang_builtins and {} or PORTABLE_HINTS) do
    if string.find(content, hint[1], 1, true) then head[#head + 1] = "#define " .. hint[1] .. hint[2] end
  end
end

-- A plain file's own value for a macro gives way, unless the file means to redefine it as it goes.
local function drop_overridden(body, macros, content)
  for _, macro in ipairs(macros) do
    local name = string.match(macro, "^#define (%S+)")
    local is_redefined = string.find(content, "#%s*undef%s+" .. name .. "%f[^%w_]")
    for i, line in ipairs(is_redefined and {} or body.lines) do
      local rest = string.match(line, "^%s*#%s*define%s+" .. name .. "(%s.*)$")
      if rest and not string.find(rest, "\\%s*$") and not string.find(string.gsub(rest, "/%*.-%*/", ""), "/%*") then
        body.lines[i] = ""
      end
    end
  end
end

local function assignments(names, t)
  local parts = {}
  for _, name in ipairs(names) do
    if t[name] ~= nil then parts[#parts + 1] = name .. "=" .. string.gsub(values.show(t[name]), "['%c\\]", "") end
  end
  return table.concat(parts, " ")
end

local function banner(template, code, p, used)
  local what = code == template.reference and "the reference" or "a variant"
  local lines = { "// " .. template.name .. ": " .. what .. " generated by kwhet" }
  local chosen = {}
  for name, value in pairs(p) do chosen[name] = value end
  local known = {}
  for name, value in next, used do
    local is_usual = values.index_of(template.facts, name) and value == (name == "dense")
    if not is_usual then known[name] = value end
  end
  local config, facts = assignments(values.names(template.params), chosen), assignments(values.keys(known), known)
  if config ~= "" then lines[#lines + 1] = "// Parameters: " .. config end
  if facts ~= "" then lines[#lines + 1] = "// Built for: " .. facts end
  return lines
end

-- Joins the parts without trailing blanks or runs of empty lines. The second result has #line
-- directives, which make a compiler cite the template.
local function join(head, body)
  local plain, located, expected = head, table.move(head, 1, #head, 1, {}), nil
  for i, line in ipairs(body.lines) do
    line = string.match(line, "^.*%S") or ""
    if line ~= "" or plain[#plain] ~= "" then
      local path, number = string.match(body.places[i], "^(.*):(%d+)$")
      if body.places[i] ~= expected and string.sub(plain[#plain], -1) ~= "\\" then
        located[#located + 1] = string.format('#line %d "%s"', number, string.gsub(path, '[%c"\\]', "_"))
      end
      plain[#plain + 1], located[#located + 1], expected = line, line, path .. ":" .. number + 1
    end
  end
  if plain[#plain] == "" then plain[#plain] = nil end
  return table.concat(plain, "\n") .. "\n", table.concat(located, "\n") .. "\n"
end

-- Without `used`, there is no banner.
local function write(context, code, p, s, used)
  local scope = setmetatable({ p = p, s = s, device = context.device }, { __index = context.globals })
  text.reset()
  local body = expand_body(code, scope)
  local content = table.concat(body.lines, "\n")
  local defines, options = macro_texts(code, scope), evaluate(code.options, scope) or ""
  if type(options) ~= "string" then errors.fail_at(code.where, "`options` must give a string") end
  local reads_disk, is_incomplete
  if not body.is_verbatim and string.find(content, "include", 1, true) then
    local whole = text.output()
    local function add(line, place) text.add_line(whole, line, place) end
    reads_disk, is_incomplete = require("includes").inline(body, options, defines, add)
    body, content = whole, table.concat(whole.lines, "\n")
  end
  local option_values = string.gsub(" " .. options, "%s[^%s=]*=?", " ")
  local macros = define_lines(defines, content .. option_values, is_incomplete)
  drop_overridden(body, macros, content)
  local head = used and banner(context.template, code, p, used) or {}
  add_preamble(head, content .. table.concat(macros), context.device)
  table.move(macros, 1, #macros, #head + 1, head)
  head[#head + 1] = ""
  local plain, located = join(head, body)
  return { text = plain, located = located, options = options, is_passing = reads_disk or body.is_verbatim }
end

--- A source that belongs to no variant.
---@param context { globals: table, device: table }
---@param code Code
---@param p table
---@param s table
---@return Source
function source.expand(context, code, p, s) return write(context, code, p, s) end

-- The latest sources. One serves every shape that offers the same facts and agrees on those it read,
-- which is what makes a plan for a new size quick.
local KEPT = 16
local kept, newest = {}, 0

local function serves(entry, visible)
  for name in next, visible do
    if entry.visible[name] == nil then return false end
  end
  for name, value in next, entry.visible do
    local now, was_read = visible[name], entry.used[name] ~= nil
    if now == nil or was_read and (now ~= value or math.type(now) ~= math.type(value)) then return false end
  end
  return true
end

local function keep(code, config, visible, used, result)
  result.reads_unaligned = used.unaligned ~= nil
  if result.is_passing then return end
  for name, value in next, used do
    local is_word = type(name) == "string" and string.find(name, "^[%w_]+$")
    if not is_word or type(value) == "table" or type(value) == "function" then return end
  end
  result.reads = table.concat(values.keys(used), " ")
  local at = newest % KEPT + 1
  kept[at] = { code = code, config = config, visible = visible, used = used, source = result }
  newest = at
end

---@class Source
---@field text string
---@field located string
---@field options string
---@field is_passing boolean? it comes from more than the template's own files, and so is never kept
---@field reads_unaligned boolean?
---@field reads string? the facts that it was made from, if it can serve other shapes

---@param context { template: table, globals: table, device: table }
---@param code Code
---@param p table a view
---@param problem table
---@param config string `p` as JSON
---@param earlier Source? what this very call gave in another process, which saves the writing
---@return Source
function source.generate(context, code, p, problem, config, earlier)
  local visible = visible_facts(context.template, code, p, problem, context.device)
  for _, entry in ipairs(kept) do
    if entry.config == config and entry.code == code and serves(entry, visible) then return entry.source end
  end
  local s, used = watched(visible, problem)
  for name in string.gmatch(earlier and earlier.reads or "", "%S+") do used[name] = visible[name] end
  local result = earlier or write(context, code, p, s, used)
  keep(code, config, visible, used, result)
  return result
end

return source
