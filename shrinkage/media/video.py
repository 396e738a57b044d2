"""Stream frames to several video formats in one pass."""

import sys
from collections import deque
from collections.abc import Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing
from fractions import Fraction
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from shrinkage.media.gif import GifEncoder
from shrinkage.media.movie import MovieEncoder
from shrinkage.media.tiles import DirtyTileDetector

MAX_PENDING_FRAMES = 12
# In seconds. The encoder thread acquires the GIL often and briefly, and by default waits 5 ms each time.
GIL_SWITCH_INTERVAL = 5e-5


class VideoWriter:
    """A context manager that encodes frames, and finalizes the files if it exits without an exception.

    MP4 and WebM are encoded on a background thread. GIF encoding holds the GIL, so it is synchronous.

    Parameters
    ----------
    files : mapping of str to Path
        The output path for any of "mp4", "gif" and "webm".
    size : tuple of int
        The frame width and height in pixels, both even.
    frame_rate : int or Fraction
        Frames per second.
    keyframe_interval : int, optional
        The maximum number of frames between keyframes. A short interval makes seeking fast.
    """

    def __init__(
        self,
        files: Mapping[str, Path],
        size: tuple[int, int],
        frame_rate: int | Fraction,
        keyframe_interval: int | None = None,
    ) -> None:
        self._detector = DirtyTileDetector(size)
        self._pending: deque[Future[None]] = deque()
        with ExitStack() as cleanup:
            self._gif_encoder = (
                cleanup.enter_context(closing(GifEncoder(files["gif"], size, frame_rate)))
                if "gif" in files
                else None
            )
            self._movie_encoders = [
                cleanup.enter_context(closing(MovieEncoder(path, size, frame_rate, keyframe_interval)))
                for suffix, path in files.items()
                if suffix != "gif"
            ]
            cleanup.callback(sys.setswitchinterval, sys.getswitchinterval())
            sys.setswitchinterval(GIL_SWITCH_INTERVAL)
            self._executor = ThreadPoolExecutor(1)
            cleanup.callback(self._executor.shutdown, cancel_futures=True)
            self._cleanup = cleanup.pop_all()

    def write(self, pixels: NDArray[np.uint8], repeat_count: int = 1) -> None:
        """Append a frame to every output.

        Parameters
        ----------
        pixels : ndarray of shape (height, width, 4)
            RGBA. The caller may reuse the array after the call.
        repeat_count : int
            The frame's duration, in frame periods.
        """
        self._wait_for_encoder(MAX_PENDING_FRAMES)
        tiles = self._detector.find_dirty_tiles(pixels)
        self._pending.extend(
            self._executor.submit(encoder.add_frame, tiles, repeat_count) for encoder in self._movie_encoders
        )
        if self._gif_encoder:
            self._gif_encoder.add_frame(tiles, repeat_count)

    def _wait_for_encoder(self, max_pending: int) -> None:
        while len(self._pending) > max_pending:
            self._pending.popleft().result()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        with self._cleanup:
            if error_type is None:
                self._wait_for_encoder(0)
                for encoder in filter(None, [*self._movie_encoders, self._gif_encoder]):
                    encoder.finish()
