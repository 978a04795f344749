"""One named set of points, as a node's `copies` and `arrays`."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._axes import Axes, numbers, wrong_shape
from ._colors import Coloring
from ._slots import EMPTY, Slots

IDENTITY = (0, 0, 0, 1)
WHITE = 255


@dataclass
class State:
    """What the renderer holds after a tick."""

    slots: Slots = EMPTY
    each: dict[str, Any] = field(default_factory=dict)
    # The arrays, each with a row for every copy.
    columns: dict[str, NDArray[Any]] = field(default_factory=dict)


class Points:
    def __init__(self, axes: Axes) -> None:
        self._axes = axes
        self._coloring = Coloring()
        # The type that positions are sent in. It is chosen from the first points that have a position.
        self._position_type: str | None = None
        self.sent = State()
        self._next = self.sent
        # The caller's choices of `face`, `ground` and `legend`.
        self._choices: dict[str, Any] = {}
        # The keys that those came to in the last tick.
        self._sent_keys: dict[str, Any] = {}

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
        """Replaces any update since the last tick. If it raises, nothing has changed."""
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
        self._position_type = self._position_type or _position_type(rows)
        by_row["position"] = self._axes.vectors(rows, self._position_type or "<f4")

        keys = [key for key in self.sent.columns | by_row if key in by_row or key not in each]
        columns = {key: self._by_copy(key, by_row.get(key), slots) for key in keys if key != "visible"}
        if slots.of_rows is not None or self.sent.slots.of_rows is not None:
            columns["visible"] = np.zeros(slots.count, np.uint8)
            columns["visible"][slots.rows()[1]] = 1
        each = self.sent.each | each
        self._next = State(slots, {key: value for key, value in each.items() if key not in columns}, columns)

    def choose(self, **choices: bool | str | None) -> None:
        self._choices |= {key: value for key, value in choices.items() if value is not None}

    def take(self, is_alone: bool) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
        """Returns the keys and the arrays to send in this tick, and notes that they are sent.

        Points that are alone in their first tick get a ground and a legend, unless the caller has chosen.
        """
        self._choices = {"ground": is_alone, "legend": is_alone} | self._choices
        before, self.sent = self.sent, self._next
        keys: dict[str, Any] = {"copies": self.sent.slots.count, "markers": True}
        if changed := {key: value for key, value in self.sent.each.items() if before.each.get(key, self) != value}:
            keys["each"] = changed
        chosen = {key: bool(self._choices.get(key)) or None for key in ("face", "ground")} | {"legend": self._legend()}
        keys |= {key: value for key, value in chosen.items() if value != self._sent_keys.get(key)}
        self._sent_keys = chosen
        return keys, self.sent.columns

    def _legend(self) -> dict[str, Any] | None:
        choice = self._choices["legend"]
        if not choice or self._coloring.range is None:
            return None
        return {"title": choice if isinstance(choice, str) else "", "range": self._coloring.range}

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
        """Puts rows in the order of the copies. A copy with no row stays as it was, so one that leaves stays still."""
        if rows is not None and slots.of_rows is None:
            return rows
        before = self.sent.columns.get(key)
        like = self.sent.columns[key] if rows is None else rows
        plain = _plain(key, before)
        column = np.full((slots.count, like.shape[1]), plain, like.dtype)
        if before is not None:
            column[: len(before)] = before[: slots.count, : like.shape[1]]
            column[slots.reused] = plain
        if rows is not None:
            column[slots.of_rows] = rows
        return column


def _position_type(rows: NDArray[Any]) -> str | None:
    """Returns the smaller type for points that lie about zero, since 32 bits then lose nothing that would show.

    Any others are sent whole, and the program decides whether they are far. It is `None` if no row is finite.
    """
    known = rows[np.isfinite(rows).all(axis=1)].astype(np.float64)
    if not len(known):
        return None
    low, high = known.min(axis=0), known.max(axis=0)
    return "<f4" if np.abs(low + high).max() / 2 <= (high - low).max() else "<f8"


def _plain(key: str, before: NDArray[Any] | None) -> Any:
    """Returns the value for a new copy that no row speaks of. Its size is the usual one among the others."""
    if key == "scale":
        return np.median(before) if before is not None and before.size else 1
    return {"position": 0, "rotation": IDENTITY, "tint": WHITE}[key]
