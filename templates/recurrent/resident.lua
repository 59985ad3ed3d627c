local groups = require "kwhet.groups"
local shared = require "shared"

local GROUPS = { 32, 64, 96, 128, 192, 256, 384, 512, 1024 }
-- Those that an item needs besides its weights.
local OTHER_REGISTERS = 48

local function padded(p, s) return round_up(math.max(s.neurons, 1), p.vector) end

-- A GPU gives an item at most 255 registers, and a group 65,536.
local function fits_registers(p, s)
  local words = padded(p, s) * sizeof(s.type) // 4
  return s.neurons <= p.group and words <= 200 and (words + OTHER_REGISTERS) * p.group <= 1 << 16
end

return {
  name = "resident",
  summary = "one launch, in which a group keeps a sequence's state in local memory; suits small networks on GPUs",
  params = {
    groups.param(GROUPS),
    param("weights", { "registers", "local", "global" }, "where the weights stay; they are re-laid-out in each"),
    param("vector", { 1, 2, 4 }, "weights in a load"),
    param("unroll", { 1, 2, 4, 8 }, "separate sums"),
  },
  constraints = {
    groups.fits,
    function(p, s) return p.group < 2 * math.max(s.neurons, 32) and s.neurons <= 8 * p.group end,
    function(p, s) return p.vector * sizeof(s.type) <= 16 and p.unroll * p.vector <= padded(p, s) end,
    function(p, s) return p.weights ~= "registers" or fits_registers(p, s) end,
    function(p, s, device)
      local states = 2 * (round_up(s.neurons, p.group) + 2 * p.vector)
      local weights = p.weights == "local" and s.neurons * padded(p, s) or 0
      return (states + weights) * sizeof(s.type) < groups.local_bytes(device)
    end,
  },
  default = function(s, device)
    local p = { group = GROUPS[#GROUPS], vector = 2, unroll = 1 }
    for i = #GROUPS, 1, -1 do
      if GROUPS[i] >= s.neurons then p.group = GROUPS[i] end
    end
    local has_room = padded(p, s) * sizeof(s.type) // 4 + OTHER_REGISTERS <= groups.registers(device)
    p.weights = has_room and fits_registers(p, s) and "registers" or "global"
    return p
  end,

  specialize = shared.facts,
  source = file "resident.cl",
  launch = function(p, s, device)
    if shared.is_empty(s) then return {} end
    local args = shared.with_trace(s, { "w", "v", "threshold", "input", "state", u32(s.steps) })
    local list = { groups.launch("run", args, s.batch * p.group, p.group) }
    if p.weights == "global" then
      args[1] = scratch("weights", s.type, s.neurons * padded(p, s))
      local items = s.neurons * padded(p, s) // p.vector
      table.insert(list, 1, groups.launch("pack", { "w", args[1] }, items, groups.plain(device)))
    end
    return list
  end,
}
