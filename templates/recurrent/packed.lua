-- What `serial`, `columns` and `paired` have in common. They lay the weights out anew, in strips of `tile`
-- neurons, so that all a neuron contributes to a strip lies together and can be skipped together.
--
-- Everything that a step needs is in the one buffer `work`: on NVIDIA's driver 580, each further
-- buffer adds to the cost of a launch.
local groups = require "kwhet.groups"
local shared = require "shared"

local packed = {}

local TEXT = file "packed.cl"

packed.skip = param("skip", { "none", "zero", "unchanged" }, "the neurons whose weights are not read")

--- A constraint: tanh is seldom zero, and only a step function stays unchanged.
---@param p table
---@param s table
---@return boolean
function packed.skip_pays(p, s)
  return p.skip == "none" or s.activation == "step" or p.skip == "zero" and s.activation == "relu"
end

-- Where the parts of fixed size start in `work`. It opens with a flag, on a cache line of its own.
local function layout(p, s)
  local padded = round_up(s.neurons, p.tile)
  local gains = 64 + padded * s.neurons
  return { padded = padded, weights = 64, gains = gains, thresholds = gains + padded, rest = gains + 2 * padded }
end

local function work_size(p, s)
  local at = layout(p, s)
  return at.rest + 1.0 * s.batch * (4 * at.padded + s.steps)
end

--- A constraint: `work` fits in a buffer.
---@param p table
---@param s table
---@param device table
---@return boolean
function packed.fits(p, s, device) return work_size(p, s) * sizeof(s.type) <= device.max_buffer_bytes end

-- The columns of `w` that an item of `pack` moves.
local function pack_width(device) return device.is_cpu and 16 or 4 end

--- The functions `weights_of`, `factors_of`, `idle_factor` and `settle`, and the kernels that fill and empty `work`.
---@param p table
---@param s table
---@param device table
---@return string
function packed.text(p, s, device)
  return render(TEXT, { p = p, s = s, device = device, at = layout(p, s), pack_width = pack_width(device) })
end

--- The launches of a call. `stepping` gives those in the middle, from their first arguments.
---@param p table
---@param s table
---@param device table
---@param stepping fun(args: table): table
---@param extra integer? elements that follow the inputs in `work`
---@return table[]
function packed.launches(p, s, device, stepping, extra)
  if shared.is_empty(s) then return {} end
  local work = scratch("work", s.type, work_size(p, s) + (extra or 0))
  local group, at = groups.plain(device), layout(p, s)
  local batch, steps = u64(s.batch), u32(s.steps)
  local pieces = at.padded // p.vector * ceil_div(s.neurons, pack_width(device))
  return {
    groups.launch("begin", { work, batch, steps, "v", "threshold", "input", "state" },
      s.batch * math.max(s.neurons, s.steps), group),
    groups.launch("pack", { work, "w" }, pieces, group),
    stepping(shared.with_trace(s, { work, batch, steps, iteration() })),
    groups.launch("finish", { work, batch, "state" }, s.batch * s.neurons, group),
  }
end

return packed
