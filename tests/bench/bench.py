"""kwhet's benchmarks. docs/performance.md describes the method."""

import argparse
import importlib
import os
import tempfile
from pathlib import Path

from rig import Rig

SUITES = [
    "plain", "assorted", "programs", "applications", "kernels", "untuned", "shapes", "blocks", "runtime", "files",
    "throughput", "repeatability", "spaces", "search",
]  # fmt: skip


def main():
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=f"of {', '.join(SUITES)} (default: all)")
    parser.add_argument("--build", default="build", help="the build folder")
    parser.add_argument("--device", help="as for kwhet")
    parser.add_argument("--db", help="keep the results here, and resume from them (default: start afresh)")
    parser.add_argument("--time", default="60s", help="tuning time for each shape")
    parser.add_argument("--limit-time", default="20s", help="tuning time for each kernel that measures a limit")
    parser.add_argument("--rounds", type=int, default=31, help="of timing")
    parser.add_argument("--seed", type=int, default=1, help="of the search in `untuned`, and of those in `shapes`")
    parser.add_argument("--count", type=int, default=200, help="of the shapes in `shapes`")
    parser.add_argument("--own", type=int, default=30, help="how many of those are tuned for themselves")
    parser.add_argument("--presets", default="", help="an export that takes the place of the presets in `shapes`")
    parser.add_argument("--only", default="", help="only the problems whose name matches this regular expression")
    parser.add_argument("--spaces", type=Path, help="a folder of recorded CSV spaces, for the suite `search`")
    options = parser.parse_args()
    os.environ["KWHET_PRESETS"] = "off"
    if unknown := set(options.suites) - set(SUITES):
        parser.error(f"unknown suite {unknown.pop()}; there are {', '.join(SUITES)}")
    with tempfile.TemporaryDirectory() as folder:
        options.folder = Path(folder)
        for suite in options.suites or SUITES:
            kept = options.db if suite not in ("runtime", "files") else None
            rig = Rig(options.build, kept or options.folder / f"{suite}.db", options.device)
            print(f"\n== {suite}, on {rig.title()}", flush=True)
            importlib.import_module(suite).run(rig, options)


if __name__ == "__main__":
    main()
