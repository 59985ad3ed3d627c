-- With `step`, one rounding could flip a neuron and then all the rest, so its data has exact sums.
-- The hard data is full of ties. The other activations get weights that shrink any error.
local function generators(s)
  if s.activation == "step" then
    local fine = { fill = formula("(random_below(513, 0) - 256) / 256.0f"), edge = integers(-1, 1) }
    local coarse = { fill = formula("(random_below(33, 0) - 16) / 16.0f"), edge = integers(-1, 1) }
    return fine, coarse, { fill = integers(0, 1), edge = integers(-2, 2), tolerance = 0 }, { tolerance = 0 }
  end
  local gain = 0.9 / math.max(1, math.min(s.neurons, 1.5 * math.sqrt(s.neurons)))
  local rounding = { tolerance = s.type == "f32" and 2e-5 or 1e-12 }
  return { fill = uniform(-gain, gain) }, {}, rounding, rounding
end

return {
  name = "recurrent",
  summary = "the state of a recurrent network after many steps",
  notes = {
    [[Step `t` sets every neuron at once: `state[i] = f(sum of w[i, j] * state[j] + v[i] * input[t] - threshold[i])`.
      `step` gives 1 at zero and above, and otherwise 0. Each sequence of a batch has its own input and state.
      With `trace=yes` there is a last argument, the output `states[batch, steps, neurons]`. `neurons` is built into
      the program.]],
    [[Variants sum in different orders, so with `step` a sum within rounding of zero can fall either way, and the
      network carries on from there. `skip=unchanged` updates the sums, and takes them afresh every 16 steps. Nothing
      is skipped if a weight is not finite, nor with `skip=unchanged` if one exceeds 256 in size.]],
  },
  scratch = [[at most two copies of `w`, one of `v`, `threshold` and `input` and four of `state`, with `neurons`
    rounded up to a multiple of `tile`.]],

  shape = {
    dim("neurons", { max = 1 << 20 }),
    dim("steps", { max = 1 << 31 }),
    dim("batch", { default = 1 }),
    choice("type", { "f32", "f64" }),
    choice("activation", { "step", "tanh", "relu" }),
    choice("trace", { "no", "yes" }),
  },
  offsets = 32,
  typical = { "neurons=128,steps=2000", "neurons=1024,steps=200" },
  args = function(s)
    local weights, drive, state, trace = generators(s)
    return {
      input("w", s.type, { s.neurons, s.neurons }, weights),
      input("v", s.type, { s.neurons }, drive),
      input("threshold", s.type, { s.neurons }, drive),
      input("input", s.type, { s.batch, s.steps }, drive),
      inout("state", s.type, { s.batch, s.neurons }, state),
      s.trace == "yes" and output("states", s.type, { s.batch, s.steps, s.neurons }, trace) or nil,
    }
  end,
  work = function(s) return { flops = 2.0 * s.batch * s.steps * s.neurons * (s.neurons + 1) } end,

  algorithms = { require "resident", require "serial", require "rows", require "columns", require "paired" },
  default = function(s, device)
    if device.is_cpu then return s.steps >= 8 and s.neurons <= 32768 and "serial" or "rows" end
    -- A group is quick while the weights stay in its registers, or come from the cache in aligned runs. A large
    -- batch has many groups.
    local is_quick = s.neurons ^ 2 * sizeof(s.type) <= 160000 or s.neurons % 64 == 0 or s.batch >= 32
    if s.neurons <= 256 and is_quick then return "resident" end
    if s.steps < 8 then return "rows" end
    return s.neurons * sizeof(s.type) <= 5120 and s.batch <= 4 and "paired" or "columns"
  end,

  reference = {
    specialize = {},
    source = file "reference.cl",
    launch = function(_, s)
      local items, next_state = { s.batch * s.neurons }, scratch("next", s.type, s.batch * s.neurons)
      local args = { "w", "v", "threshold", "input", "state", next_state, u64(s.neurons), u64(s.steps), iteration() }
      args[#args + 1] = s.trace == "yes" and "states" or nil
      local advance = { kernel = "advance", args = args, items = items }
      return { { times = s.steps, advance, { kernel = "copy", args = { next_state, "state" }, items = items } } }
    end,
  },
}
