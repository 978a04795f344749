"""The Python that runs other people's libraries, for the cases that are measured beside one."""

import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def python_with(*packages: str) -> Path:
    """Installs the packages in a virtual environment, which is kept between runs."""
    python = ROOT / "target" / "bench-venv" / "bin" / "python"
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", python.parents[1]], check=True)
    subprocess.run([python, "-m", "pip", "install", "--quiet", *packages], check=True)
    return python
