-- Builds in the call's images and samplers. An image's sides become sizes, and the colours that it lacks become
-- zeros, so that nothing is computed for them.
local images = require "kwhet.rewriter.tree.images"
local kernels = require "kwhet.rewriter.tree.kernels"
local lists = require "kwhet.rewriter.tree.lists"
local make = require "kwhet.rewriter.tree.expressions"
local nodes = require "kwhet.rewriter.tree.nodes"
local prune = require "kwhet.rewriter.tree.prune"
local refusal = require "kwhet.rewriter.tree.refusal"
local rewrite = require "kwhet.rewriter.tree.rewrite"
local types = require "kwhet.rewriter.tree.types"
local walk = require "kwhet.rewriter.tree.walk"

local RANKS = { image2d_t = 2, image3d_t = 3 }

local function bind_image(param, given)
  local rank = #given.extents
  if not given.image or RANKS[param.type.name] ~= rank then return end
  local format = { name = param.name, channels = given.type.lanes or 1 }
  format.sides = lists.count(rank, function(d) return math.tointeger(given.extents[rank - d]) end)
  format.sizes = lists.map(format.sides, function(side, d)
    local size = nodes.variable(types.int, nil, side, side)
    size.text = ("get_image_%s(%s)"):format(images.SIDES[d], param.name)
    return size
  end)
  param.opaque.format = format
end

local function bind_parameters(kernel, call)
  local seen = {}
  for i, param in ipairs(kernel.params) do
    local given = param.opaque and call.arguments[call.args[i]]
    local twin = given and seen[given]
    if twin and (twin.type.access == "write_only" or param.type.access == "write_only") then
      refusal.raise(kernel.place, "`%s` and `%s` are one image", twin.name, param.name)
    end
    if given and given.type.kind == "sampler" then
      param.opaque.sampling = given.type
    elseif given then
      seen[given] = param
      bind_image(param, given)
    end
  end
end

local function known_value(node)
  local image, side = images.side_asked(node)
  if image then return image.format and image.format.sizes[side] end
  local read = node.op == "part" and node[1].op == "call" and node[1].is_risky and node[1]
  local format = read and read[1].format
  return format and node.which >= format.channels and node.which < images.ALPHA and nodes.constant(node.type, 0)
end

local function write_channels(r, s, out)
  local format = images.is_write(s) and s.args[1].format
  if not format or format.channels == s.args[#s.args].type.lanes then return false end
  local colour = s.args[#s.args]
  local kept = lists.count(
    colour.type.lanes,
    function(i) return i < format.channels and make.part(colour, i) or nodes.constant(colour.type.scalar, 0) end
  )
  local args = lists.join(lists.slice(s.args, 1, #s.args - 1), { make.pack(colour.type, kept) })
  r:copy(kernels.with(s, { args = args }), out)
  return true
end

---@param kernel Kernel
---@param call Call
---@return Kernel
return function(kernel, call)
  if not lists.find(kernel.params, function(param) return param.opaque end) then return kernel end
  bind_parameters(kernel, call)
  local r = rewrite.new(write_channels)
  walk.nodes(kernel.body, function(node)
    local value = known_value(node)
    if value then r:bind(node, value) end
  end)
  return kernels.with(kernel, { body = prune(r:body(kernel.body)) })
end
