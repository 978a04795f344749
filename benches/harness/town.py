"""What occlusion culling saves in a street, and what it costs where little is hidden."""

from pathlib import Path

from . import peer, scenes
from .bench import Bench
from .report import Report

HOUSE = Path(__file__).resolve().parents[2] / "assets/quest/art/hut.glb"


def town(bench: Bench) -> Report:
    houses = (
        scenes.node(f"model = '{HOUSE}'", f"position = [{8 * x}, -0.25, {-5 * z}]", "scale = 2.2")
        for x in range(-30, 31)
        for z in range(80)
    )
    street = scenes.toml([peer.GROUND, *houses], 0, scenes.FULL_SHADOWS, view=([4, 1.5, 0], [4, 3, -100]))
    rows: list[list[object]] = []
    for name, scene in [("town", scenes.Scene(street)), ("field", peer.shapes(10_000))]:
        for value in ("false", "true"):
            flags = ["--set", f"render.occlusion_culling={value}"]
            run = bench.inbetween(f"{name}-{value}", scene, "1280x720", bench.frames(ticks=1), flags=flags)
            rows.append([name, value, run.frame_ms, run.stats["triangles"]])
    return Report("Occlusion culling at 1280x720", ["scene", "culling", "whole frame, ms", "triangles"], rows)
