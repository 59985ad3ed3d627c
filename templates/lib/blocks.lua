-- Arrays that are blocks of larger ones. A kernel takes leading dimensions only at shapes that have
-- some, so that dense arrays pay nothing for them.
local blocks = {}

--- Whether a vector may be read as aligned, if its index is a multiple of its width. It is for
--- templates with `offsets`. On a CPU, kwhet.vectors never relies on that, so one variant serves all calls.
---@param s table
---@param device table
---@return boolean
function blocks.may_align(s, device) return device.is_cpu or not s.unaligned end

--- The elements from one row to the next.
---@param s table
---@param key string a leading dimension
---@param length integer the elements in a row
---@return integer
function blocks.distance(s, key, length) return s[key] > 0 and s[key] or length end

--- Whether every row starts and ends on an aligned vector of `width` elements.
---@param s table
---@param device table
---@param key string
---@param length integer
---@param width integer
---@return boolean
function blocks.rows_align(s, device, key, length, width)
  return width == 1 or (length | s[key]) % width == 0 and blocks.may_align(s, device)
end

--- What a source calls the distance between rows.
---@param s table
---@param key string a leading dimension
---@param length string what it calls a row's length
---@return string
function blocks.distance_name(s, key, length) return s.dense and length or key end

--- A kernel's last parameters, each after a comma; or nothing.
---@param s table
---@param c_type string
---@param ... string their names
---@return string
function blocks.parameters(s, c_type, ...)
  return s.dense and "" or (", " .. c_type .. " %s"):rep(select("#", ...)):format(...)
end

--- `args`, with the values of those parameters.
---@param s table
---@param args table
---@param ... integer
---@return table
function blocks.arguments(s, args, ...)
  for _, distance in ipairs(s.dense and {} or { ... }) do args[#args + 1] = u64(distance) end
  return args
end

return blocks
