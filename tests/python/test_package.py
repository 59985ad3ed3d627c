"""The Python package's behaviour. tests/command/test_python.py installs it and runs this."""

import tempfile
import time
import unittest
import warnings
from pathlib import Path

import kwhet
import numpy as np
import pyopencl as cl
import pyopencl.array as cl_array
import pyopencl.cltypes
import pyopencl.tools
from numpy.testing import assert_allclose, assert_array_equal

AXPY = Path(__file__).resolve().parents[1] / "fixtures/axpy.lua"
TYPES = AXPY.parent / "types"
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

    def test_tuning_in_the_background_reaches_plans_and_runs(self):
        with tempfile.TemporaryDirectory() as folder:
            own = kwhet.Library(queue, Path(folder) / "background.db")
            self.assertEqual(own.plan("fir", n=256, taps=1).tuning, "off")
            own.tune_in_background(trials=2)
            assert_array_equal(own.run("fir", ramp, [2]), 2 * ramp)
            plan = own.plan("fir", n=256, taps=1)
            self.assertEqual((plan.origin, plan.refresh()), ("default", False))
            while plan.tuning in ("waiting", "running"):
                time.sleep(0.1)
            self.assertEqual((plan.tuning, plan.refresh(), plan.origin), ("done", True, "tuned"))
            assert_array_equal(own.run("fir", ramp, [2]), 2 * ramp)
            self.assertEqual([kept.origin for kept, _, _ in own._prepared.values()], ["tuned"])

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
            (TypeError, "masked array", lambda: library.run("reduce", np.ma.masked_less(ramp, 3))),
            (TypeError, "'a' is missing", lambda: library.run(AXPY, x=ramp, y=ramp.copy())),
            (TypeError, "must be float32", lambda: plan.enqueue(1, x, x.view(np.int32))),
            (TypeError, "Library.run takes NumPy's", lambda: plan.enqueue(1, ramp, x)),
            (ValueError, "must have the shape", lambda: plan.enqueue(1, x.reshape(16, 16), x)),
        ]:
            with self.subTest(part), self.assertRaisesRegex(kind, part):
                call()


def small_numbers(*shape):
    return np.random.default_rng(shape).integers(-4, 5, shape).astype(np.float32)


class Blocks(unittest.TestCase):
    def test_views_are_updated_in_place_wherever_their_buffer_is_from(self):
        host = small_numbers(30, 41)
        want = host.copy()
        want[7:, 9:30] += 2 * host[7:, 1:6] @ host[1:6, 9:30]
        pool = cl.tools.MemoryPool(cl.tools.ImmediateAllocator(queue))
        whole = cl.Buffer(queue.context, cl.mem_flags.READ_WRITE, 1 << 16)
        plan = library.plan("gemm", m=23, n=21, k=5)
        for allocator in (None, pool, lambda size: whole.get_sub_region(4096, size)):
            for call in (plan.enqueue, lambda *args: library.run("gemm", *args)):
                there = cl_array.to_device(queue, host, allocator=allocator)
                call(2, there[7:, 1:6], there[1:6, 9:30], 1, there[7:, 9:30])
                assert_array_equal(there.get(), want)

    def test_every_built_in_takes_an_odd_offset(self):
        def shifted(array):
            return cl_array.to_device(queue, np.insert(array.ravel(), 0, 0))[1:].reshape(array.shape)

        time, bounds = np.arange(2000.0), np.array([[0, 9], [3, 1900]], np.int32)
        for kernel, *args in [("slope", time, time**2, bounds), ("clip", ramp, 1.5), ("fir", ramp, ramp[:3])]:
            want = library.run(kernel, *args)
            got = library.run(kernel, *(shifted(arg) if isinstance(arg, np.ndarray) else arg for arg in args))
            for each, other in zip(got, want) if kernel == "clip" else [(got, want)]:
                assert_allclose(each.get(), other, rtol=1e-6)

    def test_views_that_no_leading_dimension_describes_pass_through_a_copy(self):
        host = small_numbers(3, 9, 12)
        there, want = cl_array.to_device(queue, host), host.copy()
        library.run("gemm", 1, there[:, :4, 1:6], there[:, 4:, :3], 1, there[:, 5:, 8:11])
        want[:, 5:, 8:11] += host[:, :4, 1:6] @ host[:, 4:, :3]
        assert_array_equal(there.get(), want)
        assert_array_equal(library.run("fir", there[1, :, 7:], [2]).get(), 2 * want[1, :, 7:])

    def test_views_whose_rows_are_not_contiguous_are_refused(self):
        there = cl_array.to_device(queue, small_numbers(8, 8))
        for part, call in [
            ("contiguous within its rows", lambda: library.run("transpose", there[:, ::2])),
            ("contiguous within its rows", lambda: library.run("transpose", there.T)),
            ("contiguous within its rows", lambda: library.run("transpose", there[::-1])),
            ("must be a multiple of", lambda: library.run(AXPY, 1, there[0, 1:4], there[4, :3])),
        ]:
            with self.subTest(part), self.assertRaisesRegex(ValueError, part):
                call()

    def test_enqueue_never_waits(self):
        x, y = (cl_array.to_device(queue, ramp) for _ in "xy")
        gate, plan = cl.UserEvent(queue.context), library.plan(AXPY, n=256)
        for _ in range(40):
            plan.enqueue(1, x, y, wait_for=[gate])
        gate.set_status(cl.command_execution_status.COMPLETE)
        assert_array_equal(y.get(), 41 * ramp)


