import json
import re
import subprocess
from functools import cache

import pytest
import tomli
from conftest import BINARY, ROOT
from jsonschema import Draft7Validator

KINDS = ("scene", "feed", "input")
INPUTS = {"playthrough.jsonl", "input.jsonl"}


@cache
def validator(kind):
    schema = json.loads(subprocess.check_output([BINARY, "--schema", kind]))
    Draft7Validator.check_schema(schema)
    return Draft7Validator(schema)


def stored(pattern):
    return [path for folder in ("assets", "examples", "tests") for path in (ROOT / folder).rglob(pattern)]


def tables(kind):
    schema = validator(kind).schema
    return [schema, *schema["definitions"].values()]


def test_every_scene_feed_and_input_file_is_accepted():
    scenes, line_files = stored("*.toml"), stored("*.jsonl")
    assert len(scenes) > 15 and len(line_files) > 3
    for path in scenes:
        validator("scene").validate(tomli.loads(path.read_text()))
    for path in line_files:
        for line in filter(str.strip, path.read_text().splitlines()):
            validator("input" if path.name in INPUTS else "feed").validate(json.loads(line))


def test_what_the_program_writes_is_accepted(tmp_path):
    quest = ROOT / "assets/quest"
    command = [BINARY, quest / "scene.toml", "--input", quest / "playthrough.jsonl", "--saves", tmp_path]
    lines = subprocess.check_output([*command, "--input-out", "-", "--check"]).splitlines()
    assert len(lines) > 20
    for line in lines:
        validator("input").validate(json.loads(line))


@pytest.mark.parametrize(
    ("kind", "value"),
    [
        ("scene", {"tickrate": 10}),
        ("scene", {"node": [{"postion": [0, 0, 0]}]}),
        ("scene", {"node": [{"each": {"light": {"colour": "#ffffff"}}}]}),
        ("scene", {"node": [{"mesh": "cub"}]}),
        ("scene", {"node": [{"position": [0, 0]}]}),
        ("scene", {"node": [{"rotation": [0, 0, 0], "look_at": [0, 0, 1]}]}),
        ("scene", {"materials": {"a": {"roughness": 1.1}}}),
        ("feed", {"sett": {}}),
        ("feed", {"set": {"a": {"tint": "red"}}}),
        ("feed", {"spawn": [{"label": {"txt": "a"}}]}),
        ("input", {"presed": []}),
        ("input", {"down": ["w"]}),
    ],
)
def test_a_mistake_is_rejected(kind, value):
    assert not validator(kind).is_valid(value)


def test_a_key_has_its_description_range_and_default():
    roughness = validator("scene").schema["definitions"]["Material"]["properties"]["roughness"]
    assert (roughness["minimum"], roughness["maximum"], roughness["default"]) == (0, 1, 0.8)
    for kind in KINDS:
        for key in (key for table in tables(kind) for key in table["properties"].values()):
            assert key["description"]
            assert "default" not in key or validator(kind).evolve(schema=key).is_valid(key["default"])


def tables_in(kind, schema):
    """Returns the tables that a key's schema allows, by name, through any lists, maps and alternatives."""
    if "$ref" in schema:
        name = schema["$ref"].rpartition("/")[2]
        return {name: validator(kind).schema["definitions"][name]}
    parts = [
        *schema.get("allOf", []),
        *schema.get("anyOf", []),
        schema.get("items"),
        schema.get("additionalProperties"),
    ]
    return {name: table for part in parts if isinstance(part, dict) for name, table in tables_in(kind, part).items()}


def table_at(path):
    """Returns the name and the schema of the table at a path such as `scene.node.light`."""
    kind, *keys = path.split(".")
    name, table = kind, validator(kind).schema
    for key in keys:
        [(name, table)] = tables_in(kind, table["properties"][key]).items()
    return name, table


def every_table():
    """Returns the schema of every table by name. The top level of a file goes by the file's kind."""
    named = {}
    for kind in KINDS:
        named |= {kind: validator(kind).schema, **validator(kind).schema["definitions"]}
    return named


def section(link):
    """Returns the text under a heading such as `scene.md#Top level`, up to the next heading."""
    page, heading = link.split("#")
    parts = re.split(r"^#{2,} (.*)\n", (ROOT / "docs" / page).read_text(), flags=re.MULTILINE)
    return parts[parts.index(heading) + 1]


def rows(link, header="", prefix=""):
    """Returns the keys that start a row, in the section's tables whose first header cell contains `header`."""
    keys = set()
    for table in re.findall(r"(?:^\|.*\n)+", section(link), flags=re.MULTILINE):
        header_cell, _, *first_cells = (line.split("|")[1] for line in table.splitlines())
        if header in header_cell:
            keys.update(re.findall(rf"`{re.escape(prefix)}(\w+)(?:\(key\))?`", " ".join(first_cells)))
    return keys


