"""The frame rate, caption cues and key frames of a film."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

FRAME_RATE = 30
Pixels = NDArray[np.uint8]  # RGBA, of shape (height, width, 4)


@dataclass(frozen=True)
class Cue:
    """A WebVTT cue: a caption with its `start` and `end` in seconds."""

    start: float
    end: float
    text: str


@dataclass(frozen=True, eq=False)
class Beat:
    """A key frame, recorded at the end of each caption and by `Stage.beat`.

    Attributes
    ----------
    time : float
        Timestamp of the frame, in seconds.
    caption : str
        The current caption, or "".
    pixels : ndarray of shape (height, width, 4)
        The RGBA image.
    texts : list of str
        All visible text. An equation is represented by its source.
    boxes : list of tuple of float
        Pixel bounds (left, top, right, bottom) of each text.
    """

    time: float
    caption: str
    pixels: Pixels
    texts: list[str]
    boxes: list[tuple[float, ...]]
