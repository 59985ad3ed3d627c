-- Whether the steps of a loop can reach each other through memory.
local forms = require "kwhet.rewriter.analyses.forms"
local lists = require "kwhet.rewriter.tree.lists"
local refusal = require "kwhet.rewriter.tree.refusal"
local walk = require "kwhet.rewriter.tree.walk"

local independence = {}

-- Atomics that give the same in any order, by the operation that they come to.
independence.COMMUTING = {
  add = "add",
  sub = "add",
  inc = "add",
  dec = "add",
  min = "min",
  max = "max",
  ["and"] = "and",
  ["or"] = "or",
  xor = "xor",
}

--- "add" for atomic_inc and so on, if the atomic commutes with its like and its result is not used.
---@param s Statement
---@return string?
function independence.commuting_kind(s)
  return s.kind == "atomic" and s.outs[1].is_unused and independence.COMMUTING[s.name:match("_(%a+)$")] or nil
end

-- An index as digits: the counter's, and one for each inner variable. The rest is the same in every step.
local function digits_of(index, counter, is_invariant)
  local rest, digits = forms.of(index), {}
  local atom = forms.find(rest, function(each) return not is_invariant(each) end)
  while atom do
    local coefficient
    coefficient, rest = forms.separate(rest, atom)
    local stride = forms.value(coefficient)
    if not stride or not atom.low then return nil end
    digits[#digits + 1] = { atom = atom, stride = stride, is_step = atom == counter }
    atom = forms.find(rest, function(each) return not is_invariant(each) end)
  end
  return digits, rest
end

-- Each access is `rest + stride * counter + a small part + multiples of a large stride`. Steps are apart if the small
-- parts of all accesses lie within one stride, and all steps lie within the large stride.
local function are_apart(accesses, loop, is_invariant)
  local stride, base, large, low, high = nil, nil, nil, math.huge, -math.huge
  for _, s in ipairs(accesses) do
    local digits, rest = digits_of(s.args[1], loop.counter, is_invariant)
    local step = digits and lists.find(digits, function(digit) return digit.is_step end)
    if not step or step.stride ~= (stride or step.stride) or s.access ~= accesses[1].access then return false end
    stride, base = step.stride, base or rest
    local offset = forms.value(forms.add(rest, base, -1))
    if not offset then return false end
    local least, most = offset, offset
    for _, digit in ipairs(digits) do
      local size = math.abs(digit.stride)
      if size > math.abs(stride) then
        large = math.min(large or size, size)
        if size % large ~= 0 then return false end
      elseif not digit.is_step then
        local a, b = digit.stride * digit.atom.low, digit.stride * digit.atom.high
        least, most = least + math.min(a, b), most + math.max(a, b)
      end
    end
    low, high = math.min(low, least), math.max(high, most)
  end
  for _, s in ipairs(large and accesses or {}) do
    for _, digit in ipairs((digits_of(s.args[1], loop.counter, is_invariant))) do
      if math.abs(digit.stride) > math.abs(stride) and digit.stride % large ~= 0 then return false end
    end
  end
  local span = (loop.counter.high - loop.counter.low + 1) * math.abs(stride)
  return high - low < math.abs(stride) and (not large or span <= large)
end

--- Raises a refusal unless no step of the `for` touches what another writes.
---@param loop Statement
---@param forbids_private boolean? steps may not write private arrays from outside the loop at all
function independence.require(loop, forbids_private)
  local written, by_buffer, is_own = {}, {}, {}
  walk.statements(loop.body, function(s)
    if s.kind == "effect" then refusal.raise(s.place, "the loop calls %s", s.name) end
    if s.kind == "array" then is_own[s.buffer] = true end
    local buffer = s.access and s.access.buffer
    if not buffer or is_own[buffer] then return end
    by_buffer[buffer] = by_buffer[buffer] or {}
    table.insert(by_buffer[buffer], s)
    if s.kind ~= "read" then lists.include(written, buffer) end
  end)
  local is_invariant = walk.invariance { loop }
  for _, buffer in ipairs(written) do
    local accesses = by_buffer[buffer]
    local kind = independence.commuting_kind(accesses[1])
    local commute = kind and not lists.find(accesses, function(s) return independence.commuting_kind(s) ~= kind end)
    if not (commute or are_apart(accesses, loop, is_invariant)) or forbids_private and buffer.space == "private" then
      refusal.raise(accesses[1].place, "one step of the loop may use what another writes to `%s`", buffer.name)
    end
  end
end

return independence
