"""Smooth, lit pictures and video from a simulation's NumPy arrays, or from a table of timed positions.

with inbetween.Viewer(record="run.mp4") as view:
    for step in range(600):
        view.points("agents", xyz, color=speed)
        view.tick()

inbetween.show(frame, color_by="speed")
"""

from ._process import Closed, Error
from ._show import show
from ._viewer import Viewer

__all__ = ["Closed", "Error", "Viewer", "show"]
