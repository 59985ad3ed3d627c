"""The plain kernels inside a C program and a PyOpenCL program, beside the same kernels tuned from templates; and what
the layer costs. The programs use the first device of the first platform."""

import re
import statistics
import sys

import numpy as np
import plain
from layered import Layered, difference
from rig import HERE, print_table

LAUNCHES, COST_ROUNDS = 5, 41
random = np.random.default_rng(0)
SUFFIXES = {"": 1, "Ki": 1 << 10, "Mi": 1 << 20}


def reals(*extents):
    return random.random(extents, "float32")


def octets(*extents):
    return random.integers(0, 256, extents, "uint8")


def sparse(rows, column_length, x_length):
    lengths = random.integers(48, 81, rows)
    start = np.round(np.r_[0, lengths.cumsum()] * column_length / lengths.sum()).astype("int32")
    near = np.arange(column_length) * x_length // column_length + random.integers(-2000, 2001, column_length)
    return [start, near.clip(0, x_length - 1).astype("int32"), reals(column_length), reals(x_length), reals(rows), rows]


# From a shape's keys to the items and the arguments.
CALLS = {
    "matmul": lambda m, n, k: ([n, m], [reals(m, k), reals(k, n), reals(m, n), m, n, k]),
    "distances": lambda m, n, d: ([m, n], [reals(m, d), reals(n, d), reals(m, n), m, n, d]),
    "nbody": lambda n: ([n], [reals(n, 4), reals(n, 4), n, 0.01]),
    "centroid": lambda n, k, d: ([n], [reals(n, d), reals(k, d), np.zeros(n, "int32"), n, k, d]),
    "heat": lambda nx, ny, nz: ([nx, ny, nz], [reals(nz, ny, nx), reals(nz, ny, nx), nx, ny, nz, 0.1]),
    "dilate": lambda width, height, radius: (
        [width, height],
        [octets(height, width), octets(height, width), width, height, radius],
    ),
    "softmax": lambda rows, cols: ([rows], [reals(rows, cols), reals(rows, cols), rows, cols]),
    "columns": lambda rows, cols: ([cols], [reals(rows, cols), reals(cols), rows, cols]),
    "blend": lambda height, width: ([height, width], [*reals(3, height, width), height, width, 0.3]),
    "mandelbrot": lambda width, height, most: (
        [width, height],
        [np.zeros((height, width), "int32"), width, height, most],
    ),
    "spmv": lambda **sizes: ([sizes["rows"]], sparse(**sizes)),
    "histogram": lambda n: ([n], [octets(n), np.zeros(256, "uint32"), n]),
}


def measure(rig, options, host, case, shape):
    """The program's own milliseconds for a launch without the layer and with it, and how its answers differ."""
    sizes = {key: int(size) * SUFFIXES[unit] for key, size, unit in re.findall(r"(\w+)=(\d+)(\w*)", shape)}
    items, args = CALLS[case.name](**sizes)
    arrays = {f"array{i}": arg for i, arg in enumerate(args) if isinstance(arg, np.ndarray)}
    words = [f"@array{i}" if f"array{i}" in arrays else f"{type(arg).__name__[0]}:{arg}" for i, arg in enumerate(args)]
    launch = ["-n", LAUNCHES, plain.source_of(case), case.name, "x".join(map(str, items)), *words]
    program = Layered(rig, options.folder / f"{case.name}{len(host)}", [*host, *launch])
    for name, array in arrays.items():
        array.tofile(program.folder / name)

    def outcome(run):
        ms = 1e3 * float(run()[0].split()[-1])
        return ms, [np.fromfile(program.folder / f"{name}.out", array.dtype) for name, array in arrays.items()]

    program.tune("--time", options.time)
    (before, wanted), (after, got) = outcome(program.run), outcome(program.served)
    return before, after, min(map(difference, got, wanted))


def print_gains(rig, options):
    hosts = [rig.build / "tests/ordinary"], [sys.executable, HERE / "hosts/ordinary.py"]
    rows, gains = [["kernel", "template", "C", "PyOpenCL", "answers"]], []
    for case in (each for each in plain.CASES if each.in_mean and re.search(options.only, each.name)):
        shape = case.gpu if rig.is_gpu else case.cpu
        result = rig.tune(plain.draft(rig, case, options.folder), shape, "--time", options.time)
        found = [measure(rig, options, host, case, shape) for host in hosts]
        times = [(result["reference_ms"], result["ms"]), *(each[:2] for each in found)]
        gains.append([before / after for before, after in times])
        rows.append([case.name, *(f"{before:.3g} to {after:.3g}" for before, after in times), min(e[2] for e in found)])
        print(*rows[-1], sep=" | ", flush=True)
    rows.append(["gain", *(f"{statistics.geometric_mean(column):.1f}x" for column in zip(*gains)), ""])
    print(f"\nMilliseconds per launch on {rig.title()}:\n")
    print_table(rows)


def print_costs(rig, options):
    folder, ordinary = options.folder / "costs", rig.build / "tests/ordinary"

    def product(n, *more):
        return Layered(rig, folder, [ordinary, *more, plain.source_of(plain.CASES[0]), "matmul", f"{n}x{n}",
                                     *["@a", "@b", "@c"], *[f"i:{n}"] * 3])  # fmt: skip

    tuned = product(64)
    for name in "abc":
        reals(64, 64).tofile(folder / name)
    if tuned.tune("--trials", "5")["kinds"][0]["result"]["config"]["algorithm"] == "written":
        print("The kernel that is to be replaced has no rewritten winner.")
    quick = ["-q", "-n", 2000]
    for title, program, figure, unit in [
        ("A launch that is replaced", product(64, *quick), lambda done: 1e6 * float(done[0].split()[-1]), "us"),
        ("A launch that is left alone", product(8, *quick), lambda done: 1e6 * float(done[0].split()[-1]), "us"),
        ("A run of one launch that is replaced", tuned, lambda done: 1e3 * done[1], "ms"),
        ("A run of one launch that is left alone", product(8), lambda done: 1e3 * done[1], "ms"),
    ]:
        pairs = [(figure(program.run()), figure(program.served())) for _ in range(COST_ROUNDS)]
        before, after = map(statistics.median, zip(*pairs))
        print(f"{title}: {before:.3g} {unit} without the layer, and {after:.3g} with it")


def run(rig, options):
    print_costs(rig, options)
    if any(re.search(options.only, name) for name in CALLS):
        print_gains(rig, options)
