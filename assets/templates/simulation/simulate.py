"""Throws balls from a turning nozzle, and prints a line of JSON for each tick."""

import colorsys
import itertools
import json
import math
import os
import sys

DT = 0.1  # The scene's tick.
BALLS = 60
GRAVITY = 9.8


def position(ball: int, time: float) -> list[float]:
    """Replace this with your own model."""
    rise = 7 + 3 * ball / BALLS
    flight = 2 * rise / GRAVITY
    age = (time + ball * 0.37) % (2 * flight)
    heading = math.radians(90 * (time - age)) + math.pi * (ball % 2)
    # Out in one arc and home in another.
    reach, aloft = 7 * (1 - abs(age / flight - 1)), age % flight
    return [reach * math.cos(heading), 0.3 + rise * aloft - GRAVITY * aloft**2 / 2, -reach * math.sin(heading)]


def line(tick: int) -> dict[str, object]:
    places = [number for ball in range(BALLS) for number in position(ball, tick * DT)]
    if tick > 1:
        return {"arrays": {"balls": {"position": places}}}
    colors = [round(255 * part) for ball in range(BALLS) for part in (*colorsys.hsv_to_rgb(ball / BALLS, 0.7, 1), 1)]
    each = {"mesh": "sphere", "material": "ball", "scale": 0.6, "motion": "curved"}
    return {
        "put": {"balls": {"copies": BALLS, "each": each}},
        "arrays": {"balls": {"position": places, "tint": colors}},
    }


try:
    # A full pipe makes this wait, so it needs no clock.
    for tick in itertools.count(1):
        print(json.dumps(line(tick)), flush=True)
except (BrokenPipeError, KeyboardInterrupt):
    # The viewer has closed. Python flushes once more as it exits, which must not fail again.
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
