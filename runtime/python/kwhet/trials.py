"""A kernel's trials, from the database's view, and a line that follows them while they are made."""

from __future__ import annotations

import contextlib
import json
import sqlite3
import sys
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

SECONDS_BETWEEN_LINES = 0.5


def read(database: str, kernel: str, device: str) -> list[dict[str, Any]]:
    """The fastest comes first."""
    query = "SELECT config, status, ms, detail FROM trials WHERE kernel = ? AND device = ? ORDER BY status != 'ok', ms"
    uri = Path(database).absolute().as_uri() + "?mode=ro"
    with contextlib.closing(sqlite3.connect(uri, uri=True, timeout=60)) as connection:
        rows = connection.execute(query, (kernel, device)).fetchall()
    return [{"config": json.loads(row[0]), "status": row[1], "ms": row[2], "detail": row[3]} for row in rows]


def has_audience() -> bool:
    return "ipykernel" in sys.modules or sys.stderr.isatty()


@contextlib.contextmanager
def shown(title: str, database: str, kernel: str, device: str) -> Iterator[None]:
    """Keeps one line up to date. A carriage return works in a notebook too, unlike a terminal's codes."""
    has_ended = threading.Event()

    def show() -> None:
        with contextlib.suppress(sqlite3.Error):  # The tuner has yet to make the database.
            trials = read(database, kernel, device)
            best = f", best {trials[0]['ms']:.3g} ms" if trials and trials[0]["status"] == "ok" else ""
            print(f"\rTuning {title}: {len(trials)} variants{best}    ", end="", file=sys.stderr, flush=True)

    def follow() -> None:
        while not has_ended.wait(SECONDS_BETWEEN_LINES):
            show()

    thread = threading.Thread(target=follow)
    thread.start()
    try:
        yield
    finally:
        has_ended.set()
        thread.join()
        show()
        print(file=sys.stderr)
