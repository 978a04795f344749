"""What arrays become, from pixels."""

from pathlib import Path

import numpy as np
import pytest
from conftest import DARKROOM, FLAT, at, darkroom, frames, place
from inbetween._axes import Axes
from inbetween._colors import Coloring
from inbetween._points import Points
from inbetween._slots import EMPTY

RED, GREEN, BLUE = (255, 0, 0), (0, 255, 0), (0, 0, 255)


def test_points_blend_between_ticks_from_tick_0():
    with darkroom() as view:
        for step in range(3):
            view.points("p", [[2 * step, 1, 0], [-3, -step, 0]], color=[RED, GREEN], size=1, **FLAT)
            assert view.tick()["tick"] == step
    assert [place(frame, RED) for frame in frames()] == [at(x, 1) for x in (0, 1, 2, 3)]
    assert place(frames()[3], GREEN) == at(-3, -1.5)


def test_an_id_keeps_its_path_and_a_newcomer_comes_from_nowhere():
    colors = {"a": RED, "b": GREEN, "c": BLUE}
    steps = [
        {"a": (-6, 0), "b": (0, 0)},
        {"b": (0, 2), "a": (-6, 4)},
        {"b": (0, 4)},
        {"c": (6, -4), "b": (2, 4)},
        {"c": (6, -2), "b": (2, 4)},
    ]
    with darkroom() as view:
        for step in steps:
            color = [colors[name] for name in step]
            view.points("p", list(step.values()), ids=list(step), color=color, size=1, **FLAT)
            view.tick()
    shown = frames()
    assert [place(frame, RED) for frame in shown] == [at(-6, 0), at(-6, 2), at(-6, 4), at(-6, 4)] + [None] * 4
    assert [place(frame, GREEN) for frame in shown[:6]] == [*(at(0, y) for y in range(5)), at(1, 4)]
    assert [place(frame, BLUE) for frame in shown] == [None] * 6 + [at(6, -4), at(6, -3)]


def test_a_newcomer_inherits_no_trail():
    with darkroom() as view:
        for ids, x in [([1, 2], -7), ([1, 2], -3), ([2], None), ([3, 2], 5), ([3, 2], 6)]:
            rows = [[x, 3], [0, -5]] if x else [[0, -5]]
            view.points("p", rows, ids=ids, size=0.2, trail={"seconds": 5, "width": 12, "fade": False}, **FLAT)
            view.tick()
    assert frames()[2][:60, 15:45].max() > 200
    assert frames()[-1][:60, :125].max() == 0


def test_no_copy_passes_from_one_id_to_another_within_a_tick():
    random, slots, before = np.random.default_rng(1), EMPTY, {}
    for _ in range(300):
        ids = random.permutation(40)[: random.integers(30)]
        slots = slots.then(len(ids), ids)
        now = dict(zip(*(column.tolist() for column in slots.rows()), strict=True))
        assert len(set(now.values())) == len(ids) and max(now.values(), default=-1) < slots.count <= 60
        assert all(
            copy == before[name] if name in before else copy not in before.values() for name, copy in now.items()
        )
        before = now


def test_any_number_type_and_memory_order_gives_one_picture():
    rows = np.array([[1, 2, 0], [5, 3, 0]])
    wide = np.zeros((4, 6))
    wide[::2, ::2] = rows
    forms = [rows.tolist(), rows[:, :2], np.asfortranarray(rows), wide[::2, ::2]]
    forms += [rows.astype(kind) for kind in ("u1", "i2", "u8", "f2", ">f8", object)]
    colors = [np.array([RED, GREEN], "u1"), [[1.0, 0, 0, 1], [0, 1, 0, 1]], ["#ff0000", "#00ff00ff"], [RED, GREEN]]
    with darkroom(fps=10) as view:
        for index, form in enumerate([*forms, rows]):
            view.points("p", form, color=colors[index % 4], size=np.ones(2, "i1"), **FLAT)
            view.tick()
    first, *rest = frames()
    assert (place(first, RED), place(first, GREEN)) == (at(1, 2), at(5, 3))
    assert len(rest) == len(forms) - 1 and all((frame == first).all() for frame in rest)


def test_numbers_go_through_viridis_over_the_range_so_far():
    coloring = Coloring()
    assert coloring.read(np.array([2, 4, np.nan]), 3, None).tobytes().hex(" ", 4) == "440154ff fde725ff 909090ff"
    assert np.abs(coloring.read([3], 1, None)[0] - np.array([0x21, 0x91, 0x8C, 255])).max() <= 1
    assert Coloring().read((1, 0, 0), 3, None) == "#ff0000ff"


