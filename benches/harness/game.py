"""What `respond` adds to a frame and how soon it shows, and what mixing sound costs."""

import json
import os
import re
import statistics
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from . import probe
from .bench import FPS, Bench
from .effects import FRAMES, SIZE, SLOW, crowd
from .report import Report, cell
from .scenes import Scene

NODES = 100_000
VOICES = 64
SOUNDS = Path(__file__).resolve().parents[2] / "assets/quest/sounds"
MENU = """
local menu
function respond(world)
  if menu then menu:despawn() end
  menu = world:spawn{ hud = { flow = "column", padding = 8, background = "#000000c0" } }
  for line = 1, 9 do
    world:spawn{ parent = menu, hud = { text = `line {line} at {world.time}` } }
  end
end
"""
# M shows or hides a box that fills the picture.
TOGGLE = """
local menu
function respond(world)
  if world.input:pressed("KeyM") then
    if menu then menu:despawn() end
    menu = not menu and world:spawn{ hud = { size = { 9999, 720 }, background = "#ff0000" } }
  end
end
function tick() end
"""


@contextmanager
def window(bench: Bench, scene: Scene, flags: list[str]) -> Iterator[tuple[int, dict[str, str], Path]]:
    """Runs a scene on a virtual screen with a null sound device. Gives its process id, its environment and its log."""
    log = bench.folder / "window.log"
    devices = bench.folder / "alsa.conf"
    devices.write_text("pcm.!default { type null }")
    server = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "320x180x24", "-fbdir", str(bench.folder)]
    with subprocess.Popen(server, stdout=subprocess.PIPE, text=True) as screen, log.open("w") as log_file:
        assert screen.stdout
        display = f":{screen.stdout.readline().strip()}"
        env = {**probe.ENVIRONMENT, "DISPLAY": display, "ALSA_CONFIG_PATH": str(devices)}
        program = subprocess.Popen([bench.binary, *scene.arguments(bench.folder), *flags], env=env, stderr=log_file)
        try:
            while last_frame(log) < 20:
                if program.poll() is not None:
                    raise probe.Failed(log.read_text())
                time.sleep(0.1)
            yield program.pid, env, log
        finally:
            program.kill()
            program.wait()
            screen.terminate()


def last_frame(log: Path) -> int:
    return int([-1, *re.findall(r"frame (\d+)\n", log.read_text()[-400:])][-1])


def is_menu_on_screen(bench: Bench) -> bool:
    """Reads the last pixel of the virtual screen, whose bytes are blue, green, red and one unused."""
    with (bench.folder / "Xvfb_screen0").open("rb") as screen:
        screen.seek(-4, os.SEEK_END)
        return screen.read(3) == b"\0\0\xff"


def frames_to_menu(bench: Bench) -> list[int]:
    """Counts the frames that end from just before each key is sent until the screen has changed."""
    scene = replace(crowd(100), script=crowd(100).script + TOGGLE)
    counts = []
    with window(bench, scene, ["--size", SIZE, "--tick-rate", "1", "--fps", "20"]) as (_, env, log):
        subprocess.run(["xdotool", "search", "--name", "inbetween", "windowfocus", "--sync"], env=env, check=True)
        for press in range(20):
            time.sleep(0.137)
            before = last_frame(log)
            subprocess.run(["xdotool", "key", "--delay", "0", "m"], env=env, check=True)
            while is_menu_on_screen(bench) == bool(press % 2):
                if last_frame(log) > before + 200:
                    raise probe.Failed("the menu never showed")
                time.sleep(0.001)
            # The frame is logged just after it is shown.
            time.sleep(0.01)
            counts.append(last_frame(log) - before)
    return counts


def respond(bench: Bench) -> Report:
    plain = crowd(NODES)
    calls = [{"time": 3.1 + frame / FPS, "text": "a"} for frame in range(FRAMES)]
    lines = bench.folder / "input.jsonl"
    lines.write_text(json.dumps({"tick": 5, "between": calls}))
    without = bench.inbetween("no-answers", plain, SIZE, FRAMES, flags=SLOW).own_cpu_ms
    answering = replace(plain, script=plain.script + MENU)
    with_answers = bench.inbetween("answers", answering, SIZE, FRAMES, flags=[*SLOW, "--input", str(lines)]).own_cpu_ms
    counts = frames_to_menu(bench)
    rows = [
        ["own CPU a frame with no answers, ms", without],
        ["with an answer in each frame, ms", with_answers],
        ["frames from a key to its menu, median", float(statistics.median(counts))],
        ["the most of 20 presses", max(counts)],
    ]
    targets = [
        ("what an answer adds to a frame", "under 1 ms", f"{cell(with_answers - without)} ms"),
        ("frames from a key to its menu", "3 at most", str(max(counts))),
    ]
    return Report(f"Answers among {NODES:,} moving nodes", ["figure", "measured"], rows, targets)


def share_of_a_core(bench: Bench, keys: str) -> float:
    """Returns the percentage of a core that the threads of the sound device take."""
    with window(bench, crowd(VOICES, keys), ["--size", "160x90", "--fps", "60"]) as (pid, _, _):

        def sound_ms() -> float:
            threads = probe.sample(pid, 0).threads.values()
            return sum(thread.cpu_ms for thread in threads if re.search("speaker|cpal", thread.name))

        before = sound_ms()
        start = time.perf_counter()
        time.sleep(10 * bench.longer)
        return (sound_ms() - before) / (time.perf_counter() - start) / 10


def voices(bench: Bench) -> Report:
    looping = (
        f'sound = {{ file = "{SOUNDS}/fire.ogg", loop = true, range = 500, speed = 1 + index / 64, volume = 0.1 }}'
    )
    mixing = share_of_a_core(bench, looping)
    silent = share_of_a_core(bench, "")
    rows = [[f"{VOICES} voices, each with its own place and speed", mixing], ["a scene with no sound", silent]]
    targets = [(f"{VOICES} voices", "under 5% of a core", f"{cell(mixing)}%")]
    return Report("Mixing", ["case", "% of a core"], rows, targets)
