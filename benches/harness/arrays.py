"""What a step of points costs from Python, beside Rerun."""

import json
import subprocess
import sys

from .bench import Bench
from .packages import ROOT, python_with
from .probe import Failed
from .report import Report, cell, ratio

COUNTS = (20_000, 100_000, 1_000_000)
RERUN = "rerun-sdk==0.47.*"


def arrays(bench: Bench) -> Report:
    python = python_with("numpy", "pybase64", RERUN)

    def measure(program: str, count: int) -> dict[str, float]:
        print(f"running {program} with {count:,} points", file=sys.stderr)
        command = [python, "-B", ROOT / "benches" / "steps.py", program, str(count), bench.binary, bench.folder]
        done = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
        if done.returncode != 0:
            raise Failed(f"{program} exited {done.returncode}")
        return json.loads(done.stdout)

    ours, theirs = ({count: measure(program, count) for count in COUNTS} for program in ("inbetween", "rerun"))
    rows: list[list[object]] = [
        [count, ours[count]["cpu_ms"], theirs[count]["cpu_ms"], ours[count]["tick_ms"]] for count in COUNTS
    ]
    targets = [
        (
            f"Python's CPU at {count:,} points, ours over Rerun's",
            "1× or less",
            ratio(ours[count]["cpu_ms"], theirs[count]["cpu_ms"]),
        )
        for count in COUNTS[:2]
    ]
    targets.append(("the viewer's tick at 100,000 points", "under 10 ms", f"{cell(ours[100_000]['tick_ms'])} ms"))
    for figure, key in [("Python's CPU", "cpu_ms"), ("the tick", "tick_ms")]:
        growth = ratio(ours[1_000_000][key], ours[100_000][key])
        targets.append((f"{figure}, 1,000,000 points over 100,000", "12× or less", growth))
    header = ["points", "Python's CPU a step, ms", "with Rerun", "the viewer's tick, ms"]
    return Report("Points with positions and colours from NumPy", header, rows, targets)
