-- What fir's algorithms have in common: their arguments, the signal's edges, and the history.
local groups = require "kwhet.groups"
local numbers = require "kwhet.numbers"
local vectors = require "kwhet.vectors"

local shared = {}

---@param s table
---@return boolean
function shared.is_complex(s) return type_info(s.type).kind == "complex" end

--- The type of `h`.
---@param s table
---@return string
function shared.tap_type(s) return s.coefficients == "complex" and s.type or type_info(s.type).lane end

--- The arguments of a filtering kernel, ending with `sizes`.
---@param s table
---@param sizes table[]
---@return table
function shared.arguments(s, sizes)
  local args = { "x", "h", "y", s.stream == "yes" and "history" or nil }
  return table.move(sizes, 1, #sizes, #args + 1, args)
end

--- What every algorithm builds into its source. One tap has no history to read or keep.
---@param s table
---@return table
function shared.facts(s)
  return { taps = s.taps, multichannel = s.channels > 1, remembers = s.stream == "yes" and s.taps > 1 }
end

local function history_group(device) return device.is_cpu and 1 or math.min(64, device.max_group) end

--- The launches of an algorithm whose kernel takes `n`, the pieces in a channel, and `channels`.
---@param s table
---@param device table
---@param pieces integer in each channel
---@param items integer
---@param group integer
---@return table[]
function shared.launches(s, device, pieces, items, group)
  local sizes = s.channels > 1 and { i64(s.n), u64(pieces), u64(s.channels) } or { i64(s.n) }
  local list = { groups.launch("fir", shared.arguments(s, sizes), items, group) }
  if shared.facts(s).remembers and s.n > 0 then
    local size = history_group(device)
    list[2] = groups.launch("keep", { "x", "history", i64(s.n) }, s.channels * size, size)
  end
  return list
end

local SAMPLE = [[
// Sample i of a channel, for any i.
$ if s.remembers then
${v.scalar} sample(global const ${v.stored} *x, global const ${v.stored} *history, long n, long i) {
  if (i < 0) return i >= -${s.taps - 1} ? ${v:read("history", s.taps - 1 .. " + i")} : 0;
  return i < n ? ${v:read("x", "i")} : 0;
}
$ else
${v.scalar} sample(global const ${v.stored} *x, long n, long i) {
  return i >= 0 && i < n ? ${v:read("x", "i")} : 0;
}
$ end
]]

local SIGNATURE = [[
kernel void fir(global const ${S} *restrict x, global const ${H} *restrict h,
                global ${S} *restrict y,${s.stream == "yes" and " global const " .. S .. " *restrict history," or ""}
                long n${s.multichannel and ", ulong pieces, ulong channels" or ""}) {
]]

local CHANNEL = [[
$ if s.multichannel then
const ulong channel = ${id} / pieces;
const long start = (${id} - channel * pieces) * ${span};
x += channel * n;
y += channel * n;
$ if s.remembers then
history += channel * ${s.taps - 1};
$ end
$ else
const long start = ${id} * ${span};
$ end
]]

local KEEP = [[
// Moves a channel's history on by n samples. Each round reads before it writes, and only from
// places that no earlier round wrote.
kernel void keep(global const ${v.stored} *x, global ${v.stored} *history, long n) {
  x += get_group_id(0) * n;
  history += get_group_id(0) * ${kept};
  for (int first = 0; first < ${kept}; first += ${size}) {
    const int j = first + get_local_id(0);
    const ${v.scalar} value = j < ${kept} ? sample(x, history, n, j + n - ${kept}) : 0;
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (j < ${kept}) ${v:write("history", "j", "value")}
  }
}
]]

-- `x` is one sample or a vector of them. A complex product adds the imaginary part times `x` turned a quarter.
local function multiply_add(fma, taps, v, tap, x, sum)
  if not v.is_complex then return ("%s(%s, %s, %s)"):format(fma, tap, x, sum) end
  if not taps.is_complex then return ("%s((%s)(%s), %s, %s)"):format(fma, v.name, tap, x, sum) end
  local signs = ("%s.y * (%s)(%s)"):format(tap, v.name, ("-1, 1"):rep(v.width, ", "))
  local swapped = ("(%s).s%s"):format(x, ("1032547698badcfe"):sub(1, 2 * v.width))
  return ("%s((%s)(%s.x), %s, %s(%s, %s, %s))"):format(fma, v.name, tap, x, fma, signs, swapped, sum)
end

--- The pieces of text that both algorithms use.
---@param s table
---@param device table
---@return table
function shared.pieces(s, device)
  local v, taps = vectors.new(s.type, 1, device), vectors.new(shared.tap_type(s), 1, device)
  local fma = numbers.multiply_add(device)
  return {
    one = v,
    taps = taps,
    -- `sum + tap * x`, where `x` and `sum` have the type of the Vector `of`.
    multiply_add = function(of, tap, x, sum) return multiply_add(fma, taps, of, tap, x, sum) end,
    sample_function = render(SAMPLE, { s = s, v = v }),
    signature = render(SIGNATURE, { s = s, S = v.stored, H = taps.stored }),
    keep_kernel = s.remembers and render(KEEP, { v = v, kept = s.taps - 1, size = history_group(device) }) or "",
    -- Points x, y and history at the channel of piece `id`, whose first output becomes `start`.
    find_channel = function(id, span) return render(CHANNEL, { s = s, id = id, span = span }) end,
    sample = function(i) return ("sample(x, %sn, %s)"):format(s.remembers and "history, " or "", i) end,
  }
end

return shared
