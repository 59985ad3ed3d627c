-- Raising errors, and tying each to a line of the template.
local host = require "host"

local errors = {}

local Failure = { __metatable = false, __tostring = function(self) return self.message end }
local failures = setmetatable({}, { __mode = "k" })

local function raise(kind, where, message, ...)
  if select("#", ...) > 0 then message = string.format(message, ...) end
  local failure = setmetatable({ kind = kind, where = where, message = message }, Failure)
  failures[failure] = true
  error(failure, 0)
end

--- A mistake in the template, at the line of it that is running.
---@param message string
function errors.fail(message, ...) raise("template", nil, message, ...) end

--- A mistake in the template, at `where`, as "file:line".
---@param where string?
---@param message string
function errors.fail_at(where, message, ...) raise("template", where, message, ...) end

--- A request that the template cannot serve, and is not to blame for.
---@param kind "shape"|"unsupported"|"invalid"
---@param message string
function errors.refuse(kind, message, ...) raise(kind, false, message, ...) end

--- The message for a name that is not in the list `known`.
---@param what string
---@param word any
---@param known any[]
---@return string
function errors.unknown(what, word, known)
  local names = {}
  for i, name in ipairs(known) do names[i] = tostring(name) end
  return host.unknown(what, tostring(word), names)
end

-- Chunks of template code are named "@path"; the generator's own are named "=kwhet/...".
local function place(source, line)
  if string.sub(source, 1, 1) == "@" and line > 0 then return string.sub(source, 2) .. ":" .. line end
end

local wrappers = setmetatable({}, { __mode = "k" })

--- Makes messages about `wrapper` point at the function that it wraps, and give that one's name.
---@param wrapper function
---@param wrapped function
---@param name string
---@return function wrapper
function errors.stands_for(wrapper, wrapped, name)
  wrappers[wrapper] = (errors.place_of(wrapped) or "?") .. " (" .. name .. ")"
  return wrapper
end

--- Where a function of the template was written.
---@param fn function
---@return string?
function errors.place_of(fn)
  if wrappers[fn] then return wrappers[fn] end
  local info = debug.getinfo(fn, "S")
  return place(info.source, info.linedefined)
end

--- The innermost running line of template code, and the innermost outside the shared helpers.
---@return string?, string?
function errors.running_place()
  local innermost
  for level = 2, 200 do
    local info = debug.getinfo(level, "Sl")
    if not info then break end
    local where = place(info.source, info.currentline)
    innermost = innermost or where
    if where and not string.find(where, "^templates/lib/") then return innermost, where end
  end
  return innermost, innermost
end

--- Where the template is taken to be when none of it is running.
errors.fallback = "template"

--- The message handler of every call into the generator.
---@param problem any
---@return string kind, string message
function errors.explain(problem)
  local failure = failures[problem] and problem
  if failure and failure.where == false then return failure.kind, failure.message end
  local inner, outer = errors.running_place()
  local message = failure and failure.message or problem
  if type(message) ~= "string" then message = "an error of type " .. type(message) end
  if not failure then
    -- Lua has put a position first, with a long path cut short.
    local file, line, rest = string.match(message, "^([^\n]-):(%d+): (.*)$")
    local tail = file and string.gsub(file, "^%.%.%.", "") .. ":" .. line
    if tail and (string.find(file, "^kwhet/") or inner and string.sub(inner, -#tail) == tail) then
      message = rest
    elseif tail then
      return "template", message
    end
  end
  local where = failure and failure.where or inner or errors.fallback
  if where == inner and outer ~= inner then message = message .. " (called from " .. outer .. ")" end
  return "template", where .. ": " .. message
end

return errors
