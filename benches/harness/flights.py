"""A made-up day of flights over a country, which stands for a real log."""

import math
import random
from collections.abc import Iterator
from pathlib import Path

FLIGHTS = 1200
DAY_SECONDS = 60_000
SECONDS_A_ROW = 10
METRES_A_SECOND = 230
HALF_WIDTH = 175_000
HALF_DEPTH = 110_000
# A receiver places an aircraft to within about this many metres.
NOISE = 15


def flight(number: int) -> Iterator[str]:
    """The rows of a flight that enters at an edge, and turns now and then until it leaves."""
    chance = random.Random(number)
    bearing = chance.uniform(0, math.tau)
    to_edge = 1 / max(abs(math.cos(bearing)), abs(math.sin(bearing)))
    x = HALF_WIDTH * math.cos(bearing) * to_edge
    y = HALF_DEPTH * math.sin(bearing) * to_edge
    heading = math.atan2(-y, -x) + chance.uniform(-0.6, 0.6)
    altitude = chance.randrange(8000, 12_500, 300)
    time = chance.randrange(DAY_SECONDS)
    while abs(x) <= HALF_WIDTH + 1 and abs(y) <= HALF_DEPTH + 1:
        yield f"{time},flight{number},{chance.gauss(x, NOISE):.0f},{chance.gauss(y, NOISE):.0f},{altitude}\n"
        if chance.random() < 0.03:
            heading += chance.uniform(-0.3, 0.3)
        x += METRES_A_SECOND * SECONDS_A_ROW * math.cos(heading)
        y += METRES_A_SECOND * SECONDS_A_ROW * math.sin(heading)
        time += SECONDS_A_ROW


def write_flights(path: Path) -> Path:
    with path.open("w") as file:
        file.write("time,id,x,y,z\n")
        for number in range(FLIGHTS):
            file.writelines(flight(number))
    return path
