"""Each strategy's score on recorded spaces: the optimum's time over the best time found."""

import csv
import os
import statistics
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from rig import print_table

BUDGETS, REPEATS = (50, 100, 200), 20


def scores(rig, strategy, path):
    with open(path, newline="") as file:
        times = [float(row[-1] or "inf") for row in list(csv.reader(file))[1:]]
    result = rig.command("replay", path, "--strategy", strategy, "--trials", BUDGETS[-1], "--repeats", REPEATS)
    optimum = min(times)
    by_budget = [statistics.mean(optimum / min(times[i] for i in run[:n]) for run in result["runs"]) for n in BUDGETS]
    return by_budget, result["choice_ms"]


def run(rig, options):
    paths = sorted(options.spaces.glob("*.csv")) if options.spaces else []
    if not paths:
        print("Skipped: give --spaces FOLDER, with CSV files that `kwhet replay` reads.")
        return
    rows = [["strategy", *(f"{n} trials" for n in BUDGETS), f"ms to choose trial {BUDGETS[-1]}, worst space"]]
    for strategy in ("model", "local", "random"):
        with ThreadPoolExecutor(os.cpu_count()) as threads:
            by_space, choice_ms = zip(*threads.map(partial(scores, rig, strategy), paths))
        rows.append(
            [strategy, *(f"{statistics.mean(column):.3f}" for column in zip(*by_space)), f"{max(choice_ms):.2f}"]
        )
    print(f"Means over {len(paths)} spaces and {REPEATS} repeats:\n")
    print_table(rows)
