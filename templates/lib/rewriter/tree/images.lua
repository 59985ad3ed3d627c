-- Images and samplers, which are opaque variables, and the calls that take them.
local lists = require "kwhet.rewriter.tree.lists"
local nodes = require "kwhet.rewriter.tree.nodes"
local types = require "kwhet.rewriter.tree.types"

local images = {}

---@class Format the `format` of an image's variable, once the call is known
---@field name string of the kernel's parameter
---@field channels integer
---@field sides integer[] the width first

--- The last channel. Where an image lacks it, it should be 1, but PoCL 3.1 gives 0 for integers.
images.ALPHA = 3

-- A sampler's flags, as Clang encodes them.
local NORMALIZED, LINEAR = 0x1, 0x20
local ADDRESSING = { [0] = "none", "clamp_to_edge", "clamp", "repeat", "mirrored_repeat" }

---@class Sampling as a template describes a sampler
---@field normalized boolean
---@field address string
---@field filter "nearest"|"linear"

--- What a read without a sampler does.
---@type Sampling
images.UNSAMPLED = { normalized = false, address = "none", filter = "nearest" }

---@param flags integer
---@return Sampling
function images.sampling(flags)
  return {
    normalized = flags & NORMALIZED > 0,
    address = ADDRESSING[flags >> 1 & 7] or "none",
    filter = flags & LINEAR > 0 and "linear" or "nearest",
  }
end

--- A sampler that is a constant of the source.
---@param sampling Sampling
---@return Node
function images.sampler(sampling)
  local sampler = nodes.variable(types.opaque, "sampler")
  sampler.sampling = sampling
  return sampler
end

--- The read that a statement evaluates. Its operands are the image, perhaps a sampler, and the coordinates.
---@param s Statement
---@return Node?
function images.read_of(s)
  local node = s.kind == "let" and s.args[1]
  return node and node.op == "call" and node.is_risky and node or nil
end

--- Whether it writes a pixel. Its arguments are then the image, the coordinates and the colour.
---@param s Statement
---@return boolean
function images.is_write(s) return s.kind == "effect" and s.name:find("^write_image") ~= nil end

--- How a read is sampled, if that is known.
---@param read Node
---@return Sampling?
function images.sampling_of(read) return #read == 2 and images.UNSAMPLED or read[2].sampling end

images.SIDES = { "width", "height", "depth" }

--- The image whose side the node is, if it is one, and the number of that side.
---@param node Node
---@return Node?, integer?
function images.side_asked(node)
  local call = node.op == "part" and node[1] or node
  if call.op ~= "call" then return nil end
  local side = call == node and lists.position(images.SIDES, call.name:match("^get_image_(%l+)$"))
    or call ~= node and call.name == "get_image_dim" and node.which + 1
  if images.SIDES[side] then return call[1], side end
end

return images
