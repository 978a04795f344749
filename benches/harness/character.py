"""A walking figure of about 5,000 triangles, as a skinned glTF file."""

import base64
import json
import math
import struct
from collections.abc import Iterator, Sequence
from typing import NamedTuple

Vector = tuple[float, float, float]


class Bone(NamedTuple):
    """A joint at `head` in the model's space, whose limb runs `length` along Y and swings about X."""

    name: str
    parent: int | None
    head: Vector
    length: float
    width: float
    swing_degrees: float


BONES = [
    Bone("hips", None, (0, 0.9, 0), 0.2, 0.3, 3),
    Bone("chest", 0, (0, 1.1, 0), 0.4, 0.34, -4),
    Bone("head", 1, (0, 1.5, 0), 0.25, 0.2, 5),
    Bone("left_arm", 1, (0.24, 1.48, 0), -0.3, 0.1, 30),
    Bone("left_forearm", 3, (0.24, 1.18, 0), -0.3, 0.08, 20),
    Bone("right_arm", 1, (-0.24, 1.48, 0), -0.3, 0.1, -30),
    Bone("right_forearm", 5, (-0.24, 1.18, 0), -0.3, 0.08, -20),
    Bone("left_thigh", 0, (0.09, 0.9, 0), -0.45, 0.14, -30),
    Bone("left_shin", 7, (0.09, 0.45, 0), -0.41, 0.11, -15),
    Bone("right_thigh", 0, (-0.09, 0.9, 0), -0.45, 0.14, 30),
    Bone("right_shin", 9, (-0.09, 0.45, 0), -0.41, 0.11, 15),
]
KEYFRAMES = 25
SIDES, RINGS = 16, 15
COMPONENT_TYPES = {"f": 5126, "H": 5123}
ACCESSOR_TYPES = {1: "SCALAR", 3: "VEC3", 4: "VEC4", 16: "MAT4"}


class Buffer:
    def __init__(self) -> None:
        self.data = bytearray()
        self.views: list[object] = []
        self.accessors: list[object] = []

    def accessor(self, component: str, rows: Sequence[Sequence[float]], bounds: bool = False) -> int:
        packed = b"".join(struct.pack(f"<{len(row)}{component}", *row) for row in rows)
        self.views.append({"buffer": 0, "byteOffset": len(self.data), "byteLength": len(packed)})
        self.data += packed + bytes(-len(packed) % 4)
        columns = list(zip(*struct.iter_unpack(f"<{len(rows[0])}{component}", packed)))
        self.accessors.append(
            {
                "bufferView": len(self.views) - 1,
                "componentType": COMPONENT_TYPES[component],
                "type": ACCESSOR_TYPES[len(columns)],
                "count": len(rows),
                **({"min": list(map(min, columns)), "max": list(map(max, columns))} if bounds else {}),
            }
        )
        return len(self.accessors) - 1


def ball() -> Iterator[Vector]:
    """The vertices of a unit sphere, ring by ring from the top."""
    for ring in range(RINGS + 1):
        tilt = math.pi * ring / RINGS
        across = math.sin(tilt) if 0 < ring < RINGS else 0
        for side in range(SIDES):
            turn = math.tau * side / SIDES
            yield across * math.sin(turn), math.cos(tilt), across * math.cos(turn)


def ball_indices() -> Iterator[int]:
    """Each pole is the first vertex of its ring."""

    def vertex(ring: int, side: int) -> int:
        return ring * SIDES + (side % SIDES if 0 < ring < RINGS else 0)

    for ring in range(RINGS):
        for side in range(SIDES):
            a, b, c, d = vertex(ring, side), vertex(ring + 1, side), vertex(ring, side + 1), vertex(ring + 1, side + 1)
            yield from (a, b, c) if a != c else ()
            yield from (c, b, d) if b != d else ()


def primitive(buffer: Buffer) -> object:
    positions: list[Vector] = []
    normals, joints, weights, indices = [], [], [], []
    for index, bone in enumerate(BONES):
        indices += [(len(positions) + vertex,) for vertex in ball_indices()]
        # A little longer than the bone, so that neighbours overlap.
        width, height = bone.width / 2, 0.6 * abs(bone.length)
        for x, y, z in ball():
            rise = bone.length / 2 + y * height
            positions.append((bone.head[0] + x * width, bone.head[1] + rise, z * width))
            outward = (x / width, y / height, z / width)
            normals.append([part / math.hypot(*outward) for part in outward])
            # The end at the joint follows the parent by half, so that limbs bend.
            share = 0 if bone.parent is None else min(max(0.5 - 1.5 * rise / bone.length, 0), 0.5)
            joints.append((index, bone.parent or 0, 0, 0) if share else (index, 0, 0, 0))
            weights.append((1 - share, share, 0, 0))
    attributes = {
        "POSITION": buffer.accessor("f", positions, bounds=True),
        "NORMAL": buffer.accessor("f", normals),
        "JOINTS_0": buffer.accessor("H", joints),
        "WEIGHTS_0": buffer.accessor("f", weights),
    }
    return {"attributes": attributes, "indices": buffer.accessor("H", indices), "material": 0}


def walk(buffer: Buffer) -> object:
    seconds = [key / (KEYFRAMES - 1) for key in range(KEYFRAMES)]
    times = buffer.accessor("f", [(second,) for second in seconds], bounds=True)
    samplers = []
    for bone in BONES:
        halves = [math.radians(bone.swing_degrees) * math.sin(math.tau * second) / 2 for second in seconds]
        rotations = [(math.sin(half), 0, 0, math.cos(half)) for half in halves]
        samplers.append({"input": times, "output": buffer.accessor("f", rotations)})
    channels = [{"sampler": index, "target": {"node": index, "path": "rotation"}} for index in range(len(BONES))]
    return {"name": "walk", "samplers": samplers, "channels": channels}


def joint(index: int, bone: Bone) -> object:
    origin = (0, 0, 0) if bone.parent is None else BONES[bone.parent].head
    children = [child for child, other in enumerate(BONES) if other.parent == index]
    translation = [head - start for head, start in zip(bone.head, origin)]
    return {"name": bone.name, "translation": translation, **({"children": children} if children else {})}


def gltf() -> str:
    buffer = Buffer()
    inverse_binds = [(1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, *(-part for part in bone.head), 1) for bone in BONES]
    document = {
        "asset": {"version": "2.0"},
        "scene": 0,
        "scenes": [{"nodes": [0, len(BONES)]}],
        "nodes": [*(joint(index, bone) for index, bone in enumerate(BONES)), {"name": "body", "mesh": 0, "skin": 0}],
        "meshes": [{"primitives": [primitive(buffer)]}],
        "materials": [{"pbrMetallicRoughness": {"baseColorFactor": [0.8, 0.4, 0.2, 1], "metallicFactor": 0}}],
        "skins": [{"joints": list(range(len(BONES))), "inverseBindMatrices": buffer.accessor("f", inverse_binds)}],
        "animations": [walk(buffer)],
        "accessors": buffer.accessors,
        "bufferViews": buffer.views,
    }
    uri = "data:application/octet-stream;base64," + base64.b64encode(buffer.data).decode()
    return json.dumps({**document, "buffers": [{"byteLength": len(buffer.data), "uri": uri}]})
