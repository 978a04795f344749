"""The `inbetween` program, with a feed on its standard input and each tick's input on its output."""

import json
import os
import shutil
import signal
import subprocess
import sys
import threading
from collections.abc import Iterable, Sequence
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from typing import IO, Any, cast

PROGRAM = "inbetween.exe" if sys.platform == "win32" else "inbetween"
PIPES = ["--feed=-", "--feed-start=0", "--input-out=-"]
# The program gives itself five seconds to clean up.
GRACE_SECONDS = 10
PIPE_BYTES = 1 << 20


class Error(RuntimeError):
    """The program refused something, or failed. The message is its own."""


class Closed(SystemExit):
    """The window was closed, or a capture has all its frames. It ends a `with` block, or else the script, quietly."""


def find_program() -> Path:
    """The one built in the checkout that this package is in, or the wheel's, or the one on the path."""
    built = [Path(__file__).resolve().parents[2] / "target" / profile / PROGRAM for profile in ("release", "debug")]
    installed = [
        Path(str(file.locate()))
        for wheel in metadata.distributions(name="inbetween")
        for file in wheel.files or []
        if file.name == PROGRAM
    ]
    for path in [*built, *installed, Path(shutil.which(PROGRAM) or "")]:
        if path.is_file():
            return path
    raise Error("cannot find the `inbetween` program: run `pip install .` in its repository, or give binary=")


class Process:
    def __init__(self, command: Sequence[str]) -> None:
        # Windows can ask only a group of its own to stop.
        group = getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0)
        pipe = subprocess.PIPE
        try:
            self._child = subprocess.Popen(
                [command[0], *PIPES, *command[1:]], stdin=pipe, stdout=pipe, stderr=pipe, creationflags=group
            )
        except OSError as cause:
            raise Error(f"cannot start {command[0]}: {cause.strerror}") from None
        self._feed = cast(IO[bytes], self._child.stdin)
        self._input = cast(IO[bytes], self._child.stdout)
        if sys.platform == "linux":
            import fcntl

            # Fewer and larger writes cost both sides less. The system may refuse.
            with suppress(OSError):
                fcntl.fcntl(self._feed, fcntl.F_SETPIPE_SZ, PIPE_BYTES)
        self._error: list[str] = []
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()

    def _listen(self) -> None:
        """Passes on warnings as they come, and keeps the error, which is the last thing said."""
        with cast(IO[bytes], self._child.stderr) as messages:
            for line in messages:
                text = line.decode(errors="replace")
                if self._error or text.startswith("error: "):
                    self._error.append(text)
                else:
                    print(text, end="", file=sys.stderr)

    def read(self) -> dict[str, Any] | None:
        """Waits for the next tick's input. There is none once the program has ended."""
        line = self._input.readline()
        return cast(dict[str, Any], json.loads(line)) if line.endswith(b"\n") else None

    def write(self, pieces: Iterable[bytes]) -> None:
        # If the program has ended, the next read says so.
        with suppress(OSError):
            self._feed.writelines(pieces)
            self._feed.flush()

    def finish(self) -> None:
        """Ends the feed, and waits for the recording to be written or the window to be closed."""
        self._close_pipes()
        status = self._child.wait()
        self._listener.join()
        if status != 0:
            raise Error("".join(self._error).removeprefix("error: ").strip() or f"inbetween ended with status {status}")

    def stop(self) -> None:
        """Has the program give up, which removes any half-written file."""
        # Before the feed ends, or that would finish the recording.
        self._child.send_signal(getattr(signal, "CTRL_BREAK_EVENT", signal.SIGTERM))
        try:
            with suppress(subprocess.TimeoutExpired):
                self._child.wait(GRACE_SECONDS)
        finally:
            self._child.kill()
            self._child.wait()
            self._close_pipes()

    def _close_pipes(self) -> None:
        for pipe in (self._input, self._feed):
            with suppress(OSError):
                pipe.close()


def as_flags(keywords: dict[str, Any]) -> list[str]:
    """Each value is joined to its flag, so that no text can be taken for another flag."""
    flags = []
    for keyword, value in keywords.items():
        flag = "--" + keyword.replace("_", "-")
        if any(pipe.startswith(f"{flag}=") for pipe in PIPES):
            raise TypeError(f"{keyword}= cannot be given: the viewer uses {flag} itself")
        if value is True:
            flags.append(flag)
        elif value is not False and value is not None:
            flags += [f"{flag}={text}" for text in _spellings(value, "x" if keyword == "size" else ",")]
    return flags


def _spellings(value: Any, separator: str) -> list[str]:
    """One for each time that the flag is given."""
    if isinstance(value, dict):
        return [f"{key}={json.dumps(item, ensure_ascii=False, default=os.fspath)}" for key, item in value.items()]
    if isinstance(value, str) or not isinstance(value, Iterable):
        return [str(value)]
    items = list(value)
    return items if all(isinstance(item, str) for item in items) else [separator.join(map(str, items))]
