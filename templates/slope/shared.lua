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
---@param device table
---@param window string an expression
---@param more string? further parameters, each after a comma
---@return string
function shared.head(p, device, window, more)
  local load = device.is_cpu and "vload2(window, bounds)" or "((global const int2 *)bounds)[window]"
  return render(HEAD, { kernel = groups.kernel(p.group, device), window = window, more = more or "", load = load })
end

return shared
