"""kwhet.tune_kernel. tests/command/test_python.py installs the package and runs this."""

import contextlib
import io
import subprocess
import sys
import unittest

import kwhet
import numpy as np
import pyopencl as cl
import pyopencl.array as cl_array
from numpy.testing import assert_allclose, assert_array_equal

SMOOTH = """kernel void smooth(global const float *x, global float *y, int n, int taps, float gain) {
  int i = get_global_id(0);
  float sum = 0;
  for (int k = 0; k < taps; k++) sum += x[min(i + k, n - 1)];
  y[i] = gain * sum;
}"""
# It is wrong with a STEP of 4.
STRIDED = """kernel void twice(global const int *x, global int *y) {
  for (int k = 0; k < min(STEP, 3); k++) y[get_global_id(0) * STEP + k] = FACTOR * x[get_global_id(0) * STEP + k];
}"""
queue = cl.CommandQueue(cl.create_some_context(interactive=False))
x = np.random.default_rng(1).random(4096, np.float32)


def smoothed(taps):
    return sum(np.pad(x, (0, taps), "edge")[k : k + x.size] for k in range(taps))


def tune_smooth(**options):
    args = x, np.zeros_like(x), x.size, 9, 1
    return kwhet.tune_kernel(SMOOTH, "smooth", x.size, args, queue=queue, trials=3, **options)


class OwnKernel(unittest.TestCase):
    def test_one_call_tunes_and_a_second_process_finds_the_winner(self):
        with contextlib.redirect_stderr(io.StringIO()) as shown:
            smooth = tune_smooth(expected={"y": smoothed(9)}, progress=True)
        self.assertRegex(shown.getvalue(), r"Tuning smooth: 3 variants, best .* ms")
        self.assertIn(smooth.config, [trial["config"] for trial in smooth.trials])
        y, there = np.zeros_like(x), cl_array.zeros(queue, x.size, np.float32)
        smooth(x, y, x.size, 9, 0.5)
        assert_allclose(y, smoothed(9) / 2, rtol=1e-5)
        with self.assertWarnsRegex(RuntimeWarning, "as it is written"):
            smooth(cl_array.to_device(queue, x), there, x.size, 4, 1)
        assert_allclose(there.get(), smoothed(4), rtol=1e-5)
        with self.assertRaisesRegex(ValueError, "give `items=`"):
            smooth(x, y[:100], x.size, 9, 1)
        with self.assertWarnsRegex(RuntimeWarning, "as it is written"):
            smooth(x, y[:100], x.size, 9, 1, items=100)
        assert_allclose(y, np.r_[smoothed(9)[:100], smoothed(9)[100:] / 2], rtol=1e-5)
        again = subprocess.run([sys.executable, __file__, "again"], capture_output=True, text=True, check=True)
        self.assertEqual(again.stdout, f"tuned {smooth.config}\n")
        self.assertNotIn("Tuning", again.stderr)

    def test_macros_are_searched_with_their_items_and_a_wrong_value_loses(self):
        numbers, y = np.arange(1200, dtype=np.int32), np.zeros(1200, np.int32)
        macros = {"STEP": [1, 2, 4], "FACTOR": 2}
        twice = kwhet.tune_kernel(
            STRIDED, "twice", lambda m: 1200 // m["STEP"], [numbers, y], macros=macros, queue=queue, trials=14
        )
        self.assertFalse(y.any())
        outcomes = {(trial["config"]["STEP"], trial["status"] == "wrong") for trial in twice.trials}
        self.assertEqual(outcomes, {(1, False), (2, False), (4, True)})
        twice(numbers, y)
        assert_array_equal(y, 2 * numbers)

    def test_an_array_that_was_left_out_in_tuning_gets_its_results(self):
        source = "kernel void both(global float *y, global float *z) { y[0] = 1; if (z) z[0] = 2; }"
        y, z = np.zeros(1, np.float32), np.zeros(1, np.float32)
        both = kwhet.tune_kernel(source, "both", 1, [y, None], queue=queue, trials=1)
        with self.assertWarnsRegex(RuntimeWarning, "as it is written"):
            both(y, z)
        self.assertEqual((y[0], z[0]), (1, 2))

    def test_mistakes_are_named(self):
        with self.assertRaisesRegex(kwhet.Error, r"for y\[0\], where .* is expected"):
            tune_smooth(expected={"y": smoothed(8)})
        for error, message, source, name, args in [
            (kwhet.Error, "undeclared", SMOOTH.replace("gain *", "loss *"), "smooth", []),
            (ValueError, "no kernel 'other'", SMOOTH, "other", []),
            (TypeError, "expected 5 arguments", SMOOTH, "smooth", [x]),
            (TypeError, "'x' must hold float32", SMOOTH, "smooth", [x.astype(float), x, 1, 1, 1]),
            (ValueError, "'taps' is 2.5", SMOOTH, "smooth", [x, x, 1, 2.5, 1]),
        ]:
            with self.subTest(message), self.assertRaisesRegex(error, message):
                kwhet.tune_kernel(source, name, 1, args, queue=queue)


if sys.argv[1:] == ["again"]:
    found = tune_smooth(progress=True)
    print(found.plan.origin, found.config)
else:
    unittest.main()
