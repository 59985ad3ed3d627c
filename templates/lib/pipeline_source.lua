-- Part of kwhet.pipeline: writes the kernels of a plan. Each of the user's expressions becomes a
-- function, so their names cannot clash with those of the code around them.
local SOURCE = [[
$ local folds, sweeps, vectors = require "kwhet.folds", require "kwhet.sweeps", require "kwhet.vectors"
$ local width = device.is_cpu and p.vector or 1  -- of the accumulators
$ local function vector_of(type_name) return vectors.new(type_name, p.vector, device, aligned) end
$ local function fold_of(step) return folds.new(step.stage.kind, step.stage.name .. "_fold", step.type, width) end
$
$ local function declared(symbol, name, is_pointer)
$   if not is_pointer then return ctype(symbol.type) .. " " .. name end
$   local writes = symbol.written or symbol.role == "map"
$   return ("global %s%s *restrict %s"):format(writes and "" or "const ", ctype(symbol.type), name)
$ end
$
$ local function head(kernel, group, own)
$   local list = { "global pipeline_state *restrict state", own }
$   for _, name in ipairs(kernel.takes) do
$     local symbol = plan.symbols[name]
$     list[#list + 1] = declared(symbol, name .. "_given", symbol.role == "array" or symbol.role == "map")
$   end
${require("kwhet.groups").kernel(group, device)} ${kernel.name}(
    ${table.concat(list, ",\n")}) {
$ end
$
$ -- `element(use)` gives what stands for one element of an array.
$ local function call(expression, element)
$   local list = {}
$   for i, use in ipairs(expression.uses) do
$     local role = use.symbol.role
$     list[i] = use.by_element and element(use) or role == "state" and "now." .. use.name .. "_now"
$       or role == "pass" and "now.pass" or role == "fold" and use.name .. "_total" or use.name .. "_given"
$   end
$   return ("%s(%s)"):format(expression.name, table.concat(list, ", "))
$ end
$
$ -- All the stages of `kernel`, for the vectors of `count` elements at `offsets`.
$ local function step(kernel, offsets, count)
$   local function sized(type_name) return count == 1 and vectors.new(type_name, 1, device) or vector_of(type_name) end
$   local function at(expression, u, lane)
$     return call(expression, function(use)
$       if use.symbol.role == "index" then return ("first + %s + %d"):format(offsets[u], lane) end
$       return sized(use.symbol.type):lane(("%s_%s%d"):format(use.name, use.held and "made" or "read", u), lane)
$     end)
$   end
$   for u, offset in ipairs(offsets) do
$     for _, name in ipairs(kernel.loads) do
$       local v = sized(plan.symbols[name].type)
const ${v.name} ${name}_read${u} = ${v:load(name .. "_given", offset)};
$     end
$   end
$   for _, one in ipairs(kernel.steps) do
$     local name, f = one.stage.name, not one.symbol and fold_of(one)
$     if one.symbol then
$       local v = sized(one.symbol.type)
$       for u, offset in ipairs(offsets) do
const ${v.name} ${name}_made${u} = ${v:build(function(lane) return at(one.value, u, lane) end)};
${one.symbol.stored and v:store(name .. "_given", offset, name .. "_made" .. u) or ""}
$       end
$     elseif count < p.vector then
${one.where and "if (" .. at(one.where, 1, 0) .. ") " or ""}{
  const ${ctype(one.type)} ${name}_term = ${at(one.value, 1, 0)};
  ${f:include(name .. "_term")}
}
$     else
$       local v, terms, keeps = vectors.new(one.type, width, device), {}, one.where and {}
$       for k = 1, #offsets * count // width do
$         local u, first = (k - 1) * width // count + 1, (k - 1) * width % count
$         local function keep(lane) return at(one.where, u, first + lane) end
$         local function term(lane)
$           local value = at(one.value, u, first + lane)
$           return keeps and ("%s ? %s : 0"):format(keep(lane), value) or value
$         end
$         terms[k] = name .. "_term" .. k
const ${v.name} ${terms[k]} = ${v:build(term)};
$         if keeps then
$           keeps[k] = name .. "_keep" .. k
const ${v.name} ${keeps[k]} = ${v:build(keep)};
$         end
$       end
${f:add(terms, keeps)}
$     end
$   end
$ end
$
$ local function sweep(kernel)
$   local own, ahead, finish = {}, {}, {}
$   for _, one in ipairs(kernel.steps) do own[#own + 1] = not one.symbol and fold_of(one) or nil end
$   for i, f in ipairs(own) do finish[i] = f:finish() end
$   for i, name in ipairs(kernel.loads) do
$     ahead[i] = { name = name .. "_given", size = sizeof(plan.symbols[name].type) }
$   end
$   head(kernel, p.group, "global pipeline_partial *restrict partials, ulong elements, ulong tile")
  const pipeline_state now = *state;
$   -- PoCL has miscompiled barriers under conditions in every version up to 7.1.
  ${device.is_cpu and "" or "if (now.stopped) return;"}
  const ulong first = get_group_id(0) * tile, length = now.stopped ? 0 : min(elements - first, tile);
$   for _, name in ipairs(kernel.takes) do
  ${(plan.symbols[name].each or plan.symbols[name].role == "map") and name .. "_given += first;" or ""}
$   end
$   for _, f in ipairs(own) do
  ${f:start()}
$   end
$   local loop = sweeps.loop {
$     p = p, lanes = p.group, lane = "get_local_id(0)", ahead = ahead, after = table.concat(finish, "\n"),
$     step = function(offsets) return capture(step, kernel, offsets, p.vector) end,
$     tail = capture(step, kernel, { "j" }, 1),
$   }
  ${loop}
  ${folds.across(own, p.group, p.group)}
$   for _, f in ipairs(own) do
  ${p.group > 1 and "if (get_local_id(0) == 0) " or ""}partials[get_group_id(0)].${f.name} = ${f.name};
$   end
}

$ end
$
$ local typedefs, all = {}, {}
$ for _, symbol in pairs(plan.symbols) do
$   if symbol.each or symbol.role == "map" then typedefs[vector_of(symbol.type):declaration()] = true end
$ end
$ for alias, type_name in pairs(plan.aliases) do
typedef ${ctype(type_name)} ${alias};
$ end
$ for declaration in pairs(typedefs) do
${declaration}
$ end

typedef struct {
  uint pass, stopped;
$ for _, state in ipairs(plan.states) do
  ${ctype(state.value.type)} ${state.name}_now;
$ end
} pipeline_state;

typedef struct {
$ for i, one in ipairs(plan.folds) do
$   all[i] = fold_of(one):again()
  ${all[i].type} ${all[i].name};
$ end
} pipeline_partial;

$ for _, f in ipairs(all) do
${f:functions()}

$ end
$ for _, expression in ipairs(plan.expressions) do
$   local list = {}
$   for i, use in ipairs(expression.uses) do
$     list[i] = declared(use.symbol, use.name, use.symbol.role == "array" and not use.by_element)
$   end
$   local T = expression.type and ctype(expression.type) or "bool"
${T} ${expression.name}(${#list > 0 and table.concat(list, ", ") or "void"}) {
  return ${render(expression.text)};
}

$ end
$ head(plan.begin, 1)
  pipeline_state now;
  now.pass = now.stopped = 0;
$ for _, state in ipairs(plan.states) do
  now.${state.name}_now = ${call(state.value)};
$ end
  *state = now;
}

$ for _, kernel in ipairs(plan.sweeps) do sweep(kernel) end
$ local group = plan.update.group
$ head(plan.update, group, "global const pipeline_partial *restrict partials, ulong pieces")
  pipeline_state now = *state;
  if (now.stopped) return;
$ for _, f in ipairs(all) do
  ${f:start()}
$ end
  for (ulong j = get_local_id(0); j < pieces; j += ${group}) {
$ for _, f in ipairs(all) do
    ${f:add { "partials[j]." .. f.name }}
$ end
  }
$ for _, f in ipairs(all) do
  ${f:finish()}
$ end
$ if group > 1 then
  ${folds.across(all, group, group)}
  barrier(CLK_GLOBAL_MEM_FENCE);
  if (get_local_id(0) > 0) return;
$ end

$ for i, f in ipairs(all) do
$   local name, T = plan.folds[i].stage.name, ctype(plan.folds[i].type)
$   if f.kind == "moments" then
$     local count, mean, deviation = f:moments(f.element == "f32" and name .. "_count_fold" or nil)
  ${f.element == "f64" and ("const long %s_count_total = %s;"):format(name, count) or ""}
  const ${T} ${name}_mean_total = ${mean};
  const ${T} ${name}_deviation_total = ${deviation};
$   else
  const ${T} ${name}_total = ${f.name};
$   end
$ end
$ for _, one in ipairs(plan.update.steps) do
$   if one.stage.kind == "stop" then
  now.stopped |= ${call(one.value)};
$   elseif one.stage.kind == "set" then
  now.${one.target}_now = ${call(one.value)};
$   else
  ${one.stage.name}_given[${one.target}] = ${call(one.value)};
$   end
$ end
  now.pass++;
  *state = now;
}
]]

---@param plan table from kwhet.pipeline_plan
---@param p table the parameters of a sweep
---@param device table
---@param aligned boolean whether the arrays start on whole vectors
---@return string
return function(plan, p, device, aligned)
  return render(SOURCE, { plan = plan, p = p, device = device, aligned = aligned })
end
