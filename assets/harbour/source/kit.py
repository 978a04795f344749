"""Flat-shaded, vertex-coloured meshes, and writing them as glTF and PNG."""

import json
import random
import struct
import zlib
from collections.abc import Callable, Sequence
from math import atan2, cos, dist, hypot, radians, sin, tau
from pathlib import Path


def mix(a: Sequence[float], b: Sequence[float], amount: float) -> tuple[float, ...]:
    return tuple(x + (y - x) * amount for x, y in zip(a, b))


def ramp(low: float, high: float, value: float) -> float:
    t = min(max((value - low) / (high - low), 0), 1)
    return t * t * (3 - 2 * t)


def rgb(code, shade=1.0):
    """A linear, opaque colour from sRGB 0xrrggbb."""
    return (*(min(1, (byte / 255) ** 2.2 * shade) for byte in code.to_bytes(3, "big")), 1)


def turned(point, axis, degrees):
    u, v = (axis + 1) % 3, (axis + 2) % 3
    c, s, out = cos(radians(degrees)), sin(radians(degrees)), list(point)
    out[u], out[v] = point[u] * c - point[v] * s, point[u] * s + point[v] * c
    return out


def quaternion(axis, degrees):
    half = radians(degrees) / 2
    return [round(sin(half), 4) * (index == axis) for index in range(3)] + [round(cos(half), 4)]


def split(points, side):
    """Cuts a convex face where `side(point)` is zero. Returns the part below zero and the rest; either may be empty."""
    below, above = [], []
    for start, end in zip(points, points[1:] + points[:1]):
        (below if side(start) < 0 else above).append(start)
        if (side(start) < 0) != (side(end) < 0):
            # Two faces that share this edge must cut it at exactly one point.
            a, b = sorted((start, end))
            crossing = mix(a, b, side(a) / (side(a) - side(b)))
            below.append(crossing)
            above.append(crossing)
    return below, above


def plan_uv(point, _corners):
    """Texture coordinates in metres, from above."""
    return point[0], point[2]


def box_uv(point, corners):
    """Texture coordinates in metres, from the axis that a face most nearly looks along. Walls have them upright."""
    x, y, z = point
    spans = [max(axis) - min(axis) for axis in zip(*corners)]
    return [(z, -y), (x, z), (x, -y)][spans.index(min(spans))]


