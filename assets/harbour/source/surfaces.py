"""Pictures of ground that repeat without a seam. Each is drawn over a square whose u and v run from 0 to 1."""

import random
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from math import cos, floor, hypot, sin, sqrt, tau
from pathlib import Path

from kit import mix, ramp, save_png, write_png

SIDE = 128
# Few shades and few slopes keep the files small.
SHADES = 24
SLOPE_STEPS = 24
# The slope that a step in a relief is given.
STEEPEST = 0.6

Field = Callable[[float, float], float]


@cache
def chance(*place: object) -> float:
    """A number from 0 to 1 that depends only on the arguments."""
    return random.Random(repr(place)).random()


def noise(u: float, v: float, columns: int, rows: int = 0) -> float:
    """Value noise from -1 to 1, on a lattice that is square unless `rows` is given."""
    rows = rows or columns
    column, across = divmod(u * columns, 1)
    row, down = divmod(v * rows, 1)
    top, bottom = (
        [chance(columns, rows, (column + right) % columns, (row + below) % rows) for right in (0, 1)]
        for below in (0, 1)
    )
    left, right = mix(top, bottom, ramp(0, 1, down))
    return 2 * (left + (right - left) * ramp(0, 1, across)) - 1


@dataclass(order=True)
class Site:
    """One of a set of scattered points, as seen from somewhere near. Lengths are in units of the points' spacing."""

    distance: float
    right: float
    down: float
    name: tuple[int, int, int]


def sites(u: float, v: float, count: int, jitter: float = 0.9) -> list[Site]:
    """The points near a place, nearest first, out of `count` by `count` on a jittered grid."""
    found = []
    for row in range(floor(v * count) - 1, floor(v * count) + 2):
        for column in range(floor(u * count) - 1, floor(u * count) + 2):
            name = (count, column % count, row % count)
            right = u * count - column - 0.5 - jitter * (chance(name, "u") - 0.5)
            down = v * count - row - 0.5 - jitter * (chance(name, "v") - 0.5)
            found.append(Site(hypot(right, down), right, down, name))
    return sorted(found)


def blades(u: float, v: float, count: int) -> float:
    """1 on a thin blade that leans a little from upright, and 0 between blades."""
    cover = 0.0
    for site in sites(u, v, count):
        lean = 1.3 * (chance(site.name, "lean") - 0.5)
        along = site.down * cos(lean) + site.right * sin(lean)
        across = site.right * cos(lean) - site.down * sin(lean)
        cover = max(cover, ramp(1.3, 0.5, hypot(along / 0.7, across / 0.16)))
    return cover


def pebbles(u: float, v: float, count: int, share: float) -> float:
    """The height of scattered domes, 0 to 1. A `share` of the sites have one."""
    site = sites(u, v, count, 0.5)[0]
    radius = 0.13 + 0.14 * chance(site.name, "size")
    return sqrt(max(0, 1 - (site.distance / radius) ** 2)) if chance(site.name) < share else 0


def grass(u: float, v: float) -> float:
    patches = 0.1 * noise(u, v, 3) + 0.1 * noise(u, v, 7) + 0.07 * noise(u, v, 16)
    return 0.46 + patches + 0.27 * blades(u, v, 15) - 0.17 * blades(u + 0.37, v + 0.21, 19)


def wheat(u: float, v: float) -> float:
    rows = sin(tau * (6 * u + 0.12 * noise(u, v, 4)))
    return 0.45 + 0.15 * rows + 0.1 * noise(u, v, 5) + 0.25 * blades(u, v, 18)


def ripples(u: float, v: float) -> float:
    return sin(tau * (7 * v + u + 0.55 * noise(u, v, 3)))


def sand(u: float, v: float) -> float:
    return 0.55 + 0.12 * ripples(u, v) + 0.12 * noise(u, v, 4) + 0.12 * noise(u, v, 64) - 0.4 * pebbles(u, v, 11, 0.15)


def soil(u: float, v: float) -> float:
    return 0.45 + 0.16 * noise(u, v, 5) + 0.1 * noise(u, v, 13) + 0.07 * noise(u, v, 48) + 0.45 * pebbles(u, v, 10, 0.4)


def soil_height(u: float, v: float) -> float:
    return 0.012 * pebbles(u, v, 10, 0.4) + 0.007 * noise(u, v, 13)


