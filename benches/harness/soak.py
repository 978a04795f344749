"""Long runs, in which memory must stop growing."""

import struct
import zlib
from pathlib import Path

from . import scenes
from .bench import Bench
from .report import Report, cell, ratio
from .scenes import Scene

SIZE = "64x36"
HISTORY_MIB = 64
HISTORY_SECONDS = 120
# Together these are more than the program keeps of idle images, so each is read anew when its turn comes again.
TEXTURES = 200
TEXTURE_SIDE = 512

NEW_TEXTURES = f"""
function init(world)
  world:set{{ materials = {{ screen = {{}} }} }}
  world:spawn{{ mesh = "cube", material = "screen" }}
end

function tick(world)
  world:set{{ materials = {{ screen = {{ texture = `texture-{{world.tick % {TEXTURES}}}.png` }} }} }}
end
"""
EMITTERS = """
local emitters = {}

function tick(world)
  for index = 1, 20 do
    emitters[index] = emitters[index] or world:spawn{}
    emitters[index]:set{ particles = { rate = 10 + world.tick % 7, life = 60, size = 0.01 } }
  end
end
"""


def churn(bench: Bench) -> Report:
    minutes = 60 * bench.longer
    frames_a_minute = 6
    speed = ["--speed", str(60 // frames_a_minute)]
    run = bench.inbetween("soak", scenes.churn(20, lifetime=10), SIZE, minutes * frames_a_minute + 1, 1, speed)
    resident = {minute: run.samples[minute * frames_a_minute].resident_mib for minute in range(0, minutes + 1, 10)}
    target = ("resident memory, the soak's end over its tenth minute", "1×", ratio(resident[minutes], resident[10]))
    header = ["world time, minutes", *map(str, resident)]
    return Report("20 spawns and despawns a tick", header, [["resident MiB", *resident.values()]], [target])


def history(bench: Bench) -> Report:
    for number in range(TEXTURES):
        write_grey_png(bench.folder / f"texture-{number}.png", number)
    rows: list[list[object]] = []
    targets = []
    for label, script in {"a new texture each tick": NEW_TEXTURES, "20 emitters set each tick": EMITTERS}.items():
        without, with_history = (peak_mib(bench, script, keeps_history) for keeps_history in (False, True))
        rows.append([label, without, with_history])
        added = f"{cell(with_history - without)} MiB"
        targets.append((f"memory that history adds with {label}", f"about {HISTORY_MIB} MiB at most", added))
    header = ["with", "peak MiB with no history", f"with --history {HISTORY_MIB}"]
    return Report(f"{HISTORY_SECONDS * bench.longer} s of history", header, rows, targets)


def peak_mib(bench: Bench, script: str, keeps_history: bool) -> float:
    """Draws a frame for each tick. A capture keeps history only if a frame goes back, so the last one may."""
    gaps = ["100"] * (10 * HISTORY_SECONDS * bench.longer) + ["-1" if keeps_history else "0"]
    times = bench.folder / "times.txt"
    times.write_text("\n".join(gaps))
    flags = ["--history", str(HISTORY_MIB), "--frame-times", str(times)]
    return bench.inbetween("soak-history", Scene(scenes.toml(), script), SIZE, len(gaps) + 1, flags=flags).peak_mib


def write_grey_png(path: Path, level: int) -> None:
    def chunk(kind: bytes, body: bytes) -> bytes:
        return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))

    header = struct.pack(">IIBBBBB", TEXTURE_SIDE, TEXTURE_SIDE, 8, 0, 0, 0, 0)
    rows = (b"\0" + bytes([level]) * TEXTURE_SIDE) * TEXTURE_SIDE
    chunks = chunk(b"IHDR", header) + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b"")
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + chunks)
