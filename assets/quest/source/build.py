"""Writes the quest's models and pictures: PYTHONPATH=assets/harbour/source python3 assets/quest/source/build.py"""

import random
from collections.abc import Callable
from functools import partial
from math import hypot
from pathlib import Path

import props
from ground import save_terrain
from kit import Mesh, Model, save_png
from props import DARK_WOOD, IRON, NAVY, OCHRE, PLANK, RED, SKIN, STONE, WHITE, WOOD
from surfaces import SURFACES

FOLDER = Path(__file__).resolve().parent.parent / "art"
STEEL, ROCK, EMBER = 0xC4CCD8, 0x80848C, 0xFF8020
X, Y, Z = range(3)
Point = tuple[float, float, float]
Pixel = tuple[float, float, float, float]


def single(mesh: Mesh, scale: float = 1) -> Model:
    model = Model()
    model.node(mesh=Mesh().add(mesh, scale=scale))
    return model


def adopt(model: Model, parent: int, *children: int) -> None:
    model.json["nodes"][parent]["children"] = list(children)


def biped(body: Mesh, arm: Mesh, leg: Mesh, hip: Point, shoulder: Point, held: Mesh | None = None) -> Model:
    """Its `chest` carries the arms, so that it can strike while the legs walk."""
    model = Model()
    legs = [model.node(mesh=leg, at=(hip[X] * side, hip[Y], 0)) for side in (1, -1)]
    chest = model.node("chest", body, at=(0, hip[Y], 0))
    left, right = (model.node(mesh=arm, at=(shoulder[X] * side, shoulder[Y], 0)) for side in (1, -1))
    adopt(model, chest, left, right)
    if held:
        adopt(model, right, model.node("sword", held, at=(0, -0.3, 0.04)))
    model.swing("idle", 3, [(chest, X, 3), (left, Z, 4), (right, Z, -4)])
    model.swing("walk", 0.6, [(legs[0], X, 42), (legs[1], X, -42), (left, X, -32), (right, X, 32), (chest, Y, 7)])
    model.swing("strike", 0.6, [(right, X, -115), (chest, Y, -28), (left, X, 25)])
    return model


def sword() -> Mesh:
    mesh = Mesh().rod((0, 0, -0.08), (0, 0, 0.1), 0.03, DARK_WOOD).box((0, -0.11, 0.1), (0.05, 0.22, 0.04), OCHRE)
    return mesh.add(Mesh().lathe(4, (0.05, 0), (0.05, 0.48, STEEL), (0, 0.62, WHITE)), (0, 0, 0.12), (90, 0, 0))


def knight() -> Model:
    body = Mesh().lathe(6, (0, -0.08), (0.23, -0.08, NAVY), (0.17, 0.08, 0x3C6CC8), (0.17, 0.13, DARK_WOOD))
    body.lathe(6, (0.17, 0.13), (0.22, 0.38, 0x3C6CC8), (0, 0.45, STEEL))
    body.box((0, 0.43, 0.02), (0.25, 0.22, 0.26), SKIN)
    body.lathe(6, (0, 0.58), (0.21, 0.58, STEEL), (0.18, 0.73, STEEL), (0, 0.82, STEEL))
    body.lump((0, 0.86, -0.08), (0.05, 0.09, 0.17), RED)
    for side in (0.06, -0.06):
        body.panel((side, 0.5, 0.153), 0.035, 0.05, IRON)
    arm = Mesh().box((0, -0.26, 0), (0.1, 0.28, 0.11), STEEL).box((0, -0.35, 0), (0.1, 0.09, 0.1), SKIN)
    leg = Mesh().box((0, -0.3, 0), (0.12, 0.3, 0.13), IRON).box((0, -0.4, 0.03), (0.13, 0.11, 0.2), DARK_WOOD)
    return biped(body, arm, leg, (0.09, 0.4, 0), (0.26, 0.36, 0), sword())


