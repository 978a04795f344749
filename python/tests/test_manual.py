"""Runs the manual's commands and scenes. The Rust tests play the tutorial, the effects and the Rust listings."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import BINARY, ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("assets/templates/*/README.md"))]
# They build or install the program, or are these tests. `cargo test` runs the examples.
ELSEWHERE = re.compile(r"^(\./run|tests/|benches/|cargo |pip |python3 examples/galaxy)")
STAND_INS = {
    "scene.toml": "assets/cube.toml",
    "knight.glb": "assets/quest/art/knight.glb",
    "model.glb": "assets/quest/art/coin.glb",
    "shield.glb": "assets/quest/art/coin.glb",
    "music.ogg": "assets/quest/sounds/music.ogg",
    "step.wav": "assets/quest/sounds/steps.wav",
    "frame.png": "assets/quest/art/frame.png",
    "ferries.csv": "assets/ferries.csv",
    "shots.toml": "assets/ferries-shots.toml",
} | {f"{name}.png": f"assets/harbour/{name}.png" for name in ("sand", "grass", "rock", "rock_normal")}
# Later flags win, so each command is read whole and then drawn small and short, with no window.
PROGRAM = f"""#!/bin/sh
small="--size 32x18 --quality low --fps 10 --duration 0.2"
case "$*" in
    *--check*|*--pack*|*--schema*|*--new*|*--completions*) exec {BINARY} "$@";;
    *--record*|*--screenshot*) exec {BINARY} "$@" $small;;
    *) exec {BINARY} "$@" $small --headless;;
esac
"""


def listings(page, *languages):
    return [
        code
        for language, code in re.findall(r"```(\S+)\n(.*?)```", page.read_text(), re.DOTALL)
        if language in languages
    ]


def commands(page):
    lines = (line for code in listings(page, "sh") for line in code.splitlines())
    return [line for line in lines if not ELSEWHERE.match(line)] + listings(page, "bash")


@pytest.fixture
def shell(monkeypatch):
    for name in ("assets", "examples", "assets/harbour"):
        Path(Path(name).name).symlink_to(ROOT / name)
    for name, source in STAND_INS.items():
        shutil.copy(ROOT / source, name)
    Path("run.jsonl").write_text("{}\n{}\n")
    Path("bin").mkdir()
    Path("bin/inbetween").write_text(PROGRAM)
    Path("bin/inbetween").chmod(0o755)
    monkeypatch.setenv("PATH", f"{Path('bin').absolute()}:{os.environ['PATH']}")
    monkeypatch.setenv("SLURM_ARRAY_TASK_ID", "0")
    return lambda code: subprocess.run(
        ["bash", "-eo", "pipefail", "-c", code],
        check=False,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=300,
    )


@pytest.mark.parametrize("page", list(filter(commands, PAGES)), ids=lambda page: f"{page.parent.name}/{page.name}")
def test_a_pages_commands_run_in_order(page, shell):
    if page.parent.parent.name == "templates":
        Path("scene.toml").unlink()
        assert shell(f"inbetween --new {page.parent.name} .").returncode == 0
    for command in commands(page):
        done = shell(command)
        # These ask for a name that is not there, to be told those that are.
        assert done.returncode == ("?'" in command), f"{command}\n{done.stderr}"


@pytest.mark.parametrize("name", ["scene", "input", "tables", "models", "editors", "sound", "interface", "packing"])
def test_a_pages_scenes_load(name, shell):
    page = ROOT / f"docs/{name}.md"
    Path("scene.toml").write_text("".join(listings(page, "toml")))
    Path("script.luau").write_text("".join(listings(page, "lua")))
    assert Path("scene.toml").read_text()
    done = shell("inbetween scene.toml --script script.luau --feed run.jsonl --check")
    assert done.returncode == 0, done.stderr


def test_the_films_page_lists_the_shots_that_its_commands_are_run_with():
    assert listings(ROOT / "docs/film.md", "toml") == [(ROOT / STAND_INS["shots.toml"]).read_text()]


def test_every_link_leads_somewhere():
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), f"{page.name}: {path}"
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE) if anchor else [""]
            assert anchor in [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings], page.name
