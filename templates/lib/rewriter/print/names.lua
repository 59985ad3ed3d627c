-- The names in printed source: the user's own, made distinct.
local lists = require "kwhet.rewriter.tree.lists"

local names = {}

-- Words of OpenCL C, and functions that a pass may call where the user's kernel did not.
local RESERVED = lists.set_of [[
  abs all any barrier clamp constant cos exp fabs floor fma fmax fmin global half kernel length local log mad max min
  mix normalize pow private round rsqrt select sign sin sqrt step]]

--- A name that hides none of OpenCL's.
---@param name string
---@return string
function names.unreserved(name) return RESERVED[name] and name .. "_" or name end

--- A function that gives a name like the one asked for, and never one that it has given or that is in `taken`.
---@param taken table<string, boolean>
---@return fun(wanted: string): string
function names.source(taken)
  local counts = {}
  return function(wanted)
    local name = not RESERVED[wanted] and wanted
    while not name or taken[name] do
      counts[wanted] = (counts[wanted] or 0) + 1
      name = wanted .. "_" .. counts[wanted]
    end
    taken[name] = true
    return name
  end
end

return names
