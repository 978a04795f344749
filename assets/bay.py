"""Writes a map of the made-up bay that the ferries cross: python3 assets/bay.py > assets/bay.geojson"""

import json
import random
from math import cos, pi, sin

# Each island has a pier, in degrees east and north of 10.7° E, 58.9° N, the bearing from there to its middle, and a radius.
ISLANDS = [
    (0.0, 0.0, 235, 0.0075),
    (0.052, 0.004, 105, 0.0068),
    (0.034, 0.021, 25, 0.0052),
    (0.006, 0.018, 305, 0.0062),
    (0.026, -0.007, 175, 0.0036),
    (0.066, 0.022, 60, 0.0030),
    (-0.016, 0.009, 280, 0.0016),
]
# The bands of an island, from the outside in: shallows, shore, fields and woods. Each has a share of the radius.
BANDS = [(1.16, "#b5d8e8"), (1.0, "#efe6cd"), (0.9, "#d5e3bd"), (0.5, "#b4d0a4")]
POINTS = 90
# A degree of longitude is this much shorter than one of latitude there.
SQUEEZE = cos(58.9 * pi / 180)


def polygon(ring: list[tuple[float, float]], fill: str) -> dict[str, object]:
    corners = [[round(10.7 + east, 5), round(58.9 + north, 5)] for east, north in [*ring, ring[0]]]
    style = {"fill": fill, "fill-opacity": 1, "stroke-width": 0}
    return {"type": "Feature", "properties": style, "geometry": {"type": "Polygon", "coordinates": [corners]}}


def island(east: float, north: float, bearing: float, radius: float) -> list[dict[str, object]]:
    inland = bearing * pi / 180
    middle = (east + radius * sin(inland) / SQUEEZE, north + radius * cos(inland))
    waves = [(count, random.uniform(0, 2 * pi), random.uniform(0.1, 0.3) / count**0.8) for count in range(2, 12)]

    def bump(angle: float) -> float:
        return sum(height * sin(count * angle + phase) for count, phase, height in waves)

    def point(angle: float, share: float) -> tuple[float, float]:
        # The shore passes through the pier.
        reach = radius * share * (1 + bump(angle)) / (1 + bump(inland + pi))
        return middle[0] + reach * sin(angle) / SQUEEZE, middle[1] + reach * cos(angle)

    return [polygon([point(-2 * pi * step / POINTS, share) for step in range(POINTS)], fill) for share, fill in BANDS]


random.seed(4)
sea = polygon([(-0.1, -0.05), (0.15, -0.05), (0.15, 0.08), (-0.1, 0.08)], "#9cc7dd")
features = [sea, *(band for place in ISLANDS for band in island(*place))]
print(json.dumps({"type": "FeatureCollection", "features": features}, separators=(",", ":")))
