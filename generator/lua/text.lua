-- Expands kernel text. A line that starts with $ is Lua, and ${...} inserts a value.
--
-- A text becomes a Lua chunk with the same line numbers as the file that holds it, so Lua's own
-- errors cite the right line. The output keeps the origin of each of its lines too.
local constructors = require "constructors"
local errors = require "errors"
local files = require "files"
local values = require "values"

local text = {}

local MOST_BYTES = 4 << 20

---@class Output
---@field lines string[]
---@field places string[] "file:line" for each line
---@field bytes integer

--- The one way in which a value becomes source text.
---@param value any
---@param expression string for the error message
---@return string
function text.format(value, expression)
  if type(value) == "string" then return value end
  if type(value) == "boolean" then return value and "1" or "0" end
  if type(value) == "number" and value - value == 0 then return values.number_text(value) end
  errors.fail("%s is %s, which cannot go into source", expression, values.show(value))
end

-- The position of the brace that closes the expression starting at `at`.
local function closing_brace(line, at)
  local depth, quote = 1, nil
  while at <= #line do
    local c = string.sub(line, at, at)
    if quote then
      at, quote = c == "\\" and at + 1 or at, c ~= quote and quote or nil
    elseif c == '"' or c == "'" then
      quote = c
    elseif c == "{" or c == "}" then
      depth = depth + (c == "{" and 1 or -1)
      if depth == 0 then return at end
    end
    at = at + 1
  end
end

local function translate_line(line, place)
  local parts, at = {}, 1
  while true do
    local from = string.find(line, "${", at, true)
    if not from then break end
    if from > at and string.sub(line, from - 1, from - 1) == "$" then
      parts[#parts + 1] = string.format("%q", string.sub(line, at, from - 1) .. "{")
      at = from + 2
    else
      local to = closing_brace(line, from + 2) or errors.fail_at(place, "${ is not closed on its line")
      local expression = string.sub(line, from + 2, to - 1)
      parts[#parts + 1] =
        string.format("%q,_format((%s),%q)", string.sub(line, at, from - 1), expression, "${" .. expression .. "}")
      at = to + 1
    end
  end
  parts[#parts + 1] = string.format("%q", string.sub(line, at))
  return string.format("_emit(%q,{%s});", place, table.concat(parts, ","))
end

local function translate(source)
  local code, number, in_comment = {}, source.line, false
  for line in string.gmatch(string.gsub(source.content, "\n[ \t]*$", "") .. "\n", "([^\n]*)\n") do
    local place = source.path .. ":" .. (source.computed and source.line or number)
    local indent, rest = string.match(line, "^([ \t]*)%$(.*)$")
    local included = source.includes and string.match(line, '^%s*#%s*include%s*"([^"]+)"')
    if included and source.includes[included] and not in_comment then
      code[#code + 1] = string.format("_include(%q,%q);", included, place)
    elseif source.is_plain then
      code[#code + 1] = string.format("_emit(%q,{%q});", place, line)
    elseif not rest or string.find(rest, "^%$?{") then
      code[#code + 1] = translate_line(line, place)
    elseif string.sub(rest, 1, 1) == "$" then
      code[#code + 1] = translate_line(indent .. rest, place)
    else
      code[#code + 1] = rest
    end
    number = number + 1
    if source.includes and next(source.includes) and (source.is_plain or not rest) then
      in_comment = require("includes").ends_in_comment(line, in_comment)
    end
  end
  local head = "local _ENV, _emit, _format, _include = ...;" .. string.rep("\n", source.line - 1)
  return files.compile(head .. table.concat(code, "\n"), source.path, {})
end

---@param out Output
---@param line string
---@param place string
function text.add_line(out, line, place)
  out.bytes = out.bytes + #line + 1
  if out.bytes > MOST_BYTES then errors.fail("the source is larger than %d MiB", MOST_BYTES >> 20) end
  local count = #out.lines + 1
  out.lines[count], out.places[count] = line, place
end
local add_line = text.add_line

-- The origins of the lines of each string that `render` has returned for the current source.
local rendered, NO_PLACES = {}, {}

-- Later lines of an inserted value get the indentation of the line that they are inserted into.
-- A line that holds nothing but empty values is dropped.
local function emit(out, place, parts)
  local line, places = table.concat(parts), #parts == 3 and rendered[parts[2]] or NO_PLACES
  if not string.find(line, "\n", 1, true) then
    if #parts == 1 or string.find(line, "%S") then add_line(out, line, places[1] or place) end
    return
  end
  local indent, number = string.match(parts[1], "^[ \t]*"), 0
  for piece in string.gmatch(string.gsub(line, "\n$", "") .. "\n", "([^\n]*)\n") do
    number = number + 1
    add_line(out, (number > 1 and piece ~= "") and indent .. piece or piece, places[number] or place)
  end
end

-- Where text lines go: the output of the innermost expansion or capture.
local current

local function emit_current(place, parts) emit(current, place, parts) end

local Restoring = { __close = function(self) current = self.outer end }

-- A template may catch an error of `fn` and go on, so the outer output is restored then too.
local function into(out, fn, ...)
  local _ <close> = setmetatable({ outer = current }, Restoring)
  current = out
  fn(...)
end

local function as_piece(out)
  local result = table.concat(out.lines, "\n")
  rendered[result] = out.places
  return result
end

--- Calls a function that holds text lines, and returns them in place of emitting them.
---@param fn function
---@return string
function text.capture(fn, ...)
  local out = text.output()
  into(out, fn, ...)
  return as_piece(out)
end

local function add_verbatim(out, source)
  local number = 0
  for line in string.gmatch(source.content, "([^\n]*)\n") do
    number = number + 1
    add_line(out, line, source.path .. ":" .. number)
  end
  out.is_verbatim = true
end

local chunks = setmetatable({}, { __mode = "k" })
local located = {}

--- Appends the expansion of `source` to `out`.
---@param source string|Text
---@param scope table the names that it sees
---@param out Output
---@param where string? where a string was given, in case it is not found in any file
function text.expand(source, scope, out, where)
  -- What `render` gave has nothing left to expand, and knows where its lines came from.
  if rendered[source] and not string.find(source, "$", 1, true) then return emit(out, where, { "", source, "" }) end
  if source.is_verbatim then return add_verbatim(out, source) end
  if type(source) == "string" then
    local found = located[source] or files.locate(source, where or errors.running_place() or errors.fallback)
    if not found.computed then located[source] = found end
    source = found
  end
  chunks[source] = chunks[source] or translate(source)
  local function include(name, place)
    local header = source.includes[name]
    if header.guard then
      add_line(current, "#ifndef " .. header.guard, place)
      add_line(current, "#define " .. header.guard, place)
    end
    text.expand(header, scope, current)
    if header.guard then add_line(current, "#endif", place) end
  end
  into(out, chunks[source], scope, emit_current, text.format, include)
end

---@return Output
function text.output() return { lines = {}, places = {}, bytes = 0 } end

--- Forgets the pieces of the last source.
function text.reset() rendered = {} end

--- The function `render` of a template with these globals.
---@param globals table
---@return fun(source: string|Text, names: table?): string
function text.renderer(globals)
  return function(source, names)
    if type(source) ~= "string" and constructors.kind_of(source) ~= "text" then
      errors.fail("render needs a string or a file, but got %s", values.show(source))
    end
    local scope, out = setmetatable({}, { __index = globals }), text.output()
    for name, value in next, names or {} do scope[name] = value end
    text.expand(source, scope, out)
    return as_piece(out)
  end
end

return text
