"""One named set of points, as a node's `copies` and `arrays`."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._axes import Axes, numbers, wrong_shape
from ._colors import Coloring
from ._slots import EMPTY, Slots

# With more points than this, each is too small to be worth a ball's triangles.
MOST_BALLS = 2000
# Further out than this, 32 bits are too coarse for smooth motion.
FAR = 4096
# A guessed size follows the points' spread in steps of at least this factor, since each step sets every marker.
GROWTH = 1.1
SHAPES = {"mesh", "model", "geometry"}
IDENTITY = (0, 0, 0, 1)
WHITE = 255


@dataclass
class State:
    """What the renderer holds after a tick."""

    slots: Slots = EMPTY
    each: dict[str, Any] = field(default_factory=dict)
    # By copy.
    columns: dict[str, NDArray[Any]] = field(default_factory=dict)


class Points:
    def __init__(self, axes: Axes) -> None:
        self._axes = axes
        self._coloring = Coloring()
        self._offset: NDArray[np.float64] | None = None
        self._is_offset_sent = False
        self._defaults: dict[str, Any] = {}
        # Whether the first points all lay in one place, and so said nothing of the size that suits them.
        self._is_size_a_guess = False
        self.sent = State()
        self._next = self.sent

    def update(
        self,
        positions: ArrayLike,
        color: Any,
        color_range: tuple[float, float] | None,
        size: ArrayLike | None,
        rotation: ArrayLike | None,
        ids: ArrayLike | None,
        each: dict[str, Any],
    ) -> None:
        """In place of any update since the last tick. If it raises, nothing has changed."""
        rows = numbers(positions, "positions")
        rows = rows.reshape(0, 3) if rows.shape == (0,) else rows
        if rows.ndim != 2 or rows.shape[1] not in (2, 3):
            raise wrong_shape("positions", rows, "(n, 2) or (n, 3)")
        count = len(rows)
        names = None if ids is None else np.asarray(ids)
        if names is not None and names.shape != (count,):
            raise wrong_shape("ids", names, f"({count},)")
        slots = self.sent.slots.then(count, names)

        given = {
            "tint": None if color is None else self._coloring.read(color, count, color_range),
            "scale": None if size is None else self._sizes(numbers(size, "size"), count),
            "rotation": None if rotation is None else self._rotations(numbers(rotation, "rotation"), count),
        }
        each = self._axes.keys(each)
        each |= {key: value for key, value in given.items() if isinstance(value, str | float)}
        by_row = {key: value for key, value in given.items() if isinstance(value, np.ndarray)}
        if count and not self._defaults:
            self._fit(rows, has_shape=bool(SHAPES & (each.keys() | self.sent.each.keys())))
        if {"scale", *SHAPES} & (each.keys() | by_row.keys() | self.sent.columns.keys()):
            self._is_size_a_guess = False
        if self._is_size_a_guess and (suited := _marker_size(rows)) > GROWTH * self._defaults["scale"]:
            each["scale"] = self._defaults["scale"] = suited
        by_row["position"] = self._axes.vectors(rows if self._offset is None else rows - self._offset[: rows.shape[1]])

        keys = [key for key in self.sent.columns | by_row if key in by_row or key not in each]
        columns = {key: self._by_copy(key, by_row.get(key), slots) for key in keys if key != "visible"}
        if slots.of_rows is not None or self.sent.slots.of_rows is not None:
            columns["visible"] = np.zeros(slots.count, np.uint8)
            columns["visible"][slots.rows()[1]] = 1
        each = self._defaults | self.sent.each | each
        self._next = State(slots, {key: value for key, value in each.items() if key not in columns}, columns)

    def take(self) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
        """The node's keys and arrays that a tick must be told."""
        before, self.sent = self.sent, self._next
        keys: dict[str, Any] = {"copies": self.sent.slots.count}
        if changed := {key: value for key, value in self.sent.each.items() if before.each.get(key, self) != value}:
            keys["each"] = changed
        if self._offset is not None and not self._is_offset_sent:
            self._is_offset_sent = True
            keys["position"] = self._axes.vector(self._offset, "positions")
        return keys, self.sent.columns

    def _fit(self, rows: NDArray[Any], has_shape: bool) -> None:
        """Chooses what the caller may leave out, from the first points that have a position."""
        known = _finite(rows)
        if not len(known):
            return
        low, high = known.min(axis=0), known.max(axis=0)
        extent = float((high - low).max())
        self._is_size_a_guess = extent == 0 and not has_shape and "scale" not in self.sent.each
        marker = {"mesh": "sphere" if len(rows) <= MOST_BALLS else "cube", "scale": _marker_size(rows) or 0.2}
        self._defaults = {"scale": 1.0} if has_shape else marker
        middle = np.append((low + high) / 2, 0)[:3].round()
        self._offset = middle if np.abs(middle).max() > max(FAR, extent) else None

    def _sizes(self, sizes: NDArray[Any], count: int) -> float | NDArray[Any]:
        if sizes.shape == ():
            return float(sizes)
        if sizes.shape not in ((count,), (count, 3)):
            raise wrong_shape("size", sizes, f"({count},), ({count}, 3) or one number")
        return np.array(sizes[:, None] if sizes.ndim == 1 else self._axes.scales(sizes), "<f4", order="C")

    def _rotations(self, quaternions: NDArray[Any], count: int) -> NDArray[Any]:
        if quaternions.shape != (count, 4):
            raise wrong_shape("rotation", quaternions, f"({count}, 4)")
        return self._axes.vectors(quaternions)

    def _by_copy(self, key: str, rows: NDArray[Any] | None, slots: Slots) -> NDArray[Any]:
        """A copy that no row speaks of stays as it was, so one that is leaving does not move."""
        if rows is not None and slots.of_rows is None:
            return rows
        before = self.sent.columns.get(key)
        like = self.sent.columns[key] if rows is None else rows
        plain = {"position": 0, "rotation": IDENTITY, "tint": WHITE, "scale": self._defaults.get("scale", 1)}[key]
        column = np.full((slots.count, like.shape[1]), plain, like.dtype)
        if before is not None:
            column[: len(before)] = before[: slots.count, : like.shape[1]]
            column[slots.reused] = plain
        if rows is not None:
            column[slots.of_rows] = rows
        return column


def _finite(rows: NDArray[Any]) -> NDArray[np.float64]:
    known: NDArray[np.float64] = rows[np.isfinite(rows).all(axis=1)].astype(np.float64)
    return known


def _marker_size(rows: NDArray[Any]) -> float:
    """A width at which markers seldom touch. It is 0 where the points have no spread."""
    known = _finite(rows)
    extent = float(np.ptp(known, axis=0).max()) if len(known) else 0.0
    return extent / max(40, 2 * math.sqrt(len(rows)))
