"""Random limits, scales and aspect ratios on every built-in panel, checked against the PDF's content."""

import re
import zlib
from collections import defaultdict
from collections.abc import Mapping

import numpy as np
import pytest
from pdfminer.converter import PDFPageAggregator
from pdfminer.layout import LTChar, LTCurve
from pdfminer.pdfinterp import PDFPageInterpreter, PDFResourceManager
from pdfminer.pdfpage import PDFPage

from shrinkage.catalogue import list_built_in_scenes
from shrinkage.kit import Label
from shrinkage.kit.panel_axes import PanelAxes
from shrinkage.media.frames import list_axes
from shrinkage.media.stills import save_still
from shrinkage.text.text_block import CENTER_HEIGHT

SCENE_NAMES = [scene.name for scene in list_built_in_scenes() if scene.kind != "film"]
SUPERSCRIPTS = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")
PROBE, X_TICKS, Y_TICKS = 1, 2, 3  # the blue channel of a color, whose green channel is the panel's index
TOLERANCE = 0.3  # points
LABEL_SIDES = ("labelleft", "labelbottom", "labelright", "labeltop")


def create_color(panel_index, kind):
    return 99 / 255, panel_index / 255, kind / 255


def parse_number(text):
    text = re.sub(r"(?<![\d×])10(?=[⁻⁰¹²³⁴⁵⁶⁷⁸⁹])", "1×10", text.replace("−", "-"))
    return float(re.sub("×10", "e", text).translate(SUPERSCRIPTS))


def parse_suffix(suffix):
    """Return the offset and the multiplier of a suffix such as " − 1000 (×10⁻³)"."""
    sign, offset, power = re.fullmatch(r"(?: ([−+]) (\S+))?(?: \(×(\S+)\))?", suffix).groups()
    return parse_number(offset or "0") * (-1 if sign == "+" else 1), parse_number(power or "1")


def read_pdf(path):
    """Return the PDF's text, its lines of characters by color, and its curves by color."""
    manager = PDFResourceManager()
    device = PDFPageAggregator(manager)
    with path.open("rb") as file:
        PDFPageInterpreter(manager, device).process_page(next(PDFPage.get_pages(file)))
    lines, curves, text, previous_matrix = defaultdict(list), {}, "", None

    def to_key(color):
        return tuple(round(255 * channel) for channel in np.ravel(color))

    for item in device.get_result():
        if isinstance(item, LTChar):
            text += item.get_text()
            color_lines = lines[to_key(item.graphicstate.ncolor)]
            is_adjacent = color_lines and abs(item.x0 - color_lines[-1][-1].x1) < 2
            if not (is_adjacent and abs(item.matrix[5] - previous_matrix[5]) < 0.01):
                color_lines.append([])
            color_lines[-1].append(item)
            previous_matrix = item.matrix
        elif isinstance(item, LTCurve) and item.stroke:
            curves[to_key(item.stroking_color)] = np.array(item.pts)
    return text, lines, curves


def randomize_axis(rng, axes, name):
    axis = getattr(axes, f"{name}axis")
    if rng.random() < 0.3 and max(axis.get_view_interval()) > 0:
        axes.set(**{f"{name}scale": "linear" if axis.get_scale() == "log" else "log"})
    transform = axis.get_transform()
    start, end = transform.transform(axis.get_view_interval())
    extent = 10 ** rng.choice([rng.uniform(-1, 0.3), rng.uniform(-7, -3)], p=[0.8, 0.2])
    fractions = rng.uniform(-0.2, 0.8) + np.array([0, extent])
    limits = transform.inverted().transform(start + fractions * (end - start))
    if rng.random() < 0.15 and axis.get_scale() == "linear":
        limits *= 10.0 ** rng.integers(-7, 8)
    axes.set(**{f"{name}lim": limits[::-1] if rng.random() < 0.15 else limits})


