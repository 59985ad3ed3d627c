"""Plain kernels that read and write images: what the rewriter makes of them, and that its variants are right."""

import json
import unittest

from harness import CommandTest

TRIALS = 3
HEAD = """constant sampler_t edge = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
constant sampler_t border = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
kernel void k(read_only %s from, sampler_t given, write_only image2d_t to) {
  const int2 at = (int2)(get_global_id(0), get_global_id(1));
  if (at.x >= get_image_width(to) || at.y >= get_image_dim(to).y) return;
"""
TEMPLATE = """return require("kwhet.plain").template {
  name = "%s", source = file("k.cl", { plain = true }), shape = { dim("m"), dim("n") }, typical = { "m=21,n=75" },
  args = function(s)
    return { input("from", image(%s), { %ss.m, s.n }), scalar("given", sampler { %s }),
      inout("to", image(%s), { s.m, s.n }) }
  end,
  launch = function(_, s) return { { kernel = "k", args = { "from", "given", "to" }, items = { s.n + 2, s.m } } } end,
  %s
}
"""
BLUR = """float4 sum = 0;
  for (int dy = -1; dy <= 1; dy++) for (int dx = -2; dx <= 1; dx++) sum += read_imagef(from, %s, at + (int2)(dx, dy));
  write_imagef(to, at, sum.wxyz + sum);"""
# Each has its pixels, its sampler, its body, and the family that is tested.
KERNELS = {
    "edge": ('"u8", { normalized = true }', "", BLUR % "edge", "unpacked"),
    "border": ('"f32x4"', "", BLUR % "border", "unpacked"),
    "given": ('"u8x4", { normalized = true, order = "bgra" }', 'address = "clamp"', BLUR % "given", "unpacked"),
    "linear": (
        '"f32x4"',
        'filter = "linear"',
        "write_imagef(to, at, read_imagef(from, given, convert_float2(at) * 0.75f));",
        "tiled",
    ),
    "masked": (
        '"u8x4"',
        "",
        """uint4 p = read_imageui(from, at);
        for (int i = 0; i < p.x % 4; i++)
          if (at.x + i < get_image_width(from)) p.y += read_imageui(from, at + (int2)(i, 0)).z;
        if (p.w % 3) write_imagef(to, at, convert_float4(p + read_imageui(from, edge, (int2)(0, at.y))));""",
        "tiled",
    ),
    "table": (
        '"i32"',
        "",
        """int4 p = read_imagei(from, edge, at);
        if (p.x & 1) p += read_imagei(from, edge, (int2)(p.x % 90, p.x / 5 % 30));
        write_imagef(to, at, convert_float4(p));""",
        "unpacked",
    ),
    "volume": (
        '"f32"',
        "",
        """float sum = 0;
        for (int z = -1; z < 6; z++) sum += read_imagef(from, border, (int4)(at.x + 1, at.y, z / 2 * 2, 0)).x;
        write_imagef(to, at, (float4)(sum));""",
        "unpacked",
    ),
    "row": (
        '"f32"',
        "",
        """float most = -1;
        for (int i = 0; i < get_image_width(from); i++) most = fmax(most, read_imagef(from, edge, (int2)(i, at.y)).x);
        write_imagef(to, at, (float4)(most));""",
        "split",
    ),
}


class RewrittenImages(CommandTest):
    def write_kernel(self, name, pixel, sampler, body, more="", written='"f32x4"'):
        is_volume = "(int4)" in body
        self.write("k.cl", HEAD % ("image3d_t" if is_volume else "image2d_t") + body + "\n}\n")
        return self.write("k.lua", TEMPLATE % (name, pixel, "4, " * is_volume, sampler, written, more))

    def emit(self, *words):
        return self.json("emit", "k.lua", "--device", "cpu", *words)

    def test_variants_agree_with_the_kernel_as_written(self):
        for name, (pixel, sampler, body, family) in KERNELS.items():
            with self.subTest(name):
                only = f"constraints = {{ function(p) return p.algorithm == '{family}' and p.vector > 1 end }},"
                path = self.write_kernel(name, pixel, sampler, body, only)
                result = self.tune(path, "--strategy", "random", "--trials", TRIALS)
                self.assertIn("vectors of", result["explanation"]["summary"])
                self.assertEqual(family == "unpacked", "`from` unpacked" in result["explanation"]["summary"])
                failed = f"SELECT config, detail FROM trials WHERE kernel = '{name}' AND status NOT IN ('ok', 'slow')"
                self.assertEqual(self.sql(failed), [])

    def test_nothing_is_computed_for_channels_that_an_image_lacks(self):
        body = "float4 p = read_imagef(from, edge, at); write_imagef(to, at, (float4)(p.x + p.y, sin(p.x), 1, 1));"
        plain = json.dumps({"algorithm": "tiled", "vector": 1})
        self.write_kernel("k", '"f32"', "", body, written='"f32"')
        self.assertRegex(self.emit("--config", plain)["source"], r"p_x \+ 0\.0f, 0\.0f, 0\.0f, 0\.0f")
        self.write_kernel("k", '"f32x4"', "", body, written='"f32x2"')
        self.assertRegex(self.emit("--config", plain)["source"], r"p_y, sin\(p_x\), 0\.0f, 0\.0f")

    def test_only_whole_pixels_that_are_read_again_are_unpacked(self):
        for sampler, body, is_unpacked in [
            ("", BLUR % "given", True),
            ('filter = "linear"', BLUR % "given", False),
            ("normalized = true", BLUR % "given", False),
            ("", "write_imagef(to, at, read_imagef(from, given, at));", False),
        ]:
            with self.subTest(sampler + body):
                self.write_kernel("k", '"f32x4"', sampler, body)
                self.assertEqual("unpacked" in self.emit()["explanation"]["summary"], is_unpacked)

    def test_an_image_that_is_both_read_and_written_is_left_as_written(self):
        self.write_kernel("k", '"f32x4"', "", BLUR % "edge")
        path = self.folder / "k.lua"
        path.write_text(path.read_text().replace('{ "from", "given"', '{ "to", "given"'))
        self.assertIn("are one image", self.emit()["explanation"]["notes"][0])
        self.write_kernel("k", '"f32x4"', "", "write_imagef(to, at, read_imagef(to, at));", 'options = "-cl-std=CL2.0"')
        self.write("k.cl", (self.folder / "k.cl").read_text().replace("write_only", "read_write"))
        self.assertIn("both reads and writes", self.emit()["explanation"]["notes"][0])


unittest.main()
