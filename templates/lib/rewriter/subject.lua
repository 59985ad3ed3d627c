-- The user's kernel at one shape and one set of their own parameters: its source, its tree, its launch, and what the
-- rewriter makes of them.
local internals = ...
local directives = require "kwhet.rewriter.tree.directives"
local kernels = require "kwhet.rewriter.tree.kernels"
local lists = require "kwhet.rewriter.tree.lists"
local pipeline = require "kwhet.rewriter.pipeline"
local print_source = require "kwhet.rewriter.print.source"
local refusal = require "kwhet.rewriter.tree.refusal"
local survey = require "kwhet.rewriter.survey"
local syntax = require "kwhet.rewriter.tree.syntax"

---@class Subject
---@field launch table the user's
---@field code { text: string, options: string }
---@field why Refusal? it can only run as written
---@field is_unread boolean? that is for want of a tree, which another process may have
local Subject = {}
Subject.__index = Subject

local MOST_TREES = 8
local trees, tree_count = {}, 0

local function parsed(text)
  if not trees[text] then
    if tree_count == MOST_TREES then
      trees, tree_count = {}, 0
    end
    trees[text], tree_count = syntax.read(text), tree_count + 1
  end
  return trees[text]
end

-- Clang is given these as a device has them, or they are defined by no driver.
local KNOWN_MACROS = lists.set_of [[__OPENCL_VERSION__ __OPENCL_C_VERSION__ __ENDIAN_LITTLE__ __IMAGE_SUPPORT__
  __FAST_RELAXED_MATH__ __cplusplus __CUDACC__ __CUDA_ARCH__ __HIPCC__]]

-- Only that vendor's drivers define these.
local VENDORS_MACROS = {
  { names = { "amd", "advanced micro" }, "^__gfx", "^__amd" },
  { names = { "nvidia" }, "^__nv" },
  { names = { "apple" }, "^__apple" },
}

-- Whether only another vendor's driver defines this macro. As a safeguard, the rewritten source fails to compile if
-- the macro is defined after all.
local function is_of_other_vendor(name, device)
  local owner = lists.find(VENDORS_MACROS, function(entry)
    return lists.find(entry, function(pattern) return name:lower():find(pattern) end)
  end)
  local own = ((device.is_cpu and "" or device.vendor) .. " " .. device.platform):lower()
  return owner and not lists.find(owner.names, function(word) return own:find(word, 1, true) end)
end

