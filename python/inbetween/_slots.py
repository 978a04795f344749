"""Which copy stands for which id, as rows come and go."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

NONE = np.empty(0, np.intp)


@dataclass(frozen=True)
class Slots:
    """The rows of one tick, and the copies that they are shown by."""

    count: int
    ids: NDArray[Any] | None
    # Each row's copy, or None where row i has copy i and there are no others.
    of_rows: NDArray[np.intp] | None
    # Copies that stood for nothing, or for something else, before.
    reused: NDArray[np.intp]

    def rows(self) -> tuple[NDArray[Any], NDArray[np.intp]]:
        """Returns each row's id and copy. Without ids, a row's number is its id."""
        copies = np.arange(self.count) if self.of_rows is None else self.of_rows
        return copies if self.ids is None else self.ids, copies

    def id_of(self, copy: int) -> Any:
        ids, copies = self.rows()
        return next(iter(ids[copies == copy].tolist()), None)

    def then(self, count: int, ids: NDArray[Any] | None) -> "Slots":
        """Returns the next tick's slots. A newcomer gets only a copy that is hidden, so it is not seen to glide."""
        if ids is None and self.ids is None:
            return Slots(count, None, None, NONE)
        if ids is not None and self.ids is not None and np.array_equal(ids, self.ids):
            return Slots(self.count, self.ids, self.of_rows, NONE)
        ids = np.arange(count) if ids is None else ids.copy()
        order = np.argsort(ids, kind="stable")
        ordered = ids[order]
        if len(twice := ordered[1:][ordered[1:] == ordered[:-1]]):
            raise ValueError(f"ids has {twice[0]} more than once")

        copies = np.full(count, -1, np.intp)
        old_ids, old_copies = self.rows()
        if count and len(old_ids) and (ids.dtype.kind in "biuf") == (old_ids.dtype.kind in "biuf"):
            places = np.searchsorted(ordered, old_ids).clip(max=count - 1)
            stay = ordered[places] == old_ids
            copies[order[places[stay]]] = old_copies[stay]
        newcomers = np.flatnonzero(copies < 0)
        is_free = np.ones(self.count + len(newcomers), bool)
        is_free[old_copies] = False
        taken = np.flatnonzero(is_free)[: len(newcomers)]
        copies[newcomers] = taken
        needed = int(copies.max(initial=-1)) + 1
        is_plain = needed == count and np.array_equal(copies, np.arange(count))
        return Slots(needed, ids, None if is_plain else copies, taken[taken < self.count])


EMPTY = Slots(0, None, None, NONE)
