"""What the problems need to time other libraries. Those that are not installed are left out."""

import importlib
import os
import time


def optional(name):
    try:
        return importlib.import_module(name)
    except ImportError:
        return None


def timed(call, wait=lambda: None, rest=0):
    """A contender. It rests after its turn, for a library whose threads spin before they sleep."""

    def run(calls):
        start = time.perf_counter()
        for _ in range(calls):
            call()
        wait()
        seconds = time.perf_counter() - start
        time.sleep(rest)
        return seconds

    return run


def on_blas(call):
    return timed(call, rest=0.15)


def on_torch(call):
    return timed(call, optional("torch").cuda.synchronize)


def on_cupy(call):
    return timed(call, optional("cupy").cuda.runtime.deviceSynchronize)


def by_fft(data, weights):
    """CuPy's convolutions by FFT, whole and in blocks."""
    if not (signal := optional("cupyx.scipy.signal")):
        return {}
    on_gpu = list(map(optional("cupy").asarray, (data, weights)))
    return {
        "CuPy fftconvolve": on_cupy(lambda: signal.fftconvolve(*on_gpu, mode="same")),
        "CuPy oaconvolve": on_cupy(lambda: signal.oaconvolve(*on_gpu, mode="same")),
    }


def cuda_torch():
    torch = optional("torch")
    if not torch or not torch.cuda.is_available():
        return None
    torch.backends.cudnn.benchmark = True
    torch.backends.cudnn.allow_tf32 = torch.backends.cuda.matmul.allow_tf32 = False
    torch.backends.cuda.matmul.allow_fp16_reduced_precision_reduction = False
    torch.backends.cuda.matmul.allow_bf16_reduced_precision_reduction = False
    return torch


def versions(on_gpu):
    modules = [optional(name) for name in (("torch", "cupy") if on_gpu else ("numpy", "scipy"))]
    listed = ", ".join(f"{m.__name__} {m.__version__}" for m in modules if m) or "none installed"
    return listed if on_gpu else f"{listed} (OpenBLAS on {os.cpu_count()} threads, all else on one)"
