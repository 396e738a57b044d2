"""Compare images with a tolerance for anti-aliasing, and encode them as compact PNG files."""

import io

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from PIL import Image

Pixels = NDArray[np.uint8]
BoundingBox = tuple[int, int, int, int]  # left, top, right, bottom, in pixels

# The mean of a 3×3 window may differ by _BASE_TOLERANCE of 255, plus _CONTRAST_FACTOR × the local contrast.
_BASE_TOLERANCE, _CONTRAST_FACTOR = 4, 0.2
_CELL_SIZE, _BATCH_SIZE = 12, 50_000


def compute_difference_mask(old: Pixels, new: Pixels) -> NDArray[np.bool_]:
    """Locate the differences between two images that anti-aliasing does not explain.

    Anti-aliasing redistributes intensity between neighboring pixels along an edge that both images have.
    A real change alters the local mean, or adds an edge that one image lacks.

    Parameters
    ----------
    old, new : ndarray of shape (height, width, 3 or 4)
        The images. An alpha channel is ignored.

    Returns
    -------
    ndarray of bool, shape (height, width)
    """
    height, width, _ = old.shape
    difference = np.zeros((height + 2, width + 2), np.int16)
    mask = np.zeros((height, width), bool)
    for channel in range(3):
        planes = old[..., channel], new[..., channel]
        np.subtract(*planes, out=difference[1:-1, 1:-1], dtype=np.int16)
        window_sums = difference[:-2] + difference[1:-1] + difference[2:]
        window_sums = np.abs(window_sums[:, :-2] + window_sums[:, 1:-1] + window_sums[:, 2:])
        candidates = np.flatnonzero(window_sums > 9 * _BASE_TOLERANCE)
        if not len(candidates):
            continue
        windows = [sliding_window_view(np.pad(plane, 2, "edge"), (5, 5)) for plane in planes]
        for start in range(0, len(candidates), _BATCH_SIZE):
            indices = np.unravel_index(candidates[start : start + _BATCH_SIZE], mask.shape)
            contrast = np.minimum(*(np.ptp(window[indices], axis=(1, 2)) for window in windows))
            mask[indices] |= window_sums[indices] > 9 * (_BASE_TOLERANCE + _CONTRAST_FACTOR * contrast)
    return mask


def find_bounding_boxes(mask: NDArray[np.bool_]) -> list[BoundingBox]:
    """Return a box for each connected component of the 2-D `mask`, after pooling it into 12-pixel cells."""
    from scipy import ndimage

    cells = np.zeros([length // _CELL_SIZE + 1 for length in mask.shape], bool)
    cells[tuple(indices // _CELL_SIZE for indices in np.nonzero(mask))] = True
    labels, _ = ndimage.label(cells, structure=np.ones((3, 3)))
    return sorted(
        (x.start * _CELL_SIZE, y.start * _CELL_SIZE, x.stop * _CELL_SIZE, y.stop * _CELL_SIZE)
        for y, x in ndimage.find_objects(labels)
    )


def encode_png(pixels: Pixels) -> bytes:
    """Encode RGB(A) `pixels` as a PNG. Uses a palette, a third of the size, if within tolerance."""
    buffer = io.BytesIO()
    (_quantize_image(pixels[..., :3]) or Image.fromarray(pixels[..., :3])).save(buffer, "png")
    return buffer.getvalue()


def decode_png(png: bytes) -> Pixels | None:
    """Return the RGB pixels of `png`, with shape (height, width, 3), or None if it is corrupt."""
    try:
        with Image.open(io.BytesIO(png), formats=["png"]) as image:
            return np.asarray(image.convert("RGB"))
    except (OSError, SyntaxError):  # Pillow raises either
        return None


def _quantize_image(pixels: Pixels) -> Image.Image | None:
    """Preserve solid colors and half of each edge pixel's tolerance. None if that needs over 256 colors."""
    maxima = minima = np.pad(pixels, ((1, 1), (1, 1), (0, 0)), "edge")
    for _ in "xy":
        maxima = np.maximum(np.maximum(maxima[:-2], maxima[1:-1]), maxima[2:]).swapaxes(0, 1)
        minima = np.minimum(np.minimum(minima[:-2], minima[1:-1]), minima[2:]).swapaxes(0, 1)
    contrast = (maxima - minima).reshape(-1, 3)
    codes = pixels.reshape(-1, 3).astype(np.int32) @ np.array([1 << 16, 1 << 8, 1], np.int32)
    order = np.argsort(codes, kind="stable")
    starts = np.flatnonzero(np.diff(codes[order], prepend=-1))
    counts = np.diff(starts, append=len(codes))
    colors = pixels.reshape(-1, 3)[order[starts]].astype(np.int16)
    min_contrast = np.minimum.reduceat(contrast[order], starts)
    tolerances = (_BASE_TOLERANCE + _CONTRAST_FACTOR * min_contrast) * min_contrast.any(axis=1, keepdims=True)
    for fraction in 1 / 3, 1 / 2:
        palette: list[int] = []
        entries = np.zeros(len(colors), np.uint8)
        unassigned = np.argsort(-counts, kind="stable")
        while len(unassigned) and len(palette) < 256:
            distances = np.abs(colors[unassigned] - colors[unassigned[0]])
            is_close = (distances <= fraction * tolerances[unassigned]).all(axis=1)
            entries[unassigned[is_close]] = len(palette)
            palette.append(unassigned[0])
            unassigned = unassigned[~is_close]
        if not len(unassigned):
            break
    else:
        return None
    indices = np.empty(len(codes), np.uint8)
    indices[order] = np.repeat(entries, counts)
    image = Image.fromarray(indices.reshape(pixels.shape[:2]))
    image.putpalette(colors[palette].astype(np.uint8).tobytes())
    return image
