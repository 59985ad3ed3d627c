"""Makes docs/kernels.md from what `kwhet list` says. Run it to rewrite that page."""

import json
import subprocess
import textwrap
from pathlib import Path

from harness import BUILD

PAGE = Path(__file__).resolve().parents[2] / "docs/kernels.md"

# At a partial shape, `list` spends no time on counting variants.
UNCOUNTED = ("--shape", "")

OPENING = """# Built-in kernels

Arrays are row-major and dense, and arguments are listed in order. Every size works, whatever the tile,
and an empty output is a successful call that does nothing. One plan gives the same bits on every run.
`kwhet list KERNEL` shows the same facts as this page, and `./dev format` writes the page from them.
"""


def listed(*words):
    return json.loads(subprocess.check_output([BUILD / "kwhet", "list", *words, "--json", "--db", "/dev/null/none"]))


def shown(value):
    return value if isinstance(value, str) else json.dumps(value)


def paragraph(prose):
    return textwrap.fill(prose, 104, break_long_words=False, break_on_hyphens=False) + "\n"


def table(heads, rows):
    return "".join(f"| {' | '.join(row)} |\n" for row in [heads, ["---"] * len(heads), *rows])


def key_text(key):
    first = f"`{key['name']}`" if key["default"] is None else f"`{key['name']}={key['default']}`"
    others = "".join(f" or `{value}`" for value in (key["values"] or [])[1:])
    return (
        first + others + (f" from {key['min']}" if key["min"] else "") + (f" up to {key['max']}" if key["max"] else "")
    )


def argument_text(arg, types):
    extents = f"[{', '.join(map(str, arg['extents']))}]" if arg["extents"] else ""
    return f"`{arg['name']}{extents}`, {arg['role']} of `{arg['type'] if len(types) == 1 else 'type'}`"


def section(name):
    about = listed(name, *UNCOUNTED)
    choices = next((key["values"] for key in about["shape"] if key["name"] == "type"), [])
    retyped = listed(name, "--shape", f"type={choices[1]}") if choices else about
    arguments = [argument_text(a, {a["type"], b["type"]}) for a, b in zip(about["args"], retyped["args"])]
    facts = [
        ["shape", ", ".join(map(key_text, about["shape"]))],
        ["arguments", "<br>".join(arguments)],
        ["scratch memory", about["scratch"]],
        ["typical shapes", ", ".join(f"`{shape}`" for shape in about["typical"])],
    ]
    parts = [f"## {name}\n", paragraph(f"Computes {about['summary']}."), table(["", ""], facts)]
    parts += map(paragraph, about["notes"])
    for algorithm in about["algorithms"]:
        if algorithm["name"]:
            parts.append(paragraph(f"Algorithm **{algorithm['name']}**: {algorithm['summary']}."))
        rows = [[f"`{p['name']}`", " ".join(map(shown, p["values"])), p["summary"]] for p in algorithm["params"]]
        parts.append(table(["parameter", "values", "meaning"], rows))
    return "\n".join(parts)


def page():
    names = sorted(kernel["name"] for kernel in listed()["kernels"] if kernel["builtin"])
    contents = paragraph(", ".join(f"[{name}](#{name})" for name in names))
    return "\n".join([OPENING, contents, *map(section, names)])


if __name__ == "__main__":
    PAGE.write_text(page())
