"""Draws docs/performance.svg from the tables of kernels in docs/performance.md."""

import html
import math
import re
from pathlib import Path

DOCS = Path(__file__).resolve().parents[2] / "docs"
LEFT, SPAN, ROW, TICKS = 370, 480, 17, (0.25, 0.5, 1, 2, 5, 10, 20, 50, 100, 200, 500)
STYLE = """svg { background: #fff; font: 12px sans-serif; fill: #222 } line { stroke: #ddd } line.even { stroke: #222 }
.title { font-weight: bold } .peer { fill: #1f6fb5 } .loss { fill: #c2410c } .plain { fill: #fff; stroke: #222 }"""


def rows_of(section):
    """Each problem's name, and the times of the best peer and the plain kernel over the tuned one."""
    header, *lines = re.findall(r"^\| (?:problem|`).*", section, re.MULTILINE)
    for line in lines:
        row = {title.strip(): cell.strip() for title, cell in zip(header.split("|"), line.split("|"))}
        name, tuned, plain, peer = (row[title] for title in ("problem", "tuned", "plain", "best peer"))
        gains = [float(cell.split()[0]) / float(tuned) if cell[:1].isdigit() else None for cell in (peer, plain)]
        if any(gains):
            yield name.replace("`", ""), *gains


def place(gain):
    return LEFT + SPAN * math.log(max(gain, TICKS[0] / 1.1) / TICKS[0]) / math.log(TICKS[-1] / TICKS[0])


def text(x, y, words, more=""):
    return f'<text x="{x:.0f}" y="{y}" {more}>{html.escape(words)}</text>'


def panel(title, rows, top):
    yield text(10, top, title, 'class="title"')
    for tick in TICKS:
        yield text(place(tick), top, f"{tick:g}x", 'text-anchor="middle"')
        kind, x, bottom = "even" * (tick == 1), f"{place(tick):.0f}", top + ROW * len(rows) + 6
        yield f'<line class="{kind}" x1="{x}" x2="{x}" y1="{top + 5}" y2="{bottom}"/>'
    for i, (name, peer, plain) in enumerate(rows, 1):
        y = top + ROW * i
        yield text(LEFT - 15, y, name, 'text-anchor="end"')
        if peer:
            start, end = sorted((place(1), place(peer)))
            kind, width = "loss" if peer < 1 else "peer", max(end - start, 1)
            yield f'<rect class="{kind}" x="{start:.0f}" y="{y - 10}" width="{width:.0f}" height="11"/>'
        if plain:
            yield f'<circle class="plain" cx="{place(plain):.0f}" cy="{y - 4.5}" r="4"/>'


def chart():
    page, top = (DOCS / "performance.md").read_text(), 50
    parts = [
        text(10, 20, "How many times as fast as the best peer (bars) and the plain kernel (circles), on a log scale")
    ]
    for device in ("GPU", "CPU"):
        rows = list(rows_of(re.search(rf"^### {device}\n(.*?)^##", page, re.MULTILINE | re.DOTALL)[1]))
        parts += panel(device, rows, top)
        top += ROW * (len(rows) + 2)
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {LEFT + SPAN + 40} {top - ROW}">'
    return "\n".join([opening, f"<style>{STYLE}</style>", *parts, "</svg>\n"])


if __name__ == "__main__":
    (DOCS / "performance.svg").write_text(chart())
