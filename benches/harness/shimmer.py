"""How much fine detail flickers under a camera that drifts, and what smoothing it costs."""

import json
import math
import random
import shutil
import statistics
import struct
import subprocess
import sys
import zlib
from collections.abc import Sequence
from pathlib import Path

from . import probe
from .bench import Bench
from .packages import ROOT, python_with
from .report import Report, ratio

SIZE, LARGE = "192x108", "768x432"
FRAMES, FPS = 9, 60
# Every scene is about this many metres from a camera with a 45° lens, where a pixel spans PIXEL metres.
DISTANCE = 20
PIXEL = 2 * DISTANCE * math.tan(math.radians(22.5)) / 108
# The camera drifts a fifth of a pixel a frame, to the right and a little upwards.
DRIFT = [share * PIXEL / 5 * FPS for share in (0.96, 0.28, 0)]
STAGE = f"""
[materials]
ground = {{ color = "#6f7d5c" }}
white = {{ color = "#e8e8e8" }}
rust = {{ color = "#c8603a" }}
gloss = {{ color = "#27406e", roughness = 0.18 }}
steel = {{ color = "#c0c0c0", metallic = 1, roughness = 0.25 }}
leaves = {{ texture = "leaves.png", alpha = "mask", double_sided = true }}
lamp = {{ color = "#000000", emissive = "#ffd9a0", emissive_strength = 8 }}

[[node]]
camera = {{ fov = 45 }}
position = [0, 5, {DISTANCE}]
look_at = [0, 2, 0]
velocity = {DRIFT}

[[node]]
light = {{ kind = "directional" }}
position = [3, 4, 4]
look_at = [0, 0, 0]

[[node]]
mesh = "plane"
material = "ground"
scale = 400
"""
SETTINGS = {
    "none": ["--set", "render.antialias=false"],
    "default": [],
    "SMAA": ["--set", "render.multisample=false"],
    "4 samples": ["--samples", "4"],
}


def node(
    mesh: str, material: str, position: Sequence[float], scale: object, rotation: Sequence[float] = (0, 0, 0)
) -> str:
    return f'[[node]]\nmesh = "{mesh}"\nmaterial = "{material}"\nposition = {[*position]}\nscale = {scale}\nrotation = {[*rotation]}\n'


def poles(chance: random.Random, material: str = "white") -> list[str]:
    """Leaning poles, from a third of a pixel to nearly one pixel wide."""
    widths = [chance.uniform(0.35, 0.9) * PIXEL for _ in range(40)]
    return [
        node(
            "cylinder",
            material,
            [0.65 * index - 13, 4, chance.uniform(-2, 2)],
            [width, 8, width],
            [0, 0, chance.uniform(-6, 6)],
        )
        for index, width in enumerate(widths)
    ]


