"""Prints how much each folder of frames flickers, and how far it is from the same frames at a larger size.

The first argument is the folder of large frames, and the rest are folders of small ones. Both figures are in linear light,
as a percentage of white.
"""

import json
import sys
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Frames = NDArray[np.float64]


def read(folder: str) -> Frames:
    """Returns a folder's linear light, by frame, row, column and channel."""
    encoded = (
        np.stack([np.asarray(Image.open(path).convert("RGB")) for path in sorted(Path(folder).glob("*.png"))]) / 255
    )
    return np.where(encoded <= 0.04045, encoded / 12.92, ((encoded + 0.055) / 1.055) ** 2.4)


def shrunk(frames: Frames, factor: int) -> Frames:
    """Averages each square of pixels."""
    count, height, width, _ = frames.shape
    return frames.reshape(count, height // factor, factor, width // factor, factor, 3).mean(axis=(2, 4))


def root_mean_square(values: Frames) -> float:
    return float(np.sqrt(np.mean(values**2)))


def main() -> None:
    large, *recordings = map(read, sys.argv[1:])
    reference = shrunk(large, large.shape[1] // recordings[0].shape[1])
    errors = [100 * (frames - reference) for frames in recordings]
    figures = [
        {"flicker": root_mean_square(np.diff(error, axis=0)), "error": root_mean_square(error)} for error in errors
    ]
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