-- A rewritten source keeps the user's pragmas that hold for all of it.
local function read_directives(self)
  local list, contracts = directives.of(self.code.text), {}
  self.pragmas = {}
  for _, name in ipairs(directives.open_macros(list)) do
    if is_of_other_vendor(name, self.call.device) then
      self.pragmas[#self.pragmas + 1] = ("#ifdef %s\n#error it was rewritten without %s\n#endif"):format(name, name)
    elseif (name:find("^__") or name:find("^FP_FAST")) and not KNOWN_MACROS[name] then
      refusal.raise(nil, "it tests %s, which a driver may define", name)
    end
  end
  for _, directive in ipairs(list) do
    local word, rest = directive.word, directive.rest
    local contract = word == "pragma" and rest:match("FP_CONTRACT%s+(%a+)")
    local extension = word == "pragma" and rest:match("EXTENSION%s+([%w_]+)%s*:%s*enable")
    if contract then lists.include(contracts, contract) end
    if extension and (self.call.device.extensions .. " "):find(extension .. " ", 1, true) then
      lists.include(self.pragmas, "#pragma OPENCL EXTENSION " .. extension .. " : enable")
    end
  end
  if #contracts > 1 then refusal.raise(nil, "it turns FP_CONTRACT on and off") end
  self.pragmas[#self.pragmas + 1] = contracts[1] and "#pragma OPENCL FP_CONTRACT " .. contracts[1]
end

local function find_kernel(self, notes)
  if not self.code.tree then refusal.raise(nil, "%s", self.code.trouble) end
  local finding = notes:match("finding ([^\n]*)")
  if finding then refusal.raise(nil, "%s", finding) end
  self.tree = parsed(self.code.tree)
  if self.tree.refusal then refusal.raise(nil, "%s", self.tree.refusal.reason) end
  self.f = self.tree.functions[self.launch.kernel]
    or refusal.raise(nil, "the source has no kernel `%s`", self.launch.kernel)
  if lists.position(self.call.items, 0) then refusal.raise(nil, "it has no work-items at this shape") end
  read_directives(self)
end

-- A fault of the rewriter's own costs only the rewriting.
local function attempt(fn, ...)
  local finished, result, why = pcall(refusal.catch, fn, ...)
  if finished then return result, why end
  return nil, { reason = "the rewriter failed, which is a fault in kwhet: " .. tostring(result) }
end

--- What the passes could do on a device, or nil if it can only run as written.
---@param device table?
---@return Survey?
function Subject:survey(device)
  if self.found and not device or self.why then return self.found end
  local call = kernels.with(self.call, { device = device })
  local found, why = attempt(function() return survey(pipeline.front(self.tree, self.f, call), call) end)
  if not device then
    self.found, self.why = found, why
  end
  return found
end

local function sizes_text(sizes) return table.concat(sizes, " x ") end

local function source_of(self, list)
  for _, kernel in ipairs(list) do
    kernel.comments = kernel.global_size
      and {
        "Launch it with "
          .. sizes_text(kernel.global_size)
          .. " work-items"
          .. (kernel.group and ", in groups of " .. sizes_text(kernel.group) or "")
          .. ".",
      }
    for _, param in ipairs(kernel.params) do
      local binding = param.is_added and kernel.comments and param.binding
      if binding then
        table.insert(
          kernel.comments,
          param.name
            .. (binding.value and " is " .. binding.value or " is scratch memory of " .. binding.size .. " bytes")
            .. "."
        )
      end
    end
  end
  local head = { "// It is right for these sizes only, and no array that it writes may overlap another." }
  return print_source(list, self.call.device, lists.join(head, self.pragmas))
end

local function rewrite(self, choice)
  local list = pipeline.back(pipeline.front(self.tree, self.f, self.call), choice, self.call)
  local main = lists.find(list, function(kernel) return not kernel.is_helper end) or list[1]
  if not main then refusal.raise(self.f.place, "it writes nothing") end
  local launches = lists.map(list, function(kernel)
    local args = lists.map(kernel.params, function(param) return param.binding end)
    return { kernel = kernel.name, args = args, items = kernel.global_size, group = kernel.group or nil }
  end)
  return { source = source_of(self, list), launches = launches, deeds = main.deeds, reorders = main.reorders }
end

--- One variant, as its `source`, `launches`, `deeds` and whether it `reorders`; or nil and the reason.
---@param choice table
---@param key string which tells this choice from others
---@return table?, Refusal?
function Subject:variant(choice, key)
  if self.why then return nil, self.why end
  if self.latest_key ~= key then
    self.latest_key, self.latest = key, { attempt(rewrite, self, choice) }
  end
  return self.latest[1], self.latest[2]
end

--- The source after each pass that does something.
---@param choice table
---@return { name: string, source: string }[]
function Subject:steps(choice)
  local steps = {}
  local function observe(name, list)
    local text = source_of(
      self,
      lists.map(list, function(kernel) return kernels.with(pipeline.finished(kernel, self.call), {}) end)
    )
    if #steps == 0 or text ~= steps[#steps].source then steps[#steps + 1] = { name = name, source = text } end
  end
  pipeline.back(pipeline.front(self.tree, self.f, self.call, observe), choice, self.call, observe)
  return steps
end

--- The build options without the macros and folders, which a rewritten source has no use for.
---@return string
function Subject:options()
  return table.concat(
    lists.filter(internals.words(self.code.options), function(word) return not word:find("^%-[DUI]") end),
    " "
  )
end

local function describe_arguments(call, t, s)
  call.arguments, call.bytes = {}, {}
  for _, argument in ipairs(t.args(s)) do
    local count = argument.role ~= "scalar" and argument.type.size or nil
    for _, extent in ipairs(count and argument.extents or {}) do
      count = count * extent
    end
    call.arguments[argument.name], call.bytes[argument.name] = argument, count
  end
end

---@param t table the user's template
---@param p table their own parameters
---@param s table
---@param device table
---@param notes string
---@return Subject
return function(t, p, s, device, notes)
  local list = t.launch(p, s, device)
  local launch = type(list) == "table" and #list == 1 and list[1]
  if
    type(launch) ~= "table"
    or not launch.kernel
    or launch.times
    or type(launch.items) ~= "table"
    or type(launch.args) ~= "table"
  then
    error("`launch` of a plain kernel must return a list of one launch, which has no `times`", 0)
  end
  local self = setmetatable({ launch = launch, code = internals.read(t, p, s) }, Subject)
  local function whole(sizes)
    return sizes and lists.map(sizes, function(size) return math.tointeger(size) or 0 end)
  end
  self.call = {
    args = launch.args,
    items = whole(launch.items),
    group = whole(launch.group),
    offset = whole(launch.offset),
    device = device,
    is_exact = t.exact or notes:find("^exact") ~= nil,
  }
  describe_arguments(self.call, t, s)
  self.is_unread, self.why = not self.code.tree, select(2, attempt(find_kernel, self, notes))
  return self
end
