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

    def test_a_constant_input_is_not_varied_where_the_answer_is_given(self):
        result = self.tune(FIXTURES / "t1/ktt.json")
        self.assertEqual((result["statuses"]["wrong"], result["config"]["STYLE"]), (1, 1))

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
        (wrong,) = (each for each in results if each["invalidity"] != "correct")
        self.assertEqual(wrong["configuration"], {"STYLE": 2, "GROUP": 8, "TILE": 1})
        self.assertEqual((wrong["invalidity"], len(results)), ("correctness", 5))
        self.assertTrue(all(each["times"]["compilation_time"] > 0 for each in results))
        results.remove(wrong)
        replayed = self.json("replay", self.write("t4.json.gz", gzip.compress(t4.encode())))
        self.assertEqual(replayed["optimum_ms"], min(each["measurements"][0]["value"] for each in results))

    def test_kernel_tuners_dialect_covers_the_problem_within_its_budget(self):
        path = self.problem("kernel_tuner.json")
        result = self.tune(path)
        self.assertEqual((result["variants"], result["trials"], result["failed"]), (4, 3, 0))
        launch = self.json("emit", path, "--config", '{"tile_size_y": 4}')["launches"][0]
        self.assertEqual((launch["items"], launch["group"]), ([64, 8, 1], [16, 1, 1]))
        inputs = ("--in", f"in={self.write('in', 1502 * '2 ')}", "--in", f"out={self.write('out', 1500 * '0 ')}")
        self.assertEqual(self.kwhet("run", path, *inputs, "--out", "out=-").stdout, 1500 * "6.0\n")

    def own_problem(self, name, body, values, conditions=(), **more):
        """y from x, which holds its positions. The parameter is called `algorithm`."""
        self.write(f"{name}.cl", f"kernel void k(global const float *x, global float *y) {{\n{body}\n}}")
        array = {"Type": "float", "MemoryType": "Vector", "Size": 4}
        x = {**array, "Name": "x", "AccessType": "ReadOnly", "FillType": "Generator", "DataSource": "i"}
        sizes = {"GlobalSize": {"X": 4}, "LocalSize": {"X": 1}, "Arguments": [x, {**array, "Name": "y"}]}
        kernel = {"Language": "OpenCL", "KernelName": "k", "KernelFile": f"{name}.cl", **sizes, **more}
        space = {"TuningParameters": [{"Name": "algorithm", "Values": values}]}
        space["Conditions"] = [{"Expression": condition} for condition in conditions]
        return self.write(f"{name}.json", json.dumps({"ConfigurationSpace": space, "KernelSpecification": kernel}))

    def ran(self, path):
        data = self.write("x.txt", "1 2 3 4")
        return self.kwhet("run", path, "--in", f"x={data}", "--in", f"y={data}", "--out", "y=-").stdout.split()

    def test_each_file_runs_its_own_present_kernel_and_keeps_its_winner(self):
        halve = "// ${ is text\nconst int i = get_global_id(0); y[i] = x[i] * (1 / algorithm);"
        for name, values in [("a", "[2.0]"), ("b", "[4.0]")]:
            self.tune(self.own_problem(name, halve, values))
        self.assertEqual([self.ran(path)[0] for path in ("a.json", "b.json", "k")], ["0.5", "0.25", "0.5"])
        self.assertEqual([self.json("emit", path)["origin"] for path in ("a.json", "b.json")], 2 * ["tuned"])
        self.assertEqual(self.ran(self.own_problem("a", halve.replace("1 /", "3 /"), "[2.0]"))[0], "1.5")

    def test_a_first_value_that_does_not_build_stops_nothing(self):
        body = "#if !algorithm\n#error no\n#endif\ny[get_global_id(0)] = x[get_global_id(0)];"
        result = self.tune(self.own_problem("a", body, "[0, 1, 2]"))
        self.assertEqual((result["trials"], result["statuses"]["build_error"], result["failed"]), (3, 1, 1))

    def test_a_condition_that_cannot_be_evaluated_is_an_error_everywhere(self):
        path = self.own_problem("a", "", "[1, 2]", ["1 / (algorithm - 2)"])
        for command in ("list", "tune", "check", "emit", "run"):
            self.refused(1, "condition 1: it divides by zero", command, path)

    def test_ktts_methods_of_validation(self):
        body = "y[get_global_id(0)] = x[get_global_id(0)] + algorithm * 1e-5f;"
        for method, threshold, wrong in [("SideBySideRelativeComparison", 1e-6, 1), ("AbsoluteDifference", 2e-4, 2)]:
            answer = {"TargetName": "y", "FillType": "Generator", "DataSource": "i"}
            answer.update(ValidationMethod=method, ValidationThreshold=threshold)
            path = self.own_problem("a", body, "[2, 8, 15]", ReferenceArguments=[answer])
            self.assertEqual(self.tune(path)["statuses"]["wrong"], wrong, method)

    def test_an_empty_list_of_divisors_is_an_absent_one(self):
        items = []
        for change in (lambda kernel: kernel.update(GridDivX=[]), lambda kernel: kernel.pop("GridDivX", None)):
            items.append(self.json("emit", self.problem("kernel_tuner.json", change))["launches"][0]["items"])
        self.assertEqual([each[0] for each in items], [64, 64])

    def test_an_objective_that_is_not_a_time_is_refused(self):
        measured = [{"name": "time", "value": 2}, {"name": "energy", "value": 7}]
        result = {
            "configuration": {"a": 1},
            "invalidity": "correct",
            "objectives": ["energy"],
            "measurements": measured,
        }
        cache = {"objective": "energy", "tune_params_keys": ["a"], "cache": {"1": {"a": 1, "time": 2}}}
        for content in ({"results": [result]}, cache):
            self.refused(1, "its objective is 'energy'", "replay", self.write("r.json", json.dumps(content)))
            self.assertEqual(self.json("replay", "r.json", "--by-time")["optimum_ms"], 2)
        self.refused(1, "is not a time", "replay", self.write("r.csv", "a,GFLOP/s\n1,5\n"))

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
