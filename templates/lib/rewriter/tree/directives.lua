-- A source's preprocessor directives, which Clang's tree no longer shows. Patterns see one directive at a time, since
-- the sandbox refuses those that could take long on a large text.
local directives = {}

---@class Directive
---@field word string such as "define"
---@field rest string with the lines that continue it

---@param text string
---@return Directive[]
function directives.of(text)
  local found, from = {}, text:find("#", 1, true)
  while from do
    local to = from
    repeat
      to = text:find("\n", to + 1, true) or #text + 1
    until to > #text or not text:sub(to - 2, to):find("\\\r?\n")
    local line = text:sub(from, to - 1)
    local word, after = line:match("^#[ \t]*(%a+)()")
    found[#found + 1] = word and { word = word, rest = line:sub(after) }
    from = text:find("#", to, true)
  end
  return found
end

--- The macros that the directives test and do not define.
---@param list Directive[]
---@return string[]
function directives.open_macros(list)
  local open, is_settled = {}, { defined = true }
  for _, directive in ipairs(list) do
    is_settled[directive.word == "define" and directive.rest:match("^%s+([%w_]+)") or "defined"] = true
  end
  for _, directive in ipairs(list) do
    local is_test, rest = directive.word:find("^if") or directive.word == "elif", directive.rest
    local condition = is_test and rest:sub(1, (rest:find("/[/*]"))) or ""
    for name in condition:gmatch("%f[%w_][%a_][%w_]*") do
      if not is_settled[name] then
        open[#open + 1], is_settled[name] = name, true
      end
    end
  end
  return open
end

return directives
