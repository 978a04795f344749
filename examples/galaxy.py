"""100,000 stars round a galaxy's centre, stepped ten times a second.

python3 examples/galaxy.py               # in a window
python3 examples/galaxy.py galaxy.mp4    # or to a file
"""

import sys

import inbetween
import numpy as np

STARS = 100_000
STEP = 0.1  # Seconds in a tick.

random = np.random.default_rng(1)
radius = 1 + random.gamma(2.2, 5, STARS).clip(max=45)
arm = np.pi * random.integers(2, size=STARS) - 2.6 * np.log(radius) + random.normal(0, 0.38, STARS)
xyz = np.column_stack([radius * np.cos(arm), radius * np.sin(arm), random.normal(0, 1, STARS) * 6 / (4 + radius)])
# Stars circle at one speed whatever their radius, as in a real galaxy.
velocity = 3 * np.column_stack([-np.sin(arm), np.cos(arm), np.zeros(STARS)])

record = sys.argv[1] if len(sys.argv) > 1 else None
with inbetween.Viewer(record=record, eye=(0, -58, 40), background="#05060c") as view:
    view.material("star", unlit=True)
    for _ in range(100):
        view.points("stars", xyz, color=-radius, color_range=(-32, -2), size=0.09, material="star", cast_shadows=False)
        view.tick()
        velocity -= STEP * 9 * xyz / (xyz**2).sum(axis=1, keepdims=True)
        xyz += STEP * velocity