def test_z_up_turns_poses_as_it_turns_points():
    # A bar along x, turned a quarter about z, lies along y.
    with darkroom() as view:
        view.set("bar", position=[2, 3], scale=[4, 1, 2], rotation=[0, 0, 90], tint="#ff0000", **FLAT)
        quarter = [[0, 0, np.sqrt(0.5), np.sqrt(0.5)]]
        view.points("p", [[-2, 0, 1]], size=[[4, 1, 2]], rotation=quarter, color=GREEN, **FLAT)
        view.tick()
        view.tick()
    frame = frames()[0]
    assert (place(frame, RED), place(frame, GREEN)) == (at(2, 3), at(-2, 0))
    for channel in (0, 1):
        rows, columns = np.nonzero(frame[..., channel] > 128)
        assert (np.ptp(columns) + 1, np.ptp(rows) + 1) == (10, 40)
    assert Axes("y").vector([1, 2, 3], "") == [1, 2, 3] == Axes("z").back([1, 3, -2])


def test_far_points_move_as_finely_as_near_ones():
    far = np.array([458_000, 5_429_000, 0])
    with darkroom() as view:
        view.set("above", camera={"ortho_height": 12}, position=far + [0, 0, 10], rotation=[-90, 0, 0])
        view.camera("above")
        for step in range(3):
            view.points("p", [far + [0, 0.2 * step, 0]], color=RED, size=1, **FLAT)
            view.tick()
    assert [place(frame, RED) for frame in frames()] == [at(0, y) for y in (0, 0.1, 0.2, 0.3)]


def framed(steps, **keys):
    """The frames of some red points, with no camera."""
    Path("scene.toml").write_text(DARKROOM.split("node =")[0])
    with darkroom(fps=10) as view:
        for rows in steps:
            view.points("p", rows, color="#ff0000", material="flat", **keys)
            view.tick()
    return frames()


@pytest.mark.parametrize("hide", [np.ma.masked_greater, lambda rows, most: np.where(rows > most, np.nan, rows)])
def test_a_row_with_no_position_takes_no_part_in_the_framing(hide):
    rows = np.array([[1000.0, 1000], [1002, 1001], [9e9, 9e9]])
    alone = framed([rows[:2]] * 2, size=1)
    assert place(alone[0], RED) is not None
    assert (framed([hide(rows, 1e9)] * 2, size=1)[0] == alone[0]).all()
    late = framed([hide(rows, 0), hide(rows, 1e9), hide(rows, 1e9)], size=1)
    assert place(late[0], RED) is None and (late[1] == alone[0]).all()


def test_walkers_that_start_at_one_point_stay_in_sight():
    walks = np.random.default_rng(1).normal(size=(40, 50, 2)).cumsum(axis=0)
    last = framed([np.zeros((50, 2)), *walks])[-1]
    rows, columns = np.nonzero(last[..., 0] > 100)
    assert len(rows) > 100 and np.ptp(columns) > 40
    assert rows.min() > 0 and rows.max() < 119 and columns.min() > 0 and columns.max() < 159


@pytest.mark.parametrize(
    ("argument", "value"),
    [
        ("positions", np.zeros((2, 4))),
        ("positions", [[0, 0], [0]]),
        ("positions", [1, 2, 3]),
        ("color", np.zeros((5, 3))),
        ("color", [[0.0, 0, 255], [0, 0, 0]]),
        ("size", [1, 2, 3]),
        ("rotation", np.zeros((2, 3))),
        ("ids", [1]),
        ("ids", [1, 1]),
    ],
)
def test_a_wrong_shape_names_its_argument_and_changes_nothing(argument, value):
    with darkroom(record=None, check=True) as view:
        with pytest.raises(ValueError, match=f"^{argument} "):
            view.points("p", **{"positions": np.zeros((2, 3)), argument: value})
        view.tick()
        view.points("p", [])
        assert view.tick()["tick"] == 1


def test_a_point_that_wraps_round_jumps():
    with darkroom() as view:
        for x in (4, 5, -5, -4):
            view.points("p", [[x, 0]], color=RED, size=1, max_step=3, **FLAT)
            view.tick()
    assert [place(frame, RED) for frame in frames()] == [at(x, 0) for x in (4, 4.5, 5, 5, -5, -4.5)]


def test_only_what_the_caller_gave_is_sent():
    points = Points(Axes("y"))
    points.update([[500_000.25, 0], [500_001, 0]], None, None, None, None, None, {})
    keys, arrays = points.take(is_alone=False)
    assert keys == {"copies": 2, "markers": True}
    assert {key: rows.tolist() for key, rows in arrays.items()} == {"position": [[500_000.25, 0, 0], [500_001, 0, 0]]}
