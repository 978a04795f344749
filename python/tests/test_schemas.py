import json
import re
import subprocess
from functools import cache

import pytest
import tomli
from conftest import BINARY, ROOT
from jsonschema import Draft7Validator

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
    for kind in ("scene", "feed", "input"):
        for key in (key for table in tables(kind) for key in table["properties"].values()):
            assert key["description"]
            assert "default" not in key or validator(kind).evolve(schema=key).is_valid(key["default"])


@pytest.mark.parametrize("folder", ["docs", "tests/compat"])
def test_the_manual_and_the_stored_files_have_every_key(folder):
    paths = (path for path in (ROOT / folder).rglob("*") if path.suffix in (".md", ".toml", ".jsonl"))
    words = {word for path in paths for word in re.findall(r"\w+", path.read_text())}
    keys = {key for kind in ("scene", "feed", "input") for table in tables(kind) for key in table["properties"]}
    # The manual leaves the inside of `view.mouse` to the program.
    assert keys - words <= ({"yaw", "pitch", "zoom", "pan"} if folder == "docs" else set())
