"""Writes the harbour's models and textures: python3 assets/harbour/source/build.py"""

import random
from math import cos, hypot, sin, sqrt, tau
from pathlib import Path

import props
from island import island, skerry
from kit import Mesh, Model, mix, ramp, save_png
from surfaces import SURFACES

FOLDER = Path(__file__).resolve().parent.parent


def single(mesh):
    model = Model()
    model.node(mesh=mesh)
    return model


def boat(mesh, lantern_at):
    model = Model()
    model.node("windows", mesh.add(props.lantern(), lantern_at).take(props.LIT))
    model.node("hull", mesh)
    model.node("lantern", at=lantern_at)
    return model


def rowing_boat():
    model = boat(props.rowing_boat(), (0, 1.25, 1.5))
    oars = [(model.node(mesh=props.oar(side), at=(0.72 * side, 0.52, 0)), 1, 32 * side) for side in (1, -1)]
    model.swing("row", 2.5, oars)
    return model


def gull():
    model = single(props.gull_body())
    wings = [(model.node(mesh=props.gull_wing(side)), side) for side in (1, -1)]
    model.swing("flap", 0.5, [(wing, 2, 38 * side) for wing, side in wings])
    model.swing("glide", 2, [(wing, 2, 5 * side) for wing, side in wings])
    return model


def beam():
    """A shaft of light 1 m long, down −Z: crossed blades that fade to their edges and their end."""
    blade, clear = Mesh(), (1, 1, 1, 0)
    steps = [(z, 0.012 + 0.12 * z, (1, 1, 1, (1 - z) ** 2.5)) for z in (0, 0.1, 0.25, 0.45, 0.7, 1)]
    for (near, narrow, bright), (far, wide, dim) in zip(steps, steps[1:]):
        blade.face([(0, 0, -near), (narrow, 0, -near), (wide, 0, -far), (0, 0, -far)], [bright, clear, clear, dim])
    mesh = Mesh()
    for sixth in range(6):
        mesh.add(blade, turn=(0, 0, 30 + 60 * sixth))
    return mesh


def flame(x, y, side=32, columns=4, frames=8):
    """A pixel of a looping flipbook: a teardrop that sways as ripples climb it."""
    phase = tau * (x // side + y // side * columns) / frames
    across, up = (x % side + 0.5) / side * 2 - 1, 1 - (y % side + 0.5) / side
    tall = min(up / (0.88 + 0.08 * cos(2 * phase)), 1)
    width = 1.7 * sqrt(tall) * (1 - tall) * (1 + 0.2 * sin(11 * up - 2 * phase))
    heat = width - abs(across - 0.3 * up * sin(6 * up - phase))
    return (*mix((1, 0.35, 0.05), (1, 0.9, 0.5), ramp(0.1, 0.55, heat)), ramp(0, 0.14, heat))


def glow(x, y, side=32):
    return (1, 1, 1, max(0, 1 - hypot(x + 0.5 - side / 2, y + 0.5 - side / 2) / (side / 2 - 1)) ** 3)


MODELS = {
    "island": island,
    "skerry": lambda: single(skerry()),
    "sails": lambda: single(props.sails()),
    "sloop": lambda: boat(props.sloop(), (0, 1.75, -3.2)),
    "trawler": lambda: boat(props.trawler(), (0, 3.1, 2.4)),
    "rowing_boat": rowing_boat,
    "gull": gull,
    "cloud": lambda: single(props.cloud()),
    "puff": lambda: single(Mesh().lump((0, 0, 0), (1, 1, 1), 0xFFFFFF)),
    "beam": lambda: single(beam()),
}

for name, make in MODELS.items():
    random.seed(name)
    make().save(FOLDER / f"{name}.glb")
save_png(FOLDER / "flame.png", 128, 64, flame)
save_png(FOLDER / "glow.png", 32, 32, glow)
for name in ("grass", "wheat", "rock", "sand", "paving"):
    SURFACES[name].save(FOLDER, name)
