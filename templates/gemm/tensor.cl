$ -- An instruction multiplies 16x8 of a by 8x8 of b. Of a warp's items, 8 teams of 4 each supply a
$ -- row or column, and each member two of the 8 terms. Which rows, columns and terms those are is
$ -- free, as long as all agree, so they are chosen to be read in vectors.
$ local plus, splits = require("kwhet.numbers").plus, s.math == "tf32x3"
$ local a, b = table.unpack(operands)
$ a.own, a.start, b.own, b.start = p.warp_m // 8, "warp_top", p.warp_n // 8, "warp_left"
$ for _, o in ipairs(operands) do o.run = o.along_k and 1 or 4 end
$ local function distance(o, e) return e // o.run * o.run * 8 + e % o.run end
$
$ -- Each read of a phase: its variable, and its position past the item's own.
$ local function reads(o, phase)
$   local list = {}
$   for e = 0, o.own - 1, o.run do
$     for term = 0, o.along_k and 0 or 1 do
$       local at = o.along_k and distance(o, e) * o.stride + 8 * phase or (8 * phase + term) * o.stride + distance(o, e)
$       list[#list + 1] = { ("%s%d_%d_%d"):format(o.name, phase, e, term), at }
$     end
$   end
$   return list
$ end
$ local function value(o, phase, e, term)
$   if o.along_k then return ("%s%d_%d_0.s%d"):format(o.name, phase, e, term) end
$   return ("%s%d_%d_%d.s%d"):format(o.name, phase, e - e % 4, term, e % 4)
$ end
$
$ -- An instruction gives the item four sums, of two rows and two columns.
$ local block, sums = require("kwhet.registers").new("sum", "float4", a.own // 2, b.own), {}
$ for i = 0, a.own - 1 do sums[distance(a, i)] = {} end
$ for sum, i, j in block:each() do
$   for lane = 0, 3 do sums[distance(a, 2 * i + lane // 2)][distance(b, j) + lane % 2 * b.run] = sum .. ".s" .. lane end
$ end
$
$ local function start()
$   local across = p.tile_n // p.warp_n
const uint warp_top = item / ${32 * across} * ${p.warp_m}, warp_left = item / 32 % ${across} * ${p.warp_n};
const uint team = item % 32 / 4, member = item % 4;
const uint row = warp_top + team * ${a.run}, col = warp_left + member * ${2 * b.run};
$   for _, o in ipairs(operands) do
$     local outer = ("(%s + team * %d)"):format(o.start, o.run)
const uint ${o.name}_own = ${o.along_k and outer .. " * " .. o.stride .. " + 2 * member" or "2 * member * " .. o.stride .. " + " .. outer};
$     for phase = 0, p.tile_k // 8 - 1 do
$       local names = {}
$       for i, read in ipairs(reads(o, phase)) do names[i] = read[1] end
float${o.along_k and 2 or 4} ${table.concat(names, ", ")};
$     end
$   end
${block:declare()}
$ end
$
$ local function load(phase)
$   for _, o in ipairs(operands) do
$     for _, read in ipairs(reads(o, phase)) do
${read[1]} = *(local const float${o.along_k and 2 or 4} *)(${o.name}_now + ${plus(o.name .. "_own", read[2])});
$     end
$   end
$ end
$
$ local function fragment(type_name, name, values)
const ${type_name} ${name} = (${type_name})(${table.concat(values, ", ")});
$   local parts = {}
$   for lane = 1, #values do parts[lane] = ("shortened(%s.s%d)"):format(name, lane - 1) end
const ${type_name} ${name}_high = (${type_name})(${table.concat(parts, ", ")})${splits and (", %s_low = %s - %s_high"):format(name, name, name) or ""};
$ end
$
$ local function multiply(phase)
{
$   for j = 0, b.own - 1 do
  ${capture(fragment, "float2", "y" .. j, { value(b, phase, j, 0), value(b, phase, j, 1) })}
$   end
$   for i = 0, a.own - 1, 2 do
$     local x, values = "x" .. i, {}
$     for lane = 0, 3 do values[lane + 1] = value(a, phase, i + lane % 2, lane // 2) end
  ${capture(fragment, "float4", x, values)}
$     for j = 0, b.own - 1 do
$       if splits then
  sum${i // 2}_${j} += product(${x}_high, y${j}_high, product(${x}_high, y${j}_low, product(${x}_low, y${j}_high, 0)));
$       else
  sum${i // 2}_${j} = product(${x}_high, y${j}_high, sum${i // 2}_${j});
$       end
$     end
$   end
}
$ end
$
$ if splits then
// Rounds to 11 bits. If that turns a NaN into a number, the remainder is still NaN.
float shortened(float x) {
  return as_float((as_uint(x) + 0x1000) & 0xffffe000);
}

// Tensor cores truncate their sums, so long sums are left to ordinary additions.
$ else
float shortened(float x) {
  uint bits;
  asm("cvt.rna.tf32.f32 %0, %1;" : "=r"(bits) : "f"(x));
  return as_float(bits);
}

$ end
float4 product(float4 a, float2 b, float4 c) {
  float d0, d1, d2, d3;
  asm volatile("mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%10,%11,%12,%13};"
      : "=f"(d0), "=f"(d1), "=f"(d2), "=f"(d3)
      : "r"(as_uint(a.s0)), "r"(as_uint(a.s1)), "r"(as_uint(a.s2)), "r"(as_uint(a.s3)), "r"(as_uint(b.s0)),
        "r"(as_uint(b.s1)), "f"(c.s0), "f"(c.s1), "f"(c.s2), "f"(c.s3));
  return (float4)(d0, d1, d2, d3);
}

$ local product = { group = group, operands = operands, sums = sums, phases = p.tile_k // 8 }
$ product.start, product.load, product.multiply = capture(start), load, multiply
${require("tiles").source(p, s, device, product)}
