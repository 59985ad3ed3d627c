-- A template's files: running its Lua, `require` and `file`. Files can be added only while the
-- template loads, so that a copy stored in a database is complete.
local constructors = require "constructors"
local errors = require "errors"
local host = require "host"

local files = {}

local contents = {} -- by the path that messages show
local paths = {}
local names = {} -- the name within the template's folder, by path
local loading = true

-- A plain search is a hundred times as fast as a pattern, and mostly shows that there is no need of one.
local function has(content, word) return string.find(content, word, 1, true) end

local function remember(path, content)
  content = string.gsub(content, "^\239\187\191", "")
  if has(content, "\r") then content = string.gsub(content, "\r\n?", "\n") end
  if not contents[path] then paths[#paths + 1] = path end
  contents[path] = content
  return content
end

-- `name` as seen from the file at `path`, or nil if that lies outside the template's folder.
local function resolve(name, path)
  local parts = {}
  for part in string.gmatch((string.match(names[path] or "", "^.*/") or "") .. name, "[^/]+") do
    if part == ".." and #parts == 0 then return nil end
    if part == ".." then
      parts[#parts] = nil
    elseif part ~= "." then
      parts[#parts + 1] = part
    end
  end
  return string.sub(name, 1, 1) ~= "/" and not string.find(name, "%c") and table.concat(parts, "/") or nil
end

-- Returns the content and path of a file, or nil and the reason.
local function read(name, from)
  local resolved = resolve(name, from)
  if not resolved then return nil, "'" .. name .. "' is outside the template's folder" end
  local content, path = host.read(resolved, loading)
  if not content then return nil, path end
  names[path] = resolved
  return remember(path, content), path
end

local function running_file() return string.match(errors.running_place() or "", "^(.*):%d+$") end

--- Compiles Lua text as the file at `path`.
---@param code string
---@param path string
---@param globals table
---@return function
function files.compile(code, path, globals)
  local chunk, problem = load(code, "@" .. path, "t", globals)
  if chunk then return chunk end
  local line, message = string.match(problem, "^.-:(%d+): (.*)$")
  errors.fail_at(line and path .. ":" .. line or path, message or problem)
end

---@class Text kernel text, and where it was written
---@field content string
---@field path string
---@field line integer
---@field includes table<string, Text>?
---@field is_plain boolean? a $ in it is not Lua
---@field guard string? the macro that stands for its `#pragma once`

local function as_text(content, path, is_plain, parents)
  local text = constructors.make("text", { content = content, path = path, line = 1, includes = {} })
  text.is_plain = is_plain
  if next(parents) and has(content, "once") then text.content, text.guard = require("includes").take_guard(content) end
  local was_open = parents[path]
  parents[path] = true
  local searched = has(content, "include") and "\n" .. content or ""
  for name in string.gmatch(searched, '\n[ \t]*#[ \t]*include[ \t]*"([^"\n]+)"') do
    local included, at = read(name, path)
    if included then text.includes[name] = as_text(parents[at] and "" or included, at, is_plain, parents) end
  end
  parents[path] = was_open
  return text
end

local function file(name, options)
  if type(name) ~= "string" then errors.fail("file needs a file's name") end
  options = constructors.check_options(options, "option of file", { "plain" })
  local content, path = read(name, running_file())
  if not content then errors.fail(path) end
  return as_text(content, path, options.plain, {})
end

--- The contents of the template's own files, if any of them may include a header.
---@return string[]?
function files.with_includes()
  local list, includes_any = {}, false
  for _, path in ipairs(paths) do
    list[#list + 1] = names[path] and contents[path]
    includes_any = includes_any or names[path] and has(contents[path], "include")
  end
  return includes_any and list or nil
end

local function line_at(content, position)
  return 1 + select(2, string.gsub(string.sub(content, 1, position - 1), "\n", ""))
end

--- Finds where the string `content` stands in the template's files.
---@param content string
---@param fallback string "file:line" for a string that was computed
---@return Text
function files.locate(content, fallback)
  for _, path in ipairs(paths) do
    local at = string.find(contents[path], content, 1, true)
    if at then return { content = content, path = path, line = line_at(contents[path], at) } end
  end
  local path, line = string.match(fallback, "^(.*):(%d+)$")
  return { content = content, path = path or fallback, line = tonumber(line) or 1, computed = true }
end

local origins = {} -- the file that returned each table

--- The best guess at where the field `key` of the table `t` was written.
---@param t table
---@param key string?
---@return string
function files.place_of_field(t, key)
  local path = origins[t] or paths[1]
  local content = contents[path]
  local at = key and string.find(content, "%f[%w_]" .. string.gsub(tostring(key), "%W", "%%%0") .. "%s*=[^=]")
  return path .. ":" .. line_at(content, at or string.find("\n" .. content, "\nreturn") or 1)
end

local function run(content, path, globals, ...)
  local result = files.compile(content, path, globals)(...)
  if type(result) == "table" then origins[result] = path end
  return result
end

local function requirer(globals)
  local loaded, pending = {}, {}
  return function(module)
    if type(module) ~= "string" then errors.fail("require needs a module's name") end
    if loaded[module] ~= nil then return loaded[module] end
    if pending[module] then errors.fail("'%s' requires itself", module) end
    local helper = string.match(string.gsub(module, "%.", "/"), "^kwhet/(.*)$")
    local content, path
    if helper then
      path = "templates/lib/" .. helper .. ".lua"
      content = remember(path, host.helper(helper .. ".lua") or errors.fail("there is no helper '%s'", module))
    else
      content, path = read(string.gsub(module, "%.", "/") .. ".lua")
      if not content then errors.fail(path) end
    end
    pending[module] = true
    local is_trusted = helper and has(content, "internals = ...")
    loaded[module] = run(content, path, globals, is_trusted and require "internals" or nil) or false
    return loaded[module]
  end
end

--- Runs the template's main file, and returns what it returns.
---@param name string
---@param globals table gains `require` and `file`
---@return any
function files.run_main(name, globals)
  globals.require, globals.file = requirer(globals), file
  local content, path = host.read(name, false)
  content, names[path] = remember(path, content), name
  errors.fallback = path
  local result = run(content, path, globals)
  loading = false
  return result
end

return files
