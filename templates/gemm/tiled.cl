$ local numbers, vectors = require "kwhet.numbers", require "kwhet.vectors"
$ local wide = numbers.wide(s.type)
$ local fma, T, widest = numbers.multiply_add(device), ctype(wide), 16 // sizeof(wide)
$ local a, b = table.unpack(operands)
$ a.own, a.lanes, a.place = p.item_m, 32 // p.lanes, "row"
$ b.own, b.lanes, b.place = p.item_n, p.lanes, "col"
$
$ -- An item reads vectors. Along k those hold several terms of one of its rows or columns, and
$ -- otherwise one term of several. Items that lie side by side take turns at those.
$ for _, o in ipairs(operands) do
$   o.read = vectors.new(wide, o.along_k and widest or math.min(widest, o.own), device)
$   o.terms, o.run = o.along_k and o.read.width or 1, o.along_k and 1 or o.read.width
$ end
$ local function distance(o, e) return e // o.run * o.run * o.lanes + e % o.run end
$ local function variable(o, term, e) return ("%s%d_%d"):format(o.name, term - term % o.terms, e - e % o.run) end
$ local function value(o, term, e) return o.read:lane(variable(o, term, e), o.along_k and term % o.terms or e % o.run) end
$
$ local block, sums = require("kwhet.registers").new("sum", T, p.item_m, p.item_n), {}
$ for i = 0, p.item_m - 1 do sums[distance(a, i)] = {} end
$ for sum, i, j in block:each() do sums[distance(a, i)][distance(b, j)] = sum end
$
$ local function start()
$   local across = p.tile_n // (p.lanes * p.item_n)
const uint row = item / ${32 * across} * ${a.lanes * a.own} + item % 32 / ${p.lanes} * ${a.run};
const uint col = item / 32 % ${across} * ${b.lanes * b.own} + item % ${p.lanes} * ${b.run};
${block:declare()}
$   for _, o in ipairs(operands) do
$     for term = 0, p.tile_k - 1, o.terms do
$       local names = {}
$       for e = 0, o.own - 1, o.run do names[#names + 1] = variable(o, term, e) end
${o.read.name} ${table.concat(names, ", ")};
$     end
$   end
$ end
$
$ local function load(term)
$   for _, o in ipairs(operands) do
$     for e = 0, term % o.terms == 0 and o.own - 1 or -1, o.run do
$       local own = o.along_k and o.place .. " * " .. o.stride or o.place
$       local at = o.along_k and distance(o, e) * o.stride + term or term * o.stride + distance(o, e)
${variable(o, term, e)} = *(local const ${o.read.name} *)(${o.name}_now + ${numbers.plus(own, at)});
$     end
$   end
$ end
$
$ -- To and fro, so that each product shares an operand with the one before.
$ local function multiply(term)
$   for i = 0, p.item_m - 1 do
$     for step = 0, p.item_n - 1 do
$       local j = i % 2 == 0 and step or p.item_n - 1 - step
sum${i}_${j} = ${fma}(${value(a, term, i)}, ${value(b, term, j)}, sum${i}_${j});
$     end
$   end
$ end
$
$ local product = { group = group, operands = operands, sums = sums, phases = p.tile_k }
$ product.start, product.load, product.multiply = capture(start), load, multiply
${require("tiles").source(p, s, device, product)}
