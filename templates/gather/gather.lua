local groups = require "kwhet.groups"
local numbers = require "kwhet.numbers"
local sweeps = require "kwhet.sweeps"

local TILES = numbers.doubling(1 << 8, 1 << 18)

local function table_bytes(s) return 1.0 * s.entries * s.width * sizeof(s.type) end

-- No index reaches further than this.
local function reachable(s) return math.min(s.entries, 1 << 31) end

return {
  name = "gather",
  summary = "table lookups: `out[i] = table[index[i]]`",
  notes = { "An index outside the table gives a row of zeros. `width` is built into the program." },
  scratch = "none.",

  shape = { dim("n"), dim("entries"), dim("width", { default = 1 }), numbers.any_choice() },
  offsets = 32,
  typical = { "n=16Mi,entries=1024", "n=256Ki,entries=32Ki,width=64" },
  args = function(s)
    local stray = formula("random(1) < 0.02f ? (int)(random_below(2, 0) ? INT_MIN : INT_MAX) : "
      .. "(int)min(random_below(entries + 4, 0) - 2, (long)INT_MAX)", { entries = reachable(s) })
    return {
      input("table", s.type, { s.entries, s.width }),
      input("index", "i32", { s.n }, { fill = indices(reachable(s)), edge = stray }),
      output("out", s.type, { s.n, s.width }, { tolerance = 0 }),
    }
  end,
  work = function(s) return { bytes = s.n * (4.0 + s.width * sizeof(s.type)) + table_bytes(s) } end,

  params = sweeps.params(
    param("tile", TILES, "outputs that a group makes"),
    param("table", { "global", "constant", "local" }, "the memory that the table is read from")
  ),
  constraints = sweeps.constraints("group",
    function(p) return p.group * p.unroll * p.vector * p.streams <= p.tile end,
    function(p, s) return p.vector == 1 or sizeof(s.type) <= 8 end,
    function(p, s) return p.prefetch == 0 or s.width == 1 end,
    function(p, s, device)
      local room = { constant = device.constant_bytes, ["local"] = groups.local_bytes(device) - 64 }
      return p.table == "global" or table_bytes(s) > 0 and table_bytes(s) <= room[p.table]
    end
  ),
  default = function(s, device)
    local p = sweeps.default(s.type, 1 << 20, device)
    if sizeof(s.type) > 8 then p.vector = 1 end
    if device.is_cpu and s.width == 1 then
      -- A CPU's vector gathers are slower than its single loads.
      p.tile, p.streams, p.unroll, p.vector, p.prefetch = 1 << 14, 1, 8, 1, 2048
    elseif device.is_cpu then
      p.tile, p.streams, p.unroll, p.prefetch = 1 << 15, 2, 2, 0
    elseif s.width > 1 and s.width % p.vector ~= 0 and 1.0 * s.n * s.width <= 1 << 22 then
      -- Such rows are read number by number, and a small call has too few items to hide that.
      p.group, p.tile, p.unroll, p.vector = 128, 1024, 1, 1
    else
      p.tile, p.unroll = 512 * p.vector, 2
    end
    return p
  end,

  specialize = { "width" },
  source = file "gather.cl",
  launch = function(p, s)
    local args = { "table", "index", "out", u64(s.n * s.width), u32(reachable(s)) }
    if p.table == "local" then args[6] = local_memory(s.type, s.entries * s.width) end
    return { groups.launch("gather", args, ceil_div(s.n * s.width, p.tile) * p.group, p.group) }
  end,

  reference = {
    specialize = {},
    source = [[
$ local T = ctype(require("kwhet.numbers").bits_type(s.type))
kernel void gather(global const ${T} *table, global const int *index, global ${T} *out, long entries, long width) {
  const long at = get_global_id(0), entry = index[at / width];
  out[at] = entry >= 0 && entry < entries ? table[entry * width + at % width] : 0;
}
]],
    launch = function(_, s)
      local args = { "table", "index", "out", i64(s.entries), i64(s.width) }
      return { { kernel = "gather", args = args, items = { s.n * s.width } } }
    end,
  },
}
