"""Plain kernels through `kwhet new --from` and `kwhet tune`, beside an installed array library or a built-in.

Times are those of the tuner's finals, where the winner, the default and the kernel as written run in the same rounds.
"""

import re
import statistics
from typing import NamedTuple

import peers
from rig import HERE, print_table

PEER_ROUNDS = 5

# Rows of about 64 entries, within 2000 of the diagonal.
SPARSE = [
    ('"i * last / max(numbers - 1, 1L)"', '"i == 0 || i == numbers - 1 ? i * last / (numbers - 1) : '
     'clamp(i * last / (numbers - 1) + random_below(33, 0) - 16, 0L, last)"'),
    ("indices(s.x_length)", 'formula("clamp(i * n / entries + random_below(4001, 0) - 2000, 0L, n - 1)", '
     "{ n = s.x_length, entries = s.column_length })"),
]  # fmt: skip
# Each window starts one sample after the one before, and is 500 to 1500 long, as for the built-in.
WINDOWS = [
    ('"(i * 2 + lane) * last / max(numbers - 1, 1L)"',
     '"min(i * 2 * last / numbers + (499 + random_below(1001, 0)) * lane, last)"'),
    ('input("time", "f64", { s.time_length })',
     'input("time", "f64", { s.time_length }, { fill = formula("i + random(0)") })'),
]  # fmt: skip


class Case(NamedTuple):
    name: str
    cpu: str  # None where only a GPU's table has the row
    gpu: str
    options: tuple = ()
    edits: list = ()  # of what data decides
    in_mean: bool = True
    built_in: str = None  # what the shape of the built-in of this name has besides, if that is the peer


CASES = [
    Case("matmul", "m=768,n=768,k=768", "m=4096,n=4096,k=4096"),
    Case("distances", "m=1024,n=1024,d=128", "m=8192,n=8192,d=128"),
    Case("nbody", "n=4096", "n=64Ki"),
    Case("centroid", "n=128Ki,k=64,d=32", "n=4Mi,k=64,d=32"),
    Case("heat", "nx=192,ny=192,nz=192", "nx=512,ny=512,nz=512"),
    Case("dilate", "width=2048,height=2048,radius=3", "width=8192,height=8192,radius=3"),
    Case("softmax", "rows=2048,cols=4096", "rows=16384,cols=4096"),
    Case("columns", "rows=64Ki,cols=256", "rows=256Ki,cols=256"),
    Case("blend", "height=2048,width=2048", "height=8192,width=8192"),
    Case("mandelbrot", "width=1024,height=1024,most=256", "width=8192,height=8192,most=256"),
    Case("spmv", "rows=128Ki,column_length=8Mi,x_length=128Ki", "rows=1Mi,column_length=64Mi,x_length=1Mi", (), SPARSE),
    Case("histogram", "n=16Mi", "n=256Mi"),
    Case("matmul", "m=767,n=769,k=771", "m=4001,n=3999,k=4003", in_mean=False),
    Case("dilate", "width=2047,height=2049,radius=3", "width=8191,height=8193,radius=3", in_mean=False),
    Case("softmax", "rows=2047,cols=4099", "rows=16383,cols=4099", in_mean=False),
    Case("fir", "n=1.2M", "n=1.2M", ("-D", "TAPS=58"), in_mean=False, built_in=",taps=58"),
    Case("fir", None, "n=64Mi", ("-D", "TAPS=58"), in_mean=False, built_in=",taps=58"),
    Case("fir", None, "n=64Mi", ("-D", "TAPS=256"), in_mean=False, built_in=",taps=256"),
    Case("fir", "n=100003", "n=100003", ("-D", "TAPS=501"), in_mean=False, built_in=",taps=501"),
    Case("argmin", "rows=4096,cols=4096", "rows=16384,cols=4096", in_mean=False, built_in=""),
    Case("argmin", None, "rows=64,cols=1Mi", in_mean=False, built_in=""),
    Case("argmin", "rows=1Mi,cols=16", "rows=4Mi,cols=16", in_mean=False, built_in=""),
    Case("argmin", "rows=1000003,cols=3", "rows=1000003,cols=3", in_mean=False, built_in=""),
    Case("slope", "n=1Mi,time_length=1Mi", "n=16Mi,time_length=16Mi", (), WINDOWS, False),
    Case("recurrent", "steps=2000", "steps=2000", ("-D", "NEURONS=128"), in_mean=False),
]


