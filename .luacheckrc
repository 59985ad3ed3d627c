std = "lua54"
max_line_length = 120

-- What docs/templates.md lists.
stds.template = {
  read_globals = {
    "dim", "choice", "param", "scalar", "input", "output", "inout",
    "uniform", "integers", "indices", "constant", "formula", "supplied",
    "f32", "f64", "i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64", "scratch", "local_memory", "iteration",
    "file", "render", "capture", "ctype", "sizeof", "literal", "ceil_div", "round_up",
    "leading", "typed", "struct", "field", "typedef", "image", "sampler", "type_info",
  },
}
files["templates"] = { std = "+template" }
files["tests"] = { std = "+template" }
