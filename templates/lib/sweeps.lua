-- The loop in which a team of items goes through a run of elements, and the parameters that shape it.
local groups = require "kwhet.groups"
local numbers = require "kwhet.numbers"
local vectors = require "kwhet.vectors"

local sweeps = {}

local WIDTHS = numbers.doubling(1, 16)

--- The parameters of a sweep, followed by any others that are given.
---@param ... table
---@return table[]
function sweeps.params(...)
  return {
    groups.param { 1, 32, 64, 128, 256, 512, 1024 },
    param("access", { "blocked", "strided" }, "an item takes a stretch of its own, or items take turns"),
    param("vector", WIDTHS, "elements in a load"),
    param("unroll", { 1, 2, 4, 8 }, "loads in a step"),
    param("streams", { 1, 2, 4 }, "places that a blocked item reads from at once"),
    param("prefetch", { 0, 512, 1024, 2048, 4096 }, "bytes ahead that a CPU asks for memory"),
    ...
  }
end

--- The constraints on those parameters, followed by any others that are given.
---@param lanes string the parameter that tells the items in a team
---@param ... function
---@return function[]
function sweeps.constraints(lanes, ...)
  return {
    groups.fits,
    groups.busy,
    function(p) return p[lanes] > 1 or p.access == "blocked" end,
    function(p, _, device) return device.is_cpu or p.vector <= 4 end,
    function(p, _, device) return p.streams == 1 or device.is_cpu and p[lanes] == 1 and p.streams * p.unroll <= 16 end,
    function(p, _, device) return p.prefetch == 0 or device.is_cpu and p[lanes] == 1 end,
    ...
  }
end

--- Decent values for those parameters, on runs of `length` elements.
---@param type_name string
---@param length integer
---@param device table
---@return table
function sweeps.default(type_name, length, device)
  local vector = numbers.at_most(WIDTHS, math.min(length, 16, vectors.native_width(type_name, device)))
  local unroll = numbers.at_most({ 1, 2, 4 }, length // vector)
  if device.is_cpu then
    local streams = length >= 1 << 16 and 4 or length >= 1024 and 2 or 1
    return { group = 1, vector = vector, unroll = unroll, streams = streams, prefetch = 1024 }
  end
  return { group = 256, access = "strided", vector = math.min(vector, 4), unroll = unroll }
end

local LOOP = [[
$ local W, plus = p.vector, require("kwhet.numbers").plus
$ local stride = p.access == "strided" and lanes * W or W
$
$ local function offsets(streams, count)
$   local list = {}
$   for stream = 0, streams - 1 do
$     local base = stream == 0 and "j" or stream == 1 and "j + stretch" or ("j + %d * stretch"):format(stream)
$     for u = 0, count - 1 do list[#list + 1] = plus(base, u * stride) end
$     for _, pointer in ipairs(p.prefetch > 0 and sweep.ahead or {}) do
$       for byte = 0, count * W * pointer.size - 1, 64 do
__builtin_prefetch(${pointer.name} + ${plus(base, (p.prefetch + byte) // pointer.size)});
$       end
$     end
$   end
$   return list
$ end
$ local function body(streams, count)
${sweep.step(offsets(streams, count))}
$ end
$
$ if lanes > 1 and p.access == "blocked" then
const ulong share = (length + ${lanes * W - 1}) / ${lanes * W} * ${W};
ulong j = ${lane} * share;
const ulong end = min(j + share, length);
$ else
ulong j = ${lanes == 1 and 0 or W == 1 and lane or lane .. " * " .. W};
const ulong end = length;
$ end
$ if p.streams > 1 then
const ulong stretch = length / ${p.streams * p.unroll * W} * ${p.unroll * W};
#pragma unroll 1
for (; j < stretch; j += ${p.unroll * W}) {
  ${capture(body, p.streams, p.unroll)}
}
j *= ${p.streams};
$ elseif p.unroll > 1 then
#pragma unroll 1
for (; j + ${(p.unroll - 1) * stride + W} <= end; j += ${p.unroll * stride}) {
  ${capture(body, 1, p.unroll)}
}
$ end
#pragma unroll 1
for (; j + ${W} <= end; j += ${stride}) {
  ${capture(body, 1, 1)}
}
${sweep.after or ""}
$ if W > 1 and sweep.tail then
#pragma unroll 1
for (; j < end; j++) {
  ${sweep.tail}
}
$ end
]]

---@class Sweep
---@field p table with the parameters above
---@field lanes integer items in the team
---@field lane string an expression for this item's place in it
---@field ahead { name: string, size: integer }[]? the pointers to prefetch, with the bytes in an element
---@field step fun(offsets: string[]): string statements for the vectors at these offsets
---@field after string? statements that follow the last vector
---@field tail string? statements for the single element at `j`, unless `length` is a multiple of the vector

--- Statements that visit elements 0 to `length - 1` once each. They expect `ulong length`, and
--- declare `j`, `end`, `share` and `stretch`.
---@param sweep Sweep
---@return string
function sweeps.loop(sweep)
  return render(LOOP, { sweep = sweep, p = sweep.p, lanes = sweep.lanes, lane = sweep.lane })
end

return sweeps
