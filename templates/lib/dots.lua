-- Dot products of a few rows of a matrix with a few vectors, which a team of items makes in one sweep.
local dots = {}

local SUMS = [[
$ local registers, fma = require "kwhet.registers", require("kwhet.numbers").multiply_add(device)
$ local v, rows, vectors = given.v, given.rows, given.vectors
$ local sums, ahead = registers.new("sum", v.scalar, #rows * #vectors), {}
$ for i, row in ipairs(rows) do ahead[i] = { name = row, size = sizeof(s.type) } end
$ local function row(k) return rows[k // #vectors + 1] end
$ local function vector(k) return vectors[k % #vectors + 1] end
$ local function load(pointers, u, offset)
$   for _, pointer in ipairs(pointers) do
const ${v.name} ${pointer}_${u} = ${v:load(pointer, offset)};
$   end
$ end
$ local function multiply_add(offsets)
$   for u, offset in ipairs(offsets) do load(vectors, u, offset); load(rows, u, offset) end
$   for u in ipairs(offsets) do
$     for _, k in sums:each() do
sums${k} = ${fma}(${row(k)}_${u}, ${vector(k)}_${u}, sums${k});
$     end
$   end
$ end
$ local function total()
$   for sum, k in sums:each() do
${v.scalar} ${sum} = ${v:total("sums" .. k)};
$   end
$ end
$ local function tail()
$   for sum, k in sums:each() do
${sum} = ${fma}(${v:read(row(k), "j")}, ${v:read(vector(k), "j")}, ${sum});
$   end
$ end
$ local loop = require("kwhet.sweeps").loop {
$   p = p, lanes = p.lanes, lane = "get_local_id(0) % " .. p.lanes, ahead = ahead, after = capture(total),
$   step = function(offsets) return capture(given.step or multiply_add, offsets) end,
$   tail = given.has_tail and capture(tail),
$ }
${registers.new("sums", v.name, #sums.names):declare()}
${loop}

${require("kwhet.groups").add(v.scalar, sums.names, p)}
]]

--- Statements that leave the products in `sum0`, `sum1` and so on, row by row, in the first of each `p.lanes` items.
--- `rows` and `vectors` name pointers to `length` elements, which `has_tail` says may not be whole vectors. To add in
--- another order, give a `step(offsets)` whose lines add to the vectors `sums0`, `sums1` and so on.
---@param products { v: Vector, rows: string[], vectors: string[], has_tail: boolean, step: function? }
---@return string
function dots.sums(p, s, device, products) return render(SUMS, { p = p, s = s, device = device, given = products }) end

return dots
