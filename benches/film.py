"""Films a table with matplotlib, as inbetween does: a dot and a trail for each object, over every object's route.

Usage: film.py TABLE.csv OUT.mp4 FRAMES TRAIL_SECONDS. The table has the columns time, id, x and y.
"""

import sys

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.animation import FFMpegWriter
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from numpy.typing import NDArray

Rows = NDArray[np.float64]

# An object with no row for this many seconds has left, and its route breaks there.
LONGEST_GAP = 300.0


def unbroken_runs(table: pd.DataFrame) -> list[Rows]:
    """Each run has a row of time, x and y for each of its points."""
    runs: list[Rows] = []
    for _, rows in table.sort_values("time").groupby("id"):
        points = rows[["time", "x", "y"]].to_numpy(dtype=float)
        runs += np.split(points, np.flatnonzero(np.diff(points[:, 0]) > LONGEST_GAP) + 1)
    return runs


def trail(run: Rows, start: float, end: float) -> Rows:
    times = np.concatenate([[start], run[(run[:, 0] > start) & (run[:, 0] < end), 0], [end]])
    return np.column_stack([np.interp(times, run[:, 0], run[:, axis]) for axis in (1, 2)])


def main(table_path: str, out: str, frames: int, trail_seconds: float) -> None:
    table = pd.read_csv(table_path)
    runs = unbroken_runs(table)
    palette = matplotlib.colormaps["tab10"]

    figure = Figure(figsize=(12.8, 7.2), dpi=100, facecolor="#14181e")
    axes = figure.add_axes((0.05, 0.05, 0.9, 0.9), facecolor="#5c6068", aspect="equal")
    axes.add_collection(LineCollection([run[:, 1:] for run in runs], colors="white", alpha=0.03, linewidths=0.72))
    axes.autoscale()
    axes.grid(alpha=0.1)
    trails = LineCollection([], linewidths=1.5)
    axes.add_collection(trails)
    dots = axes.scatter([], [], s=40)
    clock = figure.text(0.02, 0.95, "", color="white", size=16)

    writer = FFMpegWriter(fps=30, codec="libx264", extra_args=["-crf", "18", "-pix_fmt", "yuv420p"])
    with writer.saving(figure, out, dpi=100):
        for now in np.linspace(table["time"].min(), table["time"].max(), frames, endpoint=False):
            present = [index for index, run in enumerate(runs) if run[0, 0] <= now <= run[-1, 0]]
            tails = [trail(runs[index], now - trail_seconds, now) for index in present]
            colors = [palette(index % 10) for index in present]
            trails.set(segments=tails, color=colors)
            dots.set(offsets=np.reshape([tail[-1] for tail in tails], (-1, 2)), color=colors)
            clock.set_text(f"{now:.0f} s")
            writer.grab_frame()


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], int(sys.argv[3]), float(sys.argv[4]))
