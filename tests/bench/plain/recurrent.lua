return {
  name = "plain_recurrent",
  shape = { dim("neurons"), dim("steps") },
  args = function(s)
    return {
      input("w", "f32", { s.neurons, s.neurons }),
      input("v", "f32", { s.neurons }),
      input("threshold", "f32", { s.neurons }),
      input("input", "f32", { s.steps }),
      inout("state", "f32", { s.neurons }),
    }
  end,
  defines = function(_, s) return { NEURONS = s.neurons } end,
  source = file "recurrent.cl",
  launch = function(_, s)
    local args = { "w", "v", "threshold", "input", "state", i32(s.steps) }
    return { { kernel = "recurrent", args = args, items = { s.neurons }, group = { s.neurons } } }
  end,
}
