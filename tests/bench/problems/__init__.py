"""The benchmark's problems and their targets. A kernel's file has its data, its right answer and its peers."""

from .argmin import Argmin
from .base import Problem
from .clip import Clip
from .conv2d import Conv2d
from .fir import Fir
from .gather import Gather
from .gemm import Gemm
from .gemv import Gemv
from .recurrent import Recurrent
from .reduce import Reduce
from .slope import Slope
from .transpose import Transpose

KI, MI = 1 << 10, 1 << 20

BY_KERNEL = {kind.__name__.lower(): kind for kind in Problem.__subclasses__()}

ON_GPU = [
    Fir(1_200_000, 58, targets={"peer": 7}),
    Fir(64 * MI, 58, targets={"limit": 0.85}),
    Fir(64 * MI, 256, targets={"limit": 0.75}),
    Argmin(16 * KI, 4 * KI, targets={"limit": 0.95}),
    Argmin(64, MI, targets={"limit": 0.90}),
    Argmin(4 * MI, 16, targets={"limit": 0.90}),
    Slope(16 * MI, targets={"plain": 15}),
    Recurrent(128, 2000, targets={"peer": 10}),
    Recurrent(1024, 200, targets={"peer": 1.2}),
    Recurrent(4096, 100, targets={"peer": 1.5}),
    Reduce(64 * MI, targets={"peer": 1}),
    Transpose(8192, 8192, targets={"limit": 0.95}),
    Transpose(8191, 8193, targets={"limit": 0.80}),
    Gather(64 * MI, 1024, targets={"limit": 0.90}),
    Clip(64 * MI, targets={"limit": 0.80, "unfused": 3}),
    Gemv(8192, 8192, targets={"peer": 1.1}),
    Gemv(8192, 8192, "yes"),
    Gemv(16 * KI, 16 * KI, type="f16", targets={"peer": 1}),
    Gemm(4096, 4096, 4096, targets={"cuBLAS": 0.9, "CLBlast": 1.15}),
    Gemm(1024, 1024, 1024, targets={"cuBLAS": 0.85}),
    Gemm(4001, 3999, 4003, targets={"square": 0.8}),
    Gemm(4096, 4096, 4096, "tf32x3", targets={"cuBLAS": 2}),
    Gemm(4001, 3999, 4003, "tf32x3", targets={"square": 0.7}),
    Gemm(4096, 4096, 4096, "tf32", targets={"cuBLAS": 0.7}),
    Gemm(4001, 3999, 4003, "tf32", targets={"square": 0.7}),
    Gemm(4096, 4096, 4096, type="f16", targets={"cuBLAS": 0.75}),
    Gemm(4001, 3999, 4003, type="f16", targets={"square": 0.7}),
    Gemm(4096, 4096, 4096, type="bf16", targets={"cuBLAS": 0.75}),
    Gemm(4001, 3999, 4003, type="bf16", targets={"square": 0.7}),
    Gemm(4096, 4096, 4096, type="f64", targets={"cuBLAS": 0.85}),
    Gemm(4001, 3999, 4003, type="f64", targets={"square": 0.7}),
    Gemm(32, 11008, 4096, type="f16"),
    Conv2d(8192, 3, targets={"limit": 0.85}),
    Conv2d(8192, 7, targets={"limit": 0.75}),
    Conv2d(8192, 15, targets={"limit": 0.70}),
    # An FFT does these with less work.
    Fir(16 * MI, 8191),
    Conv2d(4096, 63),
]
ON_CPU = [
    Fir(1_200_000, 58, targets={"plain": 25}),
    Argmin(4 * KI, 4 * KI, targets={"peer": 1.5, "limit": 0.85}),
    Argmin(MI, 16, targets={"plain": 1}),
    Slope(MI, targets={"plain": 20}),
    Recurrent(128, 2000, targets={"plain": 8}),
    Recurrent(1024, 200, targets={"peer": 1.3}),
    Reduce(64 * MI, targets={"limit": 0.85}),
    Transpose(8192, 8192, targets={"limit": 0.60}),
    Gemv(8192, 8192, targets={"limit": 0.90}),
    Gemv(8192, 8192, "yes"),
    Gemm(1024, 1024, 1024, targets={"OpenBLAS": 0.85}),
    Conv2d(2048, 7, targets={"limit": 0.50}),
]
# Odd, skinny or tiny, on every device.
UNFRIENDLY = [
    Fir(100_003, 501),
    Argmin(1_000_003, 3),
    Slope(10_007),
    Recurrent(301, 99),
    Reduce(7, 1_000_003),
    Transpose(1_000_003, 3),
    Gather(1_000_003, 10_000_019),
    Clip(10_007),
    Gemv(1_000_003, 7),
    Gemm(17, 4099, 1001),
    Conv2d(131, 5),
]
