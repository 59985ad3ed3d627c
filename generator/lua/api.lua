-- The functions that the host calls. Each takes strings. One Lua state holds one template.
-- What a plan does not need is loaded only when it is used, since loading delays a first result.
local config = require "config"
local constructors = require "constructors"
local errors = require "errors"
local files = require "files"
local host = require "host"
local json = require "json"
local launches = require "launches"
local problem = require "problem"
local sandbox = require "sandbox"
local schema = require "schema"
local shape = require "shape"
local source = require "source"
local text = require "text"
local values = require "values"

local api = { explain = errors.explain }

local context = source.context
local template, device, test_constraint

local function typical_shapes()
  local shapes = {}
  for i, given in ipairs(template.typical) do
    local parsed, s = pcall(shape.parse, template, given)
    if not parsed then errors.fail_at(template.typical_where, "in `typical`: %s", tostring(s)) end
    shapes[i] = not device.has_f64 and shape.in_single_precision(template, s) or shape.text(template, s)
  end
  return shapes
end

local function key_list()
  local keys = {}
  for i, key in ipairs(template.keys) do
    keys[i] = { name = key.name, standard = key.default ~= nil and tostring(key.default) or nil,
      kind = key.is_size and "size" or key.is_leading and "leading" or "choice" }
  end
  return keys
end

local function keep_headers()
  local contents, options = host.is_folder() and files.with_includes(), {}
  if not contents then return end
  for _, code in ipairs { template.reference or {}, table.unpack(template.algorithms) } do
    options[#options + 1] = type(code.options) == "string" and code.options or nil
  end
  require("includes").keep(contents, options)
end

--- Runs a file, and returns what it does.
function api.run(main, device_json)
  local globals = sandbox.globals()
  for name, value in next, constructors.public do globals[name] = value end
  globals.render, globals.capture = text.renderer(globals), text.capture
  device = values.strict(json.decode(device_json), "device field")
  context.globals, context.device = globals, device
  return files.run_main(main, globals)
end

function api.load(main, device_json)
  template = schema.check(api.run(main, device_json))
  context.template = template
  keep_headers()
  return {
    name = template.name,
    summary = template.summary,
    keys = key_list(),
    typical = typical_shapes(),
    data = template.data,
    reference = template.reference and template.reference.where,
    has_precise = template.precise and 1 or 0,
    has_any_reference = template.has_any_reference and 1 or 0,
  }
end

-- The host names a problem by its shape, and mostly asks about the same one many times over.
local last

local function problem_at(shape_text)
  local is_unaligned = template.alignment and string.sub(shape_text, -#problem.UNALIGNED) == problem.UNALIGNED
  if is_unaligned then shape_text = string.sub(shape_text, 1, -#problem.UNALIGNED - 1) end
  if not last or last.text ~= shape_text then last = problem.new(template, device, shape_text) end
  if not is_unaligned then return last end
  last.unaligned = last.unaligned or problem.unaligned(template, device, last)
  return last.unaligned
end

api.outline = problem_at

function api.problem(shape_text) return problem.complete(template, problem_at(shape_text)) end

function api.describe(shape_text) return require("describe")(template, shape_text) end

function api.choose(shape_text, arrays) return require("infer").choices(template, shape_text, arrays) end

function api.infer(shape_text, arrays) return require("infer").shape(template, shape_text, arrays) end

function api.infer_keeping_types(shape_text, arrays)
  return require("infer").shape(template, shape_text, arrays, true)
end

function api.argument_type(shape_text, name) return require("infer").argument_type(template, shape_text, name) end

function api.compare(shape_text, name, arrays)
  return require("comparisons").run(api.problem(shape_text), name, arrays)
end

function api.admit(shape_text, config_json)
  local s = shape.parse(template, shape_text)
  if shape.text(template, s) ~= shape_text then
    errors.refuse("shape", "the shape is not in its stored form, which is '%s'", shape.text(template, s))
  end
  config.admit(template, s, config_json)
end

function api.relatives(shape_text) return shape.relatives(template, shape.parse(template, shape_text)) end

function api.gaps(shape_text)
  local s = shape.parse(template, shape_text)
  return shape.with_gaps(template, s, problem.arguments(template, s))
end

function api.ends(shape_text) return shape.ends(template, shape_text) end

function api.resize(shape_text, size_list)
  local sizes = {}
  for size in string.gmatch(size_list, "%d+") do sizes[#sizes + 1] = tonumber(size) end
  return { shape.with_sizes(template, shape.parse(template, shape_text), sizes) }
end

function api.samples(shape_text, most)
  return shape.samples(template, shape.parse(template, shape_text), tonumber(most))
end

local function generate(code, p, at, canonical)
  local variant = launches.generate(code, p, at, device)
  variant.source, variant.config = source.generate(context, code, p, at, canonical), canonical
  if not template.alignment or code == template.reference or code == template.precise then return variant end
  -- Moved pointers cost a GPU registers, and with them up to a fifth of its speed. So there, dense
  -- arrays without offsets get the source as it is written. On a CPU they cost a launch 0.1 us,
  -- whereas a second program would double the time that a plan takes to load.
  local takes_offsets = device.is_cpu or at.s.unaligned or at.s.dense == false
  if takes_offsets then
    local offsets = require "offsets"
    offsets.bind(variant.launches, at.args)
    variant.program = offsets.source(variant.source, code.where)
  end
  variant.needs_second = (not takes_offsets or at.reads_unaligned or variant.source.reads_unaligned) and 1 or 0
  return variant
end

function api.variant(shape_text, config_json)
  local at = problem_at(shape_text)
  local _, algorithm, canonical, p = config.parse(template, at, device, config_json)
  local broken = config.broken_constraint(algorithm, p, at, device)
  if broken then errors.refuse("invalid", "%s breaks the constraint at %s", canonical, broken) end
  return generate(algorithm, p, at, canonical)
end

function api.recall(shape_text, config_json, source_text, options, reads)
  local at = problem_at(shape_text)
  local _, algorithm, canonical, p = config.parse(template, at, device, config_json)
  local earlier = { text = source_text, located = source_text, options = options, reads = reads }
  source.generate(context, algorithm, p, at, canonical, earlier)
end

function api.reference(shape_text)
  local at = problem_at(problem_at(shape_text).dense or shape_text)
  return generate(template.reference, values.strict({}, "parameter"), at, "{}")
end

function api.precise(shape_text)
  local at = problem_at(problem_at(shape_text).dense or shape_text)
  return generate(template.precise, values.strict({}, "parameter"), at, "{}")
end

function api.explanation(shape_text, config_json, wants_steps)
  local at = problem_at(shape_text)
  local p = select(4, config.parse(template, at, device, config_json))
  return require("explanation")(template, p, at, device, wants_steps ~= "")
end

function api.space() return require("space").describe(template) end

function api.point(shape_text, config_json)
  return require("space").point(template, (config.parse(template, problem_at(shape_text), device, config_json)))
end

-- `which` holds the algorithm's position and the constraint's, in two bytes each.
function api.constraint(shape_text, which, point)
  local algorithm, constraint = string.unpack("=I2I2", which)
  local test = template.algorithms[algorithm + 1].constraints[constraint + 1]
  test_constraint = test_constraint or require("space").tester(template)
  return test_constraint(test, point, problem_at(shape_text).view, device)
end

return api
