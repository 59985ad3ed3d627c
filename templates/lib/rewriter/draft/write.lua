-- The text of a template for a kernel's outline.
local arrays = require "kwhet.rewriter.draft.arrays"
local forms = require "kwhet.rewriter.analyses.forms"
local lists = require "kwhet.rewriter.tree.lists"
local refusal = require "kwhet.rewriter.tree.refusal"
local sizes = require "kwhet.rewriter.draft.sizes"
local spelling = require "kwhet.rewriter.draft.spelling"

local LUA_WORDS, quoted, listed, type_text = spelling.LUA_WORDS, spelling.quoted, spelling.listed, spelling.type

local ZERO = forms.number(0)

local function commented(text, guess) return guess and text .. " -- GUESS: " .. guess:gsub("%c", " ") or text end

local function argument_text(param, structs)
  local array, image, name = param.array, param.image, quoted(param.name)
  if image then
    local extents = lists.count(#image.extents, function(i) return sizes.text(image.extents[#image.extents - i]) end)
    local text = ("%s(%s, image(%s), %s),"):format(
      image.is_written and "output" or "input",
      name,
      quoted(image.pixel),
      listed(extents)
    )
    return commented(text, "the image's pixels and extents")
  end
  if not array then return ("scalar(%s, %s),"):format(name, type_text(param.type, structs)) end
  local fill, is_guess = nil, false
  if array.role ~= "output" then
    fill, is_guess = arrays.fill(array)
  end
  local text = ("%s(%s, %s, %s%s),"):format(
    array.role or "input",
    name,
    type_text(array.element, structs),
    listed(arrays.extents(array)),
    fill and ", { fill = " .. fill .. " }" or ""
  )
  return commented(
    text,
    array.guess and is_guess and array.guess .. ", and the positions that it holds"
      or array.guess
      or is_guess and "the positions that it holds"
      or nil
  )
end

local function is_local(param) return param.array and param.array.buffer.space == "local" end

local function binding_text(param, structs)
  if param.key then return ("%s(%s)"):format(param.type.short, sizes.text(forms.of(param.key))) end
  if not is_local(param) then return quoted(param.name) end
  return ("local_memory(%s, %s)"):format(
    type_text(param.array.element, structs),
    table.concat(arrays.extents(param.array), " * ")
  )
end

local function key_text(variable)
  local options = { variable.is_positive and "min = " .. (variable.multiple_of or 1) or nil }
  options[#options + 1] = variable.multiple_of and "multiple = " .. variable.multiple_of
  options[#options + 1] = variable.at_least
    and ("at_least = function(s) return %s end"):format(sizes.text(variable.at_least))
  return "dim(" .. quoted(variable.key) .. (options[1] and ", " .. listed(options) or "") .. ")"
end

local function size_text(value)
  return value % (1 << 20) == 0 and (value >> 20) .. "Mi"
    or value > 8192 and value % 1024 == 0 and (value >> 10) .. "Ki"
    or tostring(value)
end

local function work_text(outline)
  local bytes, products, sums = ZERO, {}, lists.filter(outline.items.counts, sizes.is_sum)
  for _, param in ipairs(outline.params) do
    local array = not is_local(param) and param.array
    local own = array and forms.add(ZERO, array.counts[1], array.element.size * (array.role == "inout" and 2 or 1))
    if own and sizes.factors(array.counts[1], sums)[2] then
      products[#products + 1] = sizes.product_text(own, sums)
    elseif own then
      bytes = forms.add(bytes, own)
    end
  end
  local flops = outline.flops and sizes.product_text(outline.flops, sums)
  local all_bytes = "bytes = " .. table.concat(lists.join({ sizes.text(bytes) }, products), " + ")
  return listed(lists.join({ flops ~= "0" and flops and "flops = " .. flops or nil }, { all_bytes }))
end

local function launch_lines(outline, request, structs)
  local items, lines = outline.items, {}
  local counts = lists.map(items.counts, function(count, d)
    local side = items.group and items.group[d] or 1
    local is_whole = sizes.divide(count, forms.number(side))
      or #count == 1 and count.constant == 0 and (count[1].atoms[1].multiple_of or 1) % side == 0
    return is_whole and sizes.count_text(count) or ("round_up(%s, %d)"):format(sizes.count_text(count), side)
  end)
  local bindings = lists.map(outline.params, function(param) return binding_text(param, structs) end)
  local guessed = lists.find(outline.params, function(param) return is_local(param) and param.array.guess end)
  lines[1] = commented("    local args = " .. listed(bindings), guessed and "the length of `" .. guessed.name .. "`")
  lines[2] =
    commented("    local items = " .. listed(counts), outline.why and "the work-items, and a `group` if it needs one")
  lines[3] = items.group
    and commented(
      "    local group = " .. listed(items.group),
      items.is_guess and "any group that the kernel allows" or nil
    )
  lines[#lines + 1] = ("    return { { kernel = %s, args = args, items = items%s } }"):format(
    quoted(request.kernel),
    items.group and ", group = group" or ""
  )
  return lines
end

local function macro_text(define)
  local name, value = define:match("^([^=]*)=?(.*)$")
  value = not define:find("=") and "1" or value
  return (LUA_WORDS[name] and "[" .. quoted(name) .. "]" or name)
    .. " = "
    .. (value:find("^[1-9]%d?%d?%d?%d?%d?%d?%d?%d?$") and value or quoted(value))
end

--- `request` has the template's `name`, the `kernel`, its `path`, and the `defines` and `options` to build it with.
---@param outline Outline
---@param request table
---@return string
return function(outline, request)
  local structs = {}
  local arguments = lists.map(
    outline.params,
    function(param)
      return not param.key and not is_local(param) and "      " .. argument_text(param, structs) or nil
    end
  )
  local launch = launch_lines(outline, request, structs)
  local typical = lists.map(
    outline.keys,
    function(variable) return variable.key .. "=" .. size_text(variable.typical) end
  )
  local lines = lists.join(
    { "-- Tunes the kernel `" .. request.kernel .. "`, and the variants that kwhet derives from it." },
    { outline.why and "-- Only its signature could be read: " .. refusal.text(outline.why):gsub("%c", " ") .. "." },
    { 'local plain = require "kwhet.plain"', "" },
    structs,
    {
      "return plain.template {",
      "  name = " .. quoted(request.name) .. ",",
      "  source = file(" .. quoted(request.path) .. ", { plain = true }),",
    },
    { request.defines[1] and "  defines = " .. listed(lists.map(request.defines, macro_text)) .. "," },
    { request.options ~= "" and "  options = " .. quoted(request.options) .. "," or nil },
    { "", "  -- The sizes that a caller chooses, and those that `kwhet tune` measures when it is given none." },
    {
      "  shape = " .. listed(lists.map(outline.keys, key_text)) .. ",",
      "  typical = " .. listed { quoted(table.concat(typical, ",")) } .. ",",
    },
    { "", "  -- What a caller passes, in this order.", "  args = function(s)", "    return {" },
    arguments,
    {
      "    }",
      "  end,",
      "  work = function(s) return " .. work_text(outline) .. " end,",
      "",
      "  -- The launch of the kernel as it is written.",
    },
    { "  launch = function(_, s)" },
    launch,
    { "  end,", "}", "" }
  )
  return (
    table
      .concat(lines, "\n")
      :gsub("%f[%w_]s%.(%l+)%f[^%w_]", spelling.key)
  )
end
