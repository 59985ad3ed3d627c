-- Results of the form `alpha * sum + beta * old`, and sums that are split into parts.
local groups = require "kwhet.groups"
local numbers = require "kwhet.numbers"

local updates = {}

local UPDATE = [[
// As in BLAS, a factor of zero drops what it multiplies, even if that is NaN.
void ${name}${v.width}(global ${v.stored} *to, ${v.name} sum, ${v.scalar} alpha, ${v.scalar} beta) {
  ${name ~= "combine" and "sum = alpha == 0 ? (" .. v.name .. ")0 : sum * alpha;" or "sum *= alpha;"}
  if (beta != 0) sum += beta * ${v:load("to", 0)};
  ${v:store("to", 0, "sum")}
}
]]

--- The function `updateN(to, sum, alpha, beta)`, for vectors of N elements.
---@param v Vector
---@return string
function updates.vector_function(v) return render(UPDATE, { v = v, name = "update" }) end

--- The same as `combineN`, for a kernel that leaves its sums at zero when alpha is zero.
---@param v Vector
---@return string
function updates.unchecked_function(v) return render(UPDATE, { v = v, name = "combine" }) end

local FINISH = [[
${update}

// Adds up sums[batch][parts][size]. A group makes `across` results, and its items share their parts.
$ local more = has_gaps and ", ulong length, ulong pitch" or ""
kernel void finish(global const ${T} *restrict sums, global ${out.stored} *restrict out, ${T} alpha, ${T} beta,
                   ulong count, ulong size, uint parts, uint across${more}) {
  local ${T} shares[${group}];
  const uint item = get_local_id(0), slices = ${group} / across;
  const ulong at = get_group_id(0) * across + item % across;
  sums += at + (at < size ? 0 : at / size * (parts - 1) * size);
  ${T} sum = 0;
#pragma unroll 8
  for (uint part = at < count ? item / across : parts; part < parts; part += slices) sum += sums[part * size];
  shares[item] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (item >= across || at >= count) return;
  for (uint slice = 1; slice < slices; slice++) sum += shares[item + slice * across];
$ local place = has_gaps and "at / length * pitch + at % length" or "at"
  ${out.narrow and "update_narrow1" or "update1"}(out + ${place}, sum, alpha, beta);
}
]]

--- What must stand once at the top of the source: the function `update1` and the kernel `finish`. For f16 and
--- bf16, `update1` takes f32.
---@param type_name string
---@param device table
---@param has_gaps boolean? whether the update has `rows`
---@return string
function updates.functions(type_name, device, has_gaps)
  local vectors = require "kwhet.vectors"
  local v, out = vectors.new(numbers.wide(type_name), 1, device), vectors.new(type_name, 1, device)
  local update = updates.vector_function(v)
  if out.narrow then update = update .. "\n" .. render(UPDATE, { v = out, name = "update_narrow" }) end
  local names = { T = v.scalar, out = out, group = groups.plain(device), update = update, has_gaps = has_gaps or false }
  return render(FINISH, names)
end

--- How to split a sum into at most `split` parts, none of them empty.
---@param length integer terms in the sum
---@param split integer
---@param step integer which must divide the terms in a part
---@return integer span, integer parts
function updates.parts(length, split, step)
  local span = math.max(step, round_up(ceil_div(length, split), step))
  return span, ceil_div(length, span)
end

---@class Update
---@field out string the caller's array; the scalars are called alpha and beta
---@field type string
---@field batch integer
---@field size integer elements of `out` for each of the batch
---@field parts integer 0 for sums of nothing
---@field rows { length: integer, pitch: integer }? if `out` has gaps
---@field can_round boolean? whether the launches can update an `out` of f16 or bf16 themselves
---@field launches fun(to: any, alpha: any, beta: any): table[] those that update to[batch][parts][size]

--- The launches of a call. The sums go through scratch, unless there is one part and its launches can write `out`.
---@param update Update
---@param device table
---@return table[]
function updates.launches(update, device)
  local count, wide = update.batch * update.size, numbers.wide(update.type)
  if count == 0 then return {} end
  if update.parts == 1 and (wide == update.type or update.can_round) then
    return update.launches(update.out, "alpha", "beta")
  end
  local sums = scratch("sums", wide, count * update.parts)
  local list = update.parts > 0 and update.launches(sums, typed(wide, 1), typed(wide, 0)) or {}
  local group = groups.plain(device)
  local slices = numbers.at_most(numbers.doubling(1, group), math.min(update.parts / 8, 256 * device.units / count, 64))
  local across = device.is_cpu and group or group // slices
  local args = { sums, update.out, "alpha", "beta", u64(count), u64(update.size), u32(update.parts), u32(across) }
  if update.rows then args[9], args[10] = u64(update.rows.length), u64(update.rows.pitch) end
  list[#list + 1] = groups.launch("finish", args, ceil_div(count, across) * group, group)
  return list
end

--- The options of the arguments `beta` and of the array that it scales. The hard data has beta zero over NaN.
---@param tolerance number|table
---@return table beta, table array
function updates.options(tolerance)
  return { edge = constant(0) }, { edge = constant(0 / 0), tolerance = tolerance, repeatable = true }
end

--- The options of an input of sums of `length` terms. In the hard data, a NaN spoils about one sum in eight.
---@param length integer
---@return table
function updates.operand(length)
  return { edge = formula("random_below(8 * terms, 1) ? 2 * random(0) - 1 : NAN", { terms = math.max(length, 1) }) }
end

return updates
