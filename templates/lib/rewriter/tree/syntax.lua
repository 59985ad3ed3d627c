-- Reads the tree that the command makes of a source, and the types that it declares. tuner/formats/kernels/tree.h has
-- its grammar. What is read never changes, and can be kept.
local refusal = require "kwhet.rewriter.tree.refusal"
local types = require "kwhet.rewriter.tree.types"

local syntax = {}

local VERSION = "1"

---@class Syntax
---@field kernels table[] each as `functions` has it
---@field functions table<string, table>
---@field globals table<string, table> by id
---@field structs table<string, table> by id
---@field refusal Refusal? why there is nothing else

local function character(code) return string.char(tonumber(code, 16)) end

-- Brackets and words are separated by spaces.
local function parse(text)
  local open, list = {}, {}
  for word in text:gmatch("%S+") do
    if word == "(" then
      open[#open + 1], list[#list + 1] = list, {}
      list = list[#list]
    elseif word == ")" then
      list = table.remove(open) or {}
    else
      list[#list + 1] = word:find("%", 1, true) and word:gsub("%%(%x%x)", character) or word
    end
  end
  return list[1] or {}
end

---@param text string
---@return Syntax
function syntax.read(text)
  local tree, result = parse(text), { kernels = {}, functions = {}, globals = {}, structs = {} }
  if tree[1] ~= "tree" or tree[2] ~= VERSION then
    result.refusal = { reason = "another release of kwhet read it; tune its template again" }
    return result
  end
  for i = 3, #tree do
    local item = tree[i]
    if item[1] == "refusal" then
      result.refusal = { reason = item[2] }
    elseif item[1] == "struct" then
      result.structs[item[2]] = item
    elseif item[1] == "variable" then
      result.globals[item[2]] = item
    else
      local f = { name = item[2], place = item[3], result = item[4], params = item[5], body = item[6], group = item[7] }
      result.functions[f.name], result.kernels[#result.kernels + 1] = f, item[1] == "kernel" and f or nil
    end
  end
  return result
end

--- A number or a vector is a Type. Any other has a `kind`: "pointer", "array", "struct", "image", "sampler", "void"
--- or "unknown".
---@alias Declared Type|table

local function lay_out(tree, item)
  local t = { kind = "struct", name = item[3], fields = {}, size = 0, alignment = 1 }
  for i = 4, #item do
    local field = { name = item[i][1], type = syntax.type(tree, item[i][2]) }
    if not field.type.size then return { kind = "unknown", name = t.name } end
    local alignment = field.type.alignment or field.type.size
    field.offset = round_up(t.size, alignment)
    t.fields[i - 3], t.size, t.alignment = field, field.offset + field.type.size, math.max(t.alignment, alignment)
  end
  t.size = round_up(t.size, t.alignment)
  return t
end

---@param tree Syntax
---@param written string|table
---@return Declared
function syntax.type(tree, written)
  if type(written) == "string" then return types.named(written) or { kind = written, name = written } end
  local kind = written[1]
  if kind == "pointer" then
    return { kind = kind, space = written[2], qualifier = written[3], to = syntax.type(tree, written[4]) }
  elseif kind == "array" then
    local of, count = syntax.type(tree, written[3]), tonumber(written[2])
    return {
      kind = kind,
      of = of,
      count = count,
      size = of.size and of.size * count,
      alignment = of.alignment or of.size,
    }
  elseif kind == "struct" then
    local item = tree.structs[written[2]]
    item.type = item.type or lay_out(tree, item)
    return item.type
  end
  return { kind = kind, name = written[2], access = written[3] }
end

--- The types of the numbers in a type, each once. Raises a refusal if it holds anything else.
---@param t Declared
---@param place string?
---@return Type[]
function syntax.scalars(t, place)
  local found, seen = {}, {}
  local function add(each)
    if each.scalar then
      found[#found + 1], seen[each.scalar] = not seen[each.scalar] and each.scalar or nil, true
    elseif each.kind == "array" then
      add(each.of)
    else
      if not each.fields then
        refusal.raise(place, "it keeps a value of the type %s in memory", each.name or each.kind)
      end
      for _, field in ipairs(each.fields) do
        add(field.type)
      end
    end
  end
  add(t)
  return found
end

return syntax
