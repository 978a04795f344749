"""The island: its ground, and where everything on it stands. The harbour opens towards +Z."""

import random
from math import cos, dist, exp, hypot, log, sin, tau

import props
from kit import Mesh, Model, box_uv, plan_uv, ramp, rgb, split, turned
from props import (
    BLUE,
    CORAL,
    CREAM,
    DARK_WOOD,
    GLASS,
    IRON,
    LIT,
    NAVY,
    OCHRE,
    PLANK,
    RED,
    SAGE,
    SLATE,
    STONE,
    TEAL,
    TILE,
    WHITE,
    WOOD,
)

QUAY = 1.3
BEACH = 0.95
CELL = 2.3
FIELD = (-24.5, -3)
# Ellipses of land (x, z, half-width, half-depth), and hills (x, z, spread, height).
LAND = [(0, -17, 30, 16), (-23, -6, 11, 13), (22, -4, 7, 10), (23.5, 7, 5, 5)]
HILLS = [(-20, -10, 9.5, 6), (8, -24, 6, 11), (1, -19, 13, 6.5), (21, -12, 7, 4)]
MILL, LIGHTHOUSE, CHAPEL, GREENHOUSE = (-19, -8), (23.5, 7), (-4, -18), (-12.5, -4.5)
# x, z, heading, width, floors, walls, roof
HOUSES = [
    (-6.4, -5, 0, 3.5, 2, CORAL, SLATE),
    (-2.6, -5.3, 0, 3.3, 3, OCHRE, TILE),
    (1.1, -5, 0, 3.4, 2, TEAL, TILE),
    (7, -5.2, 0, 3.5, 2, WHITE, TILE),
    (10.8, -5, 0, 3.3, 3, RED, SLATE),
    (15, -4, -20, 3.6, 1, BLUE, TILE),
    (-10, -12.5, 15, 3.6, 1, CREAM, TILE),
    (3.5, -13.5, -10, 3.6, 1, BLUE, SLATE),
    (12.5, -13, -25, 3.5, 1, SAGE, TILE),
    (20.5, -1.5, -50, 3.2, 1, WHITE, RED),
]
SITES = [MILL, LIGHTHOUSE, CHAPEL, GREENHOUSE] + [house[:2] for house in HOUSES]


def height(x, z):
    inland = 2 * log(sum(exp((1 - hypot((x - u) / a, (z - v) / b)) * min(a, b) / 2) for u, v, a, b in LAND))
    inland += 0.8 * sin(0.31 * x + 1) * cos(0.27 * z) + 0.4 * sin(0.7 * z + 0.5 * x)
    shore = min(0.33 * inland, QUAY) - 0.035 * min(inland + 3, 0) ** 2
    hills = sum(rise * exp(-((dist((x, z), (u, v)) / spread) ** 2)) for u, v, spread, rise in HILLS)
    crag = 3 * ramp(6.2, 3.8, dist((x, z), LIGHTHOUSE))
    hills += ramp(10, 15, hills) * 1.6 * sin(1.3 * x) * cos(1.1 * z)
    natural = shore + hills * ramp(0.5, 7, inland) + crag
    town = ramp(-11, -7.5, z) * ramp(1, -1, z) * ramp(15, 12, abs(x - 3.5))
    return natural + (QUAY - 0.15 - natural) * town


def on_ground(x, z):
    return (x, height(x, z), z)


def cover(a, b, c):
    """The kind of one facet of ground, and a colour that multiplies that kind's picture."""
    u, v = ([q - p for p, q in zip(a, corner)] for corner in (b, c))
    normal = [u[i - 2] * v[i - 1] - u[i - 1] * v[i - 2] for i in range(3)]
    level, (x, y, z) = normal[1] / hypot(*normal), (sum(axis) / 3 for axis in zip(a, b, c))
    if y > -0.8 and (level < 0.66 or y > 13.5 or (y < 3.2 and dist((x, z), LIGHTHOUSE) < 7.5)):
        return "rock", rgb(0xFFFFFF, random.choice((0.85, 1)))
    if y < BEACH:
        return ("sand", 0xFFFFFF) if y > -2 else ("sea bed", 0xC8C898)
    if dist((x, z), FIELD) < 4:
        return "wheat", 0xFFFFFF
    tint = 0xFFFFFF if y + 2 * sin(0.4 * x) * cos(0.5 * z) < 5 else 0xCCE9E6
    return "grass", rgb(tint, random.choice((0.9, 1)))


