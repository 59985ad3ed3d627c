-- Makes a source take arrays that start anywhere in their buffers. Each kernel gains a parameter
-- after its own for each pointer to global or constant memory, and first moves that pointer on by
-- so many bytes.
local errors = require "errors"

local offsets = {}

local function blank(text) return (string.gsub(text, "[^\n]", " ")) end

-- The text with spaces in place of its comments, strings and #line directives.
local function code_only(text)
  local pieces, done, at = {}, 0, 1
  while true do
    local from = string.find(text, '["/#]', at)
    if not from then break end
    local after = string.match(text, "^//[^\n]*()", from) or string.match(text, "^/%*.-%*/()", from)
      or string.match(text, '^"[^"\n]*"()', from) or string.match(text, "^#line[^\n]*()", from)
    if after then
      pieces[#pieces + 1] = string.sub(text, done + 1, from - 1) .. blank(string.sub(text, from, after - 1))
      done = after - 1
    end
    at = after or from + 1
  end
  return table.concat(pieces) .. string.sub(text, done + 1)
end

local function past_attributes(code, at)
  while true do
    local after = string.match(code, "^%s*__attribute__%s*%b()()", at)
    if not after then return at end
    at = after
  end
end

-- From just after the word `kernel`: the positions of the two brackets, and of what follows them.
local function find_head(code, at)
  repeat
    at = string.match(code, "^%s*[%a_][%w_]*()", past_attributes(code, at))
    if not at then return end
  until string.find(code, "^%s*%(", at)
  local open, after = string.match(code, "^%s*()%b()()", at)
  if open then return open, after - 1, string.match(code, "^%s*()", past_attributes(code, after)) end
end

-- The parameters that point to global or constant memory. `fixed` is where a pointer is itself const.
local function pointers_in(code, open, close)
  local list = {}
  local parameters = string.gsub(string.sub(code, open + 1, close - 1), "%b()", blank)
  for start, parameter in string.gmatch(parameters, "()([^,]+)") do
    local pointee, star, rest = string.match(parameter, "^(.*)%*()(.*)$")
    if pointee and not string.find(pointee, "%f[%w_]_*local%f[^%w_]") then
      local const = string.find(rest, "%f[%w_]const%f[^%w_]")
      list[#list + 1] = {
        name = string.match(string.gsub(rest, "__attribute__", ""), "([%a_][%w_]*)%s*$"),
        type = string.gsub(string.match(pointee, "^%s*(.-)%s*$"), "%s+", " ") .. " *",
        space = string.find(pointee, "%f[%w_]_*constant%f[^%w_]") and "constant" or "global",
        fixed = const and open + start + star + const - 2,
      }
    end
  end
  return list
end

-- Each edit replaces `length` characters at `at`. They come in order.
local function add_edits(edits, code, at, line_break, where)
  local open, close, body = find_head(code, at)
  local follows = open and string.sub(code, body, body)
  if follows ~= "{" and follows ~= ";" or string.find(string.sub(code, open, close), "[#%[\\]") then
    errors.fail_at(where, "with `offsets`, each kernel's name and parameters must be written out, without #if or []")
  end
  local parameters, statements = {}, {}
  for i, pointer in ipairs(pointers_in(code, open, close)) do
    local name = pointer.name or tostring(i)
    edits[#edits + 1] = pointer.fixed and { at = pointer.fixed, length = #"const", text = "" } or nil
    parameters[i] = string.format(",%s  ulong kwhet_offset_%s", line_break, name)
    statements[i] = string.format("%s%s = (%s)((%s char *)%s + kwhet_offset_%s);", line_break, name, pointer.type,
      pointer.space, name, name)
  end
  edits[#edits + 1] = { at = close, length = 0, text = table.concat(parameters) }
  edits[#edits + 1] = follows == "{" and { at = body + 1, length = 0, text = table.concat(statements) } or nil
end

local function shift(text, line_break, where)
  local code, edits, pieces, done, at = code_only(text), {}, {}, 0, 1
  while true do
    local from, to = string.find(code, "kernel", at, true)
    if not from then break end
    local before = string.match(string.sub(code, math.max(from - 3, 1), from - 1), "[%w_]*$")
    if (before == "" or before == "__") and not string.find(code, "^[%w_]", to + 1) then
      add_edits(edits, code, to + 1, line_break, where)
    end
    at = to + 1
  end
  for i, edit in ipairs(edits) do
    pieces[i], done = string.sub(text, done + 1, edit.at - 1) .. edit.text, edit.at - 1 + edit.length
  end
  return table.concat(pieces) .. string.sub(text, done + 1)
end

--- The source that is built in place of `own`. Its located text keeps its lines.
---@param own Source
---@param where string for an error
---@return Source
function offsets.source(own, where)
  if not own.shifted then
    local text = shift(own.text, "\n  ", where)
    local located = own.located == own.text and text or shift(own.located, " ", where)
    own.shifted = { text = text, located = located, options = own.options }
  end
  return own.shifted
end

local NO_OFFSET = { kind = "value", bytes = string.pack("=I8", 0) }

--- Adds to each launch the arguments that its kernel has gained.
---@param launches table[]
---@param args table[] the problem's
function offsets.bind(launches, args)
  for _, launch in ipairs(launches) do
    local bindings = launch.bindings
    launch.own_bindings = #bindings
    for i = 1, #bindings do
      local a = bindings[i].kind == "argument" and args[bindings[i].index + 1]
      if a and a.role ~= "scalar" and not a.image then
        bindings[#bindings + 1] = { kind = "offset", index = bindings[i].index }
      elseif bindings[i].kind == "scratch" then
        bindings[#bindings + 1] = NO_OFFSET
      end
    end
  end
end

return offsets
