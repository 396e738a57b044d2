"""The pixel comparison, independently of the serialized artists."""

from itertools import permutations

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from shrinkage.kit import Label
from shrinkage.text.typeset import Typeface
from shrinkage.visual.pixels import compute_difference_mask, decode_png, encode_png, find_bounding_boxes

MIN_CONTRAST_COLORS = {"color": "#5F6673", "background": "#EDEEF1"}


def render_text(text, shift=(0, 0), color="black", background="white"):
    """Render `text` in the minimum font size, at the resolution of a default baseline."""
    figure = Figure((70.001 / 72, 35.001 / 72), dpi=72 * 96 / 70)
    FigureCanvasAgg(figure)
    figure.set_facecolor(background)
    figure.add_artist(
        Label(0.1 + shift[0] / 96, 0.4 + shift[1] / 48, text, Typeface(), color=color, fontsize=14)
    )
    figure.canvas.draw()
    return np.array(figure.canvas.buffer_rgba())


def round_trip_png(pixels):
    return decode_png(encode_png(pixels))


@pytest.mark.parametrize("phase", [0, 0.33, 0.66])
def test_all_digit_pairs_differ(phase):
    digits = [render_text(digit, (phase, phase), **MIN_CONTRAST_COLORS) for digit in "0123456789"]
    baselines = [round_trip_png(digit) for digit in digits]
    assert (
        min(compute_difference_mask(baselines[a], digits[b]).sum() for a, b in permutations(range(10), 2))
        >= 10
    )


@pytest.mark.parametrize(("expected", "actual"), [("3−", "3"), ("3.", "3"), ("3.", "3,"), ("10⁻³", "10⁻⁸")])
def test_single_small_glyph_change_is_detected(expected, actual):
    first, second = render_text(expected, **MIN_CONTRAST_COLORS), render_text(actual, **MIN_CONTRAST_COLORS)
    assert compute_difference_mask(round_trip_png(first), second).any()
    assert compute_difference_mask(round_trip_png(second), first).any()


def test_anti_aliasing_is_within_tolerance():
    text = "−3.8 λ稀疏"
    baseline = round_trip_png(render_text(text))
    for shift in (0.25, 0), (0, 0.25), (-0.25, 0.25):
        assert not compute_difference_mask(baseline, render_text(text, shift)).any()
    for gamma in 0.75, 1.3:
        assert not compute_difference_mask(
            baseline, (255 * (render_text(text) / 255) ** gamma).round().astype(np.uint8)
        ).any()


def test_low_contrast_changes_get_bounding_boxes():
    background = np.full((100, 200, 3), 255, np.uint8)
    changed = background.copy()
    changed[20, 30:60] = 227  # a grid line
    changed[60:90, 150:190] = 249
    line, patch = find_bounding_boxes(compute_difference_mask(background, changed))
    assert line == (24, 12, 60, 24)
    assert patch == (144, 60, 192, 96)


@pytest.mark.parametrize("seed", range(5))
def test_png_round_trip_is_within_tolerance_and_preserves_solid_colors(seed):
    rng = np.random.default_rng(seed)
    pixels = rng.integers(0, 256, (4 + 4 * seed, 6, 3), np.uint8).repeat(5, axis=0).repeat(5, axis=1)
    pixels[:10] = rng.integers(0, 2 + 60 * seed, pixels[:10].shape)
    assert not compute_difference_mask(round_trip_png(pixels), pixels).any()
    assert np.array_equal(round_trip_png(pixels)[12::5, 2::5], pixels[12::5, 2::5])
