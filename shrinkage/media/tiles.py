"""Dirty-tile detection. Typically a few percent of a frame changes, and only those tiles are converted."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import as_strided
from numpy.typing import NDArray
from PIL import Image

TILE_SIZE = 16


@dataclass(frozen=True)
class DirtyTiles:
    """The square regions in which a frame differs from the previous one.

    Attributes
    ----------
    rows, columns : ndarray of shape (tile_count,)
        The top-left pixel of each tile. All coordinates are even.
    pixels : ndarray of shape (tile_count, TILE_SIZE, TILE_SIZE)
        Packed RGBA.
    has_uniform_background : bool
        Whether all pixels outside the tiles have the color of the frame's first pixel.
    """

    rows: NDArray[np.intp]
    columns: NDArray[np.intp]
    pixels: NDArray[np.uint32]
    has_uniform_background: bool = False

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def image(self) -> Image.Image:
        """The tiles stacked vertically, in RGB."""
        return Image.frombytes("RGB", (TILE_SIZE, TILE_SIZE * len(self)), self.pixels.data, "raw", "RGBX")

    @cached_property
    def half_size_image(self) -> Image.Image:
        """`image` downsampled by 2."""
        return self.image.reduce(2)

    def paste(self, plane: NDArray[Any], values: NDArray[Any]) -> None:
        """Copy `values`, laid out like `image` or `half_size_image`, to the tiles' positions in `plane`."""
        tile_size = values.shape[1]
        if self.has_uniform_background:
            plane[:] = values.flat[0]
        _get_window_view(plane, tile_size)[self._scale_origins(tile_size)] = values.reshape(
            -1, tile_size, tile_size
        )

    def extract(self, plane: NDArray[Any], tile_size: int) -> NDArray[Any]:
        """Return the tiles' regions of `plane`, stacked to shape (tile_count * tile_size, tile_size)."""
        return np.asarray(
            _get_window_view(plane, tile_size)[self._scale_origins(tile_size)].reshape(-1, tile_size)
        )

    def _scale_origins(self, tile_size: int) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        return self.rows * tile_size // TILE_SIZE, self.columns * tile_size // TILE_SIZE


def _get_window_view(plane: NDArray[Any], tile_size: int) -> NDArray[Any]:
    """Return a writable view of every square window of `plane`, indexed by its top-left pixel."""
    height, width = plane.shape
    return as_strided(
        plane, (height - tile_size + 1, width - tile_size + 1, tile_size, tile_size), plane.strides * 2
    )


class DirtyTileDetector:
    """Compares each frame with the previous one.

    Parameters
    ----------
    size : tuple of int
        The width and height in pixels, both even.
    """

    def __init__(self, size: tuple[int, int]) -> None:
        width, height = size
        # Frames are opaque, so every pixel differs from the initial zeros.
        self._previous_pixels, self._is_first_frame = np.zeros((height, width), np.uint32), True
        # Pixels are compared in pairs, so the eight booleans of a tile row form one 64-bit word.
        self._difference_mask = np.zeros(
            (-(-height // TILE_SIZE) * TILE_SIZE, -(-width // TILE_SIZE) * TILE_SIZE // 2), bool
        )

    def find_dirty_tiles(self, frame: NDArray[np.uint8]) -> DirtyTiles:
        """Return the changed tiles of `frame`, which is RGBA of shape (height, width, 4)."""
        pixels = np.ascontiguousarray(frame).view(np.uint32)[..., 0]
        height, width = pixels.shape
        is_uniform_start, self._is_first_frame = (
            self._is_first_frame and bool((pixels[:2, :2] == pixels[0, 0]).all()),
            False,
        )
        if is_uniform_start:
            self._previous_pixels[:] = pixels[0, 0]
        np.not_equal(
            pixels.view(np.uint64),
            self._previous_pixels.view(np.uint64),
            out=self._difference_mask[:height, : width // 2],
        )
        self._difference_mask[0, 0] |= is_uniform_start
        words = self._difference_mask.view(np.uint64)
        rows, columns = np.nonzero(np.bitwise_or.reduce(words.reshape(-1, TILE_SIZE, words.shape[1]), axis=1))
        # A tile that would cross the frame's edge is shifted inward, and overlaps its neighbor.
        rows, columns = (
            np.minimum(TILE_SIZE * rows, height - TILE_SIZE),
            np.minimum(TILE_SIZE * columns, width - TILE_SIZE),
        )
        tiles = DirtyTiles(
            rows, columns, _get_window_view(pixels, TILE_SIZE)[rows, columns], is_uniform_start
        )
        tiles.paste(self._previous_pixels, tiles.pixels)
        return tiles
