"""What rays, searches and a moving pointer cost among 100,000 moving nodes."""

import json
import os
import subprocess

from .bench import Bench
from .effects import SIZE, crowd
from .report import Report, cell

NODES = 100_000
CALLS = {
    "rays": "world:raycast(point + vector.create(3, 10, 3), vector.create(-3, -10, -3))",
    "near": "world:near(point, 0.15)",
}


def tick_ms(bench: Bench, name: str, call: str) -> float:
    scene = crowd(NODES, each_tick=f"if index > 1000 then break end local point = node.position {call}")
    return bench.inbetween(name, scene, SIZE, 6, fps=1).stat("tick_ms")


def host_ms(bench: Bench, is_pointed_at: bool) -> dict[str, float]:
    """In a window on a virtual screen, slowed so that a tick has about as many frames as it would on a GPU."""
    stats = bench.folder / "stats.json"
    flags = ["--size", SIZE, "--speed", "0.02", "--duration", str(40 * bench.longer), "--stats", str(stats)]
    with subprocess.Popen(["Xvfb", "-displayfd", "1", "-nolisten", "tcp"], stdout=subprocess.PIPE, text=True) as screen:
        assert screen.stdout
        env = {**os.environ, "DISPLAY": f":{screen.stdout.readline().strip()}"}
        with subprocess.Popen([bench.binary, *crowd(NODES).arguments(bench.folder), *flags], env=env) as window:
            step = 0
            while window.poll() is None:
                step += 1
                x = 60 + step * 7 % 200 + (0 if is_pointed_at else 400)
                subprocess.run(
                    ["xdotool", "mousemove", str(x), str(50 + step % 80), "sleep", "0.1"], env=env, check=True
                )
        screen.terminate()
    timing: dict[str, float] = json.loads(stats.read_text())["host_ms"]
    return timing


def queries(bench: Bench) -> Report:
    plain = tick_ms(bench, "no-queries", "")
    rows: list[list[object]] = []
    targets = []
    for name, call in CALLS.items():
        cost = tick_ms(bench, name, call)
        rows.append([f"a tick with 1,000 of `{call.partition('(')[0]}`", plain, cost])
        targets.append((f"what 1,000 calls of {name} add to a tick", "15 ms or less", f"{cell(cost - plain)} ms"))
    outside, inside = host_ms(bench, is_pointed_at=False), host_ms(bench, is_pointed_at=True)
    rows += [[f"a frame with a moving pointer, {key}", outside[key], inside[key]] for key in ("median", "mean", "max")]
    targets.append(("what a pointer adds to a frame", "under 1 ms", f"{cell(inside['median'] - outside['median'])} ms"))
    return Report(f"Queries among {NODES:,} moving nodes", ["case", "without, ms", "with, ms"], rows, targets)
