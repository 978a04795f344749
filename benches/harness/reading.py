"""How long a table takes to open, as CSV and as Parquet, beside pandas."""

import statistics
import subprocess
from pathlib import Path

from .bench import Bench
from .logs import write_table
from .packages import python_with
from .report import Report, cell, ratio

RUNS = 3
# Each size is a number of objects and a number of rows for each.
LARGE = (10_000, 1_000)
FEWER_ROWS = (10_000, 100)
FEWER_OBJECTS = (1_000, 1_000)
TO_PARQUET = "import sys, pandas; pandas.read_csv(sys.argv[1]).to_parquet(sys.argv[2])"
# The time leaves out starting Python and importing pandas.
TIMED_READ = """
import sys, time, pandas, pyarrow.parquet
read = pandas.read_csv if sys.argv[1].endswith("csv") else pandas.read_parquet
start = time.perf_counter()
read(sys.argv[1])
print((time.perf_counter() - start) * 1000)
"""


def reading(bench: Bench) -> Report:
    python = python_with("pandas", "pyarrow")

    def pandas_ms(path: Path) -> float:
        return float(subprocess.check_output([python, "-c", TIMED_READ, path]))

    ours: dict[tuple[str, tuple[int, int]], float] = {}
    rows: list[list[object]] = []
    for size in (FEWER_ROWS, FEWER_OBJECTS, LARGE):
        objects, seconds = size
        csv = write_table(bench.folder / "log.csv", seconds, objects)
        parquet = csv.with_suffix(".parquet")
        subprocess.run([python, "-c", TO_PARQUET, csv, parquet], check=True)
        for kind, path in (("CSV", csv), ("Parquet", parquet)):
            ours[kind, size] = statistics.median(bench.check_ms([path]) for _ in range(RUNS))
            theirs = statistics.median(pandas_ms(path) for _ in range(RUNS))
            rows.append([kind, objects, objects * seconds, ours[kind, size], theirs])

    targets = [
        ("opening 10 million rows of CSV", "under 15 s", f"{cell(ours['CSV', LARGE] / 1000)} s"),
        ("the same as Parquet, over that", "under 0.5×", ratio(ours["Parquet", LARGE], ours["CSV", LARGE])),
    ]
    for kind in ("CSV", "Parquet"):
        for what, smaller in (("rows", FEWER_ROWS), ("objects", FEWER_OBJECTS)):
            growth = ratio(ours[kind, LARGE], ours[kind, smaller])
            targets.append((f"ten times the {what}, as {kind}", "12× or less", growth))
    return Report("Opening a table", ["format", "objects", "rows", "inbetween, ms", "pandas, ms"], rows, targets)
