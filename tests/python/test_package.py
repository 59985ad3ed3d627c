"""The Python package's behaviour. tests/command/test_python.py installs it and runs this."""

import unittest
from pathlib import Path

import kwhet
import numpy as np
import pyopencl as cl
import pyopencl.array as cl_array
from numpy.testing import assert_allclose, assert_array_equal

AXPY = Path(__file__).resolve().parents[1] / "fixtures/axpy.lua"
queue = cl.CommandQueue(cl.create_some_context(interactive=False))
library = kwhet.Library(queue)
ramp = np.arange(256, dtype=np.float32)


class Package(unittest.TestCase):
    def test_shapes_and_types_come_from_the_arrays(self):
        a = np.random.default_rng(1).random((7, 5), np.float32).T
        self.assertEqual(library.infer("argmin", a, shape={"op": "max"}), "rows=5,cols=7,type=f32,op=max")
        index, value = library.run("argmin", a=a, shape="op=max")
        assert_array_equal(index, a.argmax(axis=1), strict=True)
        assert_array_equal(value, a.max(axis=1), strict=True)

    def test_an_optional_axis_is_there_if_an_input_has_it(self):
        self.assertEqual(library.run("fir", ramp, [1]).shape, (256,))
        assert_array_equal(library.run("fir", ramp[None], [2]), 2 * ramp[None], strict=True)
        self.assertEqual(library.run("fir", ramp[:0], [1]).shape, (0,))

    def test_numpy_arrays_are_updated_in_place_even_with_strides(self):
        y = np.ones(512, np.float32)
        library.run(AXPY, 0.1, ramp, y[::2])
        assert_allclose(y[::2], 1 + 0.1 * ramp, rtol=1e-6)
        assert_array_equal(y[1::2], 1)

    def test_device_arrays_stay_there_and_carry_events(self):
        unordered = cl.CommandQueue(queue.context, properties=cl.command_queue_properties.OUT_OF_ORDER_EXEC_MODE_ENABLE)
        x, whole = cl_array.to_device(queue, ramp), cl_array.to_device(queue, np.zeros(512, np.float32))
        y, gate, plan = whole[256:], cl.UserEvent(queue.context), library.plan(AXPY, n=256)
        plan.enqueue(2, x, y, queue=unordered, wait_for=[gate])
        second = plan.enqueue(a=3, y=y, x=x.data, queue=unordered)
        unordered.flush()
        self.assertGreater(second.command_execution_status, cl.command_execution_status.RUNNING)
        gate.set_status(cl.command_execution_status.COMPLETE)
        second.wait()
        assert_array_equal(whole.get(), np.concatenate([0 * ramp, 5 * ramp]))
        self.assertIsInstance(library.run("fir", x, [1]), cl_array.Array)

    def test_mistakes_are_named(self):
        x, plan = cl_array.to_device(queue, ramp), library.plan(AXPY, "n=256")
        for kind, part, call in [
            (kwhet.Error, "did you mean 'fir'", lambda: library.run("fri", ramp)),
            (kwhet.Error, "'y' has the extents .9.", lambda: library.run(AXPY, 1, ramp, ramp[:9])),
            (kwhet.Error, "overlap", lambda: plan.enqueue(1, x, x)),
            (kwhet.Error, "unknown option '--tim'", lambda: kwhet.tune("fir", tim=3)),
            (TypeError, "values would change", lambda: library.run("fir", ramp, np.array([0.1]), shape="type=f32")),
            (TypeError, "values would change", lambda: library.run("fir", np.array([2**53 + 1]), [1])),
            (TypeError, "values would change", lambda: library.run("reduce", [2**24 + 1], shape="type=f32")),
            (TypeError, "masked array", lambda: library.run("reduce", np.ma.masked_less(ramp, 3))),
            (TypeError, "'a' is missing", lambda: library.run(AXPY, x=ramp, y=ramp.copy())),
            (TypeError, "must be float32", lambda: plan.enqueue(1, x, x.view(np.int32))),
            (TypeError, "Library.run takes NumPy's", lambda: plan.enqueue(1, ramp, x)),
            (ValueError, "must have the shape", lambda: plan.enqueue(1, x.reshape(16, 16), x)),
        ]:
            with self.subTest(part), self.assertRaisesRegex(kind, part):
                call()


unittest.main()
