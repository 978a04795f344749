"""Shows a recording's progress, and in a notebook the result."""

import html
import mimetypes
import sys
import time
from pathlib import Path
from typing import Any

import pybase64

SECONDS_BETWEEN_REPORTS = 0.25
# A larger file is linked, and not kept in the notebook.
MOST_EMBEDDED_BYTES = 20 << 20


def _notebook() -> Any:
    """Returns the IPython module, if a notebook's kernel is running it."""
    ipython = sys.modules.get("IPython")
    return ipython if ipython and hasattr(ipython.get_ipython(), "kernel") else None


class Recording:
    def __init__(self, path: Path) -> None:
        self._path = path.absolute()
        self._name = str(path)
        self._is_watched = bool(_notebook()) or (sys.stderr is not None and sys.stderr.isatty())
        self._start = time.monotonic()
        self._reported: float | None = None

    def report(self, ticks: int, is_last: bool = False) -> None:
        now = time.monotonic()
        is_due = is_last or self._reported is None or now - self._reported >= SECONDS_BETWEEN_REPORTS
        if self._is_watched and is_due:
            self._reported = now
            name = self._name if self._name.isprintable() else repr(self._name)
            text = f"\rrecording {name}: {ticks} ticks in {now - self._start:.0f} s"
            print(text, end="\n" * is_last, file=sys.stderr, flush=True)

    def display(self) -> None:
        if (ipython := _notebook()) and self._repr_html_():
            ipython.display.display(self)

    def _repr_html_(self) -> str | None:
        kind, _ = mimetypes.guess_type(self._path)
        if kind is None or not self._path.is_file():
            return None
        source = html.escape(self._name)
        if self._path.stat().st_size <= MOST_EMBEDDED_BYTES:
            source = f"data:{kind};base64,{pybase64.b64encode_as_string(self._path.read_bytes())}"
        is_video = kind.startswith("video")
        return f'<video src="{source}" controls loop></video>' if is_video else f'<img src="{source}">'
