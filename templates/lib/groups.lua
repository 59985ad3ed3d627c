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

--- A statement for the top of a kernel that uses `wgmma`, or more local memory than `local_bytes`; often nothing.
---@param device table
---@return string
function groups.own_target(device)
  return device.compute_capability == 90 and 'asm volatile(".target sm_90a");' or ""
end

--- The registers of 32 bits that a default may plan on for each item. A device does not report them, and compilers
--- other than NVIDIA's spill well before they run out. Intel's gives 64 to each of 16 or 32 lanes.
---@param device table
---@return integer
function groups.registers(device)
  if not device.is_gpu or device.compute_capability > 0 then return 255 end
  return device.vendor:find("Intel", 1, true) and 64 or 128
end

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

local THROUGH_LOCAL = [[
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

-- Each 32 items reduce their values, and then the first 32 of a run reduce those results.
local BY_SHUFFLES = [[
$ local function round(count)
#pragma unroll
for (uint step = ${count // 2}; step > 0; step /= 2) {
$   for _, field in ipairs(fields) do
$     local T, name = field[1], field[2]
$     local words = { name .. "_low", (T == "double" or T:find("long$")) and name .. "_high" or nil }
$     for i, word in ipairs(words) do
  uint ${word} = ${(#words == 1 and "as_uint(%s)" or "as_uint2(%s).s%d"):format(name, i - 1)};
  asm volatile("shfl.sync.down.b32 %0, %0, %1, 31, 0xffffffff;" : "+r"(${word}) : "r"(step));
$     end
  const ${T} other_${name} = as_${T}(${#words == 1 and words[1] or "(uint2)(" .. table.concat(words, ", ") .. ")"});
$   end
  ${merge}
}
$ end
$ round(math.min(lanes, 32))
$ if lanes > 32 then
$   for _, field in ipairs(fields) do
local ${field[1]} ${field[2]}_of[${size // 32}];
if (get_local_id(0) % 32 == 0) ${field[2]}_of[get_local_id(0) / 32] = ${field[2]};
$   end
barrier(CLK_LOCAL_MEM_FENCE);
if (get_local_id(0) % ${lanes} < 32) {
$   for _, field in ipairs(fields) do
  ${field[2]} = ${field[2]}_of[get_local_id(0) / 32 + get_local_id(0) % ${lanes // 32}];
$   end
  ${capture(round, lanes // 32)}
}
$ end
]]

---@class Reduction
---@field size integer items in the group
---@field lanes integer a power of two; each run of this many items is reduced into its first
---@field fields string[][] the variables that hold an item's value, each as { C type, name }
---@field merge string statements that fold `other_NAME` into `NAME`, for each of the fields
---@field exchange "local"|"shuffle"? shuffles are NVIDIA's, and take scalars of 32 or 64 bits

--- Statements that reduce private variables across items. They stand at the top level of a
--- kernel, where every item reaches them.
---@param reduction Reduction
---@return string
function groups.reduce(reduction)
  if reduction.lanes == 1 then return "" end
  return render(reduction.exchange == "shuffle" and BY_SHUFFLES or THROUGH_LOCAL, reduction)
end

groups.exchange = param("exchange", { "local", "shuffle" }, "how items combine their results; shuffles are NVIDIA's")

---@param device table
---@return boolean
function groups.has_shuffles(device) return device.compute_capability >= 70 end

--- A constraint: the device has `p.exchange`, and `p.lanes` items have a use for it.
---@param p table
---@param device table
---@return boolean
function groups.can_exchange(p, _, device)
  return p.exchange == "local" or groups.has_shuffles(device) and p.lanes > 1 and p.group % 32 == 0
end

--- Like `reduce`, adding up some variables of one type, as `p.group`, `p.lanes` and `p.exchange` say.
---@param c_type string
---@param names string[]
---@param p table
---@return string
function groups.add(c_type, names, p)
  local fields, merges = {}, {}
  for i, name in ipairs(names) do fields[i], merges[i] = { c_type, name }, ("%s += other_%s;"):format(name, name) end
  local merge = table.concat(merges, "\n")
  return groups.reduce { size = p.group, lanes = p.lanes, fields = fields, merge = merge, exchange = p.exchange }
end

return groups