class Mesh:
    """Convex faces, counter-clockwise from outside. Every method returns the mesh."""

    def __init__(self, uv=None):
        """`uv(point, corners)` gives the texture coordinates of a point on a face. By default there are none."""
        self.faces = []
        self.uv = uv

    def face(self, points, color, both_sides=False):
        """`color` is 0xrrggbb, a linear RGBA tuple, or a list of those for each corner."""
        self.faces.append((list(points), color))
        return self.face(points[::-1], color[::-1] if isinstance(color, list) else color) if both_sides else self

    def add(self, other, at=(0, 0, 0), turn=(0, 0, 0), scale=1):
        """Copies a mesh in, placed as a scene's node would be."""

        def place(point):
            point = [value * scale for value in point]
            for axis in (2, 0, 1):
                point = turned(point, axis, turn[axis])
            return tuple(value + offset for value, offset in zip(point, at))

        self.faces += [([place(point) for point in points], color) for points, color in other.faces]
        return self

    def take(self, color):
        """Moves the faces of one colour to a white mesh, for a scene to give a material."""
        taken = Mesh()
        taken.faces = [(points, 0xFFFFFF) for points, own in self.faces if own == color]
        self.faces = [face for face in self.faces if face[1] != color]
        return taken

    def loft(self, rings, colors, cap=None):
        """Joins rings, which rise and go counter-clockwise from above, with a colour for each band."""
        for low, high, color in zip(rings, rings[1:], colors):
            for side in range(len(low)):
                corners = list(dict.fromkeys([low[side - 1], low[side], high[side], high[side - 1]]))
                self.face(corners, color)
        return self if cap is None else self.face(rings[-1], cap)

    def box(self, base, size, color):
        """A box that stands on `base`."""
        (x, y, z), (width, height, depth) = base, size
        corners = [(x + u * width / 2, z + v * depth / 2) for u, v in ((1, 1), (1, -1), (-1, -1), (-1, 1))]
        rings = [[(u, level, v) for u, v in corners] for level in (y, y + height)]
        return self.loft(rings, [color], cap=color).face(rings[0][::-1], color)

    def lathe(self, sides, *profile, at=(0, 0, 0)):
        """Spins (radius, height, colour of the band below) about Y."""

        def ring(radius, height):
            angles = (tau * (side + 0.5) / sides for side in range(sides))
            return [(at[0] + radius * sin(a), at[1] + height, at[2] + radius * cos(a)) for a in angles]

        return self.loft([ring(*step[:2]) for step in profile], [step[2] for step in profile[1:]])

    def rod(self, start, end, radius, color, sides=4):
        x, y, z = (b - a for a, b in zip(start, end))
        aim = (360 / tau * atan2(hypot(x, z), y), 360 / tau * atan2(x, z), 0)
        return self.add(Mesh().lathe(sides, (radius, 0), (radius, dist(start, end), color)), start, aim)

    def lump(self, centre, radii, color, sides=5):
        """A ball with few, uneven facets."""

        def point(angle, across, up):
            rough = random.uniform(0.88, 1.12)
            direction = (across * sin(angle), up, across * cos(angle))
            return tuple(c + r * d * rough for c, r, d in zip(centre, radii, direction))

        low, high = (
            [point(tau * (s + half) / sides, 0.9, half * 1.8 - 0.45) for s in range(sides)] for half in (0, 0.5)
        )
        bottom, top = point(0, 0, -1), point(0, 0, 1)
        for s in range(sides):
            self.face([bottom, low[s], low[s - 1]], color).face([low[s - 1], low[s], high[s - 1]], color)
            self.face([low[s], high[s], high[s - 1]], color).face([top, high[s - 1], high[s]], color)
        return self

    def panel(self, base, width, height, color):
        """A rectangle that faces +Z."""
        x, y, z = base
        corners = ((-0.5, 0), (0.5, 0), (0.5, 1), (-0.5, 1))
        return self.face([(x + u * width, y + v * height, z) for u, v in corners], color)


