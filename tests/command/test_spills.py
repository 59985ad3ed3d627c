"""No built-in's default spills registers on AMD's and Intel's GPUs. They are compiled for, and not run."""

import json
import unittest

import spills
from harness import CommandTest

# Beside the typical ones, shapes whose defaults take many registers.
SHAPES = {
    "conv2d": ["rows=8192,cols=8192,frows=15,fcols=15", "rows=32,cols=225,frows=15,fcols=14"],
    "gemm": ["m=4001,n=3999,k=4003", "m=4096,n=4096,k=4096,type=f64", "m=17,n=4099,k=1001"],
    "gemv": ["m=810,n=21,trans=yes"],
    "recurrent": ["neurons=64,steps=99,batch=64", "neurons=4054,steps=19,batch=9"],
    "slope": ["n=10007,windows=10007"],
}
# It has 128 sums in each work-item.
ROOMY = {"vendor": "NVIDIA Corporation", "compute_capability": 60, "units": 36}


class Spills(CommandTest):
    def test_no_default_spills(self):
        for kernel in (each["name"] for each in self.json("list")["kernels"]):
            for shape in self.json("list", kernel)["typical"] + SHAPES.get(kernel, []):
                for target in spills.TARGETS:
                    with self.subTest(kernel=kernel, shape=shape, target=target):
                        self.check(spills.device_of(target), kernel, shape)

    def check(self, device, kernel, shape):
        try:
            config, options, source = spills.default_of(device, kernel, shape)
        except RuntimeError as error:
            self.assertFalse(device["has_f64"])
            self.assertIn("no double precision", str(error))
            return
        self.assertEqual(spills.count(device["name"], options, source), 0, config)

    def test_both_compilers_tell_of_spills(self):
        for target in "gfx1030", "acm-g10":
            config, options, source = spills.default_of(spills.device_of(target) | ROOMY, "gemm", "m=4Ki,n=4Ki,k=4Ki")
            self.assertEqual(json.loads(config)["item_m"], 16)
            self.assertGreater(spills.count(target, options, source), 0)


unittest.main()
