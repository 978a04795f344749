"""What tints, particles, trails and labels add to a frame between ticks."""

from . import scenes
from .bench import Bench
from .report import Report, cell, ratio
from .scenes import Scene

SIZE = "320x180"
# A tick a second leaves every measured frame between two ticks, with all on its way to the next.
SLOW = ["--tick-rate", "1", "--at", "3.1"]
FRAMES = 35


def crowd(count: int, keys: str = "", each_tick: str = "") -> Scene:
    """Drifting cubes that fill the view. Both pieces of Luau may read `index`."""
    script = f"""
local nodes = {{}}

function init(world)
  for index = 0, {count} - 1 do
    local position = cell(index, {count}) * 20 / math.sqrt({count})
    local velocity = {{ math.sin(index) / 4, 0, math.cos(index) / 4 }}
    table.insert(nodes, world:spawn{{ mesh = "cube", position = position, scale = 0.05, velocity = velocity, {keys} }})
  end
end

function tick(world)
  for index, node in nodes do
    {each_tick}
  end
end
"""
    return Scene(scenes.toml(), scenes.LUAU_GRID + script)


def effects(bench: Bench) -> Report:
    recolor = "node:set{ tint = { index % 7 / 6, world.tick % 2, 0.5 } }"
    emit = "particles = index < 100 and { rate = 5000, life = 2, size = 0.02 }"
    cases = {
        "100,000 blending tints": (100_000, crowd(100_000, each_tick=recolor)),
        "1,000,000 particles": (100_000, crowd(100_000, emit)),
        # A frame of 100 cubes is so short that the processor's caches stay warm, which no million of anything allows.
        "the same from 100 nodes alone": (100, crowd(100, emit)),
        "10,000 trails": (10_000, crowd(10_000, "trail = { seconds = 3 }")),
        "1,000 moving labels": (1000, crowd(1000, "label = `agent {index}`")),
    }
    rows: list[list[object]] = []
    targets = []
    for label, (count, scene) in cases.items():
        name = label.split()[-1]
        plain = bench.inbetween(f"{name}-plain", crowd(count), SIZE, FRAMES, flags=SLOW)
        run = bench.inbetween(name, scene, SIZE, FRAMES, flags=SLOW)
        rows.append([label, plain.own_cpu_ms, run.own_cpu_ms, plain.frame_ms, run.frame_ms, run.stat("upload_bytes")])
        if name == "labels":
            targets.append((f"own CPU that {label} add", "under 2 ms", f"{cell(run.own_cpu_ms - plain.own_cpu_ms)} ms"))
        else:
            targets.append((f"own CPU with {label} over none", "1.5× or less", ratio(run.own_cpu_ms, plain.own_cpu_ms)))
    header = ["with", "own CPU without, ms", "with, ms", "whole frame without, ms", "with, ms", "upload, bytes"]
    return Report(f"Effects between ticks at {SIZE}", header, rows, targets)
