-- What gemm's algorithms have in common. They treat both operands alike: each has an outer side,
-- m or n, and its rows lie either along that or along k.
local updates = require "kwhet.updates"

local shared = {}

---@class Operand
---@field name "a"|"b"
---@field outer "m"|"n"
---@field along_k boolean

---@param s table
---@return Operand[]
function shared.operands(s)
  return {
    { name = "a", outer = "m", along_k = s.transa == "no" },
    { name = "b", outer = "n", along_k = s.transb == "yes" },
  }
end

--- An expression for an element's position in one matrix of an operand.
---@param operand Operand
---@param outer string
---@param inner string
---@return string
function shared.position(operand, outer, inner)
  if operand.along_k then return ("%s * k + %s"):format(outer, inner) end
  return ("%s * %s + %s"):format(inner, operand.outer, outer)
end

---@param s table
---@param device table
---@return boolean
function shared.allows_tensor_cores(s, device)
  return s.math ~= "exact" and s.type == "f32" and device.compute_capability >= 80
end

local SPLITS = { 1, 2, 3, 4, 6, 8, 16, 32, 64, 128, 256, 512, 1024 }

shared.split = param("split", SPLITS, "parts that k is cut into, for small results")

--- A constraint: the parts are not tiny, and their sums take no more room than the operands.
---@param p table
---@param s table
---@return boolean
function shared.split_pays(p, s)
  local room = math.max(1.0 * s.k * (s.m + s.n) * s.batch, (32 << 20) / sizeof(s.type))
  return p.split == 1 or s.k >= 64 * p.split and 1.0 * p.split * s.m * s.n * s.batch <= room
end

--- A default: the split that turns `pieces` of work into about `wanted`.
---@param s table
---@param pieces number
---@param wanted number
---@return integer
function shared.split_for(s, pieces, wanted)
  local most = math.min(wanted / math.max(pieces, 1), s.k / 128)
  for i = #SPLITS, 1, -1 do
    if SPLITS[i] <= most and shared.split_pays({ split = SPLITS[i] }, s) then return SPLITS[i] end
  end
  return 1
end

--- The launches of a call, given those that update c[batch][parts][m][n].
---@param s table
---@param device table
---@param parts integer
---@param launches fun(to: any, alpha: any, beta: any): table[]
---@return table[]
function shared.launches(s, device, parts, launches)
  local update = { out = "c", type = s.type, batch = s.batch, size = s.m * s.n, parts = parts, launches = launches }
  return updates.launches(update, device)
end

return shared
