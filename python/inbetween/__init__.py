"""Smooth, lit pictures and video from a simulation's NumPy arrays.

with inbetween.Viewer(record="run.mp4") as view:
    for step in range(600):
        view.points("agents", xyz, color=speed)
        view.tick()
"""

from ._process import Closed, Error
from ._viewer import Viewer

__all__ = ["Closed", "Error", "Viewer"]
