-- What `kwhet tune -- PROGRAM` and `kwhet capture` run: it writes the template for one kind of launch.
local internals = ...
local describe = require "kwhet.rewriter.captured.arguments"
local find_uses = require "kwhet.rewriter.captured.uses"
local lists = require "kwhet.rewriter.tree.lists"
local refusal = require "kwhet.rewriter.tree.refusal"
local spelling = require "kwhet.rewriter.draft.spelling"
local syntax = require "kwhet.rewriter.tree.syntax"

local quoted, listed = spelling.quoted, spelling.listed
local KIND_DIGITS = 8

---@class Capture as tuner/formats/captures/template.c writes it
---@field kernel string
---@field prefix string of the template's name
---@field file Text the program's source
---@field path string
---@field options string
---@field items integer[]
---@field offset integer[]
---@field group integer[] zeros if the driver chooses
---@field calls integer how many launches are saved
---@field any_group string the key that tells the layer that the kernel cannot see its group
---@field arguments CapturedArgument[]

local function launch_lines(capture, parameters)
  local has_offset = lists.find(capture.offset, function(offset) return offset > 0 end)
  return {
    "    local args = " .. listed(lists.map(parameters, function(p) return p.binding end)),
    ("    return { { kernel = %s, args = args, items = %s%s%s } }"):format(
      quoted(capture.kernel),
      listed(capture.items),
      capture.group[1] > 0 and ", group = " .. listed(capture.group) or "",
      has_offset and ", offset = " .. listed(capture.offset) or ""
    ),
  }
end

local function shape_lines(capture, parameters, uses)
  local keys, values = {}, {}
  for _, p in ipairs(parameters) do
    keys[#keys + 1] = p.size and ("    dim(%s, { min = %d, max = %d }),"):format(quoted(p.name), p.size, p.size)
    values[#values + 1] = p.size and p.name .. "=" .. p.size
  end
  keys[#keys + 1] = not uses.sees_group and ('    choice(%s, { "yes" }),'):format(quoted(capture.any_group)) or nil
  return lists.join(
    { "  -- The scalars that are built in. The arrays and the launch go with these values.", "  shape = {" },
    keys,
    { "  },", "  typical = " .. listed { quoted(table.concat(values, ",")) } .. "," }
  )
end

local function text_of(capture, name, parameters, uses, declaration)
  local folders = lists.count(capture.calls, function(i) return quoted(name .. "/" .. i + 1) end)
  local lines = lists.join(
    {
      "-- The kernel `" .. capture.kernel .. "` as a program launched it. `kwhet exec` goes by the template's name.",
      'local plain = require "kwhet.plain"',
      "",
    },
    parameters.structs,
    {
      "return plain.template {",
      "  name = " .. quoted(name) .. ",",
      "  source = file(" .. quoted(capture.path) .. ", { plain = true }),",
    },
    { capture.options ~= "" and "  options = " .. quoted(capture.options) .. "," or nil },
    { "" },
    shape_lines(capture, parameters, uses),
    { "", "  -- Variants are timed on the first of these launches, and verified on all of them and on the fills." },
    { "  data = " .. listed(folders) .. ",", "  args = function()", "    return {" },
    lists.map(parameters, function(p) return p[declaration] and "      " .. p[declaration] .. "," end),
    { "    }", "  end,", "", "  launch = function(_, s)" },
    launch_lines(capture, parameters),
    { "  end,", "}", "" }
  )
  return table.concat(lines, "\n")
end

-- The fills are no part of the name, so that another run with other data finds the same template.
local function name_of(capture, parameters)
  local facts = lists.map(parameters, function(p) return p.facts end)
  local text = table.concat(lists.join(facts, launch_lines(capture, parameters)), ";")
  return capture.prefix .. internals.hash(text):sub(1, KIND_DIGITS)
end

local function write(capture)
  local code = internals.read({ source = capture.file, options = capture.options }, {}, {})
  local tree = syntax.read(code.tree or refusal.raise(nil, "%s", code.trouble))
  if tree.refusal then refusal.raise(nil, "Clang cannot read it: %s", tree.refusal.reason) end
  local f = tree.functions[capture.kernel]
  if not f or #f.params ~= #capture.arguments then refusal.raise(nil, "Clang reads its source in another way") end
  local uses = find_uses(tree, f, capture.offset)
  local parameters = describe(capture.arguments, uses)
  local name = name_of(capture, parameters)
  return lists.join(
    { name, text_of(capture, name, parameters, uses, "declaration"), text_of(capture, name, parameters, uses, "real") },
    lists.map(parameters, function(p) return p.needs_data and p.name or "" end)
  )
end

--- The template's name, its text, the same without random data, and for each argument the name of its data, or "".
---@param capture Capture
---@return string[]
return function(capture)
  local strings, why = refusal.catch(write, capture)
  return strings or internals.refuse(refusal.text(why))
end