def patches(facet):
    """Cuts a facet along the top of the beach and the edge of the field. Yields each piece with its kind and colour."""
    kind, color = cover(*facet)
    beach, land = split(facet, lambda point: point[1] - BEACH)
    field, meadow = split(land, lambda point: dist(point[::2], FIELD) - 4.2)
    for piece, own in ((beach, "sand"), (field, "wheat"), (meadow, "grass")):
        if piece:
            yield (piece, kind, color) if kind in (own, "rock", "sea bed") else (piece, own, 0xFFFFFF)


def ground():
    """A mesh for each kind of ground."""

    def corner(column, row):
        return on_ground((column + random.uniform(-0.28, 0.28)) * CELL, (row + random.uniform(-0.28, 0.28)) * CELL)

    meshes = {kind: Mesh(plan_uv) for kind in ("grass", "wheat", "sand")} | {"rock": Mesh(box_uv), "sea bed": Mesh()}
    grid = [[corner(column, row) for row in range(-22, 15)] for column in range(-22, 21)]
    for west, east in zip(grid, grid[1:]):
        for a, b, c, d in zip(west, west[1:], east[1:], east):
            for facet in ([a, b, c], [a, c, d]) if dist(a, c) < dist(b, d) else ([a, b, d], [b, c, d]):
                if max(y for _, y, _ in facet) > -7:
                    for piece, kind, color in patches(facet):
                        meshes[kind].face(piece, color)
    return meshes


def waterfront(model):
    model.node("paving", Mesh(box_uv).box((3.5, -2, -2), (26, QUAY + 2, 6), 0xFFFFFF))
    mesh = Mesh()
    for block in range(13):
        mesh.box((2 * block - 8.5, -2, 1), (1.94, QUAY + 2.1, 0.7), rgb(STONE, random.uniform(0.75, 1.1)))
    for plank in range(15):
        mesh.box(
            (4 + random.uniform(-0.07, 0.07), QUAY - 0.25, 1.75 + 0.8 * plank),
            (2.6, 0.14, 0.72),
            rgb(PLANK, random.uniform(0.7, 1)),
        )
    for side, x in (("west", 2.65), ("east", 5.35)):
        for z in (3.5, 6.6, 9.7, 12.8):
            top = QUAY + (1.5 if z > 12 else 0.35)
            mesh.lathe(5, (0.17, -3), (0.15, top, DARK_WOOD), (0, top, PLANK), at=(x, 0, z))
        mesh.lathe(5, (0.12, -0.1), (0.32, 0.2, IRON), (0, 0.15, IRON), at=(x, top, z))
        model.node(f"{side} brazier", at=(x, top + 0.75, z))

    lamps = [(x, QUAY + 2.9, 0.4) for x in (-8, 0.5, 7.5, 15.5)]
    for x, y, z in lamps:
        mesh.rod((x, QUAY, z), (x, y, z), 0.07, IRON).add(props.lantern(), (x, y + 0.2, z), scale=1.3)
    bunting = Mesh()
    for start, end in zip(lamps, lamps[1:]):
        bunting.add(props.bunting(start, end, 12))
    model.node("bunting", bunting)
    for x, z in ((-5.5, 0), (-4.7, -0.3), (9.3, 0.1), (4.8, 8)):
        mesh.add(props.barrel(), (x, QUAY - 0.1, z))
    for x, y, z, heading in ((11, 0, -0.2, 10), (12, 0, -0.4, -15), (11.5, 0.8, -0.3, 30), (3.3, -0.1, 5, 20)):
        mesh.add(Mesh().box((0, 0, 0), (0.8, 0.8, 0.8), (WOOD, PLANK)[y > 0]), (x, QUAY + y, z), (0, heading, 0))
    for x, z, heading, coat, hat in (
        (-2.5, -0.8, 60, RED, CREAM),
        (-1.5, -0.5, -100, BLUE, NAVY),
        (3.8, 11.5, -20, TEAL, OCHRE),
    ):
        mesh.add(props.person(coat, hat), (x, QUAY - 0.1, z), (0, heading, 0))
    return mesh


