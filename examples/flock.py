"""A flock of birds, simulated ten times a second and drawn at the screen's rate:

    python3 examples/flock.py | inbetween examples/flock.toml --feed -

It has no clock. The viewer reads a line a tick, and a full pipe makes `print` wait.
"""

import json
import math
import os
import random
import sys

BIRDS = 80
DT = 0.1  # Seconds in a tick.
SPEED = 7.0  # Metres a second.
SIGHT = 5.0  # Metres within which a bird heeds another.


def steered(position, velocity, flock, goal):
    """Reynolds's three rules: keep apart, fly alike and stay together."""
    near = [(p, v, d) for p, v in flock if 0 < (d := math.dist(p, position)) < SIGHT]
    steer = []
    for axis in range(3):
        apart = sum((position[axis] - p[axis]) / d**3 for p, _, d in near)
        alike = sum(v[axis] - velocity[axis] for _, v, _ in near) / max(len(near), 1)
        together = sum(p[axis] - position[axis] for p, _, _ in near) / max(len(near), 1)
        steer.append(velocity[axis] + DT * (6 * apart + alike + 0.5 * together + 0.5 * (goal[axis] - position[axis])))
    return [value * SPEED / math.hypot(*steer) for value in steer]


def ticks():
    flock = [
        ([random.uniform(-8, 8), random.uniform(8, 16), random.uniform(-8, 8)], [SPEED, 0, 0]) for _ in range(BIRDS)
    ]
    spawn = []
    for bird, (position, _) in enumerate(flock):
        spawn.append({"name": f"bird{bird}", "position": position, "rotation": [0, 90, 0], "motion": "curved"})
        spawn.append(
            {
                "parent": f"bird{bird}",
                "mesh": "cone",
                "material": "bird",
                "rotation": [90, 0, 0],
                "scale": [0.8, 1.2, 0.2],
            }
        )
    yield {"spawn": spawn}

    time = 0
    while True:
        time += DT
        goal = [14 * math.sin(0.3 * time), 13 + 2 * math.sin(0.7 * time), 10 * math.cos(0.4 * time)]
        velocities = [steered(position, velocity, flock, goal) for position, velocity in flock]
        flock = [
            ([p + v * DT for p, v in zip(position, velocity)], velocity)
            for (position, _), velocity in zip(flock, velocities)
        ]
        yield {
            "set": {
                f"bird{bird}": {"position": position, "look_at": [p + v for p, v in zip(position, velocity)]}
                for bird, (position, velocity) in enumerate(flock)
            }
        }


random.seed(1)
try:
    for tick in ticks():
        print(json.dumps(tick), flush=True)
except (BrokenPipeError, KeyboardInterrupt):
    # The viewer has closed. Python flushes once more as it exits, which must not fail again.
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
