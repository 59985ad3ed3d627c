-- A captured kernel's template with only one variant, which `kwhet tune` has written out. The layer loads this in a
-- fraction of the time that the rewriter takes to make the variant again.
local internals = ...

---@class FrozenWinner as tuner/formats/captures/frozen.c writes it
---@field algorithm string
---@field params table[] each with its one value
---@field source string
---@field options string
---@field launches table[]

--- The layer only compares launches with the reference, which so has no source.
---@param t table
---@param winner FrozenWinner
---@return table
return function(t, winner)
  return {
    name = t.name,
    shape = t.shape,
    typical = t.typical,
    args = t.args,
    algorithms = {
      {
        name = winner.algorithm,
        params = winner.params,
        source = internals.verbatim(winner.source, t.name .. ", rewritten"),
        options = winner.options,
        launch = function() return winner.launches end,
      },
    },
    reference = { source = "\n", options = t.options, launch = t.launch },
  }
end
