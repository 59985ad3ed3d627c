"""The passes that only a GPU gets, with Oclgrind as that GPU: what they do, and what they must leave alone."""

import json
import unittest

from harness import BUILD, CommandTest

SLIDING = """kernel void k(global const float *x, global const int *next, global float *y, int n) {
  const int i = get_global_id(0);
  float sum = 0;
  int at = 0;
  for (int j = 0; j < 40; j++) { %s }
  y[i] = sum + at;
}
"""
SLIDING_TEMPLATE = """return require("kwhet.plain").template {
  name = "k", source = file("k.cl", { plain = true }), shape = { dim("n") }, typical = { "n=203" },
  args = function(s)
    return { input("x", "f32", { s.n + 320 }), input("next", "i32", { 40 }, { fill = indices(40) }),
      output("y", "f32", { s.n }) }
  end,
  launch = function(_, s) return { { kernel = "k", args = { "x", "next", "y", i32(s.n) }, items = { s.n } } } end,
}
"""
STENCIL = """kernel void k(global const int *u, global int *out, int nx, int ny, int nz) {
  const int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2), at = (z * ny + y) * nx + x;
  if (x >= nx || y >= ny || z >= nz) return;
  out[at] = u[at] ^ (x > 1 && y < ny - 1 && z > 0 && z < nz - 2 ? u[at - 2] + u[at + nx] - u[at - nx * ny] : 7);
}
"""
RUNS = {"algorithm": "tiled", "group": 32, "vector": 4, "tile": 1, "unroll": 4, "unroll_short": False}
NARROW_ROWS = {
    "algorithm": "tiled",
    "x_dimension": 0,
    "group": 16,
    "group_y": 2,
    "vector": 2,
    "tile_z": 1,
    "peel": "rows",
}


class GpuPasses(CommandTest):
    def on_gpu(self, *words):
        return json.loads(self.kwhet(BUILD / "kwhet", *words, "--json", program="oclgrind").stdout)

    def checked(self, config, *options):
        """The variant as `emit` gives it, once `check` has compared it with the kernel as written."""
        words = "k.lua", "--config", json.dumps(config), *options
        outcome = self.on_gpu("check", *words)
        self.assertEqual((outcome["findings"], outcome["compared"] > 0), ([], True))
        return self.on_gpu("emit", *words)

    def sliding(self, step, **config):
        self.write("k.cl", SLIDING % step)
        self.write("k.lua", SLIDING_TEMPLATE)
        return self.checked(RUNS | config)

    def test_a_border_has_each_item_outside_the_tiles_once(self):
        self.kwhet("new", "k", "--from", self.write("stencil.cl", STENCIL))
        for tile in {"vector": 4, "tile_y": 2, "tile_z": 2}, {"vector": 1, "tile": 2, "tile_y": 1, "tile_z": 1}:
            config = {"algorithm": "tiled", "group": 4, "group_y": 8, "peel": "all", **tile}
            emitted = self.checked(config, "--shape", "nx=27,ny=11,nz=9")
            self.assertIn("one for each at the edges", emitted["explanation"]["summary"])

    def test_a_border_whose_work_items_an_int_cannot_number_is_left_to_the_tiles(self):
        self.kwhet("new", "k", "--from", self.write("stencil.cl", STENCIL))
        text = (self.folder / "k.lua").read_text()
        self.write("k.lua", text.replace("{ s.nz, s.ny, s.nx }", "{ 1 }"))
        config = json.dumps(NARROW_ROWS)
        for rows, has_border in (1 << 10, True), (1 << 27, False):
            emitted = self.on_gpu("emit", "k.lua", "--config", config, "--shape", f"nx=3,ny={rows},nz=4")
            self.assertEqual("at the edges" in emitted["explanation"]["summary"], has_border)

    def test_only_a_guard_that_bounds_the_counter_leaves_the_loops_of_the_edges(self):
        for step, has_test in [
            ("if (j <= i) sum += x[i - j];", False),
            ("if (i + j - 20 < 0 || i + j - 20 >= n) continue; sum += x[i + j - 20];", False),
            ("if (j <= i) sum += x[i - j]; else sum = sum / 2;", True),
            ("if (j <= i) sum += x[i - j]; at += next[j];", True),
        ]:
            with self.subTest(step):
                source = self.sliding(step, peel="all")["source"]
                edges = source[source.index("for (") : source.index("y[")]
                self.assertEqual("if (" in edges, has_test, edges)

    def test_a_window_is_carried_only_if_every_run_loads_what_the_next_one_needs(self):
        for step, is_carried in [
            ("sum += x[i + j];", True),
            ("sum += x[i - j + 40] * next[j];", True),
            ("sum += x[i + 8 * j];", False),
            ("sum += x[i + j + next[0]];", True),
            ("if (next[j] > 3) sum += x[i + j];", False),
        ]:
            with self.subTest(step):
                self.assertEqual("carried along" in self.sliding(step)["explanation"]["summary"], is_carried)


unittest.main()