class Types(unittest.TestCase):
    def test_a_widening_keeps_its_result_and_warns(self):
        for dtype, name, wide in [(np.float16, "f16", np.float32), (np.int32, "i32", np.float64)]:
            a = small_numbers(3, 5).astype(dtype)
            with self.assertWarnsRegex(kwhet.WideningWarning, f'shape="type={name}"'):
                assert_array_equal(library.run("transpose", a), a.T.astype(wide), strict=True)
            with warnings.catch_warnings():
                warnings.simplefilter("error")
                assert_array_equal(library.run("transpose", a, shape=f"type={name}"), a.T, strict=True)
                assert_array_equal(library.run("transpose", cl_array.to_device(queue, a)).get(), a.T, strict=True)

    def test_whole_numbers_in_a_list_are_rounded_with_a_warning(self):
        with self.assertWarnsRegex(UserWarning, "'a' has whole numbers that are rounded"):
            assert_array_equal(library.run("transpose", [[2**24 + 1, 2]], shape="type=f32"), [[2**24], [2]])

    def test_narrow_floats(self):
        x = np.array([1, 0.1, -7], np.float16)
        assert_array_equal(library.run(TYPES / "halves.lua", x), (3 * x.astype("f4") + 1).astype("f2"), strict=True)
        a = small_numbers(4, 9)
        for given in (a, kwhet.to_bf16(a)):
            assert_array_equal(library.run("reduce", given, shape="type=bf16"), a.sum(axis=1), strict=True)
            assert_array_equal(kwhet.from_bf16(library.run("transpose", given, shape="type=bf16")), a.T)
        with self.assertRaisesRegex(TypeError, "values would change"):
            library.run("reduce", a + np.float32(0.001), shape="type=bf16")

    def test_complex_samples_with_either_kind_of_taps(self):
        x = (small_numbers(50) + 1j * small_numbers(51)[1:]).astype(np.complex64)
        for h in (np.array([1, -2], np.float32), x[:3], x[:3].astype(np.complex128)):
            assert_array_equal(library.run("fir", x, h), np.convolve(x, h)[:50], strict=True)
        for by in [(0, 2), 2j, np.array([0, 2]), cl.cltypes.make_float2(0, 2)]:
            assert_array_equal(library.run(TYPES / "turn.lua", by, x), 2j * x)

    def test_structs_are_matched_by_their_fields(self):
        packed = np.dtype([("age", "i1"), ("id", "i8"), ("position", "f4", 3), ("alive", "?")])
        bodies = np.array([(30, 2**60 + 1, (1, 2, 3), True), (40, -6, (1, 2, 3), False)], packed)
        moved = library.run(TYPES / "bodies.lua", {"years": 2, "shift": [10, 20, 30]}, bodies)
        there = library.run(TYPES / "bodies.lua", (1, (0.5, 0, 0)), cl_array.to_device(queue, moved)).get()
        listed = library.run(TYPES / "bodies.lua", (1, (0, 0, 0)), [(True, (1, 2, 3), 7, 8)])
        self.assertEqual(listed[["id", "age"]].tolist(), [(7, 9)])
        self.assertEqual(there["position"].dtype, cl.cltypes.float3)
        self.assertEqual(there[["id", "age"]].tolist(), [(2**60 + 1, 33), (-6, 43)])
        assert_array_equal(there["position"]["x"], [11.5, 1])
        with self.assertRaisesRegex(TypeError, "'step' lacks the field 'shift'"):
            library.run(TYPES / "bodies.lua", {"years": 2}, bodies)

    def test_images_come_from_arrays_or_stay_on_the_device(self):
        pixels = small_numbers(3, 5, 4)
        want = (pixels + pixels[:, [1, 2, 3, 4, 4]]) / 2
        assert_array_equal(library.run(TYPES / "blur.lua", pixels), want, strict=True)
        flags, form = cl.mem_flags.COPY_HOST_PTR, cl.ImageFormat(cl.channel_order.RGBA, cl.channel_type.FLOAT)
        image = library.run(TYPES / "blur.lua", cl.create_image(queue.context, flags, form, (5, 3), hostbuf=pixels))
        cl.enqueue_copy(queue, pixels, image, origin=(0, 0), region=(5, 3))
        assert_array_equal(pixels, want)


unittest.main()
