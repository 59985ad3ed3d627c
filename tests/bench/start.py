"""The time to a tuned kernel's first result, in a new process with an empty driver cache."""

import contextlib
import itertools
import math
import os
import sqlite3
import statistics
import subprocess
import tempfile
import time

VALUE, LOCAL = 256, 257


def argument_words(rig, kernel, shape):
    described = rig.describe(kernel, shape)["args"]
    words = [len(described)]
    for arg in described:
        words += [math.prod(arg["extents"]) * int(arg["type"][1:]) // 8, int(arg["role"] != "scalar")]
    return words, [arg["name"] for arg in described], [arg["name"] for arg in described if arg["role"] != "scalar"]


def binding_words(binding, names, iteration):
    if "argument" in binding:
        return [names.index(binding["argument"]), 0, 0]
    if "scratch" in binding:
        return [names.index("scratch " + binding["scratch"]), 0, 0]
    if "local_bytes" in binding:
        return [LOCAL, binding["local_bytes"], 0]
    value = bytes.fromhex(binding["hex"]) if "hex" in binding else iteration.to_bytes(4, "little")
    return [VALUE, len(value), int.from_bytes(value, "little")]


def with_offsets(bindings, arrays):
    """On a CPU, the kernels of a built-in's binary take an offset for each pointer after their own arguments."""
    pointers = sum("scratch" in binding or binding.get("argument") in arrays for binding in bindings)
    return bindings + [{"hex": "00" * 8}] * pointers


def bare_words(emitted, names, program, is_binary):
    """What the program without kwhet needs after the arguments: scratch, the program, and the launches."""
    bindings = [binding for launch in emitted["launches"] for binding in launch["args"]]
    scratch = {"scratch " + binding["scratch"]: binding["bytes"] for binding in bindings if "scratch" in binding}
    words = [len(scratch), *(word for size in scratch.values() for word in (size, int(size > 0)))]
    words += [int(is_binary), program, "-w " + emitted["options"], sum(each["times"] for each in emitted["launches"])]
    for _, members in itertools.groupby(emitted["launches"], lambda launch: launch["loop"]):
        loop = list(members)
        for iteration, launch in itertools.product(range(loop[0]["times"]), loop):
            words += [launch["kernel"], len(launch["items"])]
            words += [size for pair in zip(launch["items"], launch["group"] or [0, 0, 0]) for size in pair]
            words += [len(launch["args"])]
            words += [w for binding in launch["args"] for w in binding_words(binding, [*names, *scratch], iteration)]
    return words


def run_once(rig, program, words):
    """Milliseconds to the result: in all, and without the making of a context and the arrays."""
    with tempfile.TemporaryDirectory() as cache:
        env = {**os.environ, "KWHET_DB": rig.database, "POCL_CACHE_DIR": cache, "CUDA_CACHE_PATH": cache}
        lines = "".join(f"{word}\n" for word in words)
        spawned = time.monotonic()
        done = subprocess.run(rig.build / "tests" / program, input=lines, env=env, text=True, capture_output=True)
    if done.returncode:
        raise RuntimeError(f"{program} failed with {done.returncode}: {done.stderr}")
    main, ready, result = map(float, done.stdout.split())
    return 1e3 * (result - spawned), 1e3 * (main - spawned + result - ready)


def measure(rig, kernel, shape, folder, rounds):
    """For "kwhet", "binary" and "source", the medians of what run_once gives."""
    emitted = rig.command("emit", kernel, "--shape", shape)
    query = """SELECT content FROM program_binary b JOIN problem p ON p.id = b.problem
        WHERE kernel = ? AND shape = ? AND NOT unaligned"""
    with contextlib.closing(sqlite3.connect(rig.database)) as connection:
        (folder / "binary").write_bytes(connection.execute(query, (kernel, emitted["shape"])).fetchone()[0])
    (folder / "source").write_text(emitted["source"])
    arguments, names, arrays = argument_words(rig, kernel, shape)
    shifted = [{**launch, "args": with_offsets(launch["args"], arrays)} for launch in emitted["launches"]]
    stored = emitted if rig.is_gpu else {**emitted, "launches": shifted}
    runs = {
        "kwhet": ("first_result", [kernel, shape]),
        "binary": ("first_result_bare", bare_words(stored, names, folder / "binary", True)),
        "source": ("first_result_bare", bare_words(emitted, names, folder / "source", False)),
    }
    samples = {name: [] for name in runs}
    for turn, (name, (program, words)) in itertools.product(range(rounds), runs.items()):
        if name != "source" or turn < 3:
            samples[name].append(run_once(rig, program, [rig.index, *arguments, *words]))
    return {name: [statistics.median(column) for column in zip(*rows)] for name, rows in samples.items()}
