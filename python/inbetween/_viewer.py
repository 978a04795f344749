"""The public class. Each method adds to the coming tick's line of the feed."""

import atexit
import os
import sys
from contextlib import ExitStack
from pathlib import Path
from types import TracebackType
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from ._axes import Axes, numbers, wrong_shape
from ._colors import rgba
from ._line import Line
from ._points import Points
from ._process import PIPES, Closed, Error, Process, as_flags, find_program
from ._recording import Recording
from ._shots import shots_file

ROW_SHAPES: dict[str, list[tuple[int, ...]]] = {
    "position": [(2,), (3,)],
    "rotation": [(4,)],
    "scale": [(), (3,)],
    "tint": [(3,), (4,)],
    "visible": [()],
}
# A node with one of these keys may be a ground of the caller's own, or a view that one would be in the way of.
SCENERY = {"mesh", "model", "geometry", "terrain", "water", "camera", "tracks"}


class Viewer:
    """A window or a recording, which draws smooth motion between the ticks that you give it.

    Use it in a `with` block. Say what has changed, and then call `tick`. Keys are those of a scene file, and
    `None` removes one.

    Args:
        scene: A scene file, a model or a table to start from.
        up: Your axis that points up.
        binary: The program to run, in place of the packaged one.
        **flags: Any flag of the program, such as `tick_rate=20`, `record="run.mp4"` or `size="640x360"`.
            `save="run.feed"` keeps the run in one file, which `inbetween run.feed` plays.
            `shots` directs a film, and is a file or a list with a `dict` for each shot.
    """

    def __init__(
        self,
        scene: str | os.PathLike[str] | None = None,
        *,
        up: Literal["y", "z"] = "z",
        binary: str | os.PathLike[str] | None = None,
        **flags: Any,
    ) -> None:
        self._axes = Axes(up)
        for key in ("eye", "target"):
            if not isinstance(flags.get(key), str | None):
                flags[key] = self._axes.vector(flags[key], key)
        self._files = ExitStack()
        shots = shots_file(flags.get("shots"), lambda point: self._axes.vector(point, "target"))
        flags["shots"] = self._files.enter_context(shots)
        command = [os.fspath(binary or find_program()), *PIPES, *as_flags(flags)]
        self._process = Process(command if scene is None else [*command, "--", os.fspath(scene)])
        written = flags.get("record") or flags.get("screenshot")
        self._recording = Recording(Path(written)) if written else None
        self._line = Line()
        self._points: dict[str, Points] = {}
        self._updated: dict[str, Points] = {}
        self._input: dict[str, Any] | None = None
        self._ticks = 0
        # Points get a ground and a legend only if nothing else sets the scene.
        self._has_scenery = scene is not None
        self._is_open = True
        atexit.register(self._at_exit)
        self._await_input()

    def points(
        self,
        name: str,
        positions: ArrayLike,
        *,
        color: ArrayLike | None = None,
        size: ArrayLike | None = None,
        ids: ArrayLike | None = None,
        trail: float | dict[str, Any] | None = None,
        rotation: ArrayLike | None = None,
        color_range: tuple[float, float] | None = None,
        max_step: float | None = None,
        face: bool | None = None,
        ground: bool | None = None,
        legend: bool | str | None = None,
        **each: Any,
    ) -> None:
        """Shows a marker for each row. What is left out stays as it was.

        Args:
            name: The name of this set of points.
            positions: Rows of two numbers or three.
            color: One colour; rows of three or four, as bytes or as floats from 0 to 1; or a number a row, for viridis.
            size: The width in metres: one number, a number a row, or three a row.
            ids: A number or a text for each row, which says who is who as rows come and go.
            trail: Seconds of trail, or a trail's keys.
            rotation: A quaternion for each row, in the order x, y, z, w.
            color_range: The numbers at the ends of viridis. By default, the least and the greatest so far.
            max_step: Metres. A marker that moves further in one tick jumps, as at the edge of a world that wraps.
            face: Whether each marker turns the way that it moves.
            ground: Whether the points stand over a gridded ground. By default they do if there is no other scenery.
            legend: Whether a bar shows what numbers the colours stand for, or that bar's title. By default, as `ground`.
            **each: Node keys for every marker, such as `mesh="cone"` or `model="fish.glb"`.
        """
        if trail is not None:
            each["trail"] = trail if isinstance(trail, dict) else {"seconds": trail} if trail else None
        points = self._points.get(name) or Points(self._axes)
        points.update(positions, color, color_range, size, rotation, ids, each)
        points.choose(face=face, ground=ground, legend=legend)
        self._points[name] = self._updated[name] = points
        self._say(put={name: {} if max_step is None else {"max_step": max_step}})

    def set(self, name: str, /, **keys: Any) -> None:
        """Changes a node's keys on the way to the tick. A name that is new is spawned."""
        self._say(put={name: self._axes.keys(keys)})

    def spawn(self, name: str | None = None, **keys: Any) -> None:
        """Adds a node, which needs no name. It is an error if the name is taken."""
        self._say(spawn=[self._axes.keys(keys if name is None else {"name": name} | keys)])

    def arrays(
        self,
        name: str,
        *,
        position: ArrayLike | None = None,
        rotation: ArrayLike | None = None,
        scale: ArrayLike | None = None,
        tint: ArrayLike | None = None,
        visible: ArrayLike | None = None,
    ) -> None:
        """Gives a row to each of the `copies` of a node that `points` did not make."""
        given = {"position": position, "rotation": rotation, "scale": scale, "tint": tint, "visible": visible}
        arrays = {}
        for key, value in given.items():
            if value is None:
                continue
            rows = numbers(value, key, fill=0 if key in ("tint", "visible") else np.nan)
            due = ROW_SHAPES[key]
            if rows.ndim == 0 or rows.shape[1:] not in due:
                raise wrong_shape(key, rows, " or ".join(f"(n, {width[0]})" if width else "(n,)" for width in due))
            if key == "tint":
                arrays[key] = rgba(rows, key)
            elif key == "visible":
                arrays[key] = (rows != 0).view(np.uint8)
            elif key == "scale":
                arrays[key] = np.array(self._axes.scales(rows) if rows.ndim == 2 else rows, "<f4", order="C")
            else:
                arrays[key] = self._axes.vectors(rows)
        self._line.arrays.setdefault(name, {}).update(arrays)
        self._say()

    def turn(self, name: str, degrees: float, axis: ArrayLike | None = None) -> None:
        """Turns a node the whole way round, about an axis in its own space: by default, up."""
        self._say(turn={name: self._axes.keys({"degrees": degrees, "axis": axis})})

    def reparent(self, name: str, parent: str | None) -> None:
        """Moves a node under another, or to the top, and keeps its pose in the world."""
        self._say(reparent={name: parent})

    def teleport(self, name: str, /, **pose: Any) -> None:
        """Jumps a node to a `position`, `rotation` or `look_at`, and `scale`, at the tick's time."""
        self._say(teleport={name: self._axes.keys(pose)})

    def despawn(self, *names: str) -> None:
        """Removes nodes and their children, or sets of points, at the tick's time."""
        self._say(despawn=names)

    def material(self, name: str, /, **keys: Any) -> None:
        """Adds or changes a material."""
        self._say(materials={name: keys})

    def environment(self, **keys: Any) -> None:
        """Changes the background, the panorama, the ambient light or the fog."""
        self._say(environment=keys)

    def camera(self, name: str) -> None:
        """Cuts to a node that has a `camera`, at the tick's time."""
        self._say(camera=name)

    def tick(self) -> dict[str, Any]:
        """Makes a tick of all that was said since the last one. The first call makes tick 0.

        It waits until the picture needs the tick, so a loop needs no clock.

        Returns:
            The tick's input: `tick`, `down`, `pressed`, `text`, `clicks`, `drags`, `wheel`, `pointer` and `view`.

        Raises:
            Error: The program refused the tick before.
            Closed: The window was closed.
        """
        seen = self._in_own_terms(self._await_input())
        line, self._line, self._input = self._line, Line(), None
        nodes = [*line.sections.get("put", {}).values(), *line.sections.get("spawn", [])]
        self._has_scenery |= any(SCENERY & keys.keys() for keys in nodes)
        while self._updated:
            name, points = self._updated.popitem()
            keys, line.arrays[name] = points.take(is_alone=not self._has_scenery)
            line.merge({"put": {name: keys}})
        for name in line.sections.get("despawn", []):
            self._points.pop(name, None)
        self._process.write(line.pieces())
        self._ticks += 1
        if self._recording:
            self._recording.report(self._ticks)
        return seen

    def close(self) -> None:
        """Finishes a recording, or waits for the window to be closed. Leaving a `with` block does this."""
        if not self._is_open or self._process.is_disowned:
            return
        try:
            self._process.finish()
        finally:
            self._stop()
        if self._recording:
            self._recording.display()

    def __enter__(self) -> "Viewer":  # noqa: PYI034 - `Self` needs Python 3.11.
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None
    ) -> bool:
        if error is None or (isinstance(error, SystemExit) and not error.code):
            self.close()
        else:
            self._stop()
        return isinstance(error, Closed)

    def _repr_html_(self) -> str | None:
        return self._recording._repr_html_() if self._recording and not self._is_open else None

    def _at_exit(self) -> None:
        """Ends a viewer that was never closed. Python sets `last_value` when it ends on an exception."""
        if hasattr(sys, "last_value"):
            self._stop()
        self.close()

    def _stop(self) -> None:
        if self._is_open and not self._process.is_disowned:
            self._is_open = False
            atexit.unregister(self._at_exit)
            self._process.stop()
            self._files.close()
            if self._recording and self._ticks:
                self._recording.report(self._ticks, is_last=True)

    def _say(self, **sections: Any) -> None:
        self._line.merge(sections)
        self._await_input()

    def _await_input(self) -> dict[str, Any]:
        """Returns the coming tick's input. The program writes it only if it took the last tick, so errors show here."""
        if self._process.is_disowned:
            raise Error("a viewer can be used only by the process that made it, and this one was forked from that")
        if self._input is None and self._is_open:
            try:
                self._input = self._process.read()
            except BaseException:
                self._stop()
                raise
            if self._input is None:
                self.close()
        if self._input is None or not self._is_open:
            raise Closed
        return self._input

    def _in_own_terms(self, read: dict[str, Any]) -> dict[str, Any]:
        """Returns the input with every member, in the caller's axes, and with the id of any point that is hit."""
        seen: dict[str, Any] = {"down": [], "pressed": [], "text": "", "clicks": [], "drags": [], "wheel": 0}
        seen |= {"pointer": None, "view": None} | read
        for hit in filter(None, [*seen["clicks"], seen["pointer"]]):
            hit["position"] = hit.get("position") and self._axes.back(hit["position"])
            name, _, copy = str(hit.get("node")).partition("/")
            hit["id"] = self._points[name].sent.slots.id_of(int(copy)) if name in self._points and copy else None
        view = seen["view"]
        for key in ("eye", "forward", "up") if view else ():
            view[key] = self._axes.back(view[key])
        return seen
