-- Sliding windows: loops, such as a filter's, in which the next step loads what the next item loads in this one.
local dependence = require "kwhet.rewriter.analyses.dependence"
local forms = require "kwhet.rewriter.analyses.forms"
local walk = require "kwhet.rewriter.tree.walk"

-- Two steps for each lane of a CPU's narrowest vector.
local LEAST_STEPS = 16

local function is_long_and_innermost(s)
  return s.kind == "for"
    and not s.role
    and (walk.fixed_steps(s) or 0) >= LEAST_STEPS
    and not walk.find(s.body, function(inner) return inner.carried end)
end

-- A test of whether an index in the block moves by one with the variable.
local function moving_by_one(block, variable)
  local depends = dependence.on(block, { variable })
  return function(index) return math.abs(forms.stride(index, variable, depends) or 0) == 1 end
end

local function has_window(loop, body, id)
  local follows_step, follows_id = moving_by_one(loop.body, loop.counter), moving_by_one(body, id)
  return walk.find(loop.body, function(s)
    local access, index = walk.access(s)
    return s.kind == "let" and access and follows_step(index) and follows_id(index)
  end)
end

--- The long innermost loops that slide along the dimension of this id.
---@param body Block
---@param id Node
---@return Statement[]
return function(body, id)
  local found = {}
  walk.statements(body, function(s)
    if is_long_and_innermost(s) and has_window(s, body, id) then found[#found + 1] = s end
  end)
  return found
end
