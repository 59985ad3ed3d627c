"""Checks which code may use which. Usage: structure.py BUILD_FOLDER"""

import graphlib
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
LIBRARY = ("base", "db", "generator", "runtime")

# What each part may include, besides itself.
MAY_USE = {
    "base": (),
    "db": ("base",),
    "generator": ("base",),
    "runtime": LIBRARY,
    "tuner/engine": LIBRARY,
    "tuner/formats": LIBRARY,
    "tuner/cli": (*LIBRARY, "tuner/engine", "tuner/formats"),
    "tuner/main.c": (*LIBRARY, "tuner"),
}

STANDARD = "assert|ctype|errno|float|inttypes|limits|locale|math|std(arg|atomic|bool|def|int|io|lib)|string|time"
PORTABLE = rf"({STANDARD}|CL/\w+|kwhet|lua|lauxlib|lualib|sqlite3|xxhash|jansson|zlib)\.h"
# On Windows, these functions would not read a path as UTF-8.
UNPORTABLE = r"\b(_WIN32|(?:fopen|freopen|gzopen|remove|rename)(?=\())"

# In the files whose paths match the first, no header may match the second.
FORBIDDEN = [
    (
        r"(?!base/os/).*",
        rf"(?!{PORTABLE}|(base|db|generator|runtime|tuner)/).*",
        "only base/os may use the system's headers",
    ),
    (r"(?!base/os/windows/).*", r"base/os/windows/.*", "that is only for Windows"),
    (
        r"tuner/engine/.*",
        r"stdio\.h|jansson\.h|base/os/(signals|output_file)\.h",
        "the engine neither prints nor makes JSON",
    ),
    (r"(db|generator|runtime)/.*", r"base/(memory|os/signals)\.h", "the library never exits or catches signals"),
]


def is_in(path, part):
    return f"{path}/".startswith(f"{part}/")


def sources():
    """Each source file's path and text."""
    for part in (*LIBRARY, "tuner"):
        for path in sorted((ROOT / part).rglob("*.[ch]")):
            if "examples" not in path.parts:
                yield path.relative_to(ROOT).as_posix(), path.read_text()


def includes():
    """Each source file's path, with a header that it includes and whether that is the project's own."""
    for path, code in sources():
        for mark, header in re.findall(r'^#include (["<])(.*)[">]', code, re.MULTILINE):
            yield path, header, mark == '"'


def cycle_in(graph):
    try:
        graphlib.TopologicalSorter({node: uses - {node} for node, uses in graph.items()}).prepare()
    except graphlib.CycleError as error:
        return " <- ".join(error.args[1])
    return None


def include_faults():
    folders = defaultdict(set)
    for path, header, is_own in includes():
        for files, headers, reason in FORBIDDEN:
            if re.fullmatch(files, path) and re.fullmatch(headers, header):
                yield f"{path} includes {header}, but {reason}"
        if not is_own:
            continue
        folders[str(Path(path).parent)].add(str(Path(header).parent))
        part = next((part for part in MAY_USE if is_in(path, part)), path)
        if not any(is_in(header, allowed) for allowed in (part, *MAY_USE.get(part, ()))):
            yield f"{path} includes {header}, which {part} may not use"
    if cycle := cycle_in(folders):
        yield f"folders include each other: {cycle}"


def portability_faults():
    for path, code in sources():
        if not is_in(path, "base/os"):
            for word in re.findall(UNPORTABLE, code):
                yield f"{path} uses {word}, but what differs on Windows belongs in base/os"


def call_faults(build):
    """Read from the object files, since a header does not show which of its functions are called."""
    defined, needed = {}, {}
    for source in sorted((ROOT / "tuner/engine").rglob("*.c")):
        path = source.relative_to(ROOT).as_posix()
        listing = subprocess.check_output(["nm", "-gP", build / f"CMakeFiles/kwhet_tuner.dir/{path}.o"], text=True)
        symbols = [line.split()[:2] for line in listing.splitlines()]
        needed[path] = {name for name, kind in symbols if kind == "U"}
        defined |= {name: path for name, kind in symbols if kind == "T"}
    if cycle := cycle_in({path: {defined[name] for name in names & defined.keys()} for path, names in needed.items()}):
        yield f"files of the engine call each other: {cycle}"


if __name__ == "__main__":
    faults = [*include_faults(), *portability_faults(), *call_faults(Path(sys.argv[1]))]
    sys.exit("\n".join(faults) or None)
