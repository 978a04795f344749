"""What one tick's line of the feed says."""

import json
import os
from collections.abc import Iterator
from typing import Any

import pybase64
from numpy.typing import NDArray


class Line:
    def __init__(self) -> None:
        self.sections: dict[str, Any] = {}
        self.arrays: dict[str, dict[str, NDArray[Any]]] = {}

    def merge(self, later: dict[str, Any]) -> None:
        """Adds to what is said so far. A value that JSON cannot hold is refused here, where the caller gave it."""
        for key, value in json.loads(_text(later)).items():
            if isinstance(value, list):
                self.sections.setdefault(key, []).extend(value)
            else:
                _merge(self.sections, {key: value})

    def pieces(self) -> Iterator[bytes]:
        """Arrays are written apart from the JSON around them, which would copy and scan them twice."""
        yield _text(self.sections | {"arrays": {}})[:-2]
        for index, (name, arrays) in enumerate(self.arrays.items()):
            yield b"," * (index > 0) + _text(name) + b":{"
            for place, (key, array) in enumerate(arrays.items()):
                yield b"," * (place > 0) + _text(key) + b':"'
                yield pybase64.b64encode(array.reshape(-1).view("u1").data)
                yield b'"'
            yield b"}"
        yield b"}}\n"


def _text(value: Any) -> bytes:
    return json.dumps(value, default=_as_json).encode()


def _as_json(value: Any) -> Any:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"a key cannot hold a {type(value).__name__}")


def _merge(earlier: dict[str, Any], later: dict[str, Any]) -> None:
    for key, value in later.items():
        if isinstance(value, dict) and isinstance(earlier.get(key), dict):
            _merge(earlier[key], value)
        else:
            earlier[key] = value
