"""Grazers that eat, breed and starve. The arrow keys move the pasture, and Space adds ten grazers.

python3 examples/agents.py               # in a window
python3 examples/agents.py agents.mp4    # or twenty seconds to a file
"""

import itertools
import sys

import inbetween
import numpy as np

EDGE = 20  # Metres from the field's centre to its edge.
PASTURE = 6  # The pasture's radius in metres.
ARROWS = {"ArrowLeft": (-1, 0), "ArrowRight": (1, 0), "ArrowUp": (0, 1), "ArrowDown": (0, -1)}

random = np.random.default_rng(1)
new_ids = itertools.count()
herd = np.zeros(0, [("id", int), ("xy", float, 2), ("heading", float), ("energy", float)])
pasture = np.zeros(2)


def born_at(places: np.ndarray) -> np.ndarray:
    return np.array([(next(new_ids), xy, random.uniform(0, 2 * np.pi), 0.5) for xy in places], herd.dtype)


herd = born_at(random.uniform(-EDGE, EDGE, (80, 2)))
record = sys.argv[1] if len(sys.argv) > 1 else None
with inbetween.Viewer(record=record, eye=(0, -36, 30), target=(0, -3, 0)) as view:
    view.set("field", mesh="cube", scale=[2 * EDGE + 2, 2 * EDGE + 2, 1], position=[0, 0, -0.9], tint="#8c7c5c")
    view.set("pasture", mesh="cylinder", scale=[2 * PASTURE, 2 * PASTURE, 0.1], tint="#4c7c38")
    for _ in range(200) if record else itertools.count():
        view.points("herd", herd["xy"], ids=herd["id"], color=herd["energy"], color_range=(0, 1), size=0.8, trail=1)
        view.set("pasture", position=[*pasture, -0.4])
        view.set("count", hud={"text": f"{len(herd)} grazers", "offset": [20, 20], "font_size": 28})
        seen = view.tick()

        for key in seen["down"]:
            pasture = (pasture + ARROWS.get(key, 0)).clip(PASTURE - EDGE, EDGE - PASTURE)
        if "Space" in seen["pressed"]:
            herd = np.append(herd, born_at(random.uniform(-EDGE, EDGE, (10, 2))))

        to_pasture = pasture - herd["xy"]
        is_grazing = np.hypot(*to_pasture.T) < PASTURE
        bearing = np.arctan2(to_pasture[:, 1], to_pasture[:, 0])
        herd["heading"] += 0.15 * np.sin(bearing - herd["heading"]) + random.normal(0, 0.3, len(herd))
        herd["xy"] += 0.4 * np.column_stack([np.cos(herd["heading"]), np.sin(herd["heading"])])
        herd["xy"] = herd["xy"].clip(-EDGE, EDGE)
        herd["energy"] += is_grazing * 1.2 / max(is_grazing.sum(), 20) - 0.01
        parents = herd["energy"] > 1
        herd["energy"][parents] = 0.5
        herd = np.append(herd[herd["energy"] > 0], born_at(herd["xy"][parents]))
