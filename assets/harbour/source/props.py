"""What stands on the island and floats around it. Each thing faces +Z and stands on its origin."""

from math import cos, sin, tau

from kit import Mesh, mix

WHITE, CREAM, RED, CORAL, OCHRE = 0xF4F1E8, 0xF0E0BC, 0xD2483C, 0xE8846A, 0xF0B848
TEAL, BLUE, NAVY, SAGE = 0x58B0A8, 0x6C9CCC, 0x34507C, 0xA8C090
TILE, SLATE, STONE, IRON = 0xC05C3C, 0x566478, 0xA8A090, 0x383C48
WOOD, DARK_WOOD, PLANK, SKIN = 0x9C6C44, 0x66442E, 0xC89C68, 0xEEB890
# Faces of these colours become nodes of their own, which the scene gives materials.
LIT, GLASS = 0xFFFF00, 0x00FFFF


def window(base):
    x, y, z = base
    return Mesh().panel((x, y, z + 0.03), 0.78, 1.0, WHITE).panel((x, y + 0.11, z + 0.06), 0.56, 0.78, LIT)


def gabled(width, depth, eaves, rise, wall, roof, overhang=0.28):
    """Walls and a thick roof, whose ridge runs along Z."""
    x, z, mesh = width / 2, depth / 2, Mesh().box((0, 0, 0), (width, eaves, depth), wall)
    edge, drop, end = x + overhang, eaves - rise * overhang / x, z + overhang
    section = [(0, eaves + rise), (edge, drop), (edge, drop + 0.22), (0, eaves + rise + 0.26)]
    half = Mesh().loft([[(u, v, side) for u, v in section] for side in (-end, end)], [roof], cap=roof)
    half.face([(u, v, -end) for u, v in section[::-1]], roof).face(
        [(-x, eaves, z), (x, eaves, z), (0, eaves + rise, z)], wall
    )
    return mesh.add(half).add(half, turn=(0, 180, 0))


def house(width, floors, wall, roof, door=NAVY):
    depth, eaves, rise = 4.2, 0.4 + 1.75 * floors, width * 0.52
    mesh = gabled(width, depth, eaves, rise, wall, roof).box((0, -2.5, 0), (width + 0.16, 2.8, depth + 0.16), STONE)
    mesh.box((width * 0.24, eaves, -0.8), (0.55, rise + 0.5, 0.55), CREAM).add(window((0, eaves, depth / 2)))
    mesh.panel((-width * 0.22, 0.3, depth / 2 + 0.04), 0.8, 1.5, door)
    for floor in range(floors):
        y = 0.85 + 1.7 * floor
        for x in (-0.22, 0.22)[floor == 0 :]:
            mesh.add(window((x * width, y, depth / 2)))
        for heading, reach in ((90, width), (180, depth), (270, width)):
            mesh.add(window((0, y, reach / 2)), turn=(0, heading, 0))
    return mesh


def chapel():
    mesh = gabled(3.6, 6, 3, 2.2, WHITE, SLATE).box((0, -3, 0.7), (3.8, 3.3, 7.6), STONE)
    mesh.box((0, 0, 3.3), (2, 6.6, 2), WHITE).panel((0, 0.3, 4.34), 0.9, 1.6, RED)
    mesh.lathe(4, (0, 6.6), (1.75, 6.6, WHITE), (0.85, 7.5, TEAL), (0, 10.6, TEAL), at=(0, 0, 3.3))
    for heading in (0, 90, 270):
        mesh.add(window((0, 5.1, 1)), (0, 0, 3.3), (0, heading, 0))
    for x in (-1.6, 0, 1.6):
        mesh.add(window((x, 1.3, 1.8)), turn=(0, 90, 0)).add(window((x, 1.3, 1.8)), turn=(0, 270, 0))
    return mesh