def golem() -> Model:
    body = Mesh().lump((0, 0.42, 0), (0.46, 0.55, 0.36), ROCK, 6).lump((0, 1.02, 0.1), (0.22, 0.22, 0.22), STONE)
    body.lump((0.2, 0.82, -0.12), (0.24, 0.12, 0.2), 0x5C9850)
    for side in (0.08, -0.08):
        body.box((side, 1, 0.28), (0.07, 0.06, 0.08), EMBER)
    arm = Mesh().lump((0, -0.14, 0), (0.17, 0.28, 0.17), STONE).lump((0, -0.56, 0.04), (0.21, 0.23, 0.21), ROCK)
    return biped(body, arm, Mesh().lump((0, -0.25, 0), (0.19, 0.3, 0.2), ROCK), (0.22, 0.5, 0), (0.54, 0.74, 0))


def slime() -> Model:
    """White, for a tint to colour."""
    profile = [(0.4, 0.12), (0.38, 0.3), (0.27, 0.47), (0.1, 0.56), (0, 0.62)]
    mesh = Mesh().lathe(9, (0.32, 0), *((radius, height, WHITE) for radius, height in profile))
    for side in (0.13, -0.13):
        mesh.lump((side, 0.33, 0.33), (0.055, 0.08, 0.055), 0x101018)
    model = Model()
    chest = model.node("chest", mesh)
    for name, seconds, axis, degrees in (("idle", 1.8, Z, 7), ("walk", 0.6, X, 12), ("strike", 0.6, X, -38)):
        model.swing(name, seconds, [(chest, axis, degrees)])
    return model


def beacon() -> Mesh:
    mesh = Mesh().lathe(8, (0.55, 0), (0.5, 0.25, ROCK), (0.36, 0.25, ROCK), (0.27, 1.5, STONE), (0.5, 1.75, IRON))
    return mesh.lathe(8, (0.5, 1.75), (0.54, 1.95, IRON), (0.44, 1.95, IRON), (0, 1.8, 0x201818))


def gate() -> Mesh:
    mesh = Mesh()
    for x in (-0.4, -0.2, 0, 0.2, 0.4):
        mesh.lathe(4, (0.055, 0), (0.055, 1.1, IRON), (0, 1.3, OCHRE), at=(x, 0, 0))
    return mesh.box((0, 0.25, 0), (1, 0.1, 0.1), IRON).box((0, 0.85, 0), (1, 0.1, 0.1), IRON)


def chest() -> Mesh:
    mesh = Mesh().box((0, 0, 0), (0.7, 0.32, 0.46), WOOD).box((0, 0.32, 0), (0.74, 0.16, 0.5), PLANK)
    for x in (-0.24, 0.24):
        mesh.box((x, 0, 0), (0.07, 0.5, 0.52), IRON)
    return mesh.box((0, 0.22, 0.25), (0.1, 0.14, 0.04), OCHRE)


def rune() -> Mesh:
    mesh = Mesh().lathe(4, (0.42, 0), (0.33, 0.9, ROCK), (0, 1.1, STONE))
    for y, width in ((0.3, 0.3), (0.48, 0.2), (0.66, 0.26)):
        mesh.box((0, y, 0.25), (width, 0.05, 0.08), 0x70F0E0)
    return mesh


def flowers() -> Mesh:
    mesh = Mesh()
    for color in (WHITE, OCHRE, 0xF090B0, WHITE):
        x, z = random.uniform(-0.4, 0.4), random.uniform(-0.4, 0.4)
        mesh.rod((x, 0, z), (x, 0.13, z), 0.012, 0x448850, 3).lump((x, 0.15, z), (0.05, 0.03, 0.05), color)
    return mesh


