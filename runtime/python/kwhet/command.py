"""The kwhet command, which does the tuning in processes of its own."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

from .native import BUNDLED, Error, Name, Shape, shape_text


def _is_program(path: str | None) -> bool:
    """Whether it is the real command, and not this package's script of the same name."""
    if not path:
        return False
    with Path(path).open("rb") as file:
        return file.read(2) != b"#!"


def program() -> str:
    found = (shutil.which("kwhet", path=folder) for folder in [str(BUNDLED), *os.get_exec_path()])
    if path := os.environ.get("KWHET_COMMAND") or next(filter(_is_program, found), None):
        return path
    raise Error("cannot find the kwhet command. Install it, or set KWHET_COMMAND to its path")


def start(*words: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run([program(), *words], capture_output=True, errors="replace", check=False)


def _failure(done: subprocess.CompletedProcess[str]) -> Error:
    return Error(("\n" + done.stderr).rpartition("\nkwhet: ")[2].strip(), done.returncode)


def printed(done: subprocess.CompletedProcess[str]) -> Any:
    """Its JSON, which a command that fails may have printed too."""
    if not done.stdout:
        raise _failure(done)
    return json.loads(done.stdout)


def run(*words: str) -> Any:
    done = start(*words, "--json")
    if done.returncode:
        raise _failure(done)
    return printed(done)


def tune(kernel: Name, *shapes: Shape, **options: Name | float | bool | None) -> list[dict[str, Any]]:
    """Runs `kwhet tune`, and returns its result for each shape. With no shapes, it takes the typical ones.

    The options are the command's, as in `time="30s"`, `trials=50`, `db=path`, `device=0` or `fresh=True`.
    """
    words = [f"--shape={shape_text(shape)}" for shape in shapes]
    for name, value in options.items():
        if value is not None and value is not False:
            words.append("--" + name.replace("_", "-") + ("" if value is True else f"={value}"))
    results: list[dict[str, Any]] = run("tune", os.fspath(kernel), *words)["results"]
    return results


def main() -> None:
    os.execv(program(), ["kwhet", *sys.argv[1:]])
