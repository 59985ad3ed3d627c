-- Checks what a template's `explain` returns, and gives it a regular form for the host.
local errors = require "errors"
local values = require "values"

---@param template table
---@param p table
---@param problem table
---@param device table
---@param wants_steps boolean
---@return table
return function(template, p, problem, device, wants_steps)
  local given = template.explain and template.explain(p, problem.view, device) or {}
  local where = template.explain and errors.place_of(template.explain)
  local function need(value, kind, what)
    if type(value) ~= kind then errors.fail_at(where, "%s must be a %s, but is %s", what, kind, values.show(value)) end
    return value
  end
  values.check_fields(
    need(given, "table", "an explanation"),
    "field of an explanation",
    { "summary", "reorders", "notes", "steps" },
    where
  )
  local result =
    { summary = given.summary and need(given.summary, "string", "`summary`"), reorders = given.reorders and 1 or 0 }
  result.notes, result.steps = {}, {}
  for i, note in ipairs(need(given.notes or {}, "table", "`notes`")) do
    result.notes[i] = need(note, "string", "a note")
  end
  for i, step in ipairs(wants_steps and given.steps and need(given.steps, "function", "`steps`")() or {}) do
    result.steps[i] =
      { name = need(step.name, "string", "a step's name"), source = need(step.source, "string", "its source") }
  end
  return result
end
