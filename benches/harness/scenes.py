"""The scenes, scripts and feeds that the cases draw."""

import json
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from . import character

FULL_SHADOWS = "shadow_cascades = 4\nshadow_size = 2048\nshadow_distance = 100"
# A software rasteriser would otherwise spend most of a case on shadows that the case is not about.
CHEAP_SHADOWS = "shadow_cascades = 1\nshadow_size = 512\nshadow_distance = 40"
SPIN = "spin = { axis = [0, 1, 0], degrees_per_second = 180 }"
STAGE = """
tick_rate = 10

[environment]
background = "#20242c"

[render]
antialias = false
ambient_occlusion = false
bloom = false
{shadows}

[[node]]
camera = {{ fov = 45 }}
position = {view[0]}
look_at = {view[1]}

[[node]]
light = {{ kind = "directional", intensity = 3 }}
position = [1, 1.5, 4]
look_at = [0, 0, 0]
"""
LUAU_GRID = """
local function cell(index, count)
  local side = math.ceil(math.sqrt(count))
  return vector.create(index % side - (side - 1) / 2, 0, index // side - (side - 1) / 2)
end
"""


@dataclass(frozen=True)
class Scene:
    toml: str
    script: str = ""
    feed: str = ""
    files: dict[str, str] = field(default_factory=dict)

    def arguments(self, folder: Path) -> list[str | Path]:
        """Writes the scene's files, and gives the arguments that make inbetween read them."""
        for name, text in {
            "scene.toml": self.toml,
            "logic.lua": self.script,
            "feed.jsonl": self.feed,
            **self.files,
        }.items():
            (folder / name).write_text(text)
        arguments: list[str | Path] = [folder / "scene.toml"]
        if self.script:
            arguments += ["--script", folder / "logic.lua"]
        if self.feed:
            arguments += ["--feed", folder / "feed.jsonl"]
        return arguments


