"""A streaming GIF writer: each frame stores only the changed pixels, with a local palette."""

from fractions import Fraction
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import GifImagePlugin, Image

from shrinkage.media.tiles import DirtyTiles

TRANSPARENT_INDEX = 255  # marks an unchanged pixel
EXACT_COLOR_COUNT = 128


class GifEncoder:
    """Writes a looping GIF at half the resolution of its input frames.

    Parameters
    ----------
    path : Path
        The output file.
    size : tuple of int
        The input width and height in pixels.
    frame_rate : int or Fraction
        Frames per second.
    """

    def __init__(self, path: Path, size: tuple[int, int], frame_rate: int | Fraction) -> None:
        self._frame_rate, self._frame_count = frame_rate, 0
        self._displayed_pixels = np.zeros((size[1] // 2, size[0] // 2), np.uint32)
        self._file = path.open("wb")
        header, _ = GifImagePlugin.getheader(Image.new("P", (size[0] // 2, size[1] // 2)), info={"loop": 0})
        self._file.writelines(header)

    def add_frame(self, tiles: DirtyTiles, repeat_count: int) -> None:
        """Apply `tiles` to the previous frame, and display the result for `repeat_count` frame periods."""
        frame_indices, palette = (
            np.full(self._displayed_pixels.shape, TRANSPARENT_INDEX, np.uint8),
            np.zeros(0, np.uint8),
        )
        if len(tiles):
            image = tiles.half_size_image
            colors = np.frombuffer(image.tobytes("raw", "RGBX"), np.uint32).reshape(-1, image.width)
            changed = colors != tiles.extract(self._displayed_pixels, image.width)
            if changed.any():
                palette_indices = np.full(colors.shape, TRANSPARENT_INDEX, np.uint8)
                palette, palette_indices[changed] = _quantize_colors(colors[changed])
                tiles.paste(frame_indices, palette_indices)
                tiles.paste(self._displayed_pixels, colors)
        rows, columns = (_find_extent(frame_indices.min(axis=axis) != TRANSPARENT_INDEX) for axis in (1, 0))
        image = Image.fromarray(frame_indices[rows, columns])
        image.putpalette(palette.tobytes().ljust(768, b"\0"))
        # Delays are in centiseconds. Rounding the cumulative time prevents drift in the duration.
        start_time, end_time = (
            round(100 * frame / self._frame_rate)
            for frame in (self._frame_count, self._frame_count + repeat_count)
        )
        self._file.writelines(
            GifImagePlugin.getdata(
                image,
                (columns.start, rows.start),
                duration=10 * (end_time - start_time),
                transparency=TRANSPARENT_INDEX if self._frame_count else None,
                disposal=1,
                include_color_table=True,
            )
        )
        self._frame_count += repeat_count

    def finish(self) -> None:
        """Write the GIF trailer and flush."""
        self._file.write(b";")
        self._file.flush()

    def close(self) -> None:
        """Close the file, whether or not it is complete."""
        self._file.close()


def _find_extent(changed: NDArray[np.bool_]) -> slice:
    """Return the slice from the first True in `changed` to the last, with length 1 if there is none."""
    changed_indices = np.flatnonzero(changed).tolist() or [0]
    return slice(changed_indices[0], changed_indices[-1] + 1)


def _quantize_colors(pixels: NDArray[np.uint32]) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
    """Return a palette and each pixel's index in it. The most frequent colors, the solid fills, are exact."""
    run_starts = np.flatnonzero(np.concatenate([[True], pixels[1:] != pixels[:-1]]))
    run_lengths = np.diff(run_starts, append=len(pixels))
    unique_pixels, color_indices = np.unique(pixels[run_starts], return_inverse=True)
    colors = unique_pixels.view(np.uint8).reshape(-1, 4)[:, :3]
    if len(colors) <= TRANSPARENT_INDEX:
        return colors, np.repeat(color_indices.astype(np.uint8), run_lengths)
    frequency_order = np.argsort(-np.bincount(color_indices, run_lengths), kind="stable")
    common, rare = frequency_order[:EXACT_COLOR_COUNT], frequency_order[EXACT_COLOR_COUNT:]
    quantized = Image.fromarray(colors[rare][None]).quantize(
        TRANSPARENT_INDEX - EXACT_COLOR_COUNT, Image.Quantize.FASTOCTREE
    )
    palette_indices = np.empty(len(colors), np.uint8)
    palette_indices[common], palette_indices[rare] = (
        np.arange(EXACT_COLOR_COUNT),
        EXACT_COLOR_COUNT + np.asarray(quantized)[0],
    )
    palette = np.concatenate([colors[common], np.array(quantized.getpalette(), np.uint8).reshape(-1, 3)])
    return palette[:TRANSPARENT_INDEX], np.repeat(palette_indices[color_indices], run_lengths)
