$ -- An instruction multiplies 16x8 of a by 8x8 of b. Of a warp's items, 8 teams of 4 each supply a
$ -- row or column, and each member two of the 8 terms. Which rows, columns and terms those are is
$ -- free, as long as all agree, so they are chosen to be read in vectors.
$ local plus, T, is_double = require("kwhet.numbers").plus, ctype(s.type), s.type == "f64"
$ local splits = s.math == "tf32x3" and not is_double
$ local a, b = table.unpack(operands)
$ a.own, a.start, b.own, b.start = p.warp_m // 8, "warp_top", p.warp_n // 8, "warp_left"
$ -- Vectors of f64 would land in other registers than the instruction wants, and moving them costs more.
$ local member_gap, term_gap = is_double and "" or "2 * ", is_double and 4 or 1
$ for _, o in ipairs(operands) do
$   o.run, o.terms = (is_double or o.along_k) and 1 or 4, (is_double or not o.along_k) and 1 or 2
$ end
$ local function distance(o, e) return e // o.run * o.run * 8 + e % o.run end
$
$ -- Each read of a phase: its variable, and its position past the item's own.
$ local function reads(o, phase)
$   local list = {}
$   for e = 0, o.own - 1, o.run do
$     for term = 0, 1, o.terms do
$       local along = 8 * phase + term * term_gap
$       local at = o.along_k and distance(o, e) * o.stride + along or along * o.stride + distance(o, e)
$       list[#list + 1] = { ("%s%d_%d_%d"):format(o.name, phase, e, term), at }
$     end
$   end
$   return list
$ end
$ local function value(o, phase, e, term)
$   if is_double then return ("%s%d_%d_%d"):format(o.name, phase, e, term) end
$   if o.along_k then return ("%s%d_%d_0.s%d"):format(o.name, phase, e, term) end
$   return ("%s%d_%d_%d.s%d"):format(o.name, phase, e - e % o.run, term, e % o.run)
$ end
$
$ -- An instruction gives the item four sums, of two rows and two columns.
$ local block, sums = require("kwhet.registers").new("sum", T .. 4, a.own // 2, b.own), {}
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
const uint ${o.name}_own = ${o.along_k and outer .. " * " .. o.stride .. " + " .. member_gap .. "member" or member_gap .. "member * " .. o.stride .. " + " .. outer};
$     for phase = 0, p.tile_k // 8 - 1 do
$       local names = {}
$       for i, read in ipairs(reads(o, phase)) do names[i] = read[1] end
${ctype(s.type, o.run * o.terms)} ${table.concat(names, ", ")};
$     end
$   end
${block:declare()}
$ end
$
$ local function load(phase)
$   for _, o in ipairs(operands) do
$     for _, read in ipairs(reads(o, phase)) do
${read[1]} = *(local const ${ctype(s.type, o.run * o.terms)} *)(${o.name}_now + ${plus(o.name .. "_own", read[2])});
$     end
$   end
$ end
$
$ local function fragment(type_name, name, values)
const ${type_name} ${name} = (${type_name})(${table.concat(values, ", ")});
$   if is_double then return end
$   local parts = {}
$   for lane = 1, #values do parts[lane] = ("shortened(%s.s%d)"):format(name, lane - 1) end
const ${type_name} ${name}_high = (${type_name})(${table.concat(parts, ", ")})${splits and (", %s_low = %s - %s_high"):format(name, name, name) or ""};
$ end
$
$ local function multiply(phase)
{
$   for j = 0, b.own - 1 do
  ${capture(fragment, T .. 2, "y" .. j, { value(b, phase, j, 0), value(b, phase, j, 1) })}
$   end
$   for i = 0, a.own - 1, 2 do
$     local x, values = "x" .. i, {}
$     for lane = 0, 3 do values[lane + 1] = value(a, phase, i + lane % 2, lane // 2) end
  ${capture(fragment, T .. 4, x, values)}
$     for j = 0, b.own - 1 do
$       if splits then
  sum${i // 2}_${j} += product(${x}_high, y${j}_high, product(${x}_high, y${j}_low, product(${x}_low, y${j}_high, 0)));
$       elseif is_double then
  sum${i // 2}_${j} = product(${x}, y${j}, sum${i // 2}_${j});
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
$ elseif not is_double then
float shortened(float x) {
  uint bits;
  asm("cvt.rna.tf32.f32 %0, %1;" : "=r"(bits) : "f"(x));
  return as_float(bits);
}

$ end
$ if is_double and device.compute_capability >= 90 then
double4 product(double4 a, double2 b, double4 c) {
  double d0, d1, d2, d3;
  asm volatile("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%10,%11,%12,%13};"
      : "=d"(d0), "=d"(d1), "=d"(d2), "=d"(d3)
      : "d"(a.s0), "d"(a.s1), "d"(a.s2), "d"(a.s3), "d"(b.s0), "d"(b.s1), "d"(c.s0), "d"(c.s1), "d"(c.s2), "d"(c.s3));
  return (double4)(d0, d1, d2, d3);
}
$ elseif is_double then
// Before compute capability 9.0, an instruction does a quarter of that.
double2 quarter(double a, double b, double2 c) {
  double d0, d1;
  asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%4,%5};"
      : "=d"(d0), "=d"(d1) : "d"(a), "d"(b), "d"(c.s0), "d"(c.s1));
  return (double2)(d0, d1);
}

double4 product(double4 a, double2 b, double4 c) {
  const double2 upper = quarter(a.s0, b.s0, c.lo), lower = quarter(a.s1, b.s0, c.hi);
  return (double4)(quarter(a.s2, b.s1, upper), quarter(a.s3, b.s1, lower));
}
$ else
float4 product(float4 a, float2 b, float4 c) {
  float d0, d1, d2, d3;
  asm volatile("mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%10,%11,%12,%13};"
      : "=f"(d0), "=f"(d1), "=f"(d2), "=f"(d3)
      : "r"(as_uint(a.s0)), "r"(as_uint(a.s1)), "r"(as_uint(a.s2)), "r"(as_uint(a.s3)), "r"(as_uint(b.s0)),
        "r"(as_uint(b.s1)), "f"(c.s0), "f"(c.s1), "f"(c.s2), "f"(c.s3));
  return (float4)(d0, d1, d2, d3);
}
$ end

$ local product = { group = group, operands = operands, sums = sums, phases = p.tile_k // 8 }
$ product.start, product.load, product.multiply = capture(start), load, multiply
${require("tiles").source(p, s, device, product)}
