-- What slope's algorithms have in common: their arguments, and summaries of runs of samples.
local groups = require "kwhet.groups"

local shared = {}

local SUMMARY = file "summary.cl"

--- Plain sums are taken over no more samples than this. Their error can grow with its square.
shared.longest_run = 512

--- The samples that a bound of 32 bits can reach.
---@param s table
---@return integer
function shared.reachable(s) return math.min(s.n, 1 << 31) end

--- How many windows hold a sample, on average.
---@param s table
---@return number
function shared.overlap(s) return 1.0 * s.windows * math.min(s.width, s.n) / math.max(s.n, 1) end

--- Whether the device surely has room for the scratch of `blocks`.
---@param s table
---@param device table
---@return boolean
function shared.has_room(s, device) return 64.0 * s.n + 16.0 * s.windows < device.memory_bytes end

--- Windows longer than this are not worth going through one by one, unless they seldom overlap.
shared.long = 2048

--- Whether a GPU goes through all the windows in less time than the launches of `blocks` take.
---@param s table
---@param device table
---@return boolean
function shared.is_small(s, device)
  return device.is_gpu and 1.0 * s.windows * math.min(s.width, s.n) < 8e4 * device.units
end

--- A constraint, for an algorithm that goes through every window's samples.
---@param s table
---@param device table
---@return boolean
function shared.can_loop(_, s, device)
  return math.min(s.width, s.n) <= shared.long or shared.overlap(s) <= 4 or shared.is_small(s, device)
    or not shared.has_room(s, device)
end

--- The same, for an algorithm in which one item does so.
---@param p table
---@param s table
---@param device table
---@return boolean
function shared.can_loop_alone(p, s, device)
  local item_is_slow = device.is_gpu and device.max_group >= 32
  return math.min(s.width, s.n) <= shared.long or not item_is_slow and shared.can_loop(p, s, device)
end

--- The arguments of the kernel `slope`, followed by any others that are given.
---@param s table
---@param ... table
---@return table
function shared.arguments(s, ...)
  return { "time", "data", "bounds", "slope", u32(shared.reachable(s)), u64(s.windows), ... }
end

--- The type `summary` and its functions. `summarise` takes every `stride`th sample, or vectors of neighbours.
---@param device table
---@param loop { stride: integer, vector: integer, unroll: integer }
---@return string
function shared.summary(device, loop)
  return render(SUMMARY, { device = device, loop = loop, longest_run = shared.longest_run })
end

local HEAD = [[
${kernel} slope(global const double *restrict time, global const double *restrict data,
                  global const int *restrict bounds, global double *restrict result, uint n,
                  ulong windows${more}) {
  const ulong window = ${window};
  const int2 given = window < windows ? ${load} : 0;
  const bool valid = given.x >= 0 && given.x < given.y && (uint)given.y < n;
  const uint lo = given.x, hi = given.y;
]]

--- The start of the kernel `slope`. It declares `window`, `valid`, `lo` and `hi`.
---@param p table
---@param s table
---@param device table
---@param window string an expression
---@param more string? further parameters, each after a comma
---@return string
function shared.head(p, s, device, window, more)
  local load = (device.is_cpu or s.unaligned) and "vload2(window, bounds)" or "((global const int2 *)bounds)[window]"
  return render(HEAD, { kernel = groups.kernel(p.group, device), window = window, more = more or "", load = load })
end

return shared
