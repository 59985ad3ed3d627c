-- How a template spells names, lists and types.
local lists = require "kwhet.rewriter.tree.lists"
local refusal = require "kwhet.rewriter.tree.refusal"

local spelling = {}

spelling.LUA_WORDS =
  lists.set_of [[and break do else elseif end false for function goto if in local nil not or repeat return then true
  until while]]

---@param text string
---@return string
function spelling.quoted(text) return (("%q"):format(text):gsub("\\\n", "\\n")) end
local quoted = spelling.quoted

---@param texts (string|integer)[]
---@return string
function spelling.listed(texts) return "{ " .. table.concat(texts, ", ") .. " }" end

--- The value of a shape's key.
---@param name string
---@return string
function spelling.key(name) return spelling.LUA_WORDS[name] and "s[" .. quoted(name) .. "]" or "s." .. name end

--- A struct is defined once, before the template: `structs` gains the statement for that.
---@param t Declared
---@param structs table
---@return string
function spelling.type(t, structs)
  if t.kind == "sampler" then return "sampler()" end
  if t.scalar then return quoted(t.scalar.short .. (t.lanes > 1 and "x" .. t.lanes or "")) end
  if not t.fields then refusal.raise(nil, "a template cannot describe the type %s", t.name or t.kind) end
  local name = "struct_" .. t.name:gsub("[^%w_]", "_")
  local fields = not structs[t]
    and lists.map(t.fields, function(field)
      local of, count = field.type, nil
      while of.kind == "array" do
        of, count = of.of, (count or 1) * of.count
      end
      return ("  field(%s, %s%s),\n"):format(
        quoted(field.name),
        spelling.type(of, structs),
        count and ", { count = " .. count .. " }" or ""
      )
    end)
  if fields then
    structs[t], structs[#structs + 1] =
      true, ("local %s = struct(%s, {\n%s})\n"):format(name, quoted(t.name), table.concat(fields))
  end
  return name
end

return spelling
