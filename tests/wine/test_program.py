"""Runs the Windows program under Wine, and holds it against the Linux one."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from conftest import BUILT, LINUX, ROOT, WINDOWS, Window, run, xdotool
from PIL import Image

SMALL = ["--size", "160x90"]
# A red square, seen at 30 pixels a metre in a picture 120 pixels high.
SCENE = """
title = "Carré"
script = "jeu é.luau"
environment.background = "#000000"
render = { tonemap = "none" }
materials.red = { color = "#ff0000", texture = "l'art/blanc é.png", unlit = true }
node = [{ name = "square", mesh = "quad", material = "red" }, { camera = { ortho_height = 4 }, position = [0, 0, 5] }]
"""
SCRIPT = """
local words = require("./l'art/mots")
function init(world) print(words.hello, (world:load("partie é") or {}).clicked) end
function tick(world)
  if world.input:pressed("KeyW") then print("pressed W, typed " .. world.input.text) end
  for _, click in world.input.clicks do
    world:save("partie é", { clicked = click.node.name })
    print("saved")
  end
end
"""
FEED = "".join(json.dumps({"set": {"square": {"position": [x, 0, 0]}}}) + "\r\n" for x in (1, -1, 0))
# The frames show the start and the first two lines, at 30 pixels a metre from the middle.
FED_FRAMES = ["jeu é/scène.toml", "--size", "160x120", "--fps", "10", "--record", "images é"]
FED_CENTRES = [80, 110, 50]


@pytest.fixture(autouse=True)
def game(folder):
    Path("jeu é/l'art").mkdir(parents=True)
    Path("jeu é/scène.toml").write_text(SCENE)
    Path("jeu é/jeu é.luau").write_text(SCRIPT)
    Path("jeu é/l'art/mots.luau").write_text('return { hello = "ça va" }')
    Image.new("RGB", (1, 1), "white").save("jeu é/l'art/blanc é.png")


def pixels(path):
    return np.asarray(Image.open(path).convert("RGBA"))


def red_centres(folder):
    frames = (pixels(path) for path in sorted(Path(folder).iterdir()))
    return [np.nonzero(frame[..., 0] > 128)[1].mean() + 0.5 for frame in frames]


def test_it_needs_no_dll_that_windows_lacks():
    headers = run(["x86_64-w64-mingw32-objdump", "-p"], BUILT / "inbetween.exe").stdout
    needed = re.findall(r"DLL Name: (\S+)", headers)
    assert "kernel32.dll" in needed
    assert [name for name in needed if name.startswith("lib")] == []


def differences_from_linux(*arguments):
    """Returns how far each pixel of a screenshot is from Linux's, in its worst channel."""
    run(LINUX, *arguments, *SMALL, "--at", "1.25", "--screenshot", "linux.png")
    run(WINDOWS, *arguments, *SMALL, "--at", "1.25", "--screenshot", "écran 1.png")
    assert pixels("linux.png")[..., :3].std() > 10
    return np.abs(pixels("écran 1.png").astype(int) - pixels("linux.png")).max(axis=2)


@pytest.mark.parametrize("files", [[], ["cube.toml"], ["ferries.csv"]], ids=str)
def test_a_screenshot_equals_linuxs(files):
    assert differences_from_linux(*(ROOT / "assets" / name for name in files)).max() == 0


def test_the_quest_differs_from_linuxs_by_rounding_alone():
    # The systems' maths libraries may round a sine or a power differently in the last bit.
    differences = differences_from_linux(ROOT / "assets/quest/scene.toml")
    assert differences.max() <= 2
    assert np.count_nonzero(differences) < differences.size / 1000


def test_another_adapter_draws_if_the_first_fails_and_that_is_said_once():
    report = run(WINDOWS, "--doctor").stdout
    sections = report.split("\n\n")
    working = re.search(r"that works is (.*), and its pictures are right", sections[-1])[1]
    assert next(section for section in sections if section.startswith(working)).count(" matches: ") == 4

    done = run(WINDOWS, *SMALL, "--record", "frames", "--duration", "0.3", "--fps", "10", "--stats", "-")
    assert json.loads(done.stdout)["adapter"] == working
    # Wine 8's DirectX 12 comes first, and cannot compile the shaders. A later one may.
    assert done.stderr.count(f"so {working} draws") == ("FAILED" in sections[1])


