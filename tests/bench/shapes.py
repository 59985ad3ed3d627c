"""What a plan gets at seeded shapes that were not tuned, beside the default and beside each shape's own winner."""

import multiprocessing
import os
import re
import statistics

import drawn
from rig import Plan, Rig, on_device, print_table, time_in_turn

LEAST_OF_DEFAULT, MEAN_OF_OWN = 0.8, 0.85


def planned(rig, kernel, shape, buffers, setting):
    """A setting is a database, and a value of KWHET_PRESETS."""
    database, os.environ["KWHET_PRESETS"] = setting
    return Plan(rig, kernel, shape, buffers, database)


def build_all(rig_arguments, work):
    """A driver keeps what it has built, so several processes can build ahead of the one that times."""
    rig = Rig(*rig_arguments)
    for kernel, shape, settings in work:
        for setting in settings:
            planned(rig, kernel, shape, [], setting)


def build_ahead(rig, work):
    count = len(os.sched_getaffinity(0))
    shares = [((rig.build, rig.database, rig.index), work[i::count]) for i in range(count)]
    with multiprocessing.get_context("spawn").Pool(count) as pool:
        pool.starmap(build_all, shares)


def measure(rig, kernel, keys, settings, rounds):
    """The plan of each setting, and its time. Plans with the same variant share one time."""
    shape = drawn.text(keys)
    variants = {name: planned(rig, kernel, shape, [], setting).info("variant") for name, setting in settings.items()}
    if len(set(variants.values())) == 1:
        return dict.fromkeys(settings, 1), {}
    buffers = on_device(rig, drawn.arrays(kernel, keys, rig.describe(kernel, shape)["args"]))
    plans = {name: planned(rig, kernel, shape, buffers, setting) for name, setting in settings.items()}
    ms = time_in_turn({variants[name]: plan for name, plan in plans.items()}, rounds, 0.002 if rig.is_gpu else 0.01)
    return {name: ms[variant] for name, variant in variants.items()}, plans


def against_default(rig, options, shapes, settings):
    build_ahead(rig, [(kernel, drawn.text(keys), list(settings.values())) for kernel, keys in shapes])
    ratios = {name: [] for name in settings if name != "default"}
    for kernel, keys in shapes:
        ms, plans = measure(rig, kernel, keys, settings, options.rounds)
        for name, column in ratios.items():
            column.append(ms["default"] / ms[name])
            if column[-1] < 0.9:
                print(f"{name}: {column[-1]:.2f} at {kernel} {drawn.text(keys)}: {plans[name].info('why')}", flush=True)
    rows = [["over the default", "other variants", "geometric mean", "least", f"below {LEAST_OF_DEFAULT}"]]
    for name, column in ratios.items():
        figures = [f"{figure:.3f}" for figure in (statistics.geometric_mean(column), min(column))]
        rows.append([name, sum(r != 1 for r in column), *figures, sum(r < LEAST_OF_DEFAULT for r in column)])
    print_table(rows)


def tune_each(rig, options, shapes):
    """One command tunes them all. It starts from the presets too, so its winners can only be harder to match."""
    own, listed = options.folder / "own.db", options.folder / "own.txt"
    listed.write_text("".join(f"{kernel} {drawn.text(keys)}\n" for kernel, keys in shapes))
    time = re.sub(r"[\d.]+", lambda each: f"{float(each[0]) * len(shapes):g}", options.time)
    os.environ["KWHET_PRESETS"] = options.presets
    results = rig.command("tune", "--shapes-from", listed, "--time", time, database=own)["results"]
    trials = [result["trials"] for result in results]
    assert len(trials) == len(shapes), "--time did not reach every shape"
    print(f"Each shape's own tuning had {min(trials)} to {max(trials)} trials.")
    return own


def against_own(rig, options, shapes, settings):
    shares, own = {name: [] for name in settings}, tune_each(rig, options, shapes)
    for kernel, keys in shapes:
        ms, plans = measure(rig, kernel, keys, {**settings, "own": (own, options.presets)}, options.rounds)
        for name, column in shares.items():
            column.append(ms["own"] / ms[name])
        hint = f"; its own is {plans['own'].info('config')}" if shares["presets"][-1] < MEAN_OF_OWN else ""
        print(f"{kernel} {drawn.text(keys)}: {shares['presets'][-1]:.0%}{hint}", flush=True)
    for name, column in shares.items():
        print(f"{name}: {statistics.geometric_mean(column):.1%} of the own winners' speed, at least {min(column):.1%}.")


def run(rig, options):
    shapes = drawn.shapes(options.seed, options.count, 1 << (26 if rig.is_gpu else 22))
    shapes = [shape for shape in shapes if re.search(options.only, shape[0])]
    absent = options.folder / "absent.db"
    untuned = {"default": (absent, "off"), "presets": (absent, options.presets)}
    if not rig.command("report")["winners"]:
        os.environ["KWHET_PRESETS"] = options.presets
        rig.command("tune", "--seed", options.seed)
    tuned = {"a bare tuning": (rig.database, options.presets), "that without presets": (rig.database, "off")}
    against_default(rig, options, shapes, {**untuned, **tuned})
    if options.own:
        against_own(rig, options, shapes[: options.own], untuned)
    os.environ["KWHET_PRESETS"] = "off"
