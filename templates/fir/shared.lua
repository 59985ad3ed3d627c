-- What fir's algorithms have in common: their arguments, the signal's edges, and the history.
local groups = require "kwhet.groups"

local shared = {}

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
${T} sample(global const ${T} *x, global const ${T} *history, long n, long i) {
  if (i < 0) return i >= -${s.taps - 1} ? history[${s.taps - 1} + i] : 0;
  return i < n ? x[i] : 0;
}
$ else
${T} sample(global const ${T} *x, long n, long i) {
  return i >= 0 && i < n ? x[i] : 0;
}
$ end
]]

local SIGNATURE = [[
kernel void fir(global const ${T} *restrict x, global const ${T} *restrict h,
                global ${T} *restrict y,${s.stream == "yes" and " global const " .. T .. " *restrict history," or ""}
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
kernel void keep(global const ${T} *x, global ${T} *history, long n) {
  x += get_group_id(0) * n;
  history += get_group_id(0) * ${kept};
  for (int first = 0; first < ${kept}; first += ${size}) {
    const int j = first + get_local_id(0);
    const ${T} value = j < ${kept} ? sample(x, history, n, j + n - ${kept}) : 0;
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (j < ${kept}) history[j] = value;
  }
}
]]

--- The pieces of text that both algorithms use.
---@param s table
---@param device table
---@return table
function shared.pieces(s, device)
  local T = ctype(s.type)
  return {
    sample_function = render(SAMPLE, { s = s, T = T }),
    signature = render(SIGNATURE, { s = s, T = T }),
    keep_kernel = s.remembers and render(KEEP, { T = T, kept = s.taps - 1, size = history_group(device) }) or "",
    -- Points x, y and history at the channel of piece `id`, whose first output becomes `start`.
    find_channel = function(id, span) return render(CHANNEL, { s = s, id = id, span = span }) end,
    sample = function(i) return ("sample(x, %sn, %s)"):format(s.remembers and "history, " or "", i) end,
  }
end

return shared
