-- What `kwhet new --from` runs: it reads a source, and writes templates for its kernels.
local internals = ...
local directives = require "kwhet.rewriter.tree.directives"
local lists = require "kwhet.rewriter.tree.lists"
local new_outline = require "kwhet.rewriter.draft.outline"
local refusal = require "kwhet.rewriter.tree.refusal"
local syntax = require "kwhet.rewriter.tree.syntax"
local write = require "kwhet.rewriter.draft.write"

-- The macros that the source tests and does not define, one of which it may be waiting for.
local function advice(text, reason)
  local open = lists.filter(directives.open_macros(directives.of(text)), function(name) return not name:find("^__") end)
  local undeclared = reason:match("undeclared identifier '([%u_][%u%d_]*)'")
  if reason:find("file not found") then return "\nName the header's folder with -I." end
  if undeclared then return "\nIf " .. undeclared .. " is a macro, give it with -D " .. undeclared .. "=VALUE." end
  return open[1] and "\nThe source tests " .. lists.quoted(open) .. "; give a macro with -D NAME or -D NAME=VALUE."
    or ""
end

local function read(request)
  local macros = {}
  for _, define in ipairs(request.defines) do
    local name, value = define:match("^([^=]*)=?(.*)$")
    if not name:find("^[%a_][%w_]*$") then
      internals.refuse("-D takes NAME or NAME=VALUE, but got '" .. define .. "'")
    end
    macros[name] = define:find("=") and value or 1
  end
  local code = internals.read({ source = request.file, defines = macros, options = request.options }, {}, {})
  local tree = syntax.read(code.tree or internals.refuse(code.trouble))
  if tree.refusal then
    internals.refuse(
      request.from
        .. ": "
        .. tree.refusal.reason
        .. (tree.refusal.reason:find("compile") and advice(code.text, tree.refusal.reason) or "")
    )
  end
  return tree
end

local function choose(tree, request)
  local names = lists.map(tree.kernels, function(f) return f.name end)
  local wanted = lists.position(names, request.kernel or request.name)
  if #names == 0 then internals.refuse(request.from .. " has no kernel") end
  if request.all or #names == 1 and not request.kernel then return tree.kernels end
  if wanted then return { tree.kernels[wanted] } end
  if request.kernel then
    internals.refuse(("%s has no kernel '%s', but %s"):format(request.from, request.kernel, table.concat(names, ", ")))
  end
  internals.refuse(
    ("%s has several kernels; choose one with --kernel, or take --all: %s"):format(
      request.from,
      table.concat(names, ", ")
    )
  )
end

local function draft(tree, f, request)
  local outline = new_outline(tree, f)
  local function is_written(param) return param.array and param.array.role or param.image and param.image.is_written end
  if not lists.find(outline.params, is_written) then
    refusal.raise(f.place, "the kernel `%s` writes to no array, so there is nothing to verify", f.name)
  end
  return write(outline, request)
end

--- For each template, the kernel's name, the template's own, and its text.
---@param request { name: string, kernel: string?, all: boolean?, file: Text, from: string, path: string,
---  defines: string[], options: string }
---@return string[]
return function(request)
  local tree = read(request)
  local chosen = choose(tree, request)
  return lists.flatten(lists.map(chosen, function(f)
    local name = #chosen > 1 and request.name .. "_" .. f.name or request.name
    local text, why = refusal.catch(
      draft,
      tree,
      f,
      { name = name, kernel = f.name, path = request.path, defines = request.defines, options = request.options }
    )
    text = text or internals.refuse(refusal.text { place = why.place or f.place, reason = why.reason })
    return { f.name, name, text }
  end))
end
