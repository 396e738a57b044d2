"""Frame serialization, diff descriptions and tolerances."""

import numpy as np
import pytest
from matplotlib.patches import Circle

from shrinkage.kit.page_figure import create_page_figure
from shrinkage.settings.values import Settings
from shrinkage.visual.artists import serialize_figure
from shrinkage.visual.baseline import Baseline, read_baseline, serialize_baseline
from shrinkage.visual.changes import diff_frames
from shrinkage.visual.tolerances import LOG_TOLERANCE, get_axis_tolerance


@pytest.fixture
def matplotlib_figure():
    """Common matplotlib artists by name, and a function that draws and serializes their figure."""
    figure = create_page_figure(Settings(size=(700, 394)))
    left, right = figure.subplots(1, 2)
    points = np.random.default_rng(0).uniform(1, 9, (500, 2))
    grid = np.add.outer(np.arange(20.0), np.arange(20.0))
    artists = {
        "left": left,
        "right": right,
        "bars": left.bar(["age", "s4"], [2, 0]),
        "line": right.plot([1, 2, 3], [4, 5, 6], label="lasso")[0],
        "scatter": right.scatter(*points.T, c=points[:, 0]),
        "band": right.fill_between([1, 2], [1, 1], [2, 3]),
        "circle": right.add_patch(Circle((5, 5), 1)),
        "note": right.annotate("here", (2, 2), (4, 8), arrowprops={"arrowstyle": "->"}),
        "image": left.inset_axes((0.6, 0.6, 0.3, 0.3)).imshow(grid),
        "mesh": right.pcolormesh(np.array([[1, 2], [3, 4.0]])),
        "contours": right.contour(grid),
        "arrows": right.quiver([2, 3], [7, 7], [1, 1], [0, 3]),
        "legend": right.legend(loc="upper right"),
    }
    artists["values"] = left.bar_label(artists["bars"])
    left.set_ylim(0, 3)
    right.set(xlim=(0, 10), ylim=(0, 10))

    def serialize_frame():
        figure.canvas.draw()
        return serialize_figure(figure)[0]

    return artists, serialize_frame


def perturb_values(values, index, offset):
    values = np.array(values, float)
    values[index] += offset
    return values


def test_diff_describes_matplotlib_artist_changes(matplotlib_figure):
    artists, serialize_frame = matplotlib_figure
    scatter, image, line = artists["scatter"], artists["image"], artists["line"]
    before = serialize_frame()
    for mutate_figure, expected in [
        (lambda: artists["values"][1].set_text("0.3"), "s4: 0 → 0.3"),
        (lambda: artists["bars"][1].set_height(0.3), "at s4: y 0 → 0.3"),
        (lambda: artists["bars"][0].set_facecolor("grey"), "at age: fill #1f77b4 → #808080"),
        (lambda: line.set_ydata([4, -5, 6]), "lasso: y[1] 5 → −5"),
        (lambda: line.set_dashes([2, 2]), "lasso: dashes none → [3, 3]"),
        (lambda: line.set_data([1, 2], [4, 5]), "lasso: 3 → 2 points"),
        (
            lambda: scatter.set_offsets(perturb_values(scatter.get_offsets(), (250, 1), 0.02)),
            "y differs in some of 500",
        ),
        (lambda: scatter.set_array(perturb_values(scatter.get_array(), 7, -1)), "fill differs"),
        (lambda: artists["band"].set_alpha(0.5), "fill #1f77b4 → #1f77b480"),
        (lambda: artists["circle"].set_radius(1.1), "shape 1 of axes 3"),
        (lambda: setattr(artists["note"], "xy", (3, 2)), "x on the page"),
        (lambda: image.set_data(perturb_values(image.get_array(), (3, 3), 5)), "pixels differs"),
        (lambda: artists["mesh"].set_array([[1, 3], [2, 4]]), "fill #31688e → #35b779"),
        (lambda: artists["arrows"].set_UVC([1, 1], [0, 3.3]), "outline"),
        (lambda: artists["contours"].set_visible(False), "was removed"),
        (lambda: artists["legend"].get_texts()[0].set_text("ridge"), "text “lasso” → “ridge”"),
        (lambda: artists["left"].set_xticks([0, 1], ["age", "s5"]), "text “s4” → “s5”"),
        (lambda: artists["left"].set_title("New"), "“New” was added"),
        (lambda: artists["left"].set_ylim(0, 4), "axes 1: y [0, 3] → [0, 4]"),
    ]:
        mutate_figure()
        after = serialize_frame()
        descriptions = [change.description for change in diff_frames(before, after)]
        assert any(expected in text for text in descriptions), (expected, descriptions)
        before = after


