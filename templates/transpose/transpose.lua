local numbers = require "kwhet.numbers"

return {
  name = "transpose",
  summary = "a matrix's transpose: `out[c, r] = a[r, c]`",
  scratch = "none.",

  shape = { dim("rows"), dim("cols"), numbers.any_choice(), leading("lda"), leading("ldout") },
  offsets = 32,
  typical = { "rows=4096,cols=4096", "rows=4095,cols=4097" },
  args = function(s)
    return {
      input("a", s.type, { s.rows, s.cols }, { leading = "lda" }),
      output("out", s.type, { s.cols, s.rows }, { leading = "ldout", tolerance = 0 }),
    }
  end,
  work = function(s) return { bytes = 2.0 * s.rows * s.cols * sizeof(s.type) } end,

  constraints = { function(p, s) return p.vector == 1 or sizeof(s.type) <= 8 end },
  algorithms = { require "shuffled", require "staged" },
  default = function(_, device) return device.is_cpu and "shuffled" or "staged" end,

  reference = {
    specialize = {},
    source = [[
$ local T = ctype(require("kwhet.numbers").bits_type(s.type))
kernel void transpose(global const ${T} *a, global ${T} *out, ulong rows, ulong cols) {
  const ulong at = get_global_id(0);
  out[at] = a[at % rows * cols + at / rows];
}
]],
    launch = function(_, s)
      return { { kernel = "transpose", args = { "a", "out", u64(s.rows), u64(s.cols) }, items = { s.rows * s.cols } } }
    end,
  },
}
