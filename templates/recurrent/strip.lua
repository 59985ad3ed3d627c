-- What `columns` and `paired` have in common: a group adds up the weights of one strip.
local groups = require "kwhet.groups"
local numbers = require "kwhet.numbers"
local packed = require "packed"

local strip = {}

local TEXT = file "strip.cl"

strip.tiles = numbers.doubling(4, 128)

-- The rows of a strip that a group reads at once.
local function slices(p) return p.group * p.vector // p.tile end

--- The parameters, followed by any others that are given.
---@param ... table
---@return table[]
function strip.params(...)
  return {
    groups.param { 64, 128, 256, 512, 1024 },
    param("tile", strip.tiles, "neurons in a strip"),
    param("vector", { 1, 2, 4 }, "weights in a load"),
    param("unroll", { 1, 2, 4, 8, 16 }, "loads in a step"),
    ...
  }
end

--- The constraints, followed by any others that are given.
---@param ... function
---@return function[]
function strip.constraints(...)
  return {
    groups.fits,
    packed.skip_pays,
    packed.fits,
    function(p, s) return p.vector * sizeof(s.type) <= 16 and p.tile <= p.group end,
    function(p, s) return p.tile < 2 * math.max(s.neurons, 4) end,
    function(p, s) return slices(p) * (p.unroll - 1) < math.max(s.neurons, 1) end,
    ...
  }
end

--- `p`, which has `group` and `tile`, with decent values for the other parameters.
---@param p table
---@param s table
---@return table
function strip.default(p, s)
  p.vector = 16 // sizeof(s.type)
  p.unroll = numbers.at_most({ 1, 2, 4, 8 }, s.neurons // slices(p))
  return p
end

--- Statements that expect `work`, `item`, `strip`, `idle`, and `factors0` and up for each of `share`
--- sequences. They leave each of the first `share * tile` items with its neuron's `sum`.
---@param p table
---@param s table
---@param device table
---@param share integer
---@return string
function strip.sums(p, s, device, share) return render(TEXT, { p = p, s = s, device = device, share = share }) end

return strip
