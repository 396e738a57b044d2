"""The data of a view is large, and whatever is prominent in it is named."""

from pathlib import Path

import numpy as np
import pytest
from matplotlib.colors import to_hex
from sklearn.linear_model import lars_path

from tests.scenes.helpers import (
    FEATURE_NAMES,
    find_by_gid,
    get_bar_values,
    get_tagged_features,
    get_texts,
    make_table,
)

NO_BARS_TABLE = Path(__file__).parent / "sentences" / "tables" / "no_bars.csv"


def make_collinear_table():
    """Return 19 features, of which two have large, opposite coefficients only at small λ."""
    data, rng = make_table([3.0, 2, -2, 1, 1, 1, *[0] * 13], row_count=260), np.random.default_rng(1)
    difference = rng.normal(size=260)
    return data.assign(
        v18=data.v17 + 0.1 * difference, y=data.y + 1.5 * difference + 2 * rng.normal(size=260)
    )


def get_label_positions(page):
    return {get_tagged_features(label)[0]: label.get_position() for label in find_by_gid(page, "trace name")}


def test_trace_in_a_still_has_complete_lines_and_zero_marks(draw, tmp_path):
    scene = tmp_path / "still_trace.py"
    scene.write_text(
        "from shrinkage.panels import Trace, arrange\n"
        "def still(page):\n"
        "    arrange(page, Trace(page.study.lasso))\n"
    )
    with draw(scene) as (page, _):
        assert [line[-1, 1] for line in find_by_gid(page, "traces")[0].get_segments()] == [0] * 10
        assert len(find_by_gid(page, "zero marks")[0].get_xdata()) == 10


@pytest.mark.parametrize(
    ("scene", "heading"),
    [
        ("lasso_trace", "At the chosen λ (lowest validation error): 7 of 10 are non-zero"),
        ("ridge_trace", "At the chosen λ (lowest validation error): ‖w‖₂ = 40.6"),
        ("elastic_net_trace", "elastic net"),
    ],
)
def test_trace_poster_omits_the_last_readout(draw, scene, heading):
    with draw(scene) as (page, sweep):
        sweep.show(sweep.poster)
        assert heading in get_texts(page)
        assert not any(f"λ = {page.say.number(sweep.lambdas[-1])}" in text for text in get_texts(page))
        sweep.show(3)
        assert heading not in get_texts(page)


def test_bars_take_most_of_the_page(draw):
    with draw("lasso_path") as (page, _):
        bars, count = (page.get_data_area(page.axes[name]) for name in ("bars", "count"))
        assert bars.height > max(0.45 * page.height, 3.5 * count.height)
        assert page.layouts[page.axes["bars"]].box.height > 0.55 * page.height


def test_hiding_a_panel_adds_no_other(draw):
    with draw("lasso_path", size="85x65mm", title=False, hide="count") as (page, _):
        assert set(page.axes) == {"bars"}


def test_largest_coefficients_have_visible_bars(draw):
    with draw("lasso_path", data=NO_BARS_TABLE) as (page, sweep):
        sweep.show(sweep.poster)
        assert {"inflow", "outflow"} <= set(page.facts["shown"])
        assert np.nanmax(get_bar_values(page)) > 0.4 * np.ptp(page.axes["bars"].get_xlim())


@pytest.mark.parametrize("scene", ["lasso_path", "ridge_path", "lasso_overview"])
def test_sort_orders_the_bars(draw, scene):
    with draw(scene, sort="table") as (page, _):
        assert page.facts["shown"] == FEATURE_NAMES
    with draw(scene, sort="size") as (page, sweep):
        sizes = dict(zip(sweep.features, np.abs(sweep.coefficients[sweep.poster]), strict=True))
        assert (np.diff([sizes[name] for name in page.facts["shown"]]) <= 0).all()
    if scene != "ridge_path":
        with draw(scene, sort="exit") as (page, _):
            assert page.facts["shown"] == ["bmi", "s5", "bp", "s3", "sex", "s2", "s6", "s4", "age", "s1"]


def test_trace_names_its_most_prominent_lines(draw):
    with draw("lasso_trace", data=make_collinear_table()) as (page, sweep):
        largest = np.argsort(-np.abs(sweep.coefficients).max(axis=0))[:2]
        assert set(largest) == {17, 18}
        assert {"v0", "v17", "v18"} <= set(page.facts["shown"])