def greenhouse():
    mesh = Mesh().box((0, -1.5, 0), (3.1, 1.9, 4.1), STONE)
    arch = [(1.5, 0.4), (1.5, 1.8), (0, 2.8), (-1.5, 1.8), (-1.5, 0.4)]
    ribs = [[(x, y, z) for x, y in arch] for z in (-2, -0.67, 0.67, 2)]
    for line in ribs + list(zip(ribs[0], ribs[-1]))[1:4]:
        for start, end in zip(line, line[1:]):
            mesh.rod(start, end, 0.07, WHITE, sides=3)
    for z, color in ((-1.2, 0x5CA040), (0, CORAL), (1.2, 0x5CA040)):
        mesh.lump((0, 0.9, z), (0.8, 0.7, 0.55), color)
    return mesh.loft([ribs[0], ribs[-1]], [GLASS], cap=GLASS).face(ribs[0][::-1], GLASS)


def lighthouse():
    """Its lamp is 10.9 m up."""
    bands = [(1.95 - 0.14 * band, 0.8 + 1.72 * band, (RED, WHITE)[band % 2]) for band in range(1, 6)]
    mesh = Mesh().lathe(
        10, (2.5, -2), (2.25, 0.8, STONE), (1.95, 0.8, STONE), *bands, (1.9, 9.8, WHITE), (1.9, 10, IRON), (0, 10, IRON)
    )
    mesh.lathe(10, (1.05, 10), (1.05, 10.3, RED), (1.05, 11.7, GLASS))
    mesh.lathe(10, (0, 11.7), (1.4, 11.7, IRON), (0.7, 12.5, RED), (0.12, 12.85, RED), (0, 13.8, IRON))
    rail = [(1.8 * sin(tau * post / 10), 10.75, 1.8 * cos(tau * post / 10)) for post in range(10)]
    for before, (x, y, z) in zip(rail[-1:] + rail, rail):
        mesh.rod((x, 10, z), (x, y, z), 0.045, IRON, sides=3).rod(before, (x, y, z), 0.045, IRON, sides=3)
    return mesh.panel((0, 0.8, 1.89), 0.8, 1.5, NAVY).add(window((0, 4.6, 1.6))).add(window((0, 7.9, 1.34)))


def windmill():
    """Its sails turn about (0, 7, 2.3)."""
    mesh = Mesh().lathe(
        8,
        (2.7, -2),
        (2.5, 0.9, STONE),
        (2.3, 0.9, STONE),
        (1.5, 6.3, CREAM),
        (1.9, 6.3, DARK_WOOD),
        (1.5, 7.7, TILE),
        (0, 9, TILE),
    )
    mesh.rod((0, 7, 0), (0, 7, 2.3), 0.22, DARK_WOOD).panel((0, 0.9, 2.15), 0.9, 1.5, TEAL)
    for heading in (0, 90, 180, 270):
        mesh.add(window((0, 3.6, 1.74)), turn=(0, heading, 0))
    return mesh


def sails():
    arm = Mesh().rod((0, 0, 0), (0, 5.6, 0), 0.12, DARK_WOOD)
    arm.face([(0.1, 1.1, 0), (1.25, 1.1, -0.15), (1.45, 5.5, -0.15), (0.1, 5.5, 0)], WHITE, both_sides=True)
    for y in (1.1, 2.2, 3.3, 4.4, 5.5):
        arm.rod((-0.3, y, 0.08), (1.25 + y * 0.04, y, -0.1), 0.05, WOOD, sides=3)
    mesh = Mesh().lump((0, 0, 0.1), (0.4, 0.4, 0.4), RED)
    for quarter in range(4):
        mesh.add(arm, turn=(0, 0, 25 + 90 * quarter))
    return mesh


def pine():
    mesh = Mesh().rod((0, -0.8, 0), (0, 1, 0), 0.22, DARK_WOOD)
    for tier, green in enumerate((0x38784C, 0x448850, 0x549858)):
        radius, y = 1.45 - 0.35 * tier, 0.7 + 1.1 * tier
        mesh.add(Mesh().lathe(6, (0, y + 0.2), (radius, y, 0x2C6040), (0, y + 2.1, green)), turn=(0, 30 * tier, 0))
    return mesh