def peer_call(name, s, random, xp):
    """The same work in NumPy or PyTorch, where that is a call or two."""
    if name == "matmul":
        a, b = random(s["m"], s["k"]), random(s["k"], s["n"])
        return lambda: a @ b
    if name == "softmax":
        x = random(s["rows"], s["cols"])
        if hasattr(xp, "softmax"):
            return lambda: xp.softmax(x, 1)
        return lambda: (lambda e: e / e.sum(1, keepdims=True))(xp.exp(x - x.max(1, keepdims=True)))
    if name == "columns":
        table = random(s["rows"], s["cols"])
        return lambda: table.mean(0)
    if name == "blend":
        a, b = random(s["height"], s["width"]), random(s["height"], s["width"])
        return (lambda: xp.lerp(a, b, 0.3)) if hasattr(xp, "lerp") else lambda: a + (b - a) * 0.3
    if name == "histogram":
        data = xp.asarray(random(s["n"]) * 255, dtype=xp.uint8)
        return lambda: xp.bincount(data, minlength=256)
    if name == "distances" and hasattr(xp, "cdist"):
        a, b = random(s["m"], s["d"]), random(s["n"], s["d"])
        return lambda: xp.cdist(a, b, p=1)
    if name == "centroid":
        points, centres = random(s["n"], s["d"]), random(s["k"], s["d"])
        return lambda: ((centres * centres).sum(1) - 2 * points @ centres.T).argmin(1)
    return None


def peer_time(rig, name, shape):
    xp = peers.cuda_torch() if rig.is_gpu else peers.optional("numpy")

    def random(*extents):
        return xp.rand(*extents, device="cuda") if rig.is_gpu else xp.random.default_rng(0).random(extents, "float32")

    call = xp and peer_call(name, {key: int(size) for key, size in re.findall(r"(\w+)=(\d+)", shape)}, random, xp)
    if not call:
        return ""
    timed, calls = (peers.on_torch(call), 10) if rig.is_gpu else (peers.on_blas(call), 2)
    return f"{1e3 * statistics.median(timed(calls) for _ in range(PEER_ROUNDS)) / calls:.3g}"


def source_of(case):
    source = HERE / f"plain/{case.name}.cl"
    return source if source.exists() else HERE.parents[1] / "runtime/examples" / source.name


def draft(rig, case, folder):
    path = folder / f"plain_{case.name}{re.sub('[^0-9]', '', ''.join(case.options))}.lua"
    if not path.exists():
        rig.command("new", path, "--from", source_of(case), *case.options)
        text = path.read_text()
        for old, new in case.edits:
            assert old in text, old
            text = text.replace(old, new)
        path.write_text(text)
    return path


def run(rig, options):
    rows, gains = [["kernel", "shape", "as written", "default", "tuned", "gain", "peer", "trials", "failed"]], []
    for case in (each for each in CASES if re.search(options.only, each.name) and (each.cpu or rig.is_gpu)):
        shape = case.gpu if rig.is_gpu else case.cpu
        result = rig.tune(draft(rig, case, options.folder), shape, "--time", options.time)
        plain, default, tuned = result["reference_ms"], result["default_ms"], result["ms"]
        gains += [(plain / default, plain / tuned)] * case.in_mean
        times = (f"{ms:.3g}" for ms in (plain, default, tuned))
        counts = result["trials"], result["failed"]
        if case.built_in is None:
            peer = peer_time(rig, case.name, result["shape"])
        else:
            peer = f"{rig.tune(case.name, shape + case.built_in, '--time', options.time)['ms']:.3g} built-in"
        rows.append([case.name, shape + (case.built_in or ""), *times, f"{plain / tuned:.3g}x", peer, *counts])
        print(*rows[-1], sep=" | ", flush=True)
    print(f"\nMilliseconds per call on {rig.title()}:\n")
    print_table(rows)
    print(f"\nPeers: {peers.versions(rig.is_gpu)}.")
    if gains:
        default, tuned = (statistics.geometric_mean(column) for column in zip(*gains))
        print(f"The first {len(gains)} rows gain {default:.1f}x by default and {tuned:.1f}x tuned, as geometric means.")
