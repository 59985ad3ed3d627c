"""Arrays of kwhet's four floating-point types. NumPy has no bf16, so that is held as its bits."""

import numpy as np

DTYPES = {"f16": np.float16, "bf16": np.uint16, "f32": np.float32, "f64": np.float64}


def stored(values, name):
    if name != "bf16":
        return values.astype(DTYPES[name], copy=False)
    return (values.astype(np.float32, copy=False).view(np.uint32) >> 16).astype(np.uint16)


def as_doubles(array):
    return ((array.astype(np.uint32) << 16).view(np.float32) if array.dtype == np.uint16 else array).astype(float)


def uniform(random, extents, name):
    """From -1 to 1."""
    return stored(2 * random.random(extents, np.float64 if name == "f64" else np.float32) - 1, name)


def unset(extents, name):
    return stored(np.full(extents, np.nan, np.float32), name)


def scalar(value, name):
    return np.float64(value) if name == "f64" else np.float32(value)


def on_cuda(torch, array):
    if array.dtype == np.uint16:
        return torch.from_numpy(array.view(np.int16)).cuda().view(torch.bfloat16)
    return torch.from_numpy(array).cuda()