def broadleaf(leaves):
    mesh = Mesh().rod((0, -0.8, 0), (0, 1.8, 0), 0.2, DARK_WOOD)
    return mesh.lump((0, 2.7, 0), (1.55, 1.4, 1.55), leaves, sides=6).lump((0.9, 2, 0.5), (0.95, 0.85, 0.95), leaves)


def sheep():
    mesh = Mesh().lump((0, 0.62, 0), (0.42, 0.38, 0.6), WHITE).box((0, 0.5, 0.62), (0.24, 0.28, 0.32), IRON)
    return mesh.box((0, -0.2, 0.25), (0.34, 0.6, 0.1), IRON).box((0, -0.2, -0.25), (0.34, 0.6, 0.1), IRON)


def barrel():
    return Mesh().lathe(6, (0.3, 0), (0.39, 0.4, WOOD), (0.3, 0.8, WOOD), (0, 0.8, PLANK))


def lantern():
    return Mesh().lathe(4, (0, -0.2), (0.13, -0.18, IRON), (0.2, 0.16, LIT), (0.27, 0.16, IRON), (0, 0.36, IRON))


def person(coat, hat):
    mesh = Mesh().lathe(5, (0.2, 0), (0.24, 0.45, NAVY), (0.3, 0.45, coat), (0.23, 1, coat), (0, 1.1, coat))
    mesh.rod((0.24, 0.98, 0), (0.34, 0.58, 0.2), 0.08, coat, 3).rod((-0.24, 0.98, 0), (-0.34, 0.58, 0.2), 0.08, coat, 3)
    return mesh.lump((0, 1.26, 0), (0.21, 0.22, 0.21), SKIN).lathe(
        6, (0, 1.36), (0.33, 1.36, hat), (0.17, 1.44, hat), (0, 1.62, hat)
    )


def bunting(start, end, flags):
    def point(along):
        x, y, z = mix(start, end, along / flags)
        return (x, y - 2.4 * along / flags * (1 - along / flags), z)

    mesh = Mesh()
    for flag in range(flags):
        x, y, z = point(flag + 0.5)
        mesh.face([point(flag), (x, y - 0.5, z), point(flag + 1)], (RED, OCHRE, WHITE, TEAL)[flag % 4], both_sides=True)
    return mesh


def hull(length, beam, deck, paint, stripe):
    """The waterline is at 0. The deck is closed, so that no wave shows inside."""
    half = [(0.62, -1), (0.95, -0.55), (1, 0), (0.72, 0.58)]
    plan = [(0, 1)] + half[::-1] + [(-x, z) for x, z in half]

    def ring(y, wide, long):
        sheer = max(y, 0) * 0.55
        return [(x * beam / 2 * wide, y + sheer * max(z, -z / 2) ** 2, z * length / 2 * long) for x, z in plan]

    rings = [
        ring(-0.45, 0.4, 0.72),
        ring(deck * 0.75, 0.96, 0.96),
        ring(deck * 1.3, 1, 1),
        ring(deck * 1.3, 0.87, 0.94),
        ring(deck, 0.85, 0.92),
    ]
    return Mesh().loft(rings, [paint, stripe, WOOD, PLANK], cap=PLANK)


def sail(tack, clew, head, colors):
    """A triangle with a belly, in stripes."""

    def row(up):
        luff, leech = mix(tack, head, up), mix(clew, head, up)
        x, y, z = mix(luff, leech, 0.45)
        return [luff, (x + 0.55 * (1 - up * up), y, z), leech]

    mesh, rows = Mesh(), [row(stripe / len(colors)) for stripe in range(len(colors) + 1)]
    for low, high, color in zip(rows, rows[1:], colors):
        for side in (0, 1):
            mesh.face(
                [low[side], low[side + 1], high[side + 1], high[side]][: 3 if high is rows[-1] else 4],
                color,
                both_sides=True,
            )
    return mesh


