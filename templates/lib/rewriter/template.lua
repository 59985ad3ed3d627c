-- The whole template of a plain kernel. The kernel as written is the reference and
-- one family of variants; the rewriter derives the others.
local internals = ...
local constraints = require "kwhet.rewriter.families.constraints"
local defaults = require "kwhet.rewriter.families.defaults"
local families = require "kwhet.rewriter.families"
local kernels = require "kwhet.rewriter.tree.kernels"
local lists = require "kwhet.rewriter.tree.lists"
local new_subject = require "kwhet.rewriter.subject"
local parameters = require "kwhet.rewriter.families.parameters"
local pipeline = require "kwhet.rewriter.pipeline"
local refusal = require "kwhet.rewriter.tree.refusal"
local written = require "kwhet.rewriter.written"

-- The families and parameters that a kernel is offered are those that apply on either of these.
local KINDS_OF_DEVICE = { { is_cpu = true }, { is_cpu = false, local_bytes = 32 << 10 } }
local MOST_SUBJECTS = 16

-- The user's template, and what has been worked out from it.
local Source = {}
Source.__index = Source

--- The user's own parameters: those in `p`, or else their defaults.
function Source:own_values(p, s, device)
  local given, values = self.t.default or {}, {}
  if not p and type(given) == "function" then given = given(s, device) end
  for _, own in ipairs(self.t.params or {}) do
    values[own.name] = (p or given)[own.name]
    if values[own.name] == nil then values[own.name] = own.values[1] end
  end
  return values
end