def test_line_that_starts_at_zero_is_named_beside_its_peak(draw):
    with draw("lasso_trace", data="breast_cancer") as (page, sweep):
        axes, feature = page.axes["trace"], sweep.features.index("worst radius")
        assert sweep.coefficients[0, feature] == 0
        line = (axes.transData - page.layout_transform).transform(
            np.c_[sweep.lambdas, sweep.coefficients[:, feature]]
        )
        assert (
            np.linalg.norm(
                line[line[:, 1] > line[0, 1] + 5] - get_label_positions(page)[feature], axis=1
            ).min()
            < 40
        )


def test_norm_axis_reaches_least_squares_along_the_lars_path(draw):
    with draw("lasso_trace", axis="norm", split="100/0/0") as (page, _):
        train, (lines,) = page.study.train, find_by_gid(page, "traces")
        path = lars_path(train.X, train.y - train.y.mean(), method="lasso")[2]
        shares = np.abs(path).sum(axis=0) / np.abs(path[:, -1]).sum()
        for feature, line in zip(get_tagged_features(lines), lines.get_segments(), strict=True):
            assert line[0, 0] == 1 < page.axes["trace"].get_xlim()[1]
            assert line[:, 1] == pytest.approx(np.interp(line[:, 0], shares, path[feature]), abs=1e-6)


def test_overview_scales_bars_to_the_poster(draw):
    with draw("lasso_overview", data=make_collinear_table(), choose="0.1") as (page, sweep):
        axes = page.axes["bars"]
        units_per_value = page.get_data_area(axes).width / np.ptp(axes.get_xlim())
        assert np.abs(sweep.coefficients[sweep.poster]).max() * units_per_value > 30


def test_overview_legend_has_swatches_in_the_order_of_the_curves(draw):
    with draw("lasso_overview", theme="print") as (page, _):
        axes, lasso = page.axes["error"], page.study.lasso
        heights = {text.get_text(): text.get_window_extent().y0 for text in axes.texts if text.get_text()}
        assert (heights["training"] > heights["validation"]) == (lasso.training_errors[-1] > lasso.errors[-1])
        swatches = [line for line in axes.lines if line.get_transform() is page.layout_transform]
        assert sorted(line.is_dashed() for line in swatches) == [False, True]


@pytest.mark.parametrize(("size", "has_error"), [("960x540", True), ("85x70mm", False)])
def test_overview_title_matches_its_panels_with_40_long_names(draw, size, has_error):
    data = make_table([3.0, 2, 1, *[0] * 37], row_count=200).rename(
        columns=lambda name: name.replace("v", "total sulfur dioxide ")
    )
    with draw("lasso_overview", data=data, size=size) as (page, _):
        assert ("error" in page.axes) == ("training accuracy" in page.title_text) == has_error


@pytest.mark.parametrize("scene", ["lasso_validation", "elastic_net_validation"])
def test_validation_labels_every_dotted_line_and_separates_the_magnified_panel(draw, scene):
    with draw(scene) as (page, _):
        main_area, zoom_area = map(page.get_data_area, page.axes.values())
        assert zoom_area.left > main_area.right + 30
        dotted_count = 0
        for axes in page.axes.values():
            levels = [
                line.get_ydata()[0]
                for line in axes.lines
                if line.is_dashed() and not np.ptp(line.get_ydata())
            ]
            assert set(levels) <= {text.get_position()[1] for text in axes.texts if text.get_text()}
            dotted_count += len(levels)
        assert dotted_count == (1 if scene == "lasso_validation" else 2)


def test_elastic_net_trace_has_one_y_scale_and_a_color_per_group(draw):
    with draw("elastic_net_trace") as (page, _):
        assert page.axes["lasso_trace"].get_ylim() == page.axes["trace"].get_ylim()
        for lines in find_by_gid(page, "traces"):
            colors = dict(zip(get_tagged_features(lines), map(to_hex, lines.get_colors()), strict=True))
            assert [len({colors[j] for j in group}) for group in (range(3), range(3, 6), range(6))] == [
                1,
                1,
                2,
            ]


def test_at_most_one_line_color_is_near_black(draw):
    with draw("lasso_trace") as (page, _):
        colors = np.array(find_by_gid(page, "traces")[0].get_colors())[:6, :3]
        assert np.sum(colors.max(axis=1) < 0.5) <= 1
