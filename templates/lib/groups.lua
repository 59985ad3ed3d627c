-- Work-groups: their limits, and reductions across their items.
local groups = {}

--- A constraint: the device allows a group of `p.group` items.
---@param p table
---@param device table
---@return boolean
function groups.fits(p, _, device) return p.group <= device.max_group end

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