def test_diff_ignores_artist_order_and_reports_insertion_once():
    def serialize_letters(letters):
        figure = create_page_figure(Settings(size=(700, 394)))
        for letter in letters:
            figure.text(ord(letter) / 200, 0.5, letter)
        return serialize_figure(figure)[0]

    assert diff_frames(serialize_letters("abc"), serialize_letters("cab")) == []
    assert [
        change.description for change in diff_frames(serialize_letters("abc"), serialize_letters("zabc"))
    ] == ["“z” was added"]


@pytest.mark.parametrize("count", [5, 128, 129, 100_000])
@pytest.mark.parametrize(("low", "span"), [(0, 1), (0, 4.5), (1e9, 1e4), (-1e-12, 3e-12)])
def test_tolerance_accepts_rounding_noise_and_detects_one_changed_value(count, low, span):
    rng = np.random.default_rng(count)
    # Values on rounding boundaries, where floating-point noise determines the rounding direction.
    values = low + span * (rng.integers(0, 10_000, count) + 0.5) / 10_000
    noisy = values * (1 + rng.choice([-4e-16, 4e-16], count))
    tolerance, noisy_tolerance = (
        get_axis_tolerance(low, low + span, False),
        get_axis_tolerance(low, (low + span) * (1 - 2e-16), False),
    )
    assert tolerance.is_close(tolerance.serialize_values(values), noisy_tolerance.serialize_values(noisy))
    assert not tolerance.is_close(
        tolerance.serialize_values(values),
        tolerance.serialize_values(perturb_values(values, count // 3, span / 1000)),
    )


@pytest.mark.parametrize("count", [20, 300])
def test_log_tolerance_is_relative(count):
    values = np.geomspace(1e-9, 1e3, count)
    assert LOG_TOLERANCE.is_close(
        LOG_TOLERANCE.serialize_values(values), LOG_TOLERANCE.serialize_values(values * (1 + 1e-12))
    )
    assert not LOG_TOLERANCE.is_close(
        LOG_TOLERANCE.serialize_values(values),
        LOG_TOLERANCE.serialize_values(perturb_values(values, 1, values[1] / 100)),
    )


@pytest.mark.parametrize("seed", range(10))
def test_delta_encoding_round_trips(tmp_path, seed):
    rng = np.random.default_rng(seed)
    values = ["−1", 'a "b"\n稀', 2.5, [1], [1, None], [1, None, 2], [3], {"count": 200}]
    frames = [
        {
            name: {key: values[rng.integers(len(values))] for key in "xyz" if rng.random() < 0.8}
            for name in ("frame", "text 1", "axes 1/line 2")
            if rng.random() < 0.8
        }
        for _ in range(30)
    ]
    baseline = Baseline("scene", "sweep", {"lang": "zh"}, {"numpy": "2"}, [0, 29], frames)
    (tmp_path / "baseline.json").write_text(serialize_baseline(baseline), encoding="utf-8")
    assert read_baseline(tmp_path) == baseline


def test_value_change_uses_row_label():
    def create_frame(value):
        items = {"axes 1": {"page_x": [0, 300], "page_y": [0, 100], "x": [0, 1], "y": [1.5, -0.5]}}
        for number, (text, x, y) in enumerate([("Hits", 5, 75), ("Runs", 5, 25), (value, 90, 25)]):
            items[f"axes 1/text {number}"] = {
                "text": text,
                "page_x": [x],
                "page_y": [y],
                "align": "left center",
            }
        return items

    assert [change.description for change in diff_frames(create_frame("0"), create_frame("0.3"))] == [
        "Runs: 0 → 0.3"
    ]
