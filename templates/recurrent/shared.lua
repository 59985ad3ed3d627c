-- What all of recurrent's algorithms have in common.
local shared = {}

local ACTIVATIONS = { step = "x >= 0 ? 1 : 0", tanh = "tanh(x)", relu = "x < 0 ? 0 : x" }

local FIRE = [[
${T} fire(${T} sum, ${T} gain, ${T} input, ${T} threshold) {
  const ${T} x = sum + gain * input - threshold;
  return ${activation};
}
]]

--- The function `fire`, which gives a neuron's new state.
---@param s table
---@return string
function shared.fire(s) return render(FIRE, { T = ctype(s.type), activation = ACTIVATIONS[s.activation] }) end

--- The last parameter of a kernel that writes the trace, after a comma; or nothing.
---@param s table
---@return string
function shared.trace_parameter(s)
  return s.trace == "yes" and (", global %s *restrict states"):format(ctype(s.type)) or ""
end

--- `args`, with the trace if there is one.
---@param s table
---@param args table
---@return table
function shared.with_trace(s, args)
  args[#args + 1] = s.trace == "yes" and "states" or nil
  return args
end

--- A statement that notes `value` as the state of neuron `i` after step `t`; or nothing.
---@param s table
---@param sequence string
---@param value string
---@return string
function shared.record(s, sequence, value)
  return s.trace == "yes" and ("states[(%s * steps + t) * %d + i] = %s;"):format(sequence, s.neurons, value) or ""
end

--- Whether a call has nothing to do.
---@param s table
---@return boolean
function shared.is_empty(s) return s.neurons == 0 or s.steps == 0 or s.batch == 0 end

--- An empty network still needs a program that builds.
---@param s table
---@return table
function shared.facts(_, s) return { neurons = math.max(s.neurons, 1) } end

--- The parameter `share`, and its constraint.
shared.share = param("share", { 1, 2, 4, 8 }, "sequences of a batch that share each load of a weight")

---@param p table
---@param s table
---@return boolean
function shared.share_is_used(p, s) return p.share < 2 * math.max(s.batch, 1) end

return shared
