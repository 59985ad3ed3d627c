-- What several passes do to a kernel as a whole.
local lists = require "kwhet.rewriter.tree.lists"
local names = require "kwhet.rewriter.print.names"
local nodes = require "kwhet.rewriter.tree.nodes"
local types = require "kwhet.rewriter.tree.types"

local kernels = {}

--- A table that is like the original but for some fields.
---@param original table
---@param changes table which becomes the result
---@return table
function kernels.with(original, changes) return setmetatable(changes, { __index = original }) end

--- A kernel that has done one more thing, as its explanation tells it.
---@param kernel Kernel
---@param deed string?
---@param changes table
---@return Kernel
function kernels.changed(kernel, deed, changes)
  changes.deeds = lists.join(kernel.deeds or {}, { deed })
  return kernels.with(kernel, changes)
end

local function distinct(params, wanted)
  local taken = {}
  for _, param in ipairs(params) do
    taken[param.name] = true
  end
  return names.source(taken)(wanted)
end

--- Appends a parameter that passes a size, and returns its variable. It is dropped again if nothing reads it.
---@param params Parameter[]
---@param name string
---@param value integer
---@return Node
function kernels.add_size(params, name, value)
  local variable = nodes.variable(types.int, nil, value, value)
  variable.text = distinct(params, name)
  params[#params + 1] =
    { name = variable.text, type = types.int, variable = variable, binding = i32(value), is_added = true }
  return variable
end

--- Appends a parameter for scratch memory, and returns its buffer. `key` is the same in all kernels that share it.
---@param params Parameter[]
---@param key string
---@param scalar Type
---@param count integer
---@param is_written boolean
---@return Buffer
function kernels.add_scratch(params, key, scalar, count, is_written)
  local buffer = { name = distinct(params, key), space = "global", element = scalar, is_written = is_written }
  params[#params + 1] =
    { name = buffer.name, buffer = buffer, binding = scratch(key, scalar.short, count), is_added = true }
  return buffer
end

--- A new dimension of that many work-items.
---@param size integer
---@param count Node
---@param name string?
---@return Dimension
function kernels.dimension(size, count, name)
  return { id = nodes.variable(types.int, name, 0, size - 1), size = size, count = count }
end

--- What a function such as get_local_id gives in a dimension, counted from 1, where that is below `count`.
---@param name string
---@param d integer
---@param count integer
---@return Node
function kernels.work_item(name, d, count)
  if count == 1 then return nodes.constant(types.int, 0) end
  local variable = nodes.variable(types.int, nil, 0, count - 1)
  variable.text, variable.is_of_item = "(int)" .. name .. "(" .. d - 1 .. ")", true
  return variable
end

--- The deed of giving each work-item the tile of these axes, unless that is one item.
---@param axes Axis[]
---@return string?
function kernels.describe_tile(axes)
  local sides = lists.map(axes, function(axis) return axis.vector * axis.tile end)
  while sides[#sides] == 1 do
    sides[#sides] = nil
  end
  return sides[1] and table.concat(sides, " x ") .. " outputs for each work-item"
end

--- Whether it would do something else in groups of another size.
---@param kernel Kernel
---@return boolean
function kernels.sees_group(kernel) return kernel.keeps_groups ~= nil or next(kernel.assumed_group or {}) ~= nil end

--- How many work-items it has.
---@param kernel Kernel
---@return integer
function kernels.items(kernel)
  local product = 1
  for _, dimension in ipairs(kernel.dimensions) do
    product = product * dimension.size
  end
  return product
end

return kernels
