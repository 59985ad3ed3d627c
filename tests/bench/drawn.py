"""Seeded shapes of every built-in, as applications might call them, and data for those."""

import math
import random

import numpy as np

DTYPES = {"f32": np.float32, "f64": np.float64, "i32": np.int32, "i64": np.int64}


class Source(random.Random):
    """`most` is the number of elements in the largest arrays."""

    def __init__(self, seed, most):
        super().__init__(seed)
        self.most, self.is_even = most, False

    def size(self, least, most):
        size = math.exp(self.uniform(math.log(least), math.log(max(least, most))))
        return 1 << round(math.log2(size)) if self.is_even else round(size)

    def sides(self, least=1):
        elements = self.size(1 << 12, self.most)
        first = self.size(least, elements / least)
        return first, max(least, round(elements / first))

    def sometimes(self, share, **keys):
        return keys if self.random() < share else {}


def fir(s):
    more = s.sometimes(0.25, channels=s.size(2, 256))
    n = s.size(256, s.most / 2 / more.get("channels", 1))
    return {"n": n, "taps": s.size(2, min(1024, 128 * s.most / n / more.get("channels", 1))), **more}


def argmin(s):
    return {**dict(zip(("rows", "cols"), s.sides())), **s.sometimes(0.2, type="f32")}


def clip(s):
    return {"n": s.size(1 << 10, s.most / 2)}


def conv2d(s):
    rows, frows = s.size(16, math.sqrt(s.most)), s.choice([1, 3, 3, 5, 5, 7, 9, 11, 15])
    fcols = frows if s.random() < 0.7 else s.size(1, 15)
    return {"rows": rows, "cols": s.size(16, math.sqrt(s.most)), "frows": frows, "fcols": fcols}


def gather(s):
    more = s.sometimes(0.4, width=s.size(2, 256))
    room = s.most / 2 / more.get("width", 1)
    return {"n": s.size(1 << 10, room), "entries": s.size(16, room), **more}


def gemm(s):
    side = math.sqrt(s.most)
    sizes = {key: s.size(s.choice([1, 64]), side) for key in "mnk"}
    return {**sizes, **s.sometimes(0.15, transb="yes")}


def gemv(s):
    return {**dict(zip("mn", s.sides(2))), **s.sometimes(0.4, trans="yes")}


def recurrent(s):
    neurons, more = s.size(4, math.sqrt(s.most) / 2), s.sometimes(0.25, batch=s.size(2, 256))
    steps = s.size(10, min(2000, 64 * s.most / neurons**2 / more.get("batch", 1)))
    return {"neurons": neurons, "steps": steps, **more}


def reduce(s):
    return {**dict(zip(("rows", "cols"), s.sides())), **s.sometimes(0.15, op="max")}


def slope(s):
    n = s.size(1 << 10, s.most / 8)
    return {"n": n, "windows": n if s.random() < 0.5 else s.size(n / 256, n), "width": s.size(4, min(n / 4, 4096))}


def transpose(s):
    return dict(zip(("rows", "cols"), s.sides(2)))


KERNELS = [fir, argmin, clip, conv2d, gather, gemm, gemv, recurrent, reduce, slope, transpose]


def shapes(seed, count, most):
    """The kernels take turns. Sizes are even in their logarithms, and in one shape of four they are powers of two."""
    source, drawn = Source(seed, most), []
    for i in range(count):
        kernel, source.is_even = KERNELS[i % len(KERNELS)], source.random() < 0.25
        drawn.append((kernel.__name__, kernel(source)))
    return drawn


def text(keys):
    return ",".join(f"{key}={value}" for key, value in keys.items())


def repeated(draw, count):
    """Drawing every element of a large array would take longer than timing it."""
    return np.resize(draw(min(count, 1_000_003)), count)


def array_for(kernel, keys, arg, source):
    """Where the data decides the work, it is like that which the template tunes on."""
    count, name = math.prod(arg["extents"]), arg["name"]
    if arg["role"] == "scalar":
        return np.array({"beta": 0, "sigmas": 3}.get(name, 1))
    if arg["role"] == "output":
        return np.zeros(count, DTYPES[arg["type"]])
    if name == "index":
        return source.integers(0, keys["entries"], count)
    if name == "time":
        return 1.7e9 + 1e-3 * np.arange(count)
    if name == "bounds":
        lo = np.arange(keys["windows"]) * keys["n"] // keys["windows"]
        lengths = source.integers(keys["width"] // 2, 3 * keys["width"] // 2 + 1, len(lo))
        return np.stack([lo, np.minimum(lo + lengths - 1, keys["n"] - 1)], 1)
    if name == "state":
        return source.integers(0, 2, count)
    if kernel == "clip":
        return repeated(lambda n: source.normal(size=n) * np.where(source.random(n) < 0.01, 10, 1), count)
    return repeated(lambda n: (source.integers(-256, 257, n) / 256).astype(DTYPES[arg["type"]]), count)


def arrays(kernel, keys, args):
    source = np.random.default_rng(1)
    return [array_for(kernel, keys, arg, source).astype(DTYPES[arg["type"]], copy=False) for arg in args]
