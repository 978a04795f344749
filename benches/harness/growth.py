"""Work that must cost no more than its size: each is timed at one size and at ten times that."""

import base64
import json
import statistics
import struct
import zlib
from collections.abc import Callable
from pathlib import Path

from . import probe
from .bench import Bench
from .report import Report, ratio

RUNS = 3


def png() -> bytes:
    """One white pixel."""
    chunks = [b"IHDR" + struct.pack(">IIBBBBB", 1, 1, 8, 0, 0, 0, 0), b"IDAT" + zlib.compress(b"\0\xff"), b"IEND"]
    framed = (struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


def model(parts: int) -> str:
    """A triangle in each of `parts` named nodes."""
    corners = base64.b64encode(struct.pack("<9f", 0, 0, 0, 1, 0, 0, 0, 1, 0)).decode()
    return json.dumps(
        {
            "asset": {"version": "2.0"},
            "scenes": [{"nodes": list(range(parts))}],
            "nodes": [{"name": f"part{index}", "mesh": 0} for index in range(parts)],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
            "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
            "bufferViews": [{"buffer": 0, "byteLength": 36}],
            "buffers": [{"byteLength": 36, "uri": f"data:application/octet-stream;base64,{corners}"}],
        }
    )


def textures(folder: Path, count: int) -> list[object]:
    for index in range(count):
        (folder / f"{index}.png").write_bytes(png())
    return [{"materials": {f"m{index}": {"texture": f"{index}.png"} for index in range(count)}}]


def models(folder: Path, count: int) -> list[object]:
    for index in range(count):
        (folder / f"{index}.gltf").write_text(model(1))
    return [{"spawn": [{"model": f"{index}.gltf"} for index in range(count)]}]


def cameras(_: Path, count: int) -> list[object]:
    names = [f"c{index}" for index in range(count)]
    return [{"spawn": [{"name": name, "camera": {}} for name in names]}, {"despawn": names}]


def parts(folder: Path, count: int) -> list[object]:
    (folder / "parts.gltf").write_text(model(count))
    moves = {f"m/part{index}": {"position": [index, 0, 0]} for index in range(count)}
    return [{"spawn": [{"name": "m", "model": "parts.gltf"}]}, {"set": moves}]


# Each writes its files, and gives the lines of a feed.
WORK: list[tuple[str, int, Callable[[Path, int], list[object]]]] = [
    ("loading textures", 30_000, textures),
    ("loading models", 30_000, models),
    ("despawning cameras", 100_000, cameras),
    ("finding every part of a model", 20_000, parts),
]


def check_ms(bench: Bench, lines: list[object]) -> float:
    feed = bench.folder / "growth.jsonl"
    feed.write_text("\n".join(map(json.dumps, lines)))
    return statistics.median(probe.run_ms([bench.binary, "--feed", feed, "--check"]) for _ in range(RUNS))


def growth(bench: Bench) -> Report:
    rows: list[list[object]] = []
    targets = []
    for label, count, make in WORK:
        tenth, whole = (check_ms(bench, make(bench.folder, size)) for size in (count // 10, count))
        rows.append([label, count, tenth, whole])
        targets.append((f"{label}, {count:,} over a tenth of that", "15× or less", ratio(whole, tenth)))
    return Report("Ten times the work", ["work", "count", "a tenth, ms", "all, ms"], rows, targets)
