"""Plays the packed quest on Linux and under Wine, with its source gone and its folder read-only."""

import getpass
import json
import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import BUILT, LINUX, PREFIX, ROOT, Window, run, xdotool

GAME = "La Quête"
# The middles of the pause menu's buttons, in a window of 640 by 360.
SAVE, LOAD, QUIT = (320, 138), (320, 165), (320, 273)


@pytest.fixture(params=["linux", "windows"])
def quest(request):
    """Yields the packed program's command, and its player's folder."""
    shutil.copytree(ROOT / "assets/quest", "source")
    if request.param == "linux":
        flags, command, data = [], [Path(GAME, GAME).absolute()], Path("data")
    else:
        flags, command = ["--pack-program", BUILT / "inbetween.exe"], ["wine", f"{GAME}/{GAME}.exe"]
        data = PREFIX / "drive_c/users" / getpass.getuser() / "AppData/Roaming"
    run(LINUX, "source/scene.toml", "--size", "640x360", "--pack", GAME, *flags)
    shutil.rmtree("source")
    shutil.rmtree(data / GAME, ignore_errors=True)
    subprocess.run(["chmod", "-R", "a-w", GAME], check=True)
    with pytest.raises(PermissionError):
        Path(GAME, "game/new.txt").touch()
    yield command, data / GAME
    subprocess.run(["chmod", "-R", "u+w", GAME], check=True)


def test_it_plays_to_its_end_and_saves(quest):
    command, player = quest
    replay = ["--input", ROOT / "assets/quest/playthrough.jsonl", "--headless", "--quality", "low", "--fps", "0.05"]
    run(command, *replay)
    assert not player.exists()
    run(command, *replay, "--saves", player / "saves")
    save = player / "saves/quest.json"
    won = json.loads(save.read_text())
    assert won["is_won"]

    # With no flag, the menu loads that save from the player's folder, and saves there again.
    with Window(command) as window:
        window.until_logged("frame 0")
        window.focus("^The Cold Beacon$")
        window.until_more_frames(3)
        xdotool("key", "Escape", "sleep", 2)
        window.click(*LOAD)
        xdotool("sleep", 4, "key", "Escape", "sleep", 2)
        save.unlink()
        window.click(*SAVE)
        window.until(save.exists)
        xdotool("sleep", 2, "key", "Escape", "sleep", 2)
        window.click(*QUIT)
        assert window.ended() == 0, window.log()
    saved = json.loads(save.read_text())
    assert saved["is_won"]
    assert saved["tick"] > won["tick"]
    assert json.loads((player / "preferences.json").read_text())["window"]["size"] == [640, 360]


def test_a_fatal_error_is_shown_and_logged(quest, monkeypatch):
    command, player = quest
    monkeypatch.setenv("WGPU_BACKEND", "metal")
    with Window(command) as window:
        window.focus("has stopped$")
        xdotool("sleep", 1, "key", "Escape")
        assert window.ended() == 1
    assert "no graphics adapter" in (player / "errors.log").read_text()


def test_only_the_packed_program_opens_no_console():
    run(LINUX, ROOT / "assets/cube.toml", "--pack", "Cube", "--pack-program", BUILT / "inbetween.exe")
    headers = [
        run(["x86_64-w64-mingw32-objdump", "-p"], path).stdout for path in ("Cube/Cube.exe", BUILT / "inbetween.exe")
    ]
    assert "(Windows GUI)" in headers[0]
    assert "(Windows CUI)" in headers[1]
