-- Headers that the compiler would find by itself: through -I, or by a path that leaves the template's
-- folder. They are put into the source, so that a variant's hash covers them.
local host = require "host"

local includes = {}

--- Whether a block comment is open at the end of `line`.
---@param line string
---@param is_open boolean at its start
---@return boolean
function includes.ends_in_comment(line, is_open)
  local at = 1
  while true do
    local from, _, mark = string.find(line, is_open and "(%*/)" or '(/[/*])', at)
    local quote = not is_open and string.find(line, '"', at, true)
    if not from then return is_open end
    if quote and quote < from then
      at = (string.find(line, '"', quote + 1, true) or #line) + 1
    elseif mark == "//" then
      return false
    else
      is_open, at = not is_open, from + 2
    end
  end
end

--- A header without its `#pragma once`, which means nothing once the header is part of another text.
---@param content string
---@return string content
---@return string? guard a macro to do that pragma's work; the same for every copy of the header
function includes.take_guard(content)
  local rest, count = string.gsub("\n" .. content, "\n[ \t]*#[ \t]*pragma[ \t]+once%f[^%w_]", "\n")
  if count == 0 then return content end
  return string.sub(rest, 2), "KWHET_ONCE_" .. host.hash_code(content)
end

-- The folders of the -I options in `options`, each ending in '/'.
local function add_folders(folders, options)
  for at in string.gmatch(" " .. options, "[%s\"']%-I%s*()") do
    local folder = string.match(options, '^"([^"\n]+)"', at - 1) or string.match(options, "^[^%s\"']+", at - 1)
    folders[#folders + 1] = folder and string.gsub(folder, "/*$", "/", 1)
  end
  return folders
end

local function normal(path)
  local parts, root, rest = {}, host.split_root(path)
  for part in string.gmatch(rest, "[^/]+") do
    if part == ".." and parts[1] and parts[#parts] ~= ".." then
      parts[#parts] = nil
    elseif part ~= "." then
      parts[#parts + 1] = part
    end
  end
  return root .. table.concat(parts, "/")
end

-- Searches as a compiler does for `operand`, which is "name" or <name>. `beside` is the header that includes it.
local function find(search, operand, beside)
  local name = string.match(operand, '^"([^"]+)"') or string.match(operand, "^<([^>]+)>")
  if not name then return nil end
  local folders, is_quoted = table.move(search.folders, 1, #search.folders, 1, {}), string.find(operand, '^"')
  if is_quoted and beside then table.insert(folders, 1, string.match(beside, "^.*/") or "") end
  folders[#folders + 1] = is_quoted and "" or nil
  for _, folder in ipairs(host.split_root(name) ~= "" and { "" } or folders) do
    local path = normal(folder .. name)
    local content, is_kept = host.header(path, search.may_keep)
    if content then
      search.reads_disk = search.reads_disk or not is_kept
      return string.gsub(string.gsub(content, "^\239\187\191", ""), "\r\n?", "\n"), path
    end
  end
end

local function operand_of(line)
  return string.find(line, "include", 1, true) and string.match(line, "^%s*#%s*include%f[^%w_]%s*(.*)$")
end

local function keep_headers(search, content, beside)
  for operand in string.gmatch(content, "#[ \t]*include[ \t]*([\"<][^\n]*)") do
    local header, path = find(search, operand, beside)
    if header and not search.seen[path] then
      search.seen[path] = true
      keep_headers(search, header, path)
    end
  end
end

--- Adds to the template's files the headers that they name, so that a stored template is complete.
--- One that only a computed option or name leads to is read from the disk whenever a source is made.
---@param contents string[] of the template's files
---@param options string[] the build options that are known by now
function includes.keep(contents, options)
  local search = { folders = {}, seen = {}, may_keep = true }
  for _, each in ipairs(options) do add_folders(search.folders, each) end
  for _, content in ipairs(contents) do add_folders(search.folders, content) end
  for _, content in ipairs(contents) do keep_headers(search, content) end
end

-- `macros` has the value of each macro so far, or false if it has had several.
local function note_macro(macros, name, value)
  if name then macros[name] = (macros[name] == nil or macros[name] == value) and value end
end

local function inline(search, lines, places, beside)
  local in_comment = false
  for i, line in ipairs(lines) do
    local operand = not in_comment and operand_of(line)
    local macro = operand and string.match(operand, "^[%a_][%w_]*")
    local content, path
    if operand then content, path = find(search, macro and search.macros[macro] or operand, beside) end
    if content and not search.open[path] then
      local guard
      content, guard = includes.take_guard(content)
      local own_lines, own_places = {}, {}
      for each in string.gmatch(content .. "\n", "([^\n]*)\n") do
        own_lines[#own_lines + 1], own_places[#own_lines + 1] = each, path .. ":" .. #own_lines + 1
      end
      if guard then
        search.add("#ifndef " .. guard, places[i])
        search.add("#define " .. guard, places[i])
      end
      search.open[path] = true
      inline(search, own_lines, own_places, path)
      search.open[path] = nil
      if guard then search.add("#endif", places[i]) end
      if includes.ends_in_comment(line, false) then search.add("/*", places[i]) end
    elseif not content then
      search.is_incomplete = search.is_incomplete or macro ~= nil and macro ~= false
      note_macro(search.macros, string.match(line, '^%s*#%s*define%s+([%w_]+)%s+([<"].*)$'))
      search.add(line, places[i])
    end
    in_comment = includes.ends_in_comment(line, in_comment)
  end
end

--- Gives `add` each line of `body`, with headers in place of the lines that include them.
---@param body Output
---@param options string
---@param defines table<string, string>
---@param add fun(line: string, place: string)
---@return boolean? reads_disk a header is not among the template's files
---@return boolean? is_incomplete a header's name comes from a macro that could not be followed
function includes.inline(body, options, defines, add)
  local search = { folders = add_folders({}, options), macros = {}, open = {}, add = add }
  for name, value in next, defines do note_macro(search.macros, name, value) end
  for name, value in string.gmatch(options, "%-D%s*([%w_]+)=(%S+)") do note_macro(search.macros, name, value) end
  inline(search, body.lines, body.places)
  return search.reads_disk, search.is_incomplete
end

return includes
