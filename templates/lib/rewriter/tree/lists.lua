-- Lists. The rewriter never iterates over a map, since the sandbox would have to sort its keys.
local lists = {}

--- `fn(entry, position)` for each entry, without the results that are nil.
---@param list any[]
---@param fn function
---@return any[]
function lists.map(list, fn)
  local result = {}
  for i = 1, #list do
    result[#result + 1] = fn(list[i], i)
  end
  return result
end

---@param list any[]
---@param test function
---@return any[]
function lists.filter(list, test)
  local result = {}
  for i = 1, #list do
    if test(list[i], i) then result[#result + 1] = list[i] end
  end
  return result
end

--- The first entry that passes the test, and its position.
---@param list any[]
---@param test function
---@return any, integer?
function lists.find(list, test)
  for i = 1, #list do
    if test(list[i], i) then return list[i], i end
  end
end

---@param list any[]
---@param wanted any
---@return integer?
function lists.position(list, wanted)
  for i = 1, #list do
    if list[i] == wanted then return i end
  end
end

---@param list any[][]
---@return any[]
function lists.flatten(list)
  local result = {}
  for _, inner in ipairs(list) do
    for i = 1, #inner do
      result[#result + 1] = inner[i]
    end
  end
  return result
end

--- A new list with the entries of all those given.
---@return any[]
function lists.join(...) return lists.flatten { ... } end

---@param list any[]
---@param first integer
---@param last integer?
---@return any[]
function lists.slice(list, first, last) return { table.unpack(list, first, last or #list) } end

--- `fn(0)` up to `fn(count - 1)`.
---@param count integer
---@param fn function
---@return any[]
function lists.count(count, fn)
  local result = {}
  for i = 1, count do
    result[i] = fn(i - 1)
  end
  return result
end

--- Appends `entry` unless the list has it.
---@param list any[]
---@param entry any
function lists.include(list, entry)
  if not lists.position(list, entry) then list[#list + 1] = entry end
end

--- The names in backquotes, as in "`a`, `b` and `c`".
---@param names string[]
---@return string
function lists.quoted(names)
  local last = "`" .. names[#names] .. "`"
  return #names == 1 and last or "`" .. table.concat(names, "`, `", 1, #names - 1) .. "` and " .. last
end

--- A map that holds true for each word of the text.
---@param words string
---@return table<string, boolean>
function lists.set_of(words)
  local set = {}
  for word in words:gmatch("%S+") do
    set[word] = true
  end
  return set
end

return lists