class Model:
    """A glTF file. It has no normals, which makes it flat-shaded."""

    def __init__(self):
        matte = {"pbrMetallicRoughness": {"metallicFactor": 0, "roughnessFactor": 0.9}}
        self.json = {"asset": {"version": "2.0"}, "materials": [matte]}
        self.bytes, self.meshes = b"", {}

    def append(self, key, item):
        self.json.setdefault(key, []).append(item)
        return len(self.json[key]) - 1

    def accessor(self, rows, code, **more):
        data = b"".join(struct.pack(f"<{len(row)}{code}", *row) for row in rows)
        view = self.append("bufferViews", {"buffer": 0, "byteOffset": len(self.bytes), "byteLength": len(data)})
        self.bytes += data + bytes(-len(data) % 4)
        kind = {"type": ["SCALAR", "VEC2", "VEC3", "VEC4"][len(rows[0]) - 1], "count": len(rows)}
        component = {"B": 5121, "H": 5123, "f": 5126}[code]
        return self.append("accessors", {"bufferView": view, "componentType": component, **kind, **more})

    def mesh(self, mesh):
        vertices, indices = {}, []
        for points, color in mesh.faces:
            colors = (
                color if isinstance(color, list) else [rgb(color) if isinstance(color, int) else color] * len(points)
            )
            # Multiples of 1/512 are exact as floats, so equal corners merge and the bounds are true.
            keys = [
                (
                    tuple(round(v * 512) / 512 for v in p),
                    tuple(round(v * 255) for v in c),
                    mesh.uv and tuple(round(v * 512) / 512 for v in mesh.uv(p, points)),
                )
                for p, c in zip(points, colors)
            ]
            corners = [vertices.setdefault(key, len(vertices)) for key in keys]
            indices += [[index] for pair in zip(corners[1:], corners[2:]) for index in (corners[0], *pair)]
        positions, colors, uvs = zip(*vertices)
        bounds = {bound.__name__: [bound(axis) for axis in zip(*positions)] for bound in (min, max)}
        attributes = {
            "POSITION": self.accessor(positions, "f", **bounds),
            "COLOR_0": self.accessor(colors, "B", normalized=True),
        }
        if mesh.uv:
            attributes["TEXCOORD_0"] = self.accessor(uvs, "f")
        return self.append(
            "meshes",
            {"primitives": [{"attributes": attributes, "indices": self.accessor(indices, "H"), "material": 0}]},
        )

    def node(self, name=None, mesh=None, at=(0, 0, 0), heading=0, scale=1):
        """Adds a node. Those that share a mesh are drawn instanced; one without is a place to attach to."""
        if mesh and mesh not in self.meshes:
            self.meshes[mesh] = self.mesh(mesh)
        node = {
            "name": name,
            "mesh": self.meshes.get(mesh),
            "translation": [round(value, 2) for value in at] if any(at) else None,
            "rotation": quaternion(1, heading) if heading else None,
            "scale": [round(scale, 2)] * 3 if scale != 1 else None,
        }
        return self.append("nodes", {key: value for key, value in node.items() if value is not None})

    def swing(self, name, seconds, swings):
        """Adds a looping clip in which each node swings about an axis: (node, axis, degrees)."""
        times = self.accessor([[seconds * key / 12] for key in range(13)], "f", min=[0], max=[seconds])
        keys = [[quaternion(axis, degrees * sin(tau * key / 12)) for key in range(13)] for _, axis, degrees in swings]
        samplers = [{"input": times, "output": self.accessor(rows, "f")} for rows in keys]
        channels = [{"sampler": i, "target": {"node": swing[0], "path": "rotation"}} for i, swing in enumerate(swings)]
        self.append("animations", {"name": name, "samplers": samplers, "channels": channels})

    def save(self, path):
        inner = {child for node in self.json["nodes"] for child in node.get("children", [])}
        scene = {"nodes": [index for index in range(len(self.json["nodes"])) if index not in inner]}
        whole = {**self.json, "scene": 0, "scenes": [scene], "buffers": [{"byteLength": len(self.bytes)}]}
        text = json.dumps(whole, separators=(",", ":")).encode()
        text += b" " * (-len(text) % 4)
        chunks = (
            struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(self.bytes), b"BIN") + self.bytes
        )
        path.write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks)


def write_png(path: Path, width: int, rows: list[bytes], bits: int, color_type: int, palette: bytes = b"") -> None:
    """`rows` hold each row's bytes. The colour type is PNG's: 0 is grey, 2 is RGB, 3 is indexed and 6 is RGBA."""

    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, len(rows), bits, color_type, 0, 0, 0))
    header += chunk(b"PLTE", palette) if palette else b""
    pixels = chunk(b"IDAT", zlib.compress(b"".join(b"\0" + row for row in rows), 9))
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + header + pixels + chunk(b"IEND", b""))


def save_png(path: Path, width: int, height: int, pixel: Callable[[int, int], Sequence[float]]) -> None:
    """`pixel(x, y)` gives red, green, blue and perhaps alpha, each 0 to 1."""
    rows = [bytes(round(v * 255) for x in range(width) for v in pixel(x, y)) for y in range(height)]
    write_png(path, width, rows, 8, 6 if len(pixel(0, 0)) == 4 else 2)


def save_heightmap(path: Path, width: int, height: int, fraction: Callable[[int, int], float]) -> None:
    """`fraction(x, y)` gives a share of the full height, 0 to 1. It is rounded to 4,096 steps, to compress well."""
    rows = [b"".join(struct.pack(">H", round(fraction(x, y) * 4095) * 16) for x in range(width)) for y in range(height)]
    write_png(path, width, rows, 16, 0)
