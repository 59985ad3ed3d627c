-- What gemv's algorithms have in common: each sum can be split into parts.
local blocks = require "kwhet.blocks"
local groups = require "kwhet.groups"
local numbers = require "kwhet.numbers"
local updates = require "kwhet.updates"

local shared = {}

local SPLITS = numbers.doubling(1, 2048)

shared.split = param("split", SPLITS, "parts that each sum is cut into; a second launch adds those")

---@param s table
---@return integer terms, integer outputs
function shared.sizes(s)
  if s.trans == "no" then return s.n, s.m end
  return s.m, s.n
end

--- A constraint: a part has enough terms to be worth storing.
---@param p table
---@param s table
---@return boolean
function shared.split_pays(p, s) return p.split == 1 or shared.sizes(s) >= 16 * p.split end

--- A default: the split that turns `pieces` of work into about `wanted`, of at least `fewest` terms.
---@param s table
---@param pieces number
---@param wanted number
---@param fewest integer
---@return integer
function shared.split_for(s, pieces, wanted, fewest)
  return numbers.at_most(SPLITS, math.min(wanted / math.max(pieces, 1), shared.sizes(s) / math.max(fewest, 16)))
end

--- The launches of a call whose kernel has `items` items for each part.
---@param p table
---@param s table
---@param device table
---@param items integer
---@param group integer
---@return table[]
function shared.launches(p, s, device, items, group)
  local terms, outputs = shared.sizes(s)
  local span, parts = updates.parts(terms, p.split, 16)
  local function launches(to, alpha, beta)
    local args = { alpha, "a", "x", beta, to, u64(s.m), u64(s.n), u64(span), u32(parts) }
    return { groups.launch("gemv", blocks.arguments(s, args, s.lda), items * parts, group) }
  end
  local update = { out = "y", type = s.type, batch = 1, size = outputs, parts = parts, launches = launches }
  return updates.launches(update, device)
end

local HEAD = [[
${kernel} gemv(${T} alpha, global const ${S} *restrict a, global const ${S} *restrict x, ${T} beta,
          global ${T} *restrict y, ulong m, ulong n, ulong span, uint parts${more}) {
]]

--- The start of the kernel, which updates y[parts][outputs]. A part has `span` terms.
---@param s table
---@param device table
---@param group integer
---@return string
function shared.head(s, device, group)
  local T, more = ctype(numbers.wide(s.type)), blocks.parameters(s, "ulong", "lda")
  return render(HEAD, { T = T, S = ctype(s.type), kernel = groups.kernel(group, device), more = more })
end

--- What the source calls the distance between the rows of `a`.
---@param s table
---@return string
function shared.pitch(s) return blocks.distance_name(s, "lda", "n") end

--- The fact `aligned`: every row is whole, aligned vectors.
---@param p table
---@param s table
---@param device table
---@return table
function shared.alignment(p, s, device) return { aligned = blocks.rows_align(s, device, "lda", s.n, p.vector) } end

return shared
