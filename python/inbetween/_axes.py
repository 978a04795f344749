"""Turns a simulation's coordinates into the renderer's, where Y is up."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

# These keys hold a point or a direction, at any depth.
VECTORS = {"position", "look_at", "velocity", "axis", "gravity"}
# These keys hold a list of points or directions.
LISTS_OF_VECTORS = {"via", "points", "positions", "normals"}


def numbers(value: ArrayLike, argument: str, fill: float = np.nan) -> NDArray[Any]:
    """Returns an array of real numbers. A masked value becomes `fill`, since the number under it means nothing."""
    try:
        array = np.asarray(value)
        if isinstance(value, np.ma.MaskedArray) and np.ma.is_masked(value):
            array = np.where(np.ma.getmaskarray(value), fill, array)
        array = array.astype(np.float64) if array.dtype == object else array
    except (TypeError, ValueError):
        raise ValueError(f"{argument} must be numbers, in rows of one length") from None
    if array.dtype.kind not in "biuf":
        raise ValueError(f"{argument} must be real numbers, not {array.dtype}")
    return array


def wrong_shape(argument: str, array: NDArray[Any], due: str) -> ValueError:
    return ValueError(f"{argument} has shape {array.shape}, and needs {due}")


class Axes:
    def __init__(self, up: str) -> None:
        if up not in ("y", "z"):
            raise ValueError(f'up must be "y" or "z", not {up!r}')
        # Which given axis each of the renderer's is, and its sign.
        self._order, self._signs = ((0, 2, 1), (1, 1, -1)) if up == "z" else ((0, 1, 2), (1, 1, 1))

    def vectors(self, rows: NDArray[Any], dtype: DTypeLike = "<f4") -> NDArray[Any]:
        """Returns the rows in the renderer's axes. A missing third column is zero, and a quaternion's w is kept."""
        turned = np.empty((len(rows), max(3, rows.shape[1])), dtype)
        turned[:, 3:] = rows[:, 3:]
        # Going column by column makes NumPy's inner loop the long one.
        for column, (source, sign) in enumerate(zip(self._order, self._signs, strict=True)):
            turned[:, column] = rows[:, source] if source < rows.shape[1] else 0
            if sign < 0:
                turned[:, column] *= -1
        return turned

    def scales(self, rows: NDArray[Any]) -> NDArray[Any]:
        return rows[..., self._order]

    def vector(self, value: ArrayLike, argument: str, lengths: tuple[int, ...] = (2, 3)) -> list[float]:
        array = numbers(value, argument)
        if array.ndim != 1 or len(array) not in lengths:
            raise wrong_shape(argument, array, " or ".join(f"({length},)" for length in lengths))
        return list(self.vectors(array[None], np.float64)[0].tolist())

    def back(self, vector: list[float]) -> list[float]:
        """Turns a vector from the renderer's coordinates into the caller's."""
        return [self._signs[place] * vector[place] for place in map(self._order.index, range(3))]

    def keys(self, keys: dict[str, Any]) -> dict[str, Any]:
        """Returns a copy of the keys in the renderer's axes, which later changes to the caller's arrays do not reach."""
        return {key: self._value(key, value) for key, value in keys.items()}

    def _value(self, key: str, value: Any) -> Any:
        if value is None or isinstance(value, str):
            return value
        if isinstance(value, dict):
            return self.keys(value)
        if key in VECTORS:
            return self.vector(value, key)
        if key == "rotation":
            return self.vector(value, key, (3, 4))
        array = numbers(value, key) if key in LISTS_OF_VECTORS or key == "scale" else None
        if array is None:
            return _plain(value)
        if key == "scale":
            if array.shape not in ((), (3,)):
                raise wrong_shape(key, array, "one number or three")
            return (self.scales(array) if array.ndim else array).tolist()
        rows = array.reshape(-1, 3) if array.ndim == 1 and len(array) % 3 == 0 else array
        if rows.ndim != 2 or rows.shape[1] not in (2, 3):
            raise wrong_shape(key, array, "(n, 2) or (n, 3)")
        return self.vectors(rows, np.float64).ravel().tolist()


def _plain(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else value
