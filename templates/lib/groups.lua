-- Work-groups: their limits, and reductions across their items.
local groups = {}

--- A constraint: the device allows a group of `p.group` items.
---@param p table
---@param device table
---@return boolean
function groups.fits(p, _, device) return p.group <= device.max_group end

--- A constraint: a group is big enough to keep a GPU busy.
---@param p table
---@param device table
---@return boolean
function groups.busy(p, _, device) return not device.is_gpu or p.group >= 32 or device.max_group < 32 end

--- The parameter `group`.
---@param sizes integer[]
---@return table
function groups.param(sizes) return param("group", sizes, "work-items in a group") end

--- The bytes of local memory that a group can count on.
---@param device table
---@return integer
function groups.local_bytes(device) return math.min(device.local_bytes, 48 << 10) end

--- What stands before a kernel's name. Told the size of the group, a GPU's compiler keeps to the
--- registers that it leaves an item. A CPU is not told, so that one program serves many sizes.
---@param size integer
---@param device table
---@return string
function groups.kernel(size, device)
  if device.is_cpu then return "kernel void" end
  return ("kernel __attribute__((reqd_work_group_size(%d, 1, 1)))\nvoid"):format(size)
end

--- A launch in one dimension, of at least `items` items.
---@param kernel string
---@param args table
---@param items integer
---@param group integer
---@return table
function groups.launch(kernel, args, items, group)
  return { kernel = kernel, args = args, items = { round_up(items, group) }, group = { group } }
end

--- A group size for a kernel that is too brief to be worth tuning.
---@param device table
---@return integer
function groups.plain(device) return require("kwhet.numbers").at_most({ 1, 16, 64, 128 }, device.max_group) end

local REDUCE = [[
$ for _, field in ipairs(fields) do
local ${field[1]} ${field[2]}_of[${size}];
$ end
$ for _, field in ipairs(fields) do
${field[2]}_of[get_local_id(0)] = ${field[2]};
$ end
for (uint step = ${lanes // 2}; step > 0; step /= 2) {
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) % ${lanes} < step) {
$ for _, field in ipairs(fields) do
    const ${field[1]} other_${field[2]} = ${field[2]}_of[get_local_id(0) + step];
$ end
    ${merge}
$ for _, field in ipairs(fields) do
    ${field[2]}_of[get_local_id(0)] = ${field[2]};
$ end
  }
}
]]

---@class Reduction
---@field size integer items in the group
---@field lanes integer a power of two; each run of this many items is reduced into its first
---@field fields string[][] the variables that hold an item's value, each as { C type, name }
---@field merge string statements that fold `other_NAME` into `NAME`, for each of the fields

--- Statements that reduce private variables across items. They stand at the top level of a
--- kernel, where every item reaches them.
---@param reduction Reduction
---@return string
function groups.reduce(reduction) return reduction.lanes > 1 and render(REDUCE, reduction) or "" end

return groups