def braces(link, key):
    """Returns the keys in the first `{ … }` on the line that starts with `key`, where a small table is spelt out."""
    [inside] = re.findall(rf"^(?:\| )?`{key}[` ][^{{\n]*\{{(.*?)\}}", section(link), flags=re.MULTILINE)
    return {re.search(r"\w+", entry)[0] for entry in re.sub(r"\[.*?\]", "", inside).split(",")}


# Where the manual documents each table's keys.
MANUAL = {
    "scene": (rows, "scene.md#Top level"),
    "scene.environment": (rows, "scene.md#`[environment]`"),
    "scene.environment.fog": (rows, "scene.md#`[environment]`", "", "fog."),
    "scene.render": (rows, "scene.md#`[render]`"),
    "scene.materials": (rows, "scene.md#`[materials.NAME]`"),
    "scene.materials.flipbook": (rows, "scene.md#`[materials.NAME]`", "", "flipbook."),
    "scene.node": (rows, "scene.md#`[[node]]`"),
    "scene.node.animation": (rows, "models.md#Animation", "`animation`"),
    "scene.node.camera": (rows, "scene.md#`camera`"),
    "scene.node.decal": (rows, "effects.md#Decals", "`decal`"),
    "scene.node.flash": (braces, "effects.md#Tint, glow and flash", "flash"),
    "scene.node.geometry": (rows, "effects.md#Geometry", "`geometry`"),
    "scene.node.hover": (braces, "input.md#What the pointer is on", "hover"),
    "scene.node.label": (rows, "effects.md#Labels and the HUD", "key of a box"),
    "scene.node.label.text": (braces, "effects.md#Labels and the HUD", "text"),
    "scene.node.legend": (braces, "scene.md#`[[node]]`", "legend"),
    "scene.node.light": (rows, "scene.md#`light`"),
    "scene.node.line": (rows, "effects.md#Lines and trails", "`line`"),
    "scene.node.outline": (braces, "effects.md#Outline", "outline"),
    "scene.node.particles": (rows, "effects.md#Particles", "`particles`"),
    "scene.node.sound": (rows, "sound.md#Keys"),
    "scene.node.spin": (braces, "scene.md#`[[node]]`", "spin"),
    "scene.node.terrain": (rows, "scene.md#`terrain`"),
    "scene.node.tracks": (rows, "tables.md#Keys"),
    "scene.node.trail": (rows, "effects.md#Lines and trails", "`trail`"),
    "scene.node.water": (rows, "scene.md#`water`"),
    "scene.shot": (rows, "film.md#A shot's keys"),
    "feed": (rows, "feed.md#A line's keys"),
    "feed.arrays": (rows, "feed.md#Arrays"),
    "feed.turn": (braces, "feed.md#A line's keys", "turn"),
    "input": (rows, "input.md#A game in another program"),
    "input.between": (braces, "input.md#A game in another program", "between"),
    "input.clicks": (braces, "input.md#What a tick reads", "clicks"),
    "input.drags": (braces, "input.md#What a tick reads", "drags"),
    "input.pointer": (braces, "input.md#What a tick reads", "pointer"),
    "input.view": (rows, "input.md#A game in another program", "", "view."),
    "input.view.mouse": (braces, "input.md#A game in another program", "view.mouse"),
}


def test_every_table_has_a_place_in_the_manual():
    assert {table_at(path)[0] for path in MANUAL} == set(every_table())


@pytest.mark.parametrize("path", MANUAL)
def test_the_manual_has_exactly_a_tables_keys_in_its_place(path):
    documented, *place = MANUAL[path]
    assert documented(*place) == set(table_at(path)[1]["properties"])


def is_map(schema):
    """Returns whether a key holds a map from names to tables."""
    parts = [*schema.get("allOf", []), *schema.get("anyOf", [])]
    return isinstance(schema.get("additionalProperties"), dict) or any(map(is_map, parts))


def used_keys(kind, name, table, value):
    """Yields the table's name and the key, for each key in a value and in the tables inside it."""
    for key, inner in value.items():
        yield name, key
        schema = table["properties"][key]
        items = inner if isinstance(inner, list) else [inner]
        if is_map(schema) and inner:
            items = inner.values()
        for inner_name, inner_table in tables_in(kind, schema).items():
            for item in items:
                if isinstance(item, dict):
                    yield from used_keys(kind, inner_name, inner_table, item)


def test_the_stored_files_use_every_key_in_its_own_table():
    documents = [("scene", tomli.loads(path.read_text())) for path in (ROOT / "tests/compat").rglob("*.toml")]
    for path in (ROOT / "tests/compat").rglob("*.jsonl"):
        kind = "input" if path.name in INPUTS else "feed"
        documents += [(kind, json.loads(line)) for line in path.read_text().splitlines() if line.strip()]
    used = {pair for kind, value in documents for pair in used_keys(kind, kind, validator(kind).schema, value)}
    assert {(name, key) for name, table in every_table().items() for key in table["properties"]} - used == set()
