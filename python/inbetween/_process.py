"""The `inbetween` program, with a feed or a table on its standard input and each tick's input on its output."""

import json
import os
import secrets
import shutil
import signal
import subprocess
import sys
import threading
import weakref
from collections.abc import Iterable, Sequence
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from typing import IO, Any, cast

PROGRAM = "inbetween.exe" if sys.platform == "win32" else "inbetween"
# The program publishes a recording only after this line, so a Python that is killed leaves the old one.
END = "end"
PIPES = ["--feed=-", "--feed-start=0", f"--feed-end={END}", "--input-out=-"]
# The program gives itself five seconds to clean up.
GRACE_SECONDS = 10
PIPE_BYTES = 1 << 20


class Error(RuntimeError):
    """The program refused something, or failed. The message is its own."""


class Closed(SystemExit):
    """The window was closed, or a capture has all its frames. It ends a `with` block, or else the script, quietly."""


def find_program() -> Path:
    """Returns the program that is built in this package's checkout, or else the wheel's, or the one on the path."""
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
        # The program puts this before its error. No driver's message and no script's `print` can have it.
        self._error_tag = secrets.token_hex(16)
        environment = os.environ | {"INBETWEEN_ERROR_TAG": self._error_tag}
        try:
            self._child = subprocess.Popen(
                command, stdin=pipe, stdout=pipe, stderr=pipe, creationflags=group, env=environment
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
        self._error: str | None = None
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()
        self.is_disowned = False
        _RUNNING.add(self)

    def _listen(self) -> None:
        """Keeps the program's error, and passes on all else as it comes."""
        with cast(IO[bytes], self._child.stderr) as messages:
            for line in messages:
                text, tag, error = line.decode(errors="replace").partition(self._error_tag)
                print(text, end="", file=sys.stderr)
                if tag:
                    self._error = json.loads(error)

    def disown(self) -> None:
        """Lets go of the program in a forked child. It would wait for ever on a pipe that a pool's worker holds."""
        self.is_disowned = True
        # The descriptors stay valid, so that what Python has buffered can be flushed, and goes nowhere.
        with open(os.devnull, "r+b") as nowhere:
            for pipe in (self._input, self._feed):
                if not pipe.closed:
                    os.dup2(nowhere.fileno(), pipe.fileno(), inheritable=False)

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
        """Says that the run is whole, and waits for the recording to be written or the window to be closed."""
        self.write([f"{END}\n".encode()])
        self._wait()

    def _wait(self) -> None:
        self._close_pipes()
        status = self._child.wait()
        self._listener.join()
        if status != 0:
            raise Error(self._error or f"inbetween ended with status {status}")

    def show_table(self, table: bytes) -> None:
        """Gives the program a table, and prints what it writes, such as a scene, until it ends."""
        self.write([table])
        with suppress(OSError):
            self._feed.close()
        for line in self._input:
            print(line.decode(errors="replace"), end="")
        self._wait()

    def stop(self) -> None:
        """Has the program give up, which removes any half-written file."""
        # Windows has no signal for a program with no console. The feed then ends with no last line, which stops it too.
        with suppress(OSError):
            self._child.send_signal(getattr(signal, "CTRL_BREAK_EVENT", signal.SIGTERM))
        self._close_pipes()
        try:
            with suppress(subprocess.TimeoutExpired):
                self._child.wait(GRACE_SECONDS)
        finally:
            self._child.kill()
            self._child.wait()

    def _close_pipes(self) -> None:
        for pipe in (self._input, self._feed):
            with suppress(OSError):
                pipe.close()


_RUNNING: "weakref.WeakSet[Process]" = weakref.WeakSet()


def _disown_all() -> None:
    for process in _RUNNING:
        process.disown()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_disown_all)


def as_flags(keywords: dict[str, Any]) -> list[str]:
    """Turns keywords into flags. Each value is joined to its flag, so that no text can be taken for another flag."""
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


def as_toml(value: Any) -> str:
    """Writes a value so that text stays text, even a column's name that looks like a number."""
    if hasattr(value, "isoformat"):
        value = value.isoformat()
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Iterable) and not isinstance(value, str):
        return f"[{', '.join(map(as_toml, value))}]"
    return json.dumps(value, ensure_ascii=False, default=os.fspath)


def _spellings(value: Any, separator: str) -> list[str]:
    """Returns the value as text, once for each time that its flag is to be given."""
    if isinstance(value, dict):
        return [f"{key}={json.dumps(item, ensure_ascii=False, default=os.fspath)}" for key, item in value.items()]
    if isinstance(value, str) or not isinstance(value, Iterable):
        return [str(value)]
    items = list(value)
    return items if all(isinstance(item, str) for item in items) else [separator.join(map(str, items))]