def test_advice_fits_windows(monkeypatch):
    no_ffmpeg = run(WINDOWS, *SMALL, "--record", "a.mp4", "--duration", "0.1", status=1).stderr
    monkeypatch.setenv("WGPU_BACKEND", "metal")
    no_driver = run(WINDOWS, *SMALL, "--screenshot", "a.png", status=1).stderr
    assert "winget" in no_ffmpeg
    assert "Windows Update" in no_driver
    assert "apt " not in no_ffmpeg + no_driver


def test_the_quests_replay_ends_with_linuxs_save():
    quest = [ROOT / "assets/quest/scene.toml", "--input", ROOT / "assets/quest/playthrough.jsonl"]
    flags = [*quest, *SMALL, "--headless", "--quality", "low", "--fps", "0.05", "--saves"]
    run(LINUX, *flags, "linux")
    run(WINDOWS, *flags, "windows")
    save = json.loads(Path("windows/quest.json").read_text())
    assert save["is_won"]
    assert save == json.loads(Path("linux/quest.json").read_text())


def test_a_window_takes_keys_and_a_click_saves_and_reloads():
    with Window(
        WINDOWS, "jeu é\\scène.toml", "--size", "400x300", "--fps", "20", "--input-out", "partie.jsonl"
    ) as window:
        window.until_logged("frame 0")
        window.focus("^Carr")
        window.until_more_frames(5)
        xdotool("key", "w")
        window.until_logged("pressed W, typed w")
        window.click(200, 150)
        window.until_logged("saved")
        Path("jeu é/l'art/mots.luau").write_text('return { hello = "encore" }')
        window.until_logged("encore\tsquare")
        xdotool("key", "F12")
        window.until(Path("inbetween-001.png").exists)
        xdotool("key", "Escape")
        assert window.ended() == 0, window.log()
    assert "ça va" in window.log()
    assert json.loads(Path("jeu é/saves/partie é.json").read_text()) == {"clicked": "square"}
    assert tuple(pixels("inbetween-001.png")[150, 200]) == (255, 0, 0, 255)
    run(LINUX, "jeu é/scène.toml", "--input", "partie.jsonl", "--check")


def test_a_feed_comes_on_standard_input():
    run(WINDOWS, *FED_FRAMES, "--feed", "-", feed=FEED)
    assert red_centres("images é") == FED_CENTRES


def test_a_feed_comes_on_a_named_pipe():
    name = r"\\.\pipe\inbetween"
    with subprocess.Popen(["wine", BUILT / "pipe.exe", name], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as writer:
        try:
            assert writer.stdout.readline().strip() == b"ready"
            writer.stdin.write(FEED.encode())
            writer.stdin.close()
            run(WINDOWS, *FED_FRAMES, "--feed", name)
        finally:
            writer.kill()
    assert red_centres("images é") == FED_CENTRES


def test_recordings_replace_older_ones_and_leave_nothing_else():
    Path("flux.jsonl").write_text(FEED)
    for duration in ("0.5", "0.3"):
        run(WINDOWS, *FED_FRAMES, "--feed", "flux.jsonl", "--duration", duration)
        run(WINDOWS, *FED_FRAMES, "--feed", "flux.jsonl", "--duration", duration, "--record", "film é.gif")
    assert red_centres("images é") == FED_CENTRES
    assert Image.open("film é.gif").n_frames == 3
    assert sorted(path.name for path in Path().iterdir()) == ["film é.gif", "flux.jsonl", "images é", "jeu é"]


def test_a_run_that_is_saved_on_windows_plays_on_linux():
    run(WINDOWS, "jeu é\\scène.toml", "--feed", "-", "--check", "--save", "course.feed", feed=FEED)
    shutil.rmtree("jeu é")
    run(LINUX, "course.feed", *FED_FRAMES[1:])
    assert red_centres("images é") == FED_CENTRES


def test_windows_packs_a_game_for_itself_and_for_linux():
    said = run(WINDOWS, "jeu é\\scène.toml", "--pack", "Le carré").stdout
    assert "4 files" in said
    run(WINDOWS, "jeu é/scène.toml", "--pack", "Linux", "--pack-program", *LINUX)
    Path("Linux/Linux").chmod(0o755)
    shutil.rmtree("jeu é")
    for program in (["wine", "Le carré/Le carré.exe"], ["Linux/Linux"]):
        run(program, *FED_FRAMES[1:], "--feed", "-", feed=FEED)
        assert red_centres("images é") == FED_CENTRES
