"""Deterministic MP4 and WebM encoding, in profiles that browsers and presentation software support."""

from fractions import Fraction
from pathlib import Path
from typing import cast

import av
import numpy as np
from av.video.reformatter import ColorPrimaries, ColorRange, Colorspace, ColorTrc

from shrinkage.media.tiles import DirtyTiles

# On mostly static frames of solid color, `ultrafast` with CABAC and i4x4 partitions compresses as well as
# the slower presets. A constant quantizer disables the look-ahead, which is nondeterministic.
_X264_OPTIONS = {"preset": "ultrafast", "x264-params": "cabac=1:partitions=i4x4:cpu-independent=1"}
_VP9_OPTIONS = {
    "b": "0",
    "deadline": "realtime",
    "cpu-used": "8",
    "lag-in-frames": "0",
    "tune-content": "screen",
}

# BT.709 in limited range. Each matrix is the weights of red, green and blue, and an offset.
_LUMA_WEIGHTS = np.array([0.2126, 0.7152, 0.0722])
_Y_MATRIX = (*_LUMA_WEIGHTS * 219 / 255, 16)
_CB_MATRIX = (*((0, 0, 1) - _LUMA_WEIGHTS) / 1.8556 * 224 / 255, 128)
_CR_MATRIX = (*((1, 0, 0) - _LUMA_WEIGHTS) / 1.5748 * 224 / 255, 128)


class MovieEncoder:
    """Writes H.264 or VP9 video in yuv420p.

    Parameters
    ----------
    path : Path
        The output file. Its suffix, ".mp4" or ".webm", selects the codec.
    size, frame_rate, keyframe_interval
        As for `VideoWriter`.
    """

    def __init__(
        self,
        path: Path,
        size: tuple[int, int],
        frame_rate: int | Fraction,
        keyframe_interval: int | None = None,
    ) -> None:
        # High frame rates are used for fades, which leave residual artifacts with a coarser quantizer.
        quantizer = "14" if frame_rate > 10 else "19"
        container_options, codec, options = {
            ".mp4": ({"movflags": "+faststart"}, "libx264", {**_X264_OPTIONS, "qp": quantizer}),
            ".webm": ({}, "libvpx-vp9", {**_VP9_OPTIONS, "crf": quantizer}),
        }[path.suffix]
        if keyframe_interval:
            options["g"] = str(keyframe_interval)
        self._container = av.open(path, "w", options={"fflags": "+bitexact", **container_options})
        self._stream = cast(av.VideoStream, self._container.add_stream(codec, frame_rate, options))
        self._stream.width, self._stream.height = size
        encoder = self._stream.codec_context
        encoder.pix_fmt = "yuv420p"
        encoder.thread_type, encoder.thread_count = "FRAME", 2  # the bitstream depends on this count
        encoder.colorspace, encoder.color_range = Colorspace.ITU709, ColorRange.MPEG
        # The frames are sRGB. Safari renders video with the BT.709 transfer tag lighter than its poster.
        encoder.color_primaries, encoder.color_trc = ColorPrimaries.BT709, ColorTrc.IEC61966_2_1
        self._frame = av.VideoFrame(*size, "yuv420p")
        for tag in ("colorspace", "color_range", "color_primaries", "color_trc"):
            setattr(self._frame, tag, getattr(encoder, tag))
        self._planes = [
            np.frombuffer(cast(bytearray, plane), np.uint8).reshape(plane.height, plane.line_size)
            for plane in self._frame.planes
        ]
        self._frame_count = 0

    def add_frame(self, tiles: DirtyTiles, repeat_count: int) -> None:
        """Apply `tiles` to the previous frame, and encode the result `repeat_count` times."""
        if len(tiles):
            images = tiles.image, tiles.half_size_image, tiles.half_size_image
            for plane, image, matrix in zip(
                self._planes, images, (_Y_MATRIX, _CB_MATRIX, _CR_MATRIX), strict=True
            ):
                tiles.paste(plane, np.asarray(image.convert("L", matrix)))
        for _ in range(repeat_count):
            self._frame.pts, self._frame_count = self._frame_count, self._frame_count + 1
            self._container.mux(self._stream.encode(self._frame))

    def finish(self) -> None:
        """Flush the encoder and finalize the container."""
        self._container.mux(self._stream.encode())
        self._container.close()

    def close(self) -> None:
        """Close the container, whether or not it is complete."""
        self._container.close()
