"""What a frame asks of any adapter: its passes, submissions, draws and render targets."""

from . import scenes
from .bench import Bench
from .report import Report, cell

FRAMES = 6
POND = """
[[node]]
water = { size = [8, 8] }

[[node]]
mesh = "cube"
outline = { width = 3 }
"""


def meshes_behind(count: int) -> scenes.Scene:
    """Triangles that all differ, behind the camera."""
    nodes = (
        scenes.node(
            f"geometry.positions = [[-1, 0, 0], [1, 0, 0], [0, {1 + index / count}, 0]]", f"position = {[x, 0, z + 40]}"
        )
        for index, (x, _, z) in scenes.grid(count)
    )
    return scenes.Scene(scenes.toml(nodes, 0, scenes.FULL_SHADOWS))


def commands(bench: Bench) -> Report:
    no_antialias = ["--set", "render.antialias=false"]
    runs = {
        "the demo at 1920x1080": bench.inbetween("commands-demo", None, "1920x1080", FRAMES),
        "500 meshes behind the camera": bench.inbetween("commands-behind", meshes_behind(500), "320x180", FRAMES),
        "water and an outline at 3840x2160": bench.inbetween(
            "commands-4k", scenes.Scene(POND), "3840x2160", FRAMES, flags=no_antialias
        ),
    }
    keys = ["passes", "submits", "draw_calls", "target_mib", "targets_after_start"]
    demo, behind, pond = (run.stats for run in runs.values())
    targets = [
        ("the demo's passes", "28 or fewer", cell(demo["passes"])),
        ("draws for 500 meshes behind the camera", "30 or fewer", cell(behind["draw_calls"])),
        ("targets at 4K with water and an outline", "450 MiB or less", f"{cell(pond['target_mib'])} MiB"),
    ]
    rows = [[name, *(run.stats[key] for key in keys)] for name, run in runs.items()]
    return Report("A frame's commands", ["scene", *keys], rows, targets)
