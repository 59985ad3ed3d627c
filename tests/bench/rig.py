"""The kwhet command, libkwhet and OpenCL, as the benchmarks use them."""

import ctypes
import json
import statistics
import subprocess
from ctypes import byref, c_size_t, c_uint, c_uint64, c_void_p
from pathlib import Path

HERE = Path(__file__).resolve().parent


class Arg(ctypes.Structure):
    _fields_ = [("size", c_size_t), ("value", c_void_p)]


class Rig:
    """One device and one database."""

    def __init__(self, build, database, device):
        self.build, self.database, self.index = Path(build).resolve(), str(database), device
        self.device = next(d for d in self.command("devices")["devices"] if d["chosen"])
        self.index, self.is_gpu = str(self.device["index"]), self.device["is_gpu"]
        self.cl = ctypes.CDLL("libOpenCL.so.1")
        self.lib = ctypes.CDLL(str(self.build / "libkwhet.so"))
        self.timing = ctypes.CDLL(str(self.build / "tests/libtiming.so"))
        self.time_calls = self.timing.time_calls
        self.time_calls.restype = ctypes.c_double
        self.lib.kwhet_error.restype = self.lib.kwhet_plan_info.restype = ctypes.c_char_p
        for name in ("clCreateContext", "clCreateCommandQueue", "clCreateBuffer"):
            getattr(self.cl, name).restype = c_void_p
        self.handle = c_void_p(self._device_ids()[self.device["index"]])
        self.context = c_void_p(self.cl.clCreateContext(None, 1, byref(self.handle), None, None, None))
        self.queue = c_void_p(self.cl.clCreateCommandQueue(self.context, self.handle, c_uint64(0), None))

    def _device_ids(self):
        platforms, count, found = (c_void_p * 16)(), c_uint(), []
        self.cl.clGetPlatformIDs(16, platforms, byref(count))
        for platform in platforms[: count.value]:
            devices = (c_void_p * 64)()
            if not self.cl.clGetDeviceIDs(c_void_p(platform), c_uint64(0xFFFFFFFF), 64, devices, byref(count)):
                found += devices[: count.value]
        return found

    def title(self):
        return "{name}, driver {driver}, {units} compute units".format(**self.device)

    def command(self, *words, database=None):
        line = [self.build / "kwhet", *map(str, words), "--json", "--db", database or self.database]
        line += ["--device", self.index] if self.index else []
        done = subprocess.run(line, capture_output=True, text=True, check=False)
        if done.returncode:
            raise SystemExit(f"{' '.join(map(str, line))}\n{done.stderr}")
        return json.loads(done.stdout)

    def check(self, failed):
        if failed:
            raise RuntimeError(self.lib.kwhet_error().decode())

    def open(self, database=None):
        handle = c_void_p()
        self.check(
            self.lib.kwhet_open(self.context, self.handle, str(database or self.database).encode(), byref(handle))
        )
        return handle

    def describe(self, kernel, shape):
        handle, text = self.open(), c_void_p()
        self.check(self.lib.kwhet_describe(handle, str(kernel).encode(), shape.encode(), byref(text)))
        self.lib.kwhet_close(handle)
        description = json.loads(ctypes.string_at(text))
        self.lib.free(text)
        return description

    def tune(self, kernel, shape, *options, database=None):
        return self.command("tune", kernel, "--shape", shape, *options, database=database)["results"][0]


class Buffer:
    """A copy of a NumPy array on the device."""

    def __init__(self, rig, array):
        self.rig, self.like = rig, array
        copy_host_pointer = c_uint64(1 << 5)
        data = c_void_p(array.ctypes.data)
        self.value = c_void_p(rig.cl.clCreateBuffer(rig.context, copy_host_pointer, c_size_t(array.nbytes), data, None))
        if not self.value:
            raise MemoryError(f"{array.nbytes} bytes on the device")

    def read(self):
        out = self.like.copy()
        size, data = c_size_t(out.nbytes), c_void_p(out.ctypes.data)
        if self.rig.cl.clEnqueueReadBuffer(self.rig.queue, self.value, 1, c_size_t(0), size, data, 0, None, None):
            raise RuntimeError("reading a buffer failed")
        return out

    def __del__(self):
        self.rig.cl.clReleaseMemObject(self.value)


class Scalar:
    """A NumPy scalar as an argument."""

    def __init__(self, number):
        self.value = ctypes.create_string_buffer(number.tobytes(), number.nbytes)


def on_device(rig, arrays):
    return [Buffer(rig, array) if array.ndim else Scalar(array) for array in arrays]


class Plan:
    """A plan with its arguments. Calling it with a count gives the seconds that so many calls take."""

    def __init__(self, rig, kernel, shape, buffers, database=None):
        self.rig, self.buffers, self.plan, handle = rig, buffers, c_void_p(), rig.open(database)
        rig.check(rig.lib.kwhet_plan_create(handle, str(kernel).encode(), shape.encode(), byref(self.plan)))
        rig.lib.kwhet_close(handle)
        self.args = (Arg * len(buffers))(*(Arg(ctypes.sizeof(b.value), ctypes.addressof(b.value)) for b in buffers))
        self.offsets = None

    def start_at(self, offsets):
        self.offsets = offsets and (c_size_t * len(offsets))(*offsets)

    def info(self, key):
        return self.rig.lib.kwhet_plan_info(self.plan, key.encode()).decode()

    def __call__(self, calls):
        count = c_size_t(len(self.args))
        seconds = self.rig.time_calls(self.plan, self.rig.queue, count, self.args, self.offsets, c_size_t(calls))
        self.rig.check(seconds < 0)
        return seconds

    def __del__(self):
        self.rig.lib.kwhet_plan_destroy(self.plan)


def time_in_turn(contenders, rounds, round_seconds=0.03):
    """The median milliseconds per call of each contender, over rounds in which they take turns."""
    calls, samples = {}, {name: [] for name in contenders}
    for name, run in contenders.items():
        run(1)
        calls[name] = 1
        # One delayed run must not end the doubling, or the wait for the queue would weigh on too few calls.
        while any(run(calls[name]) < round_seconds / 2 for _ in range(2)):
            calls[name] *= 2
    for _ in range(rounds):
        for name, run in contenders.items():
            samples[name].append(1e3 * run(calls[name]) / calls[name])
    return {name: statistics.median(times) for name, times in samples.items()}


def print_table(rows):
    widths = [max(len(str(row[i])) for row in rows) for i in range(len(rows[0]))]
    for row in [rows[0], ["-" * width for width in widths], *rows[1:]]:
        print("| " + " | ".join(str(cell).ljust(width) for cell, width in zip(row, widths)) + " |", flush=True)
