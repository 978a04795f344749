"""Playing and seeking a large table, and what a history costs."""

import random
from itertools import pairwise
from pathlib import Path

from . import scenes
from .bench import Bench, Run
from .effects import SIZE, crowd
from .report import Report, cell, ratio
from .scenes import Scene

OBJECTS = 10_000
SEEKS = 20
TINY = "64x36"
STILL_RENDER = {"antialias": "false", "shadow_cascades": 1, "shadow_size": 512}


def write_table(path: Path, seconds: int, objects: int = OBJECTS) -> Path:
    """A row a second for each object, in the order of their times."""
    with path.open("w") as file:
        file.write("time,id,x,y\n")
        for second in range(seconds):
            file.writelines(
                f"{second},{index},{index % 100 * 10 + second * (index % 7 - 3) / 9:.2f},{index // 100 * 10 + second / 7:.2f}\n"
                for index in range(objects)
            )
    return path


def seeking(bench: Bench, name: str, scene: Scene | None, seconds: float, flags: list[str]) -> Run:
    """Starts at the end, and then goes to times at random."""
    times = [seconds, *(random.Random(seek).uniform(0, seconds) for seek in range(SEEKS))]
    gaps = bench.folder / "gaps.txt"
    gaps.write_text("".join(f"{(after - before) * 1000}\n" for before, after in pairwise(times)))
    timing = ["--frame-times", str(gaps), "--max-stall", "1e6", "--speed", "1", "--at", str(seconds)]
    return bench.inbetween(name, scene, TINY, SEEKS + 1, flags=[*flags, *timing])


def tables(bench: Bench) -> Report:
    large = write_table(bench.folder / "large.csv", 1000)
    still = bench.inbetween(
        "still", Scene(scenes.toml(), crowd(OBJECTS).script.replace("velocity = velocity,", "")), SIZE, 150
    )
    real_time = bench.inbetween("table", None, SIZE, 150, flags=[str(large), "--speed", "1", "--at", "500.5"])
    # The still scene has no SMAA and one small cascade, and those passes cost the same however many objects there are.
    alike = [word for key, value in STILL_RENDER.items() for word in ("--set", f"render.{key}={value}")]
    plain = bench.inbetween("table-plain", None, SIZE, 150, flags=[str(large), "--speed", "1", "--at", "500.5", *alike])
    fast = bench.inbetween("table-fast", None, SIZE, 150, flags=[str(large), "--at", "500.5"])
    seek_ms = seeking(bench, "table-seeks", None, 999, [str(large)]).own_cpu_ms
    rows: list[list[object]] = [
        ["peak memory, MiB", fast.peak_mib],
        ["own CPU a seek, ms", seek_ms],
        ["own CPU a frame of a still scene, ms", still.own_cpu_ms],
        ["of the table at speed 1, with the still scene's [render] keys", plain.own_cpu_ms],
        ["of the table at speed 1, with its own", real_time.own_cpu_ms],
        ["of the table played in a minute", fast.own_cpu_ms],
    ]
    targets = [
        ("peak memory with 10 million rows", "under 1 GiB", f"{cell(fast.peak_mib)} MiB"),
        ("a seek in them", "under 100 ms", f"{cell(seek_ms)} ms"),
        ("own CPU over a still scene's, at speed 1", "1.3× or less", ratio(real_time.own_cpu_ms, still.own_cpu_ms)),
        ("the same, with equal [render] keys", "1.3× or less", ratio(plain.own_cpu_ms, still.own_cpu_ms)),
        ("with the table's own keys, played in a minute", "2× or less", ratio(fast.own_cpu_ms, still.own_cpu_ms)),
    ]
    return Report(f"A table of {OBJECTS:,} objects", ["figure", "measured"], rows, targets)


def history(bench: Bench) -> Report:
    seek_ms = seeking(bench, "history-seeks", crowd(OBJECTS), 15, []).own_cpu_ms
    # One step back, which is too short to leave its tick, makes a capture keep a history.
    gaps = bench.folder / "gaps.txt"
    gaps.write_text("-0.001\n" + "10000\n" * 60 * bench.longer)
    flags = ["--frame-times", str(gaps), "--max-stall", "10", "--history"]
    frames = 60 * bench.longer + 2
    none, kept = (
        bench.inbetween(f"history-{mib}", crowd(OBJECTS), TINY, frames, flags=[*flags, mib]) for mib in ("0", "256")
    )
    rows: list[list[object]] = [
        ["a tick, ms", none.stat("tick_ms", "mean"), kept.stat("tick_ms", "mean")],
        ["own CPU for 100 ticks and a frame, ms", none.own_cpu_ms, kept.own_cpu_ms],
        ["peak memory, MiB", none.peak_mib, kept.peak_mib],
    ]
    targets = [
        ("a seek within history", "under 100 ms", f"{cell(seek_ms)} ms"),
        (
            "a tick with a history over one without",
            "1.15× or less",
            ratio(kept.stat("tick_ms", "mean"), none.stat("tick_ms", "mean")),
        ),
        ("memory that a history of 256 MiB adds", "256 MiB or less", f"{cell(kept.peak_mib - none.peak_mib)} MiB"),
    ]
    return Report(f"A history of {OBJECTS:,} moving nodes", ["figure", "without", "with"], rows, targets)
