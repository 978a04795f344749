import os
import sys
from pathlib import Path

import inbetween
import numpy as np
import pytest
from PIL import Image

ROOT = Path(__file__).resolve().parents[2]
BINARY = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")).absolute() / "debug" / "inbetween"

# From above, 16 by 12 metres at ten pixels a metre, with nothing between a colour and the picture.
DARKROOM = """
environment = { background = "#000000" }
render = { tonemap = "none", antialias = false, bloom = false, ambient_occlusion = false, shadow_cascades = 0 }
materials.flat.unlit = true
node = [{ camera.ortho_height = 12, position = [0, 10, 0], rotation = [-90, 0, 0] }]
"""
FLAT = {"mesh": "cube", "material": "flat"}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("scene.toml").write_text(DARKROOM)


def darkroom(**flags):
    """Records two frames a tick."""
    flags = {"record": "frames", "fps": 20, "size": "160x120"} | flags
    return inbetween.Viewer("scene.toml", binary=BINARY, **flags)


def frames():
    return [np.asarray(Image.open(path).convert("RGB")).astype(int) for path in sorted(Path("frames").iterdir())]


def place(frame, color):
    """The middle of all that has a colour, in metres right and up from the picture's."""
    rows, columns = np.nonzero((np.abs(frame - color) <= 40).all(axis=2))
    return ((columns.mean() + 0.5 - 80) / 10, (60 - rows.mean() - 0.5) / 10) if len(rows) else None


def at(x, y):
    return pytest.approx((x, y), abs=0.06)


def python(code, *arguments):
    """A command that runs code with the package, and with the binary under test for its default."""
    start = f"import sys; sys.path.insert(0, {str(ROOT / 'python')!r}); import inbetween._viewer as v\n"
    return [sys.executable, "-c", f"{start}v.find_program = lambda: {str(BINARY)!r}\n{code}", *arguments]
