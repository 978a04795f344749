"""Hands the program a list of shots, which it reads from a file."""

import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ._process import as_toml


@contextmanager
def shots_file(shots: Any, point: Callable[[Any], Any] = lambda point: point) -> Iterator[Any]:
    """Yields the path of a file with these shots, unless they are a path already. `point` converts a target."""
    if shots is None or isinstance(shots, str | os.PathLike):
        yield shots
        return
    lines = []
    for shot in shots:
        keys = {key: value for key, value in shot.items() if value is not None}
        if not isinstance(keys.get("target", ""), str):
            keys["target"] = point(keys["target"])
        # Python keeps the word `from` for itself, so `dict(from_=3)` serves too.
        lines += ["[[shot]]", *(f"{as_toml(key.removesuffix('_'))} = {as_toml(value)}" for key, value in keys.items())]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "shots.toml")
        path.write_text("\n".join(lines), encoding="utf-8")
        yield path
