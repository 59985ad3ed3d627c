"""Other people's programs, unmodified, under `kwhet tune` and `kwhet exec`. Only installed ones are run."""

import importlib.util
import re
import shutil
import statistics
import subprocess
import sys

import numpy as np
from layered import Layered, difference
from rig import HERE, print_table

ROUNDS = 3
FILTERS = "format=yuv420p,hwupload,unsharp_opencl,avgblur_opencl=3,sobel_opencl,hwdownload,format=yuv420p"


def arrays_in(folder):
    return list(np.load(folder / "out.npz").values())


def darktable(rig, folder):
    """It leaves a CPU alone unless the eighth of its settings for the device is 0."""
    folder.mkdir()
    subprocess.run([sys.executable, HERE / "hosts/mosaic.py", folder / "in.dng"], check=True)
    device = re.sub("[^a-z0-9]", "", rig.device["name"].lower())
    settings = ["--conf", "opencl=TRUE", "--conf", f"cldevice_v4_{device}=0 1000 0 16 16 128 0 0 0.000000 0.000"]
    # PoCL 3.1 does not take the quotes in darktable's own -I.
    settings += ["--conf", f"cldevice_v4_{device}_building=-cl-fast-relaxed-math -I /usr/share/darktable/kernels"]
    words = [
        "darktable-cli",
        "in.dng",
        "out.pfm",
        "--core",
        "--configdir",
        "settings",
        "--cachedir",
        "cache",
        *settings,
    ]
    return ["sh", "-c", 'rm -f out.pfm; exec "$@"', "sh", *words]


# The module or program that each needs, its command, and its results.
APPLICATIONS = {
    "OpenCV": ("cv2", lambda *_: [sys.executable, HERE / "hosts/opencv.py", "out.npz"], arrays_in),
    "ffmpeg": (
        "ffmpeg",
        lambda *_: ["ffmpeg", "-y", "-v", "error", "-init_hw_device", "opencl=o", "-filter_hw_device", "o",
                    "-f", "lavfi", "-i", "testsrc2=s=1280x720:d=1", "-vf", FILTERS, "-f", "rawvideo", "out.raw"],
        lambda folder: [np.fromfile(folder / "out.raw", "uint8")],
    ),
    "OpenMM": ("openmm", lambda *_: [sys.executable, HERE / "hosts/openmm_water.py", "out.npz"], arrays_in),
    "darktable": (
        "darktable-cli",
        darktable,
        lambda folder: [np.frombuffer((folder / "out.pfm").read_bytes().split(b"\n", 3)[3], "float32")],
    ),
}  # fmt: skip


def measure(program, results, options):
    """A first run fills the program's caches, and has darktable measure the device."""
    program.run()
    tuned = program.tune("--from-source", "--time", options.time)
    kinds, rewritten, fast = [each for each in tuned["kinds"] if each["result"]], 0, set()
    for kind in kinds:
        result = kind["result"]
        gain = result["reference_ms"] / result["ms"]
        rewritten += kind["seconds"] * (result["config"]["algorithm"] != "written")
        fast |= {kind["kernel"]} if gain >= 1.5 else set()
        print(f"  {kind['kernel']} {kind['items']}: {gain:.2f}x, {result['config']['algorithm']}", flush=True)
    before, after = [], []
    for _ in range(ROUNDS):
        before.append(program.run()[1])
        wanted = results(program.folder)
        after.append(program.served()[1])
    answers = sorted(set(map(difference, results(program.folder), wanted)))
    share = f"{rewritten / tuned['profile']['kernel_seconds']:.0%}"
    return [*(f"{statistics.median(each):.2f}" for each in (before, after)), share, len(fast), ", ".join(answers)]


def run(rig, options):
    rows = [["program", "as it is", "under exec", "rewritten", "kernels at 1.5x", "answers"]]
    for name, (needed, command, results) in APPLICATIONS.items():
        if not re.search(options.only, name):
            continue
        if not (shutil.which(needed) or importlib.util.find_spec(needed)):
            print(f"{name} is left out: {needed} is not installed.", flush=True)
            continue
        folder = options.folder / name
        rows.append([name, *measure(Layered(rig, folder, command(rig, folder)), results, options)])
        print(*rows[-1], sep=" | ", flush=True)
    print(f"\nSeconds per run on {rig.title()}:\n")
    print_table(rows)
