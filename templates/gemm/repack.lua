-- Copies of the operands that `mma` and `wgmma` cannot take as they are, or would read slowly.
local blocks = require "kwhet.blocks"
local groups = require "kwhet.groups"
local shared = require "shared"

local repack = {}

local KERNEL, GROUP, SIDE = file "repack.cl", 256, 64
local LARGE_SIDE = 2048

-- The elements along a row of the square of words that a group copies.
local function span(s) return SIDE * 4 // sizeof(s.type) end

--- In TF32, wgmma needs rows along k.
---@param s table
---@param o Operand
---@return boolean
function repack.turns(s, o) return s.type == "f32" and not o.along_k end

--- Whether a second copy holds what rounding to TF32 has left out.
---@param s table
---@param o Operand
---@return boolean
function repack.has_low(s, o) return s.type == "f32" and s.math == "tf32x3" and o.name == "b" end

-- The elements from one row of the copy to the next, and its words.
local function extent(s, o)
  local along_k = o.along_k or repack.turns(s, o)
  local bytes = s[along_k and "k" or o.outer] * sizeof(s.type)
  -- Rows start on cache lines, where that adds little.
  local pitch = round_up(bytes, bytes > 512 and 128 or 16) // sizeof(s.type)
  return pitch, 1.0 * s.batch * s[along_k and o.outer or "k"] * (pitch * sizeof(s.type) // 4)
end

local function room(device) return math.min(device.max_buffer_bytes, device.memory_bytes / 8) end

-- Rows across k are slow to read if they start inside a sector of 32 bytes. In a large product, a copy pays.
local function straddles_sectors(s, device, o)
  return not o.along_k
    and shared.distance(s, o) * sizeof(s.type) % 32 ~= 0
    and math.min(s.m, s.n, s.k) >= LARGE_SIDE
    and 4 * select(2, extent(s, o)) <= room(device)
end

--- Rows must start on 16 bytes, and those across k end on them too. In TF32, b must be rounded beforehand.
---@param s table
---@param device table
---@param o Operand
---@return boolean
function repack.is_needed(s, device, o)
  if repack.turns(s, o) or s.type == "f32" and o.name == "b" then return true end
  local length = o.along_k and shared.distance(s, o) or s[o.row]
  return not blocks.rows_align(s, device, o.leading, length, 16 // sizeof(s.type)) or straddles_sectors(s, device, o)
end

--- The bytes of the largest copy.
---@param s table
---@param device table
---@return number
function repack.most_bytes(s, device)
  local most = 0
  for _, o in ipairs(shared.operands(s)) do
    if repack.is_needed(s, device, o) then most = math.max(most, 4 * select(2, extent(s, o))) end
  end
  return most
end

--- Whether the copies, if there are any, are read often enough to pay, and take little of the device's memory.
---@param s table
---@param device table
---@return boolean
function repack.pays(s, device)
  local bytes = repack.most_bytes(s, device)
  return bytes == 0 or math.min(s.m, s.n) >= 16 and bytes <= room(device)
end

--- The kernel `pack`, if `s.a_packed` or `s.b_packed` calls for it.
---@param s table
---@param device table
---@return string
function repack.source(s, device)
  local operands = {}
  for _, o in ipairs(shared.operands(s)) do
    o.turns, o.has_low = repack.turns(s, o), repack.has_low(s, o)
    operands[#operands + 1] = s[o.name .. "_packed"] and o or nil
  end
  if #operands == 0 then return "" end
  return render(KERNEL, { s = s, device = device, operands = operands, group = GROUP, side = SIDE, span = span(s) })
end

---@param s table
---@param device table
---@return table[] launches none or one
---@return any[] arrays what the product reads: a, b and perhaps the rest of b
---@return table<string, integer> pitches the distances between their rows, by the operands' names
function repack.launches(s, device)
  local args, arrays, pitches, count = {}, {}, {}, 0
  for _, o in ipairs(shared.operands(s)) do
    local own = { o.name }
    pitches[o.name] = shared.distance(s, o)
    if repack.is_needed(s, device, o) then
      local lines, pitch, words = s[o.along_k and o.outer or "k"], extent(s, o)
      own = { scratch(o.name, "f32", words), repack.has_low(s, o) and scratch("b_low", "f32", words) or nil }
      local squares = s.batch * ceil_div(lines, SIDE) * ceil_div(s[o.row], span(s))
      local more = { o.name, u64(lines), u64(s[o.row]), u64(pitches[o.name]), u64(pitch), u32(squares),
        table.unpack(own) }
      table.move(more, 1, #more, #args + 1, args)
      pitches[o.name], count = pitch, count + squares
    end
    table.move(own, 1, #own, #arrays + 1, arrays)
  end
  return { count > 0 and groups.launch("pack", args, count * GROUP, GROUP) or nil }, arrays, pitches
end

return repack
