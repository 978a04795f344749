"""The quest's terrain: a heightmap and a splat map, which follow the tiles in `map.luau`."""

import re
from collections.abc import Callable
from math import dist, hypot
from pathlib import Path

from kit import ramp, save_heightmap, save_png
from surfaces import noise

# The terrain's box, which `scene.toml` repeats. Its top is the level that the hero walks on.
WEST, NORTH = -2, -2
WIDTH, DEPTH, LENGTH = 32, 4, 20
# Pixels a metre.
HEIGHT_DENSITY = 4
SPLAT_DENSITY = 10

ROWS = re.findall(r'^  "(\S+)",$', (Path(__file__).resolve().parent.parent / "map.luau").read_text(), re.MULTILINE)
TILES = {(x, z): symbol for z, row in enumerate(ROWS, 1) for x, symbol in enumerate(row, 1)}
REACH = 3


def distance_to(x: float, z: float, wanted: Callable[[str], bool], half_side: float) -> float:
    """The distance to the nearest square about the middle of a wanted tile, or `REACH` if none is that near."""
    around = range(-REACH, REACH + 1)
    tiles = ((round(x) + right, round(z) + down) for right in around for down in around)
    gaps = (
        hypot(max(abs(x - u) - half_side, 0), max(abs(z - v) - half_side, 0))
        for u, v in tiles
        if wanted(TILES.get((u, v), "~"))
    )
    return min([REACH, *gaps])


def ragged(x: float, z: float, a_metre: int) -> float:
    """Noise from -1 to 1, with this many bumps a metre."""
    return noise(x / WIDTH, z / WIDTH, WIDTH * a_metre)


def offshore(x: float, z: float) -> float:
    """The distance beyond the edge of the level ground. It is negative inland."""
    return distance_to(x, z, lambda symbol: symbol not in "~=", 0.25) - 0.33 + 0.08 * ragged(x, z, 1)


def depth(x: float, z: float) -> float:
    """Metres below the level ground: a steep bank, then a shelf under the water, and then the deep."""
    out = offshore(x, z)
    return 0.55 * ramp(0, 0.3, out) + 0.25 * ramp(0.3, 1, out) + (DEPTH - 0.8) * ramp(0.6, 2.5, out)


def from_path(x: float, z: float) -> float:
    """The distance to the middle of a path, which runs from each of its tiles to those beside it."""
    near = [(round(x) + right, round(z) + down) for right in (-1, 0, 1) for down in (-1, 0, 1)]
    trodden = [tile for tile in near if TILES.get(tile, "~") in ",=g"]
    legs = [(a, b) for a in trodden for b in trodden if a <= b and dist(a, b) <= 1]
    gaps = (hypot(max(a[0] - x, x - b[0], 0), max(a[1] - z, z - b[1], 0)) for a, b in legs)
    return min([REACH, *gaps])


def splat(x: float, z: float) -> list[float]:
    """The weights of grass, soil and rock. Sand takes what is left."""
    fringe = 0.05 * ragged(x, z, 2) + 0.04 * ragged(x, z, 5)
    out = offshore(x, z) + 0.5 * fringe
    ashore = ramp(0.45, 0.32, out)
    path = ramp(0.5, 0.36, from_path(x, z) + fringe)
    worn = 0.75 * ramp(0.85, 0.5, distance_to(x, z, lambda symbol: symbol in "#h123", 0) + 2 * fringe)
    rock = max(ramp(0, 0.08, out), ramp(0.95, 0.8, distance_to(x, z, lambda symbol: symbol == "B", 0) + fringe))
    soil = max(path, worn)
    weights = ((1 - rock) * (1 - soil), (1 - rock) * soil, rock)
    return [round(31 * ashore * weight) / 31 for weight in weights]


def save_terrain(folder: Path) -> None:
    def pixels(density: int) -> tuple[int, int]:
        return WIDTH * density + 1, LENGTH * density + 1

    def place(column: int, row: int, density: int) -> tuple[float, float]:
        return WEST + column / density, NORTH + row / density

    def height(column: int, row: int) -> float:
        return 1 - depth(*place(column, row, HEIGHT_DENSITY)) / DEPTH

    save_heightmap(folder / "heights.png", *pixels(HEIGHT_DENSITY), height)
    save_png(folder / "splat.png", *pixels(SPLAT_DENSITY), lambda x, y: splat(*place(x, y, SPLAT_DENSITY)))
