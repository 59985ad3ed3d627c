"""Tunes each built-in kernel, then times it beside the plain kernel, its peers and the device's limit."""

import re

import numpy as np
import peers
import problems
from rig import HERE, Buffer, Plan, on_device, print_table, time_in_turn

FMA_STEPS = 8192


class Limits:
    """Kernels that only read, only copy or only multiply and add, each tuned like any other."""

    def __init__(self, rig, seconds):
        on_gpu = rig.device["is_gpu"]
        words = (128 if on_gpu else 32) * problems.MI
        chains = (3 << 14) * (176 if on_gpu else 2)
        random = np.random.default_rng(0)
        ints = Buffer(rig, random.integers(0, 1 << 32, words, np.uint32))
        floats = random.random(chains, np.float32)
        kinds = {
            "read": (words, 4 * words, [ints, Buffer(rig, np.zeros(1, np.uint32))]),
            "copy": (words // 2, 4 * words, [ints, Buffer(rig, np.zeros(words // 2, np.uint32))]),
            "fma": (chains, 2 * FMA_STEPS * chains, [Buffer(rig, floats), Buffer(rig, floats)]),
        }
        self.plans, self.amounts = {}, {}
        for name, (n, amount, buffers) in kinds.items():
            template = HERE / "limits" / f"{name}.lua"
            rig.tune(template, f"n={n}", "--time", seconds)
            self.plans[name], self.amounts[name] = Plan(rig, template, f"n={n}", buffers), amount

    def rates(self, ms):
        """Billions of bytes or operations a second, from the kernels' times."""
        return {name: amount / ms[name] / 1e6 for name, amount in self.amounts.items()}


def measure(rig, problem, limits, options):
    tuned = rig.tune(problem.kernel, problem.shape(), "--time", options.time)
    arrays = problem.arrays(np.random.default_rng(1))
    buffers = on_device(rig, arrays)
    ours = Plan(rig, problem.kernel, problem.shape(), buffers)
    assert ours.info("origin") == "tuned", ours.info("why")
    ours(1)
    problem.check(arrays, buffers)
    others = (problem.gpu_peers if rig.device["is_gpu"] else problem.cpu_peers)(*arrays)
    others |= problem.opencl_peers(rig, *buffers)
    contenders = {
        "kwhet": ours,
        "default": Plan(rig, problem.kernel, problem.shape(), buffers, database=rig.database + ".absent"),
    }
    if problem.plain():
        contenders["plain"] = Plan(rig, problem.plain(), problem.shape(), buffers)
    contenders |= problem.rivals(rig, buffers, options)
    ms = time_in_turn({**contenders, **others, **limits.plans}, options.rounds)
    rates, (moved, flops) = limits.rates(ms), problem.work()
    ms["limit"] = max(moved / rates[problem.bandwidth], flops / rates["fma"]) / 1e6
    best_peer = min(others, key=ms.get, default=None)
    ms["peer"] = ms.get(best_peer, float("nan"))
    print(
        f"{problem.kernel} {problem.shape()}: {ours.info('config')} after {tuned['trials']} trials in "
        f"{tuned['seconds']:.0f} s; the tuner said {tuned['ms']:.4g} ms. "
        f"Limits: read {rates['read']:.0f} GB/s, copy {rates['copy']:.0f} GB/s, {rates['fma']:.0f} GFLOP/s.",
        flush=True,
    )
    return ms, best_peer, tuned["seconds"]


def ratio(value, against):
    return f"{value:.0%} of limit" if against == "limit" else f"{value:.3g}x {against}"


def row_of(problem, ms, best_peer, seconds):
    reached = {against: ms.get(against, np.nan) / ms["kwhet"] for against in problem.targets}
    missed = any(not reached[against] >= least for against, least in problem.targets.items())
    targets = (
        f"{ratio(least, against)}: {ratio(reached[against], against).split()[0]}"
        for against, least in problem.targets.items()
    )
    return [
        problem.title(),
        *(f"{ms[who]:.3g}" if who in ms else "" for who in ("default", "kwhet", "plain")),
        f"{ms['peer']:.3g} {best_peer}" if best_peer else "",
        f"{ms['limit'] / ms['kwhet']:.0%}" if problem.has_limit else "",
        f"{seconds:.0f} s",
        "; ".join(targets) + " **(missed)**" * missed,
    ]


def run(rig, options):
    on_gpu = rig.device["is_gpu"]
    print(f"Peers: {peers.versions(on_gpu)}. Tuning: {options.time} a shape.", flush=True)
    limits = Limits(rig, options.limit_time)
    rows = [["problem", "default", "tuned", "plain", "best peer", "of limit", "tuning", "target: reached"]]
    for problem in (problems.ON_GPU if on_gpu else problems.ON_CPU) + problems.UNFRIENDLY:
        if re.search(options.only, f"{problem.kernel} {problem.shape()}"):
            rows.append(row_of(problem, *measure(rig, problem, limits, options)))
            print(" | ".join(rows[-1]), flush=True)
    print(f"\nMilliseconds per call on {rig.title()}:\n")
    print_table(rows)
