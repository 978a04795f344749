"""Sends steps of coloured points to inbetween or to Rerun, and prints what one cost this process."""

import json
import subprocess
import sys
import time
from base64 import b64encode
from collections.abc import Callable
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "python"))

WARM_UP, STEPS = 5, 40
program, count, binary, folder = sys.argv[1], int(sys.argv[2]), sys.argv[3], Path(sys.argv[4])
random = np.random.default_rng(1)
# Made ahead, so that only sending them is measured. Every position and every colour changes in each step.
steps = [(random.normal(size=(count, 3)), random.integers(256, size=(count, 3), dtype=np.uint8)) for _ in range(2)]


def cpu_ms(send: Callable[[int, np.ndarray, np.ndarray], None], flush: Callable[[], None]) -> float:
    """Of all threads, since Rerun encodes on its own."""
    start = 0.0
    for step in range(WARM_UP + STEPS):
        if step == WARM_UP:
            flush()
            start = time.process_time()
        send(step, *steps[step % 2])
    flush()
    return (time.process_time() - start) * 1000 / STEPS


def with_inbetween() -> dict[str, float]:
    import inbetween

    def send(_: int, xyz: np.ndarray, rgb: np.ndarray) -> None:
        view.points("points", xyz, color=rgb)
        view.tick()

    with inbetween.Viewer(binary=binary, check=True) as view:
        cost = cpu_ms(send, lambda: None)
    return {"cpu_ms": cost, "tick_ms": tick_ms()}


def tick_ms() -> float:
    """From a file of the same steps, since a tick that waits for Python counts Python's time as its own."""

    def line(xyz: np.ndarray, rgb: np.ndarray) -> str:
        columns = {"position": xyz.astype("<f4"), "tint": np.insert(rgb, 3, 255, axis=1)}
        return json.dumps(
            {"arrays": {"points": {key: b64encode(of.tobytes()).decode() for key, of in columns.items()}}}
        )

    spawn = json.dumps({"spawn": [{"name": "points", "copies": count, "each": {"mesh": "cube"}}]})
    (folder / "steps.jsonl").write_text("\n".join([spawn, *[line(*step) for step in steps] * 10]))
    stats = subprocess.check_output([binary, "--feed", folder / "steps.jsonl", "--check", "--stats", "-"])
    return float(json.loads(stats)["tick_ms"]["median"])


def with_rerun() -> dict[str, float]:
    import rerun

    def send(step: int, xyz: np.ndarray, rgb: np.ndarray) -> None:
        stream.set_time("step", sequence=step)
        stream.log("points", rerun.Points3D(xyz, colors=rgb))

    stream = rerun.RecordingStream("steps")
    stream.save(folder / "steps.rrd")
    return {"cpu_ms": cpu_ms(send, stream.flush)}


print(json.dumps(with_inbetween() if program == "inbetween" else with_rerun()))
