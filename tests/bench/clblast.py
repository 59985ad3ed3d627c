"""CLBlast as a peer, on the rig's own queue and buffers."""

import ctypes
from ctypes import byref, c_char_p, c_float, c_size_t

from peers import timed

ROW_MAJOR, AS_IT_IS, TRANSPOSED, SINGLE = 101, 111, 112, 32

# The best on an H100 of seven sets, six of them CLBlast's own for other NVIDIA cards.
ON_NVIDIA = (
    "GEMMK=0 KREG=1 KWG=32 KWI=2 MDIMA=8 MDIMC=8 MWG=64 NDIMB=32 NDIMC=16 NWG=128 SA=1 SB=1 STRM=1 STRN=1 VWM=2 VWN=2"
)


def _library():
    try:
        return ctypes.CDLL("libclblast.so.1")
    except OSError:
        return None


def _contender(rig, name, routine, *args):
    if not (library := _library()):
        return {}

    def call():
        if status := getattr(library, routine)(*args, byref(rig.queue), None):
            raise RuntimeError(f"{routine} failed with {status}")

    return {name: timed(call, lambda: rig.cl.clFinish(rig.queue))}


def _array(buffer, step):
    return buffer.value, c_size_t(0), c_size_t(step)


def gemm(rig, a, b, c):
    (m, k), n, name = a.like.shape, b.like.shape[1], "CLBlast untuned"
    if "NVIDIA" in rig.device["name"] and (library := _library()):
        keys, values = zip(*(pair.split("=") for pair in ON_NVIDIA.split()))
        listed = (c_char_p * len(keys))(*map(str.encode, keys)), (c_size_t * len(keys))(*map(int, values))
        if status := library.CLBlastOverrideParameters(rig.handle, b"Xgemm", SINGLE, c_size_t(len(keys)), *listed):
            raise RuntimeError(f"CLBlastOverrideParameters failed with {status}")
        name = "CLBlast"
    args = (*map(c_size_t, (m, n, k)), c_float(1), *_array(a, k), *_array(b, n), c_float(0), *_array(c, n))
    return _contender(rig, name, "CLBlastSgemm", ROW_MAJOR, AS_IT_IS, AS_IT_IS, *args)


def gemv(rig, a, x, y, trans):
    m, n = a.like.shape
    args = (c_size_t(m), c_size_t(n), c_float(1), *_array(a, n), *_array(x, 1), c_float(0), *_array(y, 1))
    return _contender(rig, "CLBlast untuned", "CLBlastSgemv", ROW_MAJOR, TRANSPOSED if trans else AS_IT_IS, *args)


def transpose(rig, a, out):
    rows, cols = a.like.shape
    args = (c_size_t(rows), c_size_t(cols), c_float(1), *_array(a, cols), *_array(out, rows))
    return _contender(rig, "CLBlast untuned", "CLBlastSomatcopy", ROW_MAJOR, TRANSPOSED, *args)
