"""Tunes every built-in, and runs its kernel test, on drivers that `./dev drivers` has installed."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor

from harness import BUILD, FIXTURES
from test_builtins import SMALL_SHAPES

ROOT = FIXTURES.parents[1]
INSTALLED = BUILD / "drivers"
# The kernel tests of --short: the quickest, which between them use every helper that has a hint.
SHORT_TESTS = ("argmin", "clip", "gather", "transpose")


def in_mesa_root(*settings):
    binds = ("--dev", "/dev", "--proc", "/proc", "--ro-bind", "/sys", "/sys", "--bind", "/tmp", "/tmp")
    root = ("bwrap", "--bind", INSTALLED / "rusticl", "/", *binds, "--bind", ROOT, ROOT)
    return (*root, "env", "-u", "OCL_ICD_VENDORS", "-u", "TMPDIR", "RUSTICL_ENABLE=llvmpipe", *settings)


def from_conda(name):
    return ("env", f"OCL_ICD_VENDORS={INSTALLED / name / 'etc/OpenCL/vendors'}")


# The words that start a program on each driver, and what `kwhet devices` must then say.
DRIVERS = {
    "rusticl": (in_mesa_root(), "rusticl"),
    "rusticl-f64": (in_mesa_root("RUSTICL_FEATURES=fp64"), "rusticl"),
    "rusticl-gpu": (in_mesa_root("RUSTICL_DEVICE_TYPE=gpu"), "rusticl"),
    "intel": (from_conda("intel"), "Intel"),
    "pocl7": (from_conda("pocl7"), "Portable Computing Language"),
}


def run(driver, *words):
    env = {**os.environ, "KWHET_PRESETS": "off"}
    line = [*DRIVERS[driver][0], *map(str, words)]
    return subprocess.run(line, env=env, capture_output=True, text=True, errors="replace", check=False, timeout=1800)


def tune(driver, kernel, shape, trials):
    """What went wrong, or nothing."""
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        words = ("--shape", shape, "--trials", trials, "--jobs", 1, "--db", f"{folder}/test.db", "--json")
        done = run(driver, BUILD / "kwhet", "tune", kernel, *words)
    if done.returncode:
        return done.stderr
    (result,) = json.loads(done.stdout)["results"]
    return result["failures"] or result["blind"]


def test(driver, kernel):
    done = run(driver, BUILD / "tests" / f"test_{kernel}")
    return done.returncode and f"exit status {done.returncode}\n{done.stdout}{done.stderr}"


def report(title, step, *arguments):
    start = time.monotonic()
    fault = step(*arguments)
    print(f"  {title}: {'FAILED' if fault else 'passed'} in {time.monotonic() - start:.0f} s", flush=True)
    if fault:
        print(fault, flush=True)
    return not fault


def check(driver, is_short):
    listed = run(driver, BUILD / "kwhet", "devices", "--json")
    assert listed.returncode == 0, listed.stderr
    (device,) = json.loads(listed.stdout)["devices"]
    assert DRIVERS[driver][1] in device["platform"], device
    print(f"{driver}: {device['name']}, driver {device['driver']}", flush=True)
    kernels = [kernel for kernel in SMALL_SHAPES if device["has_f64"] or kernel != "slope"]
    steps = []
    for kernel in kernels:
        shape = SMALL_SHAPES[kernel] + ("" if device["has_f64"] else ",type=f32")
        steps.append((f"tune {kernel}", tune, driver, kernel, shape, 1 if is_short else 4))
    steps += [(f"test {kernel}", test, driver, kernel) for kernel in (SHORT_TESTS if is_short else kernels)]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return all(list(pool.map(lambda step: report(*step), steps)))


def main():
    parser = argparse.ArgumentParser(prog="./dev drivers", description=__doc__)
    parser.add_argument("--short", action="store_true", help="tune only the defaults, and run only some tests")
    parser.add_argument("names", nargs="+", choices=DRIVERS)
    options = parser.parse_args()
    failed = [name for name in options.names if not check(name, options.short)]
    sys.exit(f"Failed on {', '.join(failed)}" if failed else 0)


main()
