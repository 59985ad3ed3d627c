"""The built-in kernels as the command and the manual show them."""

import json
import unittest

import kernel_page
from harness import FIXTURES, CommandTest

SMALL_SHAPES = {
    "argmin": "rows=3,cols=5000",
    "clip": "n=5000",
    "conv2d": "rows=50,cols=60,frows=3,fcols=4",
    "fir": "n=5000,taps=13",
    "gather": "n=5000,entries=50",
    "gemm": "m=50,n=60,k=70",
    "gemv": "m=50,n=600",
    "recurrent": "neurons=40,steps=20",
    "reduce": "rows=3,cols=5000",
    "slope": "n=30000,windows=30000,width=20000",
    "transpose": "rows=70,cols=90",
}


class Builtins(CommandTest):
    def test_the_reference_page_is_up_to_date(self):
        self.assertEqual(kernel_page.PAGE.read_text(), kernel_page.page(), "run ./dev format")

    def test_list_shows_what_each_kernel_states(self):
        kernels = self.json("list")["kernels"]
        self.assertTrue(kernels)
        for kernel in kernels:
            words = ("list", kernel["name"], *kernel_page.UNCOUNTED)
            about, shown = self.json(*words), " ".join(self.kwhet(*words).stdout.split())
            params = [param for algorithm in about["algorithms"] for param in algorithm["params"]]
            for fact in [about["summary"], about["scratch"], *about["notes"], *(p["summary"] for p in params)]:
                self.assertTrue(fact, f"{kernel['name']} leaves something unexplained")
                self.assertIn(fact, shown)

    def test_each_preset_names_every_parameter_with_one_of_its_values(self):
        algorithms = {
            (kernel["name"], algorithm["name"]): {param["name"]: param["values"] for param in algorithm["params"]}
            for kernel in self.json("list")["kernels"]
            for algorithm in self.json("list", kernel["name"], *kernel_page.UNCOUNTED)["algorithms"]
        }
        files = list((FIXTURES.parents[1] / "db/presets").glob("*.json"))
        self.assertTrue(files)
        for file in files:
            winners = json.loads(file.read_text())["winners"]
            self.assertTrue(winners, file.name)
            for winner in winners:
                with self.subTest("run ./dev presets", file=file.name, kernel=winner["kernel"], shape=winner["shape"]):
                    config = winner["config"]
                    params = algorithms[winner["kernel"], config.pop("algorithm", None)]
                    self.assertCountEqual(config, params)
                    for name, value in config.items():
                        self.assertIn(value, params[name])

    def test_the_manual_has_the_tested_pipeline(self):
        manual = (kernel_page.PAGE.parent / "pipelines.md").read_text()
        self.assertIn((FIXTURES / "simplex.lua").read_text(), manual)

    def test_each_default_passes_its_own_reference_and_hard_data(self):
        self.assertCountEqual(SMALL_SHAPES, [kernel["name"] for kernel in self.json("list")["kernels"]])
        for kernel, shape in SMALL_SHAPES.items():
            with self.subTest(kernel):
                self.assertIsNone(self.tune(kernel, "--shape", shape, "--trials", 1)["blind"])
                self.assertEqual(self.sql(f"SELECT shape FROM winners WHERE kernel = '{kernel}'"), [(shape,)])


if __name__ == "__main__":
    unittest.main()
