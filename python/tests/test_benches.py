"""The benchmark that people run on their own cards. Its times are not tested."""

import subprocess
import sys

from conftest import BINARY, ROOT


def test_the_gpu_benchmark_reports_the_doctor_and_each_stage_under_both_tunings():
    # -S leaves out every package that is not in the standard library.
    command = [sys.executable, "-S", ROOT / "benches/gpu", "log", "--binary", BINARY]
    report = subprocess.run([*command, "--frames", "3"], capture_output=True, text=True, check=True).stdout
    doctor, frames, stages = report.split("### ")[1:]
    assert doctor.startswith("--doctor") and "shore" in doctor
    for tuning in ("gpu", "software"):
        assert f"| log | {tuning} | 3 |" in frames
        [row] = (line.split(" | ") for line in stages.splitlines() if line.startswith(f"| log | {tuning} |"))
        resolve, _, bounce, water = row[2:6]
        assert float(resolve) > 0 and bounce == water == ""
