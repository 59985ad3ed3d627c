"""Writes a picture as a camera's raw file: a DNG of 16-bit samples behind a Bayer filter."""

import struct
import sys
from pathlib import Path

import numpy as np

WIDTH, HEIGHT = 2000, 1500
# TIFF's types, by their letters in `struct`. A signed fraction is two of "i".
TYPES = {"B": 1, "s": 2, "H": 3, "I": 4, "i": 10}

y, x = np.mgrid[:HEIGHT, :WIDTH]
colour = y % 2 + x % 2
light = 0.2 + 0.15 * np.sin(x / (40 + 15 * colour)) * np.cos(y / 70) + 0.3 * ((x // 250 + y // 250) % 2)
samples = (np.random.default_rng(0).poisson(4000 * light) * 16).astype("<u2").tobytes()
TAGS = {
    254: ("I", 0), 256: ("I", WIDTH), 257: ("I", HEIGHT), 258: ("H", 16), 259: ("H", 1), 262: ("H", 32803),
    271: ("s", b"Made"), 272: ("s", b"Up"), 273: ("I", 8), 277: ("H", 1), 278: ("I", HEIGHT), 279: ("I", len(samples)),
    33421: ("H", 2, 2), 33422: ("B", 0, 1, 1, 2), 50706: ("B", 1, 4, 0, 0), 50708: ("s", b"Made Up"),
    50717: ("H", 65535), 50721: ("i", 32, 10, -15, 10, -5, 10, -10, 10, 19, 10, 0, 10, 1, 10, -2, 10, 11, 10),
    50778: ("H", 21),
}  # fmt: skip

data, entries = samples, b""
for tag, (letter, *values) in TAGS.items():
    value = values[0] + b"\0" if letter == "s" else struct.pack(f"<{len(values)}{letter}", *values)
    count = len(value) // {"H": 2, "I": 4, "i": 8}.get(letter, 1)
    place = value if len(value) <= 4 else struct.pack("<I", 8 + len(data))
    entries += struct.pack("<HHI4s", tag, TYPES[letter], count, place)
    data += value + bytes(len(value) % 2)
directory = struct.pack("<H", len(TAGS)) + entries + bytes(4)
Path(sys.argv[1]).write_bytes(b"II*\0" + struct.pack("<I", 8 + len(data)) + data + directory)
