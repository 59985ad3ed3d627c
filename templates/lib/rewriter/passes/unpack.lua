-- A CPU reads an image by a slow function, a pixel at a time. So where pixels are read several times, an earlier launch
-- reads each once, into scratch memory with a plane for each channel. The kernel then has ordinary loads.
local blocks = require "kwhet.rewriter.tree.blocks"
local costs = require "kwhet.rewriter.analyses.costs"
local images = require "kwhet.rewriter.tree.images"
local kernels = require "kwhet.rewriter.tree.kernels"
local lists = require "kwhet.rewriter.tree.lists"
local make = require "kwhet.rewriter.tree.expressions"
local memory = require "kwhet.rewriter.tree.memory"
local nodes = require "kwhet.rewriter.tree.nodes"
local prune = require "kwhet.rewriter.tree.prune"
local refusal = require "kwhet.rewriter.tree.refusal"
local rewrite = require "kwhet.rewriter.tree.rewrite"
local types = require "kwhet.rewriter.tree.types"
local walk = require "kwhet.rewriter.tree.walk"

local LEAST_REUSE = 1.5
local MOST_NUMBERS = 1 << 28

---@class Planes those of one image
---@field read Node one of its reads
---@field reads number how often the launch makes those
---@field pixels integer
---@field channels integer[] which are used, counted from 0

-- A border is all zeros, except in an alpha that the image lacks.
local function is_one_pixel(read, channels)
  local sampling = read[1].format and images.sampling_of(read)
  if not sampling or sampling.filter ~= "nearest" or sampling.normalized then return false end
  local has_odd_border = sampling.address == "clamp" and read[1].format.channels <= images.ALPHA
  return read[#read].type.is_integer and not (has_odd_border and lists.position(channels, images.ALPHA))
end

-- Those that are used of each read.
local function channels_by_read(body)
  local channels = {}
  walk.nodes(body, function(node)
    if node.op == "part" then channels[node[1]] = lists.join(channels[node[1]] or {}, { node.which }) end
  end)
  return channels
end

local function new_planes(read)
  local planes = { read = read, reads = 0, pixels = 1, channels = {} }
  for _, side in ipairs(read[1].format.sides) do
    planes.pixels = planes.pixels * side
  end
  return planes
end

-- The planes that pay, as a list and by their reads.
local function find_planes(kernel)
  local all, by_image, by_read, channels, place = {}, {}, {}, channels_by_read(kernel.body), nil
  walk.statements(kernel.body, function(s, path)
    local read = images.read_of(s)
    place = place or read and s.place
    if not channels[read] or not is_one_pixel(read, channels[read]) then return end
    local planes = by_image[read[1]] or new_planes(read)
    if planes.read.name ~= read.name then return end
    by_image[read[1]], by_read[read] = planes, planes
    planes.reads = planes.reads + costs.weight(path) * kernels.items(kernel)
    lists.include(all, planes)
    for _, channel in ipairs(channels[read]) do
      lists.include(planes.channels, channel)
    end
  end)
  all = lists.filter(
    all,
    function(each) return each.reads >= LEAST_REUSE * each.pixels and each.pixels * #each.channels <= MOST_NUMBERS end
  )
  if #all == 0 then refusal.raise(place, "no image's pixels are read several times by their whole coordinates") end
  return all, by_read
end

local function index_of(planes, plane, coordinates)
  local sides, index = planes.read[1].format.sides, make.int(plane - 1)
  for d = #sides, 1, -1 do
    index = make.add(make.multiply(index, sides[d]), coordinates[d])
  end
  return index
end

local function add_planes(params, planes, is_written)
  local t = planes.read.type.scalar
  local key = planes.read[1].format.name .. "_planes"
  return memory.access(kernels.add_scratch(params, key, t, planes.pixels * #planes.channels, is_written), t)
end

local function unpacking_kernel(kernel, planes, choice)
  local read, params, body = planes.read, lists.join(kernel.params), blocks.new()
  local access, format, t = add_planes(params, planes, true), read[1].format, read[#read].type
  local dimensions = lists.map(format.sides, function(side) return kernels.dimension(side, make.int(side)) end)
  local ids = lists.count(t.lanes, function(d) return dimensions[d + 1] and dimensions[d + 1].id or make.int(0) end)
  local operands = { read[1], images.sampler(images.UNSAMPLED), make.pack(t, ids) }
  local pixel = blocks.let(body, make.call(read.name, read.type, operands), "pixel")
  for plane, channel in ipairs(planes.channels) do
    blocks.store(body, access, index_of(planes, plane, ids), make.part(pixel, channel))
  end
  return {
    name = kernel.name .. "_unpack_" .. format.name,
    place = kernel.place,
    params = params,
    body = body,
    dimensions = dimensions,
    is_helper = true,
    choice = kernels.with(choice.plain, { group = 0 }),
  }
end

-- Without an addressing mode, what lies outside is undefined, and the nearest pixel will do.
local function load_pixel(planes, read, coordinates, out)
  local is_inside = make.bool(true)
  local nearest = lists.map(read[1].format.sides, function(side, d)
    local at = make.part(coordinates, d - 1)
    is_inside = make.both(is_inside, make.both(make.compare(">=", at, 0), make.compare("<", at, side)))
    return make.call("clamp", types.int, { at, make.int(0), make.int(side - 1) })
  end)
  local zero, has_border = nodes.constant(read.type.scalar, 0), images.sampling_of(read).address == "clamp"
  return lists.count(read.type.lanes, function(channel)
    local plane = lists.position(planes.channels, channel)
    local value = plane and blocks.read(out, planes.access, index_of(planes, plane, nearest)) or zero
    return has_border and make.select(is_inside, value, zero) or value
  end)
end

--- The kernels that unpack, and then the one that reads the planes. Raises a refusal if no image is worth it.
---@param kernel Kernel
---@param choice table
---@return Kernel[]
return function(kernel, choice)
  local all, by_read = find_planes(kernel)
  local params = lists.join(kernel.params)
  for _, planes in ipairs(all) do
    planes.access = add_planes(params, planes, false)
  end
  local r = rewrite.new(function(own, s, out)
    local read = images.read_of(s)
    local planes = read and by_read[read]
    return planes
      and planes.access
      and own:bind(read, make.pack(read.type, load_pixel(planes, read, own:value(read[#read]), out)))
  end)
  r.is_scoped = true
  local names = lists.map(all, function(planes) return planes.read[1].format.name end)
  local changes = { body = prune(r:body(kernel.body)), params = params }
  return lists.join(
    lists.map(all, function(planes) return unpacking_kernel(kernel, planes, choice) end),
    { kernels.changed(kernel, lists.quoted(names) .. " unpacked into arrays", changes) }
  )
end
