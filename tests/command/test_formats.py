"""T1 problems, T4 results and Kernel Tuner caches."""

import gzip
import json
import shutil
import struct
import unittest

from harness import FIXTURES, CommandTest


class Formats(CommandTest):
    def problem(self, name, change=lambda _: None):
        shutil.copytree(FIXTURES / "t1", self.folder / "t1", dirs_exist_ok=True)
        problem = json.loads((FIXTURES / "t1" / name).read_text())
        change(problem["KernelSpecification"])
        return self.write(f"t1/{name}", json.dumps(problem))

    def test_a_given_answer_outranks_the_default_and_the_trials_replay(self):
        self.write("three.bin", struct.pack("<4f", 3, 3, 3, 3))
        from_file = {"FillType": "BinaryRaw", "DataSource": "../three.bin"}
        path = self.problem("ktt.json", lambda kernel: kernel["Arguments"][2].update(from_file))
        self.assertEqual(self.json("list", path)["variants"], 5)
        result = self.tune(path)
        self.assertEqual((result["variants"], result["statuses"]["wrong"], result["config"]["STYLE"]), (5, 1, 1))
        self.refused(2, "cannot generate 'x'", "tune", "scale")

        t4 = self.kwhet("report", path, "--format", "t4").stdout
        results = json.loads(t4)["results"]
        self.assertEqual(results[0]["configuration"], {"STYLE": 2, "GROUP": 8, "TILE": 1})
        self.assertEqual([each["invalidity"] for each in results], ["correctness"] + 4 * ["correct"])
        replayed = self.json("replay", self.write("t4.json.gz", gzip.compress(t4.encode())))
        self.assertEqual(replayed["optimum_ms"], min(each["measurements"][0]["value"] for each in results[1:]))

    def test_kernel_tuners_dialect_covers_the_problem_within_its_budget(self):
        path = self.problem("kernel_tuner.json")
        result = self.tune(path)
        self.assertEqual((result["variants"], result["trials"], result["failed"]), (4, 3, 0))
        launch = self.json("emit", path, "--config", '{"tile_size_y": 4}')["launches"][0]
        self.assertEqual((launch["items"], launch["group"]), ([64, 8, 1], [16, 1, 1]))
        inputs = ("--in", f"in={self.write('in', 1502 * '2 ')}", "--in", f"out={self.write('out', 1500 * '0 ')}")
        self.assertEqual(self.kwhet("run", path, *inputs, "--out", "out=-").stdout, 1500 * "6.0\n")

    def test_what_cannot_be_tuned_is_named(self):
        for part, change in [
            ("its Language is 'CUDA'", lambda kernel: kernel.update(Language="CUDA")),
            ("unknown name 'TILES'; did you mean 'TILE'", lambda kernel: kernel["LocalSize"].update(X="TILES")),
            ("there is no function '__import__'", lambda kernel: kernel["LocalSize"].update(X="__import__('os')")),
            ("the argument x: kwhet has no Type 'half'", lambda kernel: kernel["Arguments"][1].update(Type="half")),
            ("at element 0: it divides by zero", lambda kernel: kernel["Arguments"][1].update(DataSource="1 / i")),
            ("needs a TargetName", lambda kernel: kernel["ReferenceArguments"][0].update(TargetName="z")),
            ("cannot read t1/absent.cl", lambda kernel: kernel.update(KernelFile="absent.cl")),
        ]:
            with self.subTest(part):
                self.refused(1, part, "tune", self.problem("ktt.json", change))
        self.refused(1, "is not a T1 file", "list", self.write("other.json", "[1]"))

    def test_a_cache_that_was_interrupted_keeps_its_complete_entries(self):
        entries = ['"1": {"a": 1, "time": 4}', '"2": {"a": 2, "time": 1e20, "x": NaN}', '"1": {"a": 1, "time": 3}']
        entries += ['"3": {"a": 3, "time": "RuntimeFailedConfig"}', '"4": {"a": 4, "time": 1, "__error__": "x"}']
        cache = '{"tune_params_keys": ["a"], "cache": {' + ",\n".join(entries)
        for ending in ("}}", ",", ',\n"5": {"a": 5, "ti'):
            result = self.json("replay", self.write("cache.json", cache + ending))
            self.assertEqual(
                (result["variants"], result["optimum_ms"], sorted(result["runs"][0])), (4, 3, [0, 1, 2, 3])
            )

    def test_t4_has_units_and_texts_for_numbers(self):
        def result(a, invalidity, value):
            times = [{"name": "other", "value": 1}, {"name": "duration", "value": value}]
            return {
                "configuration": {"a": a},
                "invalidity": invalidity,
                "measurements": times,
                "objectives": ["duration"],
            }

        results = [result("8", "constraints", 1), result("16", "correct", 2500), result("4", "correctness", 5)]
        replayed = self.json(
            "replay", self.write("t4.json", json.dumps({"results": results, "metadata": {"timeunit": "Microseconds"}}))
        )
        self.assertEqual((replayed["optimum_ms"], sorted(replayed["runs"][0])), (2.5, [1, 2]))


unittest.main()
