-- What the two bandwidth kernels share. A group takes a stretch of the array; its items step
-- through that side by side, `unroll` vectors at a time, `steps` times.
local streaming = {}

streaming.shape = { dim("n", { multiple = 1 << 20 }) }

--- The parameters, with one more.
function streaming.params(extra)
  return {
    param("group", { 1, 128, 256, 512, 1024 }),
    param("vector", { 4, 8, 16 }),
    param("unroll", { 1, 2, 4, 8 }),
    param("steps", { 1, 2, 4, 8, 16, 1024, 8192 }),
    param("prefetch", { 0, 512, 1024, 2048, 4096 }),
    extra,
  }
end

streaming.constraints = {
  require("kwhet.groups").fits,
  function(p, _, device) return (p.group == 1) == device.is_cpu and (p.steps > 16) == device.is_cpu end,
  function(p, _, device) return device.is_cpu or (p.prefetch == 0 and p.vector == 4) end,
}

function streaming.default(_, device)
  if device.is_cpu then return { group = 1, vector = 8, unroll = 2, steps = 8192, prefetch = 2048 } end
  return { group = 256, vector = 4, unroll = 4, steps = 2 }
end

function streaming.launcher(kernel, args)
  return function(p, s)
    return { { kernel = kernel, args = args, items = { s.n // (p.vector * p.unroll * p.steps) }, group = { p.group } } }
  end
end

return streaming
