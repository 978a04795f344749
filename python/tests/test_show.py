"""Tables from Python, saved runs, and the look of points that have no scene."""

import subprocess
from pathlib import Path

import inbetween
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from conftest import BINARY, FLAT, at, darkroom, frames, place
from PIL import Image

SMALL = {"binary": BINARY, "size": "160x90", "quality": "low"}
CSV = (
    "time,id,x,y,kind\n"
    "2020-01-01T10:00:00+01:00,007,0,0,a\n2020-01-01T10:00:02+01:00,007,4,0,a\n"
    "2020-01-01T10:00:00+01:00,7,0,3,b\n2020-01-01T10:00:02+01:00,7,1,3,b\n"
)


def picture(data, **keys):
    inbetween.show(data, screenshot="out.png", at=1, **(SMALL | keys))
    return np.asarray(Image.open("out.png"))


@pytest.fixture
def frame():
    Path("log.csv").write_text(CSV)
    return pd.read_csv("log.csv", dtype={"id": str, "kind": "category"}, parse_dates=["time"])


def test_every_kind_of_frame_draws_as_its_file_does(frame):
    expected = picture("log.csv", label_by="id")
    for data in (frame, frame.set_index("time"), pa.table(frame), pl.from_pandas(frame)):
        assert np.array_equal(picture(data, label_by="id"), expected)
    assert {path.name for path in Path().iterdir()} == {"log.csv", "out.png", "scene.toml"}


def test_keys_and_flags_are_told_apart(frame, capsys):
    inbetween.show("log.csv", binary=BINARY, size=2, where=["kind=a", "x<9"], title="A", print_scene=True)
    scene = capsys.readouterr().out
    assert "size = 2" in scene and 'where = ["kind=a", "x<9"]' in scene and 'text = "A"' in scene
    assert picture(frame, size="32x18").shape[:2] == (18, 32)


def test_a_fault_in_a_frame_raises(frame):
    with pytest.raises(inbetween.Error, match="knid"):
        picture(frame, color_by="knid")
    with pytest.raises(TypeError, match="cannot be read as a table"):
        picture(3)


def test_a_viewer_on_a_table_records_to_its_end(frame):
    with inbetween.Viewer("log.csv", record="frames", fps=2, **SMALL) as view:
        view.set("note", hud={"text": "hello"})
        view.tick()
    assert len(frames()) == 4


def test_a_saved_run_has_the_live_runs_pictures():
    with inbetween.Viewer(record="frames", save="run.feed", tick_rate=5, fps=10, **SMALL) as view:
        for step in range(4):
            view.points("dots", np.array([[0, 0], [1, 2]]) * 3**step, color=np.array([0, step]))
            view.tick()
    live = frames()
    subprocess.run([BINARY, "run.feed", "--record", "frames", "--fps", "10"], check=True)
    assert len(live) == 6 and np.array_equal(frames(), live)


def test_a_marker_faces_the_way_that_it_moves():
    with darkroom() as view:
        for step in range(3):
            view.points("a", [[step, 0]], face=True, color="#ff0000", size=[[1, 1, 4]], **FLAT)
            view.tick()
    last = frames()[-1]
    rows, columns = np.nonzero(last[..., 0] > 128)
    assert place(last, (255, 0, 0)) == at(1.5, 0)
    assert sorted([np.ptp(rows) + 1, np.ptp(columns) + 1]) == [10, 10]


def test_points_alone_get_a_ground_and_a_bar_unless_told_otherwise():
    def corners(**keys):
        with inbetween.Viewer(screenshot="out.png", **(SMALL | {"size": "320x180"})) as view:
            view.points("dots", [[0, 0], [9, 9], [0, 9], [9, 0], [5, 5]], color=np.arange(5), **keys)
            view.tick()
        pixels = np.asarray(Image.open("out.png").convert("RGB")).astype(int)
        has_bar = place(pixels[:60, 290:], (253, 231, 37)) is not None
        return tuple(np.median(pixels[140:170, 100:220], axis=(0, 1))), has_bar

    assert corners() == ((0x5E, 0x62, 0x68), True)
    plain, has_bar = corners(ground=False, legend=False)
    assert plain != (0x5E, 0x62, 0x68) and not has_bar


def test_shots_are_a_list_in_the_callers_axes():
    shots = [
        {"seconds": 0.2, "target": (1, 2, 0), "distance": 14.4853, "heading": 0, "pitch": 90},
        {"seconds": 0.2, "from_": 0.1, "speed": 0, "target": "a/0", "ease": 0},
    ]
    with darkroom(shots=shots, fps=10) as view:
        for step in range(20):
            view.points("a", [[step, 0]], color="#ff0000", size=0.2, **FLAT)
            view.tick()
    assert [place(frame, (255, 0, 0)) for frame in frames()] == [at(-1, -2), at(0, -2), at(0, 0), at(0, 0)]


def test_a_target_that_never_comes_down_the_pipe_fails_the_film():
    with pytest.raises(inbetween.Error, match="nobody"), darkroom(shots=[{"seconds": 0.2, "target": "nobody"}]) as view:
        for _ in range(50):
            view.tick()
