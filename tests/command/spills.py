"""Compiles the built-ins' defaults for GPUs that are not here, and asks their compilers whether registers spill."""

import json
import os
import re
import subprocess
import tempfile
from pathlib import Path

from harness import BUILD

OCLOC = Path(__file__).resolve().parents[2] / "build/drivers/ocloc/usr"
AMD = {"vendor": "Advanced Micro Devices, Inc.", "platform": "AMD Accelerated Parallel Processing", "max_group": 256}
INTEL = {"vendor": "Intel(R) Corporation", "platform": "Intel(R) OpenCL Graphics", "max_group": 1024}
# What such cards report, by their compilers' names for them.
TARGETS = {
    "gfx1030": {**AMD, "units": 36},
    "gfx90a": {**AMD, "units": 110},
    "tgllp": {**INTEL, "units": 96, "max_group": 512, "has_f64": False, "shares_memory": True},
    "acm-g10": {**INTEL, "units": 512, "has_f64": False},
    "pvc": {**INTEL, "units": 448, "local_bytes": 128 << 10},
}
USUAL = {
    "driver": "", "extensions": "", "is_gpu": True, "is_cpu": False, "has_f64": True, "has_fma": True,
    "has_images": True, "has_clang_builtins": False, "shares_memory": False, "vector_bytes": 4,
    "compute_capability": 0, "max_image_2d": 16384, "max_image_3d": 2048, "local_bytes": 64 << 10,
    "constant_bytes": 1 << 30, "cache_bytes": 1 << 20, "memory_bytes": 16 << 30, "max_buffer_bytes": 4 << 30,
}  # fmt: skip


def device_of(target):
    device = {"name": target, **USUAL, **TARGETS[target]}
    return device | {"local_array_bytes": device["local_bytes"]}


def run(*words, **options):
    done = subprocess.run(words, capture_output=True, text=True, check=False, **options)
    if done.returncode:
        raise RuntimeError(f"{words[0]}: {done.stdout[-2000:]}{done.stderr[-2000:]}")
    return done.stdout + done.stderr


def default_of(device, kernel, shape):
    """Its parameters, its build options and its source."""
    return run(BUILD / "tests/print_default", json.dumps(device), kernel, shape).split("\n", 2)


def spills_on_amd(target, options, source):
    """Scalar registers spill into vector ones, which costs little, so they do not count."""
    (libraries,) = Path("/usr/lib").glob("*/amdgcn/bitcode")
    words = ["-x", "cl", "-target", "amdgcn-amd-amdhsa", f"-mcpu={target}", f"--rocm-device-lib-path={libraries}"]
    assembly = run("clang-15", *words, *options.split(), "-O3", "-S", "-o-", "-", input=source)
    return max(map(int, re.findall(r"\.vgpr_spill_count: *(\d+)", assembly)))


def spills_on_intel(target, options, source):
    (libraries,) = OCLOC.glob("lib/*-gnu")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "k.cl").write_text(source)
        words = ["compile", "-file", "k.cl", "-device", target, "-options", options or "-cl-std=CL1.2"]
        log = run(OCLOC / "bin/ocloc", *words, cwd=folder, env={**os.environ, "LD_LIBRARY_PATH": str(libraries)})
    return max(map(int, re.findall(r"spilled around (\d+)", log)), default=0)


def count(target, options, source):
    """How many registers the worst of the source's kernels spills."""
    return (spills_on_amd if target.startswith("gfx") else spills_on_intel)(target, options, source)
