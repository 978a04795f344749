"""Writes the effects' pictures: PYTHONPATH=assets/harbour/source python3 assets/effects/source/build.py"""

from math import atan2, cos, hypot
from pathlib import Path

from kit import save_png

FOLDER = Path(__file__).parent.parent
SIDE = 128
# Each drop of the splash has a middle and a radius, in a picture that goes from -1 to 1.
DROPS = [(0.72, -0.5, 0.1), (-0.68, 0.62, 0.08), (0.2, 0.85, 0.06), (-0.8, -0.35, 0.05)]

Pixel = tuple[float, float, float, float]


def point(column: int, row: int) -> tuple[float, float]:
    return (column + 0.5) * 2 / SIDE - 1, (row + 0.5) * 2 / SIDE - 1


def white_within(distance: float) -> Pixel:
    """White, with an alpha that falls to zero across the pixel in which `distance` passes zero."""
    return 1, 1, 1, min(1, max(0, 0.5 - distance * SIDE / 2))


def splash(column: int, row: int) -> Pixel:
    x, y = point(column, row)
    angle = atan2(y, x)
    pool = hypot(x, y) - 0.55 - 0.1 * cos(5 * angle) - 0.07 * cos(8 * angle + 1) - 0.05 * cos(3 * angle)
    return white_within(min(pool, *(hypot(x - left, y - top) - radius for left, top, radius in DROPS)))


def ring(column: int, row: int) -> Pixel:
    x, y = point(column, row)
    ticks = max(min(abs(x), abs(y)) - 0.04, abs(hypot(x, y) - 0.65) - 0.2)
    return white_within(min(abs(hypot(x, y) - 0.85) - 0.06, ticks))


save_png(FOLDER / "splash.png", SIDE, SIDE, splash)
save_png(FOLDER / "ring.png", SIDE, SIDE, ring)
