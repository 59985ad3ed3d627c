"""How fast the command reads a large table, and writes the page of a large database."""

import itertools
import json
import os
import random
import statistics
import subprocess
import time

import numpy as np
from rig import print_table

NUMBERS = 10_000_000


def measured(rig, *words, runs=5, status=0):
    """The median seconds of a command, its peak memory in MB, and what it printed."""
    line, seconds = [rig.build / "kwhet", *map(str, words), "--db", rig.database], []
    for _ in range(runs):
        start = time.monotonic()
        with subprocess.Popen(
            ["/usr/bin/time", "-f", "%M", *line], stdout=subprocess.PIPE, stderr=subprocess.PIPE
        ) as process:
            printed, messages = process.communicate()
        seconds.append(time.monotonic() - start)
        assert process.returncode == status, messages
    return statistics.median(seconds), int(messages.split()[-1]) * 1024 / 1e6, printed


def report_tables(rig, folder):
    path, values = folder / "table.csv", np.random.default_rng(0).standard_normal(NUMBERS)
    rows = [["table", "file, MB", "reading, s", "numbers, MB", "memory to read, MB"]]
    for name, columns, digits, kind in [
        ("a column", 1, 7, "f32"),
        ("10 columns", 10, 17, "f64"),
        ("a row", NUMBERS, 7, "f32"),
    ]:
        line = ("run", "reduce", "--in", f"a={path}", "--shape", f"type={kind}", "--device", rig.index, "--json")
        # The command ends at this wrong shape once it has read the file, before the device gets a copy.
        refused = (*line[:5], f"type={kind},cols=3", *line[6:])
        np.savetxt(path, values[:1000].reshape(-1, min(columns, 1000)), delimiter=",")
        _, idle, _ = measured(rig, *refused, runs=1, status=2)
        np.savetxt(path, values.reshape(-1, columns), f"%.{digits}g", ",")
        runs = [measured(rig, *line, runs=1) for _ in range(6)][1:]
        seconds = statistics.median(json.loads(printed)["read_ms"] for _, _, printed in runs) / 1e3
        _, peak, _ = measured(rig, *refused, runs=1, status=2)
        size = NUMBERS * int(kind[1:]) / 8e6
        rows.append(
            [
                f"{name}, {digits} digits",
                *(f"{x:.3g}" for x in (os.path.getsize(path) / 1e6, seconds, size, peak - idle)),
            ]
        )
    print_table(rows)


def made_up_results(shapes, trials):
    """An export whose times are random, with eight parameters and a failure in every twenty trials."""
    source, export = (
        random.Random(0),
        {"format": "kwhet-export", "version": 1, "templates": [], "winners": [], "trials": []},
    )
    for n in range(shapes):
        common = {"kernel": "made_up", "shape": f"n={n}", "shape_json": {"n": n}, "builtin": False, "device": "None"}
        common |= {"device_id": 16 * "0", "driver": "1", "conditions": "warm,generated", "edition": "", "spread": 0.01}
        common |= {"basis": "", "run_limit": None, "build_limit": None}
        for i, values in zip(range(trials), itertools.product((1, 2, 4, 8, 16), repeat=8)):
            trial = {"config": {f"parameter_{j}": v for j, v in enumerate(values)}, "variant": f"{i:016x}"}
            trial |= {"tuned_at": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(2e9 + i))}
            timed = {"status": "ok", "detail": "", "ms": 1 + source.expovariate(1)}
            export["trials"].append(
                common | trial | (timed if i % 20 else {"status": "wrong", "detail": f"y[{i}] is 0", "ms": None})
            )
        export["winners"].append(
            export["trials"][-1] | {"default_ms": 9, "reference_ms": 9, "flops": 1e6, "bytes": 1e6}
        )
    return export


def report_pages(rig, folder):
    rows = [["shapes", "trials of each", "seconds", "MB"]]
    for shapes, trials in [(1, 100_000), (100, 1000), (1000, 100)]:
        rig.database = str(folder / f"page{shapes}.db")
        (folder / "export.json").write_text(json.dumps(made_up_results(shapes, trials)))
        subprocess.run(
            [rig.build / "kwhet", "db", "import", folder / "export.json", "--db", rig.database],
            check=True,
            capture_output=True,
        )
        seconds, _, page = measured(rig, "report", "--format", "html")
        rows.append([shapes, trials, f"{seconds:.2f}", f"{len(page) / 1e6:.2f}"])
    print_table(rows)


def run(rig, options):
    report_tables(rig, options.folder)
    print()
    report_pages(rig, options.folder)
