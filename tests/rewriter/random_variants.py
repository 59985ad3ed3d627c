"""Holds the rewriter's variants of random kernels to the kernels as written.

    python3 tests/rewriter/random_variants.py FIRST COUNT [--oclgrind] [--keep FOLDER]

Even seeds are rewritten as for a CPU, and odd ones as for a GPU. It prints each failure, and how many kernels each pass
applied to.
"""

import argparse
import collections
import concurrent.futures
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import random_kernels

BUILD = Path(os.environ.get("KWHET_BUILD", Path(__file__).resolve().parents[2] / "build"))
# Unoptimised, Oclgrind builds faster, and sees every access that the source makes.
OCLGRIND = ["oclgrind", "--data-races", "--uniform-writes", "--build-options", "-cl-opt-disable"]
BATCH = 10
# The words by which an explanation tells of each pass.
PASSES = {
    "specialise": ["built in"],
    "hoist": ["kept in a register"],
    "tile": ["outputs for each"],
    "vector": ["vectors of", "accesses joined"],
    "stage": ["staged in", "packed into"],
    "split": ["loops in vectors", "shared by teams", "cut into"],
    "layers": ["a group merges"],
    "spread": ["spread over"],
    "coarsen": ["of a group merged"],
    "privatise": ["a copy of"],
    "unroll": ["written out", "unrolled by"],
    "interleave": ["steps interleaved"],
    "peel": ["away from the edges"],
    "border": ["one for each at the edges"],
    "carry": ["carried along"],
}


class Outcome:
    def __init__(self):
        self.failures, self.milliseconds, self.applied = [], [], collections.defaultdict(set)

    def read(self, kind, output, status):
        running = "the start"
        for line in output.splitlines():
            verdict, *fields = line.split("\t")
            if verdict == "run":
                running = f"as a {kind}, " + " ".join(fields)
            elif verdict == "same" and "a fault in kwhet" not in line and "not rewritten" not in line:
                self.milliseconds.append(float(fields[1]))
                for name, phrases in PASSES.items():
                    if any(phrase in fields[2].split(" | ")[0] for phrase in phrases):
                        self.applied[name].add(fields[0])
            elif line.endswith(("warning generated.", "warnings generated.")):
                continue
            elif line.strip() and not (self.failures and self.failures[-1].startswith(running)):
                self.failures.append(f"{running}: {line[:400]}")
        if status:
            self.failures.append(f"{running}: it ended with status {status}")


def compare(seeds, folder, wrapper=()):
    def run(batch):
        kind = "gpu" if batch[0] % 2 else "cpu"
        names = [random_kernels.write(seed, folder).name for seed in batch]
        command = [*wrapper, BUILD / "tests/compare_variants", kind, "0", *names]
        done = subprocess.run(
            command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False
        )
        return kind, done.stdout, done.returncode

    halves = [[seed for seed in seeds if seed % 2 == parity] for parity in (0, 1)]
    batches = [half[i : i + BATCH] for half in halves for i in range(0, len(half), BATCH)]
    outcome = Outcome()
    with concurrent.futures.ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for result in pool.map(run, batches):
            outcome.read(*result)
    return outcome


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("first", type=int)
    parser.add_argument("count", type=int)
    parser.add_argument("--oclgrind", action="store_true")
    parser.add_argument("--keep", type=Path)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = options.keep or Path(temporary)
        folder.mkdir(exist_ok=True)
        os.environ["POCL_CACHE_DIR"] = temporary
        outcome = compare(range(options.first, options.first + options.count), folder, OCLGRIND * options.oclgrind)
    times = sorted(outcome.milliseconds) or [0]
    print(*outcome.failures, sep="\n")
    print(f"{len(times)} variants agree, made in {times[len(times) // 2]} ms (median) and {times[-1]} ms (most).")
    print(", ".join(f"{name} {len(outcome.applied[name]) / options.count:.0%}" for name in PASSES))
    return bool(outcome.failures)


if __name__ == "__main__":
    sys.exit(main())
