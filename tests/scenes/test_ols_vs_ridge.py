import pytest

from shrinkage.kit.check import get_visible_texts
from tests.scenes.helpers import FEATURE_NAMES, find_by_gid, get_bar_values

EXPECTED_OLS = [-1.3168, -11.6658, 30.3771, 13.78, -3.3703, -11.348, -8.2464, 10.9008, 21.9997, 3.1359]
EXPECTED_RIDGE = [-0.9629, -10.0054, 27.214, 12.9816, -2.667, -7.773, -9.5603, 7.7096, 19.9997, 4.1791]


def test_bars_and_norms_match_published_values(draw):
    with draw("ols_vs_ridge") as (page, _):
        for series, expected in enumerate((EXPECTED_OLS, EXPECTED_RIDGE)):
            assert get_bar_values(page, series) == pytest.approx(expected, abs=1e-4)
        labels = {text.get_text().replace("\u00a0", " ") for text in get_visible_texts(page.figure)}
        assert {"OLS (λ = 0): ‖w‖₂ = 45.5", "ridge (λ = 31.6): ‖w‖₂ = 40.6", "−8.2", "−9.6"} <= labels


def test_increased_coefficients_are_named_and_outlined(draw):
    with draw("ols_vs_ridge") as (page, _):
        assert page.title_text.endswith("yet s3 and s6 grow")
        frames, area = find_by_gid(page, "called out")[0], page.axes["bars"].bbox
        bounds = [path.transformed(frames.get_transform()).get_extents() for path in frames.get_paths()]
        centers = {
            text.get_text(): text.get_window_extent().get_points().mean(axis=0)
            for text in get_visible_texts(page.root)
        }
        assert [[name for name in FEATURE_NAMES if frame.contains(*centers[name])] for frame in bounds] == [
            ["s3"],
            ["s6"],
        ]
        assert all(frame.y1 < area.y0 + 0.05 * area.height for frame in bounds)  # so none looks like a bar


def test_title_omits_growth_when_no_coefficient_increases(draw):
    with draw("ols_vs_ridge", features="bmi", lambda_range=(10, 100)) as (page, _):
        assert "grow" not in page.title_text
        assert page.facts["longer"] == []


def test_wide_table_reports_minimum_norm_ols_and_omitted_count(draw):
    with draw("ols_vs_ridge", data="wide") as (page, _):
        labels = " ".join(text.get_text() for text in get_visible_texts(page.figure))
        assert "minimum-norm OLS" in labels
        assert f"{500 - len(page.facts['shown'])} more" in labels


@pytest.mark.parametrize("scene", ["ols_vs_ridge", "lasso_vs_ridge", "lasso_bias"])
def test_sort_option_orders_grouped_bars(draw, scene):
    with draw(scene, data="diabetes", sort="size") as (page, _):
        assert page.facts["shown"][:2] == ["bmi", "s5"]