def rock(u: float, v: float) -> float:
    nearest, second = sites(u, v, 6)[:2]
    crack = ramp(0.09, 0, second.distance - nearest.distance)
    return 0.47 + 0.22 * chance(nearest.name) + 0.07 * noise(u, v, 4, 24) + 0.06 * noise(u, v, 40) - 0.25 * crack


def rock_height(u: float, v: float) -> float:
    """Flat facets that each lean their own way, with a step where two meet."""
    facet = sites(u, v, 6)[0]
    return 0.13 * (facet.right * (chance(facet.name, "x") - 0.5) + facet.down * (chance(facet.name, "y") - 0.5))


def flagstone(u: float, v: float) -> tuple[float, float]:
    """A number for the stone at a place in a running bond, and the distance from its edge in courses."""
    course, down = divmod(v * 6, 1)
    stone, across = divmod(u * 4 + course / 2, 1)
    edge = min(down, 1 - down, 1.5 * across, 1.5 - 1.5 * across)
    return chance("stone", course, stone % 4), edge


def paving(u: float, v: float) -> float:
    stone, edge = flagstone(u, v)
    return (0.55 + 0.35 * stone + 0.07 * noise(u, v, 20)) * (0.25 + 0.75 * ramp(0.02, 0.08, edge))


def paving_height(u: float, v: float) -> float:
    return 0.008 * ramp(0, 0.14, flagstone(u, v)[1])


def plank_height(u: float, v: float) -> float:
    down = v * 4 % 1
    return 0.012 * ramp(0, 0.12, min(down, 1 - down))


def planks(u: float, v: float) -> float:
    plank = chance("plank", floor(v * 4) % 4)
    grain = noise(u + plank, v, 3, 48)
    return (0.55 + 0.3 * plank + 0.15 * grain) * plank_height(u, v) / 0.012


@dataclass
class Surface:
    # The sRGB colours of the shades 0 and 1, and the shade at each place.
    dark: int
    light: int
    shade: Field
    # The relief, in units of the picture's side.
    height: Field | None = None

    def save(self, folder: Path, name: str) -> None:
        """Writes `NAME.png`, and `NAME_normal.png` if the surface has a relief."""
        dark, light = [color.to_bytes(3, "big") for color in (self.dark, self.light)]
        palette = bytes(round(value) for step in range(SHADES) for value in mix(dark, light, step / (SHADES - 1)))
        rows = [bytes(round(min(max(shade, 0), 1) * (SHADES - 1)) for shade in row) for row in sampled(self.shade)]
        write_png(folder / f"{name}.png", SIDE, rows, 8, 3, palette)
        if self.height:
            heights = sampled(self.height)
            save_png(folder / f"{name}_normal.png", SIDE, SIDE, lambda x, y: encoded_normal(heights, x, y))


def sampled(field: Field) -> list[list[float]]:
    return [[field((x + 0.5) / SIDE, (y + 0.5) / SIDE) for x in range(SIDE)] for y in range(SIDE)]


def encoded_normal(heights: list[list[float]], x: int, y: int) -> list[float]:
    """A texel of a normal map as glTF has it, with green towards the top row."""
    falls = (heights[y][x - 1] - heights[y][(x + 1) % SIDE], heights[(y + 1) % SIDE][x] - heights[y - 1][x])
    slopes = (min(max(fall * SIDE / 2, -STEEPEST), STEEPEST) for fall in falls)
    right, up = (round(slope * SLOPE_STEPS) / SLOPE_STEPS for slope in slopes)
    return [0.5 + 0.5 * part / hypot(right, up, 1) for part in (right, up, 1)]


SURFACES = {
    "grass": Surface(0x68A044, 0xB0D060, grass),
    "wheat": Surface(0xC0A048, 0xF4DC78, wheat),
    "sand": Surface(0xD4BC88, 0xFFF0BC, sand),
    "soil": Surface(0xB49464, 0xECD4A0, soil, soil_height),
    "rock": Surface(0x686460, 0xBCB4A4, rock, rock_height),
    "paving": Surface(0x8C8070, 0xE8D8B8, paving, paving_height),
    "planks": Surface(0x4C3420, 0xC09060, planks, plank_height),
}
