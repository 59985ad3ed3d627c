-- The family in which the kernel stays as the user wrote it, and only its group is chosen.
local lists = require "kwhet.rewriter.tree.lists"

local written = {}

written.GROUP = param(
  "group",
  { 0, 1, 4, 16, 32, 64, 128, 256, 512, 1024 },
  "work-items of a group in the first dimension; with 0, as written"
)
written.GROUP_Y = param("group_y", { 1, 2, 4, 8, 16, 32, 64 }, "the same in the second")

-- Without a tree, any of these words may mean that the kernel can see its group.
local SIGNS_OF_GROUPS = { "get_local", "get_group", "get_num_groups", "barrier", "local", "group_" }

local function may_regroup(subject)
  local found = subject:survey()
  if found then return not found.sees_group end
  return not subject.launch.group
    and not lists.find(SIGNS_OF_GROUPS, function(word) return subject.code.text:find(word, 1, true) end)
end

local function sides(group, group_y, rank) return lists.slice({ group, group_y, 1 }, 1, rank) end

--- Whether the kernel can be launched with that group. More work-items are harmless only behind its own guard.
---@param subject Subject
---@param group integer
---@param group_y integer
---@param device table
---@return boolean
function written.allows(subject, group, group_y, device)
  local items = subject.call.items
  if group == 0 or #items == 1 and group_y > 1 then return group_y == 1 end
  local total, found = group * group_y, subject:survey()
  if total > device.max_group or not device.is_cpu and total < 32 or not may_regroup(subject) then return false end
  return not lists.find(
    sides(group, group_y, #items),
    function(side, d)
      return items[d] % side ~= 0 and not (found and found.may_round_up[d] and side < 2 * math.max(items[d], 32))
    end
  )
end

---@param subject Subject
---@param group integer
---@param group_y integer
---@return table[]
function written.launches(subject, group, group_y)
  local own = subject.launch
  if group == 0 then return { own } end
  local list = sides(group, group_y, #own.items)
  local items = lists.map(own.items, function(count, d) return round_up(count, list[d]) end)
  return { { kernel = own.kernel, args = own.args, items = items, group = list, offset = own.offset } }
end

return written