def grid(count: int, spacing: float = 1, height: float = 0) -> Iterator[tuple[int, list[float]]]:
    """The index and position of each cell of a square grid about the origin."""
    side = math.ceil(math.sqrt(count))
    middle = (side - 1) / 2
    for index in range(count):
        yield index, [(index % side - middle) * spacing, height, (index // side - middle) * spacing]


def color(index: int) -> str:
    """One of sixteen hues, a little darker each time round."""
    hue, darker = index % 16, index // 16 % 64
    parts = (64 + 56 * (hue % 4), 64 + 56 * (hue // 4), 232 - 11 * hue)
    return "#" + "".join(f"{part - darker:02x}" for part in parts)


def node(*keys: str) -> str:
    return "\n".join(["[[node]]", *keys])


def cube(
    index: int, position: list[float], *keys: str, materials: int = 16, scale: float = 0.5, mesh: str = "cube"
) -> str:
    return node(
        f'mesh = "{mesh}"', f'material = "m{index % materials}"', f"position = {position}", f"scale = {scale}", *keys
    )


def walker(position: list[float], speed: float) -> str:
    return node('model = "walker.gltf"', f"position = {position}", f'animation = {{ clip = "walk", speed = {speed} }}')


def toml(
    nodes: Iterable[str] = (),
    materials: int = 16,
    shadows: str = CHEAP_SHADOWS,
    blend: bool = False,
    view: tuple[list[float], list[float]] = ([0, 12, 20], [0, 0, 0]),
) -> str:
    opacity, alpha = ("80", "blend") if blend else ("", "opaque")
    tables = (f'[materials.m{i}]\ncolor = "{color(i)}{opacity}"\nalpha = "{alpha}"' for i in range(materials))
    return "\n".join([STAGE.format(shadows=shadows, view=view), *tables, *nodes, ""])


def cubes(count: int, materials: int = 16, shadows: str = CHEAP_SHADOWS, blend: bool = False) -> Scene:
    nodes = (cube(index, position, SPIN, materials=materials) for index, position in grid(count))
    return Scene(toml(nodes, materials, shadows, blend))


def cubes_from_script(count: int) -> Scene:
    script = f"""
function init(world)
  local spin = {{ axis = {{ 0, 1, 0 }}, degrees_per_second = 180 }}
  for index = 0, {count} - 1 do
    local position = cell(index, {count})
    world:spawn{{ mesh = "cube", material = "m" .. index % 16, position = position, scale = 0.5, spin = spin }}
  end
end
"""
    return Scene(toml(), LUAU_GRID + script)


def three_moving(at_rest: int) -> Scene:
    moving = (cube(index, position, SPIN) for index, position in grid(3, height=2))
    return Scene(toml([*moving, *(cube(index, position) for index, position in grid(at_rest))]))


def trees(count: int, depth: int) -> Scene:
    """Chains in which every link spins and sits off its parent's axis."""
    nodes = []
    for tree, position in grid(count // depth, spacing=math.sqrt(depth)):
        nodes.append(cube(tree, position, f'name = "n{tree}_0"', SPIN))
        for level in range(1, depth):
            names = f'name = "n{tree}_{level}"', f'parent = "n{tree}_{level - 1}"'
            nodes.append(cube(tree + level, [0.5, 0.2, 0], *names, SPIN, scale=1))
    return Scene(toml(nodes))


def characters(count: int) -> Scene:
    """Each walks at a speed of its own, so that no two share a pose."""
    nodes = (walker(position, 1 + index / count) for index, position in grid(count))
    return Scene(toml(nodes), files={"walker.gltf": character.gltf()})


def lights(count: int) -> Scene:
    """Drifting lights of 2 m range over a floor with as many cubes."""
    floor = node('mesh = "plane"', "position = [0, -0.25, 0]", "scale = 40")
    lamps = (
        node(
            f'light = {{ kind = "point", color = "{color(index)}", intensity = 1, range = 2 }}',
            f"position = {position}",
            "velocity = [0.5, 0, 0]",
        )
        for index, position in grid(count, height=0.75)
    )
    return Scene(toml([floor, *lamps, *(cube(index, position, SPIN) for index, position in grid(count))]))


def churn(each_tick: int, lifetime: int) -> Scene:
    """Every tick replaces the oldest cubes with new ones under new names."""
    script = f"""
local ALIVE = {each_tick * lifetime}
local nodes, spawned = {{}}, 0

local function replace(world, count)
  for _ = 1, count do
    local slot = spawned % ALIVE
    if nodes[slot] then
      nodes[slot]:despawn()
    end
    nodes[slot] = world:spawn{{
      name = "n" .. spawned, mesh = "cube", material = "m" .. spawned % 16,
      position = cell(slot, ALIVE), scale = 0.5, velocity = {{ 0, 1, 0 }},
    }}
    spawned += 1
  end
end

function init(world) replace(world, ALIVE) end
function tick(world) replace(world, {each_tick}) end
"""
    return Scene(toml(), LUAU_GRID + script)


def named_cubes(count: int) -> str:
    return toml(cube(index, position, f'name = "n{index}"') for index, position in grid(count))


def wave_by_script(count: int) -> Scene:
    script = f"""
local nodes, homes = {{}}, {{}}

function init(world)
  for index = 0, {count} - 1 do
    table.insert(nodes, world:find("n" .. index))
    table.insert(homes, cell(index, {count}))
  end
end

function tick(world)
  local phase = world.tick / 2
  for index, node in nodes do
    local home = homes[index]
    node.position = vector.create(home.x, math.sin(home.x / 2 + phase), home.z)
  end
end
"""
    return Scene(named_cubes(count), LUAU_GRID + script)


def wave_by_feed(count: int, ticks: int) -> Scene:
    def line(tick: int) -> str:
        moves = {
            f"n{index}": {"position": [x, round(math.sin(x / 2 + tick / 2), 4), z]} for index, (x, _, z) in grid(count)
        }
        return json.dumps({"set": moves}) + "\n"

    return Scene(named_cubes(count), feed="".join(line(tick) for tick in range(1, ticks + 1)))


def changing_materials(count: int, ticks: int) -> Scene:
    """Cubes that each have a material, and a feed that gives all of those a new colour each tick."""
    lines = ({"materials": {f"m{i}": {"color": color(i + tick)} for i in range(count)}} for tick in range(1, ticks + 1))
    nodes = (cube(index, position, materials=count) for index, position in grid(count))
    return Scene(toml(nodes, count), feed="\n".join(map(json.dumps, lines)))