def village(model):
    mesh = waterfront(model)

    def build(building, site, heading, **anchors):
        base = on_ground(*site)
        mesh.add(building, base, (0, heading, 0))
        for name, point in anchors.items():
            model.node(name, at=[a + b for a, b in zip(base, turned(point, 1, heading))], heading=heading)

    for number, (x, z, heading, width, floors, wall, roof) in enumerate(HOUSES):
        chimney = {f"chimney{number}": (width * 0.24, 0.9 + 1.75 * floors + width * 0.52, -0.8)}
        build(props.house(width, floors, wall, roof), (x, z), heading, **chimney)
    build(props.windmill(), MILL, 12, hub=(0, 7, 2.3))
    build(props.lighthouse(), LIGHTHOUSE, -36, lamp=(0, 10.9, 0))
    build(props.chapel(), CHAPEL, 20)
    build(props.greenhouse(), GREENHOUSE, 70)
    fence = [on_ground(-24.5 + 4.6 * sin(angle / 10), -3 + 4.6 * cos(angle / 10)) for angle in range(-18, 18, 4)]
    for start, end in zip(fence, fence[1:]):
        start, end = ((x, y + 0.55, z) for x, y, z in (start, end))
        mesh.rod(start, end, 0.06, WHITE, sides=3).box((end[0], end[1] - 1, end[2]), (0.15, 1.25, 0.15), WHITE)
    return mesh


def scatter(model, mesh, count, sizes, suits, taken, name=None):
    """Places copies at random, where `suits(x, y, z)` and nothing in `taken` is near."""
    while count:
        x, y, z = on_ground(random.uniform(-38, 34), random.uniform(-36, 20))
        built_up = abs(x - 3.5) < 14.5 and z > -8 or any(dist((x, z), site) < 4.3 for site in SITES)
        if suits(x, y, z) and not built_up and all(dist((x, z), other) > 2.1 for other in taken):
            model.node(name and f"{name}{len(taken)}", mesh, (x, y, z), random.randrange(360), random.uniform(*sizes))
            taken.append((x, z))
            count -= 1


def island():
    model, taken = Model(), []
    built = village(model)
    model.node("windows", built.take(LIT))
    model.node("glass", built.take(GLASS))
    model.node("village", built)
    for kind, mesh in ground().items():
        model.node(kind, mesh)

    def wooded(x, y, z):
        return 1.25 < y < 12 and dist((x, z), (-21, -3)) > 9 and z < -3

    scatter(model, props.pine(), 36, (0.8, 1.35), lambda x, y, z: wooded(x, y, z) and (z < -16 or x > 13), taken, "tree")
    scatter(model, props.broadleaf(0x78B044), 13, (0.8, 1.2), wooded, taken, "tree")
    scatter(model, props.broadleaf(0xE89C3C), 7, (0.8, 1.1), lambda x, y, z: wooded(x, y, z) and z > -17, taken, "tree")
    scatter(model, props.sheep(), 6, (1, 1.2), lambda x, y, z: y > 1.2 and dist((x, z), (-18, -1)) < 5, taken)
    rock = Mesh().lump((0, 0, 0), (1.1, 0.8, 0.9), 0x948C84)
    scatter(model, rock, 14, (0.8, 2.1), lambda x, y, z: -1.2 < y < 0.6 and dist((x, z), LIGHTHOUSE) < 10, taken)
    scatter(model, rock, 22, (0.5, 1.6), lambda x, y, z: -0.9 < y < 0.5 and (z < -6 or abs(x) > 26), taken)
    return model


def skerry():
    """A bare, far island, about 2 m across and 1 m high, for a scene to scale."""

    def ring(radius, y):
        rough = (random.uniform(0.75, 1.25) for _ in range(9))
        return [
            (radius * r * sin(tau * s / 9), y * (2 - r), radius * r * cos(tau * s / 9)) for s, r in enumerate(rough)
        ]

    rings = [ring(1.1, -0.1), ring(0.85, 0.2), ring(0.45, 0.55), [(0.1, 1, 0)] * 9]
    return Mesh().loft(rings, [0x9C9488, 0x6C9C58, 0x5C8C54])
