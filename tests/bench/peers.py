"""Other libraries' ways to compute the built-in kernels. Those that are not installed are left out."""

import importlib
import time

import numpy as np


def _optional(name):
    try:
        return importlib.import_module(name)
    except ImportError:
        return None


def _timed(call, wait=lambda: None):
    def run(calls):
        start = time.perf_counter()
        for _ in range(calls):
            call()
        wait()
        return time.perf_counter() - start

    return run


def _torch():
    torch = _optional("torch")
    if not torch or not torch.cuda.is_available():
        return None
    torch.backends.cudnn.benchmark = True
    torch.backends.cudnn.allow_tf32 = torch.backends.cuda.matmul.allow_tf32 = False
    return torch


def versions(on_gpu):
    modules = [_optional(name) for name in (("torch", "cupy") if on_gpu else ("numpy", "scipy"))]
    listed = ", ".join(f"{m.__name__} {m.__version__}" for m in modules if m) or "none installed"
    return listed if on_gpu else listed + " (one thread each)"


def fir(on_gpu, x, h):
    peers = {}
    if not on_gpu:
        peers["NumPy convolve"] = _timed(lambda: np.convolve(x, h))
        if signal := _optional("scipy.signal"):
            peers["SciPy lfilter"] = _timed(lambda: signal.lfilter(h, np.ones(1, h.dtype), x))
            peers["SciPy oaconvolve"] = _timed(lambda: signal.oaconvolve(x, h))
        return peers
    if torch := _torch():
        tx, th = (torch.from_numpy(a).cuda().view(1, 1, -1) for a in (x, h[::-1].copy()))
        peers["cuDNN"] = _timed(lambda: torch.conv1d(tx, th, padding=len(h) - 1), torch.cuda.synchronize)
    if cupy := _optional("cupy"):
        cx, ch, wait = cupy.asarray(x), cupy.asarray(h), cupy.cuda.runtime.deviceSynchronize
        peers["CuPy convolve"] = _timed(lambda: cupy.convolve(cx, ch), wait)
        if ndimage := _optional("cupyx.scipy.ndimage"):
            peers["CuPy convolve1d"] = _timed(lambda: ndimage.convolve1d(cx, ch, mode="constant"), wait)
    return peers


def argmin(on_gpu, a):
    if not on_gpu:
        return {"NumPy": _timed(lambda: a.argmin(axis=1))}
    peers = {}
    if torch := _torch():
        ta = torch.from_numpy(a).cuda()
        peers["PyTorch min"] = _timed(lambda: ta.min(dim=1), torch.cuda.synchronize)
        peers["PyTorch argmin"] = _timed(lambda: ta.argmin(dim=1), torch.cuda.synchronize)
    if cupy := _optional("cupy"):
        ca = cupy.asarray(a)
        peers["CuPy"] = _timed(lambda: ca.argmin(axis=1), cupy.cuda.runtime.deviceSynchronize)
    return peers
