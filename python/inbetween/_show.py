"""Opens a file or a DataFrame as a table."""

import io
import json
import os
import subprocess
from functools import cache
from pathlib import Path
from typing import Any

from ._process import Error, Process, as_flags, as_toml, find_program
from ._recording import Recording
from ._shots import shots_file


def show(data: Any, *, binary: str | os.PathLike[str] | None = None, **keys: Any) -> None:
    """Shows a table of timed positions in a window, or records it. It returns when that is done.

    Args:
        data: A path, a list of paths, or a DataFrame of pandas or Polars, or any Arrow table.
        binary: The program to run, in place of the packaged one.
        **keys: Keys of `tracks`, such as `color_by="speed"`, and flags, such as `record="film.mp4"`.
            `size` as text is the flag, and as a number the key.

    Raises:
        Error: The program refused the table or a key.
    """
    program = os.fspath(binary or find_program())
    names = _table_keys(program)
    is_width = isinstance(keys.get("size"), int | float)
    tracks = {key: value for key, value in keys.items() if key in names and (key != "size" or is_width)}
    flags = as_flags({key: value for key, value in keys.items() if key not in tracks and key != "shots"})
    flags += [f"--track={key}={as_toml(value)}" for key, value in tracks.items() if value is not None]

    items = data if isinstance(data, list | tuple) else [data]
    is_on_disk = all(isinstance(item, str | os.PathLike) for item in items)
    if not items or not (is_on_disk or len(items) == 1):
        raise TypeError("data is one DataFrame, or one or more paths; join several DataFrames with a column of names")
    piped = b"" if is_on_disk else _as_parquet(items[0])
    files = [os.path.join(".", item) if item == "-" else os.fspath(item) for item in items] if is_on_disk else ["-"]

    with shots_file(keys.get("shots")) as shots:
        process = Process([program, *flags, *as_flags({"shots": shots}), "--", *files])
        try:
            process.show_table(piped)
        finally:
            process.stop()
    if written := keys.get("record") or keys.get("screenshot"):
        Recording(Path(written)).display()


@cache
def _table_keys(program: str) -> frozenset[str]:
    """Asks the program for the keys of `tracks`, so that they are listed in one place."""
    try:
        schema = json.loads(subprocess.run([program, "--schema=scene"], capture_output=True, check=True).stdout)
    except (OSError, subprocess.CalledProcessError, ValueError) as cause:
        raise Error(f"cannot start {program}: {cause}") from None
    return frozenset(schema["definitions"]["Tracks"]["properties"])


def _as_parquet(frame: Any) -> bytes:
    """Returns a DataFrame as a Parquet file, which keeps its types."""
    file = io.BytesIO()
    if hasattr(frame, "collect"):
        frame = frame.collect()
    # Polars writes Parquet by itself.
    if type(frame).__module__.partition(".")[0] == "polars":
        frame.write_parquet(file)
        return file.getvalue()
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError:
        raise Error("showing a DataFrame needs pyarrow: run `pip install pyarrow`") from None
    try:
        table = _from_pandas(pyarrow, frame) if hasattr(frame, "reset_index") else pyarrow.table(frame)
    except (TypeError, pyarrow.ArrowException) as cause:
        raise TypeError(f"a {type(frame).__name__} cannot be read as a table: {cause}") from None
    pyarrow.parquet.write_table(table, file)
    return file.getvalue()


def _from_pandas(pyarrow: Any, frame: Any) -> Any:
    """Converts a DataFrame. An index that has a name or holds times becomes a column, and row numbers do not."""
    if frame.index.name is None and frame.index.dtype.kind in "mM" and "time" not in frame.columns:
        frame = frame.rename_axis("time")
    if levels := [name for name in frame.index.names if name is not None and name not in frame.columns]:
        frame = frame.reset_index(levels)
    names = []
    columns = []
    for name, column in frame.items():
        names.append(str(name))
        try:
            columns.append(pyarrow.array(column, from_pandas=True))
        except (pyarrow.ArrowException, TypeError):
            # A column of mixed things has no one type, so it goes as text.
            columns.append(pyarrow.array(column.astype(str).where(column.notna(), None), from_pandas=True))
    return pyarrow.table(columns, names=names)
