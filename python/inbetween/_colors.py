"""Colours for points, as the feed's RGBA bytes."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._axes import numbers, wrong_shape

# Every fifteenth colour of viridis, by Stéfan van der Walt and Nathaniel Smith (CC0).
STOPS = (
    "440154 481769 472a7a 433d84 3d4e8a 355e8d 2e6d8e 297b8e 23898e "
    "1f978b 21a585 2eb37c 46c06f 65cb5e 89d548 b0dd2f d8e219 fde725"
)
NOT_A_NUMBER = (144, 144, 144, 255)
# No key takes a number of a greater magnitude.
MOST_IN_A_LEGEND = 1e12


def _viridis() -> NDArray[np.uint32]:
    """Returns viridis's 256 colours and then `NOT_A_NUMBER`, each as one word, which is quick to look up."""
    stops = np.frombuffer(bytes.fromhex(STOPS), np.uint8).reshape(-1, 3)
    colors = np.full((257, 4), NOT_A_NUMBER, np.uint8)
    for channel in range(3):
        colors[:256, channel] = np.interp(np.arange(256), np.arange(0, 256, 15), stops[:, channel]).round()
    return colors.view(np.uint32).ravel()


VIRIDIS = _viridis()


class Coloring:
    """Turns the `color` argument of one set of points into tints."""

    def __init__(self) -> None:
        # The least and the greatest value so far. A range for each step would make colours flicker.
        self._seen = (math.inf, -math.inf)
        # The numbers at the ends of viridis, while the colours stand for numbers.
        self.range: tuple[float, float] | None = None

    def read(self, color: Any, count: int, limits: tuple[float, float] | None) -> str | NDArray[np.uint8]:
        """Returns one colour as text, or a row for each point."""
        self.range = None
        if isinstance(color, str):
            return color
        if count and isinstance(color, list | tuple) and all(isinstance(item, str) for item in color):
            color = _from_hex(color)
        array = numbers(color, "color", fill=np.nan if getattr(color, "ndim", 1) == 1 else 0)
        # Three or four numbers for as many points could be either.
        are_values = isinstance(color, np.ndarray) or self._seen[0] <= self._seen[1] or limits is not None
        if array.shape in ((3,), (4,)) and not (are_values and len(array) == count):
            return "#" + rgba(array[None], "color").tobytes().hex()
        if array.shape == (count,):
            return self._scale(array.astype(np.float64, copy=False), limits)
        if array.shape not in ((count, 3), (count, 4)):
            raise wrong_shape("color", array, f"({count},), ({count}, 3), ({count}, 4) or one colour")
        return rgba(array, "color")

    def _scale(self, values: NDArray[np.float64], limits: tuple[float, float] | None) -> NDArray[np.uint8]:
        is_finite = np.isfinite(values)
        known = values if is_finite.all() else values[is_finite]
        self._seen = (float(known.min(initial=self._seen[0])), float(known.max(initial=self._seen[1])))
        low, high = self._seen if limits is None else limits
        self.range = (float(low), float(high)) if max(abs(low), abs(high)) <= MOST_IN_A_LEGEND else None
        with np.errstate(invalid="ignore"):
            levels = (values - low) * (255 / (high - low)) + 0.5 if high != low else np.full(len(values), 128.0)
            np.clip(levels, 0, 255, out=levels)
        levels[~is_finite] = 256
        return VIRIDIS[levels.astype(np.intp)].view(np.uint8).reshape(-1, 4)


def _from_hex(texts: list[str] | tuple[str, ...]) -> NDArray[np.uint8]:
    try:
        channels = bytes.fromhex("".join(text[1:] + "ff" * (len(text) == 7) for text in texts))
        return np.frombuffer(channels, np.uint8).reshape(len(texts), 4)
    except ValueError:
        raise ValueError('color must have each text as "#rrggbb" or "#rrggbbaa"') from None


def rgba(rows: NDArray[Any], argument: str) -> NDArray[np.uint8]:
    if rows.dtype != np.uint8 and rows.size:
        low, high = rows.min(), rows.max()
        # Nobody means (1, 0, 0) to be all but black.
        full = 255 if rows.dtype.kind != "f" and high > 1 else 1
        if not -0.001 <= low <= high <= 1.001 * full:
            raise ValueError(f"{argument} must be whole numbers to 255 or floats to 1, and goes from {low} to {high}")
        rows = rows if full == 255 else rows.astype(np.float32, copy=False) * 255 + 0.5
    channels = np.full((len(rows), 4), 255, np.uint8)
    for channel in range(rows.shape[1]):
        channels[:, channel] = rows[:, channel]
    return channels