def cubes(chance: random.Random) -> list[str]:
    """900 turned cubes on the ground, each one to two pixels wide."""
    cells = [[index % 30 - 14.5, 0.13, 3 - 1.5 * (index // 30)] for index in range(900)]
    return [node("cube", chance.choice(["white", "rust"]), cell, 0.26, [0, chance.uniform(0, 90), 0]) for cell in cells]


def balls(chance: random.Random) -> list[str]:
    """Painted and metal balls, each six to twelve pixels wide."""
    cells = [[2.3 * (index % 11 - 5), 1 + 2.2 * (index // 11), chance.uniform(-1, 1)] for index in range(44)]
    return [node("sphere", chance.choice(["gloss", "steel"]), cell, chance.uniform(6, 12) * PIXEL) for cell in cells]


def leaves(chance: random.Random) -> list[str]:
    """A hedge of overlapping cards, whose leaves are one to three pixels long."""
    cells = [[chance.uniform(-12, 12), chance.uniform(1.5, 7), chance.uniform(-3, 3)] for _ in range(90)]
    return [node("quad", "leaves", cell, 3, [chance.uniform(-40, 40) for _ in range(3)]) for cell in cells]


def leaf_picture(chance: random.Random, side: int = 256) -> bytes:
    """Returns a PNG of ellipses in several greens, on a transparent ground."""
    rows = [bytearray(4 * side) for _ in range(side)]
    for _ in range(45):
        middle = complex(chance.uniform(24, side - 24), chance.uniform(24, side - 24))
        angle = chance.uniform(0, math.pi)
        axis = complex(math.cos(angle), math.sin(angle))
        length = chance.uniform(10, 22)
        color = bytes([chance.randrange(40, 90), chance.randrange(100, 170), 40, 255])
        for y in range(int(middle.imag) - 23, int(middle.imag) + 24):
            for x in range(int(middle.real) - 23, int(middle.real) + 24):
                offset = (complex(x, y) - middle) / axis
                if math.hypot(offset.real, 2 * offset.imag) < length:
                    rows[y][4 * x : 4 * x + 4] = color

    def chunk(kind: bytes, data: bytes) -> bytes:
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", side, side, 8, 6, 0, 0, 0))
    pixels = chunk(b"IDAT", zlib.compress(b"".join(b"\0" + row for row in rows)))
    return b"\x89PNG\r\n\x1a\n" + header + pixels + chunk(b"IEND", b"")


# Each scene has the most flicker that it may have by default, as a share of that with no anti-aliasing.
SCENES = {
    "poles under a pixel wide": (poles, 0.45),
    "900 small, distant cubes": (cubes, 0.55),
    "glossy balls under a sun": (balls, 0.60),
    "cut-out leaves": (leaves, 0.55),
    "poles that glow past white": (lambda chance: poles(chance, "lamp"), 0.55),
}
# The frames' own error may exceed that share by this much. A blurred picture would flicker less, but fail here.
ERROR_MARGIN = 0.2


def record(bench: Bench, name: str, size: str, flags: Sequence[str]) -> Path:
    folder = bench.folder / name
    timing = ["--fps", str(FPS), "--duration", str(FRAMES / FPS)]
    probe.run_ms([bench.binary, bench.folder / "scene.toml", "--size", size, *timing, *flags, "--record", folder])
    return folder


def shimmer(bench: Bench) -> Report:
    python = python_with("numpy", "pillow")
    (bench.folder / "leaves.png").write_bytes(leaf_picture(random.Random(1)))
    rows: list[list[object]] = []
    targets = []
    for label, (nodes, due) in SCENES.items():
        print(f"running {label}", file=sys.stderr)
        (bench.folder / "scene.toml").write_text(STAGE + "".join(nodes(random.Random(1))))
        folders = [record(bench, "large", LARGE, SETTINGS["none"])]
        folders += [record(bench, name, SIZE, flags) for name, flags in SETTINGS.items()]
        if bench.pictures:
            shutil.copytree(bench.folder / "default", bench.pictures / label, dirs_exist_ok=True)
        output = subprocess.check_output([python, "-B", ROOT / "benches" / "flicker.py", *folders])
        plain, *smoothed = json.loads(output)
        flickers = [figures["flicker"] / plain["flicker"] for figures in smoothed]
        error = smoothed[0]["error"] / plain["error"]
        rows.append([label, plain["flicker"], *flickers, error])
        targets.append((f"flicker of {label}", f"{due:.2f} or less", f"{flickers[0]:.2f}"))
        targets.append((f"error of {label}", f"{due + ERROR_MARGIN:.2f} or less", f"{error:.2f}"))
    targets.append(("the demo's frame, by default over with SMAA", "2× or less", demo_cost(bench)))
    header = [
        "scene",
        "flicker with none, % of white",
        "default over that",
        "SMAA",
        "4 samples",
        "error, default over none",
    ]
    return Report(f"Flicker at {SIZE}", header, rows, targets)


def demo_cost(bench: Bench) -> str:
    """Returns the ratio of the demo's median frames, from runs that take turns."""
    times: dict[str, list[float]] = {"default": [], "SMAA": []}
    for _ in range(bench.runs):
        for name, runs in times.items():
            runs.append(
                bench.inbetween(f"demo-{name}", None, "640x360", bench.frames(1), flags=SETTINGS[name]).frame_ms
            )
    return ratio(statistics.median(times["default"]), statistics.median(times["SMAA"]))