MODELS: dict[str, Callable[[], Model]] = {
    "knight": knight,
    "golem": golem,
    "slime": slime,
    "keeper": lambda: single(props.person(OCHRE, RED), 0.78),
    "pine": lambda: single(props.pine(), 0.4),
    "oak": lambda: single(props.broadleaf(0xE09840), 0.4),
    "hut": lambda: single(props.house(4, 1, props.CREAM, props.TILE), 0.3),
    "rock": lambda: single(Mesh().lump((0, 0.25, 0), (0.58, 0.6, 0.58), ROCK, 6)),
    "beacon": lambda: single(beacon()),
    "gate": lambda: single(gate()),
    "chest": lambda: single(chest()),
    "rune": lambda: single(rune()),
    "flowers": lambda: single(flowers()),
    "apple": lambda: single(
        Mesh().lump((0, 0, 0), (0.2, 0.19, 0.2), RED, 7).rod((0, 0, 0), (0.04, 0.27, 0), 0.02, WOOD)
    ),
    "coin": lambda: single(
        Mesh().add(
            Mesh().lathe(10, (0, -0.04), (0.2, -0.03, OCHRE), (0.2, 0.03, OCHRE), (0, 0.04, OCHRE)), turn=(90, 0, 0)
        )
    ),
    "ember": lambda: single(Mesh().lathe(5, (0, -0.22), (0.19, 0, EMBER), (0, 0.34, OCHRE))),
}

# An icon is layers of a colour and a signed distance, in a square from -1 to 1 with +y down.
Layer = tuple[int, Callable[[float, float], float]]
ICONS: dict[str, list[Layer]] = {
    "apple": [
        (RED, lambda x, y: hypot(abs(x) - 0.16, (y - 0.15) * 0.9) - 0.52),
        (0x68B050, lambda x, y: hypot((x - 0.22) * 0.55, y + 0.58 + (x - 0.22) * 0.5) - 0.15),
    ],
    "coin": [(0xC08828, lambda x, y: hypot(x, y) - 0.68), (0xFFD048, lambda x, y: hypot(x, y) - 0.52)],
    "ember": [
        (EMBER, lambda x, y: abs(x) + abs(y - 0.15) * (0.6 if y < 0.15 else 0.95) - 0.6),
        (0xFFE070, lambda x, y: abs(x) + abs(y - 0.2) * 0.7 - 0.26),
    ],
    # The frame of a HUD box, whose middle is stretched.
    "frame": [
        (0xB89850, lambda x, y: hypot(max(abs(x) - 0.7, 0), max(abs(y) - 0.7, 0)) - 0.3),
        (0x18202E, lambda x, y: hypot(max(abs(x) - 0.7, 0), max(abs(y) - 0.7, 0)) - 0.24),
    ],
    "marker": [
        (0x40301C, lambda x, y: min(abs(hypot(x, y) - 0.76) - 0.17, hypot(x, y) - 0.24)),
        (0xFFF0A0, lambda x, y: min(abs(hypot(x, y) - 0.76) - 0.11, hypot(x, y) - 0.18)),
    ],
    "sword": [
        (DARK_WOOD, lambda x, y: max(abs(x + y) - 0.12, abs(y - x - 1.05) - 0.4)),
        (STEEL, lambda x, y: max(abs(x + y) - 0.2, y - x - 0.7, abs(x + y) + x - y - 1.6)),
        (OCHRE, lambda x, y: max(abs(x + y) - 0.55, abs(y - x - 0.75) - 0.11)),
    ],
}
SIDE = 64


def icon(layers: list[Layer], column: int, row: int) -> Pixel:
    x, y = ((index + 0.5) * 2 / SIDE - 1 for index in (column, row))
    covers = [(color, min(1, max(0, 0.5 - distance(x, y) * SIDE / 2))) for color, distance in layers]
    red, green, blue = max(reversed(covers), key=lambda layer: layer[1])[0].to_bytes(3, "big")
    return red / 255, green / 255, blue / 255, max(cover for _, cover in covers)


FOLDER.mkdir(exist_ok=True)
for name, make in MODELS.items():
    random.seed(name)
    make().save(FOLDER / f"{name}.glb")
for name, layers in ICONS.items():
    save_png(FOLDER / f"{name}.png", SIDE, SIDE, partial(icon, layers))
for name in ("grass", "soil", "rock", "sand", "planks"):
    SURFACES[name].save(FOLDER, name)
save_terrain(FOLDER)
