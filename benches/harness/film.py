"""How long a film of a log takes from start to finish, beside matplotlib."""

from . import probe
from .bench import Bench
from .flights import DAY_SECONDS, write_flights
from .packages import ROOT, python_with
from .report import Report, ratio

FRAMES = 120
FPS = 30
TRAIL_SECONDS = 220


def film(bench: Bench) -> Report:
    python = python_with("matplotlib", "pandas")
    log = write_flights(bench.folder / "flights.csv")
    video = bench.folder / "film.mp4"
    seconds = FRAMES / FPS
    timing = ["--fps", str(FPS), "--duration", str(seconds), "--speed", str(DAY_SECONDS / seconds)]
    flags = ["--track", f"trail={TRAIL_SECONDS}", "--size", "1280x720", *timing]
    ours = probe.run_ms([bench.binary, log, *flags, "--record", video])
    theirs = probe.run_ms([python, ROOT / "benches/film.py", log, video, str(FRAMES), str(TRAIL_SECONDS)])
    rows: list[list[object]] = [["inbetween", ours / 1000], ["matplotlib", theirs / 1000]]
    target = ("a film of a log, matplotlib's time over ours", "2× or more", ratio(theirs, ours))
    return Report(f"{FRAMES} frames of a day of flights, to an MP4 at 1280x720", ["program", "s"], rows, [target])