def sloop():
    mesh = hull(6.4, 2.4, 0.55, NAVY, WHITE).rod((0, 0.5, 0.7), (0, 7.6, 0.7), 0.09, WOOD)
    mesh.rod((0, 2.25, 0.7), (0.7, 2.25, -2.6), 0.07, WOOD).rod((0, 1, 2.8), (0, 1.25, 4), 0.06, WOOD)
    mesh.add(sail((0, 2.3, 0.6), (0.7, 2.3, -2.5), (0, 7.2, 0.6), [WHITE, RED, WHITE, WHITE, WHITE]))
    mesh.add(sail((0, 1.3, 3.9), (0.6, 1.6, 0.9), (0, 6.6, 0.8), [CREAM] * 3))
    mesh.face([(0, 7.6, 0.7), (0, 7.25, 0.7), (0.3, 7.45, -0.4)], OCHRE, both_sides=True)
    mesh.add(person(OCHRE, OCHRE), (-0.2, 0.55, -2.1)).add(person(RED, WHITE), (-0.55, 0.55, -0.3), (0, -60, 0))
    return mesh.rod((0, 0.6, -3), (0, 1.6, -3.2), 0.04, IRON)


def trawler():
    mesh = (
        hull(6.2, 2.6, 0.65, RED, WHITE)
        .box((0, 0.6, -1), (1.5, 1.75, 1.7), WHITE)
        .box((0, 2.35, -0.95), (1.8, 0.14, 2.1), TEAL)
    )
    for heading, reach in ((0, 0.87), (90, 0.77), (180, 0.87), (270, 0.77)):
        mesh.add(Mesh().panel((0, 1.55, reach), 1, 0.55, LIT), (0, 0, -1), (0, heading, 0))
    mesh.lathe(6, (0.22, 2.4), (0.22, 3, OCHRE), (0.22, 3.2, IRON), (0, 3.2, IRON), at=(0, 0, -1.3))
    mesh.rod((0, 0.6, 0.6), (0, 4.4, 0.6), 0.08, WOOD).rod((0, 1.9, 0.6), (0, 3.4, 2.4), 0.06, WOOD)
    return mesh.add(barrel(), (0.4, 0.7, -2.4), scale=0.8).add(person(OCHRE, NAVY), (0.3, 0.7, 1.5), (0, 50, 0))


def rowing_boat():
    mesh = hull(3.4, 1.5, 0.36, TEAL, CREAM).add(person(CORAL, CREAM), (0, -0.05, 0.15), (0, 180, 0))
    return mesh.rod((0, 0.4, 1.3), (0, 1.1, 1.5), 0.035, IRON)


def oar(side):
    mesh = Mesh().rod((-0.55 * side, 0.2, 0), (1.3 * side, -0.45, 0), 0.04, PLANK, sides=3)
    return mesh.box((1.45 * side, -0.62, 0), (0.55, 0.24, 0.05), PLANK)


def gull_body():
    body = Mesh().lathe(4, (0, -0.5), (0.15, 0, WHITE), (0.09, 0.32, WHITE), (0.05, 0.42, WHITE), (0, 0.58, OCHRE))
    return (
        Mesh()
        .add(body, turn=(90, 0, 0))
        .face([(0, 0, -0.2), (0.17, 0, -0.6), (-0.17, 0, -0.6)], WHITE, both_sides=True)
    )


def gull_wing(side):
    front, back = (0.55 * side, 0.2, 0.24), (0.55 * side, 0.16, -0.12)
    mesh = Mesh().face([(0, 0, 0.2), front, back, (0, 0, -0.18)], WHITE, both_sides=True)
    return mesh.face([front, (1.2 * side, 0.02, -0.16), back], 0xB8C0CC, both_sides=True)


def cloud():
    mesh = Mesh()
    for x, z, size in ((0, 0, 1), (1.2, 0.2, 0.72), (-1.1, -0.1, 0.66), (2, -0.1, 0.42), (-1.85, 0.2, 0.38)):
        mesh.lump((x, size * 0.45, z), (size, size * 0.9, size), 0xFFFFFF, sides=6)
    mesh.faces = [([(x, max(y, 0), z) for x, y, z in points], color) for points, color in mesh.faces]
    return mesh