def check_axis(axis, probe_values, probe_positions, lines, pdf_text):
    """Check each tick label against the probe line, and return their number."""
    is_x, forward = axis.axis_name == "x", axis.get_transform().transform
    suffix, named_ticks = axis.format_suffix(), axis.scale_locator.scale.ticks
    assert "".join(suffix.split()) in "".join(pdf_text.split())
    offset, multiplier = parse_suffix(
        axis.get_major_formatter().get_scale().format_suffix(axis.scale_locator.page)
    )
    for line in lines:
        text = "".join(character.get_text() for character in line)
        if isinstance(named_ticks, Mapping):
            values = [value for value, name in named_ticks.items() if name == text]
            if not values:  # one line of a wrapped name
                continue
        else:
            values = [offset + multiplier * parse_number(text)]
        start, end = forward(probe_values)
        expected = probe_positions[0] + (forward(np.array(values)) - start) / (end - start) * np.diff(
            probe_positions
        )
        actual = (line[0].x0 + line[-1].x1) / 2 if is_x else line[0].matrix[5] + CENTER_HEIGHT * line[0].size
        assert np.abs(expected - actual).min() < TOLERANCE, text
    return len(lines)


@pytest.mark.parametrize("scene_name", SCENE_NAMES)
def test_tick_labels_are_at_their_values_after_random_changes(draw, tmp_path, scene_name):
    rng = np.random.default_rng(zlib.crc32(scene_name.encode()))
    with draw(scene_name) as (page, sweep):
        if sweep:
            sweep.show(sweep.poster)
        panels = [axes for axes in list_axes(page.root) if isinstance(axes, PanelAxes)]
        assert page.main_axes in panels
        for index, axes in enumerate(panels):
            for name in "xy":
                # Zooming a shared axis once per panel would exceed the precision of its limits.
                siblings = getattr(axes, f"get_shared_{name}_axes")().get_siblings(axes)
                if rng.random() < 0.85 and set(siblings).isdisjoint(panels[:index]):
                    randomize_axis(rng, axes, name)
        probes = []
        for index, axes in enumerate(panels):
            area = page.get_data_area(axes)
            if axes.get_xscale() == axes.get_yscale() and axes.get_xscale() in ("linear", "log"):
                shape = area.height / area.width * rng.uniform(0.8, 1.25)
                axes.set_aspect(shape / axes.get_data_ratio() if rng.random() < 0.5 else "auto")
            probes.append([axes.get_xlim(), axes.get_ylim()])
            axes.plot(*probes[-1], color=create_color(index, PROBE), snap=False, clip_on=False)
            axes.tick_params("x", labelcolor=create_color(index, X_TICKS))
            axes.tick_params("y", labelcolor=create_color(index, Y_TICKS))
        save_still(page.root, tmp_path / "page.pdf", "", "")
        text, lines, curves = read_pdf(tmp_path / "page.pdf")
        for index, (axes, probe) in enumerate(zip(panels, probes, strict=True)):
            for dimension, (axis, kind) in enumerate([(axes.xaxis, X_TICKS), (axes.yaxis, Y_TICKS)]):
                positions = curves[99, index, PROBE][:, dimension]
                count = check_axis(axis, np.array(probe[dimension]), positions, lines[99, index, kind], text)
                has_labels = any(value for key, value in axis.get_tick_params().items() if key in LABEL_SIDES)
                if axis.scale_locator.scale.ticks is None and has_labels and axis.get_visible():
                    assert count > 0


@pytest.mark.parametrize("scene_name", SCENE_NAMES)
def test_text_inside_a_data_area_belongs_to_the_axes(draw, scene_name):
    """Text of the figure would stay in position when the limits change, or when the panel is hidden."""
    with draw(scene_name) as (page, sweep):
        if sweep:
            sweep.show(sweep.poster)
        areas = [page.get_data_area(axes) for axes in list_axes(page.root)]
        assert areas
        labels = [artist for artist in page.figure.artists if isinstance(artist, Label) and artist.get_text()]
        assert not [label for label in labels if any(area.contains(*label.get_position()) for area in areas)]