function Source:subject(p, s, device, notes)
  local values = self:own_values(p, s, device)
  notes = notes or internals.notes()
  local key = lists.map(self.t.shape or {}, function(each) return tostring(s[each.name]) end)
  for _, own in ipairs(self.t.params or {}) do
    key[#key + 1] = tostring(values[own.name])
  end
  key = table.concat(key, ",") .. notes
  if not self.subjects[key] then
    if self.subject_count == MOST_SUBJECTS then
      self.subjects, self.subject_count = {}, 0
    end
    self.subjects[key], self.subject_count = new_subject(self.t, values, s, device, notes), self.subject_count + 1
  end
  return self.subjects[key]
end

-- Constraints go by the user's default parameters, since each other set of them may need Clang.
function Source:facts(family, s, device)
  if self.latest_shape ~= s or self.latest_notes ~= internals.notes() then
    self.latest_shape, self.latest_notes, self.latest = s, internals.notes(), self:subject(nil, s, device):survey()
  end
  return self.latest and family.facts(self.latest)
end

-- A table that looks like a full set of parameters, but reads `p` only on access, so that a constraint depends only
-- on the parameters that it uses.
local function new_view(family, offered)
  local state = {}
  local view = setmetatable({}, {
    __index = function(_, name)
      if offered[name] then return state.p[name] end
      if family.fixed[name] ~= nil then return family.fixed[name] end
      return pipeline.PLAIN[name]
    end,
  })
  return function(p)
    state.p = p
    return view
  end
end

local function choice_of(algorithm, p)
  local choice, key = kernels.with(pipeline.PLAIN, {}), { algorithm.name }
  for name, value in pairs(algorithm.family.fixed) do
    choice[name] = value
  end
  for _, name in ipairs(algorithm.offered) do
    choice[name], key[#key + 1] = p[name], tostring(p[name])
  end
  return choice, table.concat(key, " ")
end

-- Where a pass refuses after all, the kernel runs as written. That must not happen for want of a tree, since another
-- process could have it, and the two would then take different code for the same variant.
local function variant_of(source, algorithm, p, s, device)
  local subject = source:subject(p, s, device)
  if subject.is_unread then internals.refuse("the kernel cannot be rewritten: " .. subject.why.reason) end
  return subject, subject:variant(choice_of(algorithm, p))
end

local function guess(source, algorithm, s, device)
  local facts, result = source:facts(algorithm.family, s, device), {}
  local wanted = facts and algorithm.family.default(facts, device) or {}
  for _, name in ipairs(algorithm.offered) do
    result[name] = wanted[name]
  end
  return result
end

local function new_algorithm(source, family, offered)
  local algorithm = { name = family.name, family = family, offered = offered }
  for _, name in ipairs(offered) do
    offered[name] = true
  end
  local view = new_view(family, offered)
  algorithm.holds = lists.join(
    { function(_, s, device) return device.units > 0 and source:facts(family, s, device) end },
    lists.map(family.constraints, function(name)
      local holds = constraints[name]
      local function of_variant(p, s, device) return holds(view(p), source:facts(family, s, device), device) end
      return internals.stands_for(of_variant, holds, name)
    end)
  )
  return algorithm
end

local function entry_for(source, algorithm)
  local t = source.t
  return {
    name = algorithm.name,
    summary = algorithm.family.summary,
    params = lists.map(
      algorithm.offered,
      function(name) return param(name, parameters[name].values, parameters[name].summary) end
    ),
    constraints = algorithm.holds,
    default = function(s, device) return guess(source, algorithm, s, device) end,
    defines = false,
    source = function(p, s, device)
      local subject, variant = variant_of(source, algorithm, p, s, device)
      return internals.verbatim(variant and variant.source or subject.code.text, t.name .. ", rewritten")
    end,
    options = function(p, s, device)
      local subject, variant = variant_of(source, algorithm, p, s, device)
      return variant and subject:options() or subject.code.options
    end,
    launch = function(p, s, device)
      local subject, variant = variant_of(source, algorithm, p, s, device)
      return variant and variant.launches or { subject.launch }
    end,
  }
end

-- What applies at the first typical shape. Without one, or without its tree, all is offered. The tuner's notes play no
-- part, since it writes them after loading the template, and its workers must offer the same.
local function find_algorithms(source)
  local s, surveys = internals.typical_shape(source.t), {}
  local is_loaded, subject = pcall(source.subject, source, nil, s, internals.device(), "")
  local offers_all = not s or not is_loaded or subject.is_unread
  for _, device in ipairs(not offers_all and KINDS_OF_DEVICE or {}) do
    surveys[#surveys + 1] = subject:survey(device)
  end
  local algorithms = lists.map(families, function(family)
    local all_facts = lists.map(surveys, function(found) return family.facts(found) or nil end)
    local offered = lists.filter(
      family.params,
      function(name) return offers_all or lists.find(all_facts, parameters[name].is_offered) end
    )
    return (offers_all or all_facts[1]) and new_algorithm(source, family, offered) or nil
  end)
  return algorithms, offers_all or #subject.call.items > 1
end

local LOWERED =
  { "", "interleave", "table_copies", "unroll", "tile", "tile_y", "group_y", "vector", "unroll_short", "layers" }

-- The first family that suits the kernel and whose guess, with a smaller tile if need be, is a variant.
local function overall_default(source, algorithms, s, device)
  local found = source:subject(nil, s, device):survey()
  for _, name in ipairs(found and defaults.preferences(found, device) or {}) do
    local algorithm = lists.find(algorithms, function(each) return each.name == name end)
    local p = algorithm and guess(source, algorithm, s, device)
    for _, lowered in ipairs(p and LOWERED or {}) do
      p[lowered] = nil
      local whole = {}
      for _, key in ipairs(algorithm.offered) do
        whole[key] = p[key] == nil and parameters[key].values[1] or p[key] or false
      end
      if not lists.find(algorithm.holds, function(holds) return not holds(whole, s, device) end) then
        whole.algorithm = name
        return whole
      end
    end
  end
  return { algorithm = "written" }
end

local PASS_NAMES = { "hoist", "spread", "split", "stage", "coarsen", "privatise" }

local function explain(source, algorithms, p, s, device)
  local algorithm = lists.find(algorithms, function(each) return each.name == p.algorithm end)
  local subject, variant, why = source:subject(p, s, device), nil, nil
  if algorithm then
    variant, why = subject:variant(choice_of(algorithm, p))
  end
  local found, notes = subject:survey(), {}
  why = subject.why or why
  if why then notes[1] = "not rewritten: " .. refusal.text(why) end
  if found and found.keeps_groups then notes[#notes + 1] = "not regrouped: " .. refusal.text(found.keeps_groups) end
  for _, pass in ipairs(found and PASS_NAMES or {}) do
    notes[#notes + 1] = found.refusals[pass] and "no " .. pass .. ": " .. refusal.text(found.refusals[pass]) or nil
  end
  if not variant then return { summary = "the kernel as written", notes = notes } end
  return {
    summary = variant.deeds[1] and table.concat(variant.deeds, "; ") or "the kernel with its helpers inlined",
    reorders = variant.reorders,
    notes = notes,
    steps = function() return subject:steps((choice_of(algorithm, p))) end,
  }
end

-- It has no launches where there is no higher precision.
local function precise_of(source)
  local function precise(s, device)
    local choice = kernels.with(pipeline.PLAIN, { group = 0, is_precise = true })
    return device.has_f64 and source:subject(nil, s, device):variant(choice, "precise")
  end
  return {
    source = function(_, s, device)
      local variant = precise(s, device)
      return internals.verbatim(variant and variant.source or "\n", source.t.name .. ", in double precision")
    end,
    launch = function(_, s, device) return (precise(s, device) or { launches = {} }).launches end,
  }
end

local function reference_of(source)
  local t = source.t
  local function as_default(field)
    if type(field) ~= "function" then return field end
    return function(_, s, device) return field(source:own_values(nil, s, device), s, device) end
  end
  local function expanded(_, s, device)
    return render(t.source, { p = source:own_values(nil, s, device), s = s, device = device })
  end
  local is_template = t.params and t.params[1] and not (type(t.source) == "table" and t.source.is_plain)
  return {
    source = is_template and type(t.source) ~= "function" and expanded or as_default(t.source),
    defines = as_default(t.defines),
    options = as_default(t.options),
    launch = as_default(t.launch),
  }
end

local function written_entry(source, has_rows)
  local t = source.t
  local function group_y(p) return has_rows and p.group_y or 1 end
  return {
    name = "written",
    summary = "the kernel as it is written, in groups of a chosen size",
    params = { written.GROUP, has_rows and written.GROUP_Y or nil },
    constraints = {
      function(p, s, device)
        return device.units > 0
          and written.allows(source:subject(nil, s, device), p.group, group_y(p), device)
          and (
            p.group == 0
            or not t.params
            or written.allows(source:subject(p, s, device), p.group, group_y(p), device)
          )
      end,
    },
    source = t.source,
    defines = t.defines,
    options = t.options,
    launch = function(p, s, device) return written.launches(source:subject(p, s, device), p.group, group_y(p)) end,
  }
end

local COPIED =
  { "name", "summary", "notes", "shape", "typical", "accepts", "args", "data", "work", "params", "constraints" }
local OTHERS = { "source", "defines", "options", "launch", "default", "exact" }

---@param t table
---@return table
return function(t)
  for key in pairs(t) do
    if not lists.position(lists.join(COPIED, OTHERS), key) then
      error(
        ("a plain kernel's template has no field `%s`; it takes %s"):format(
          key,
          table.concat(lists.join(COPIED, OTHERS), ", ")
        ),
        2
      )
    end
  end
  if not (t.source and t.args and type(t.launch) == "function") then
    error("a plain kernel needs `source`, `args` and `launch`", 2)
  end
  local source, whole = setmetatable({ t = t, subjects = {}, subject_count = 0 }, Source), {}
  if t.defines == true then t.defines = function(p) return source:own_values(p) end end
  for _, key in ipairs(COPIED) do
    whole[key] = t[key]
  end
  local algorithms, has_rows = find_algorithms(source)
  whole.algorithms = lists.join(
    { written_entry(source, has_rows) },
    lists.map(algorithms, function(each) return entry_for(source, each) end)
  )
  whole.reference, whole.precise = reference_of(source), precise_of(source)
  function whole.default(s, device)
    local p = overall_default(source, algorithms, s, device)
    for name, value in pairs(source:own_values(nil, s, device)) do
      p[name] = value
    end
    return p
  end
  function whole.explain(p, s, device) return explain(source, algorithms, p, s, device) end
  return whole
end
