import numpy as np
import pytest
from matplotlib.colors import same_color
from sklearn.linear_model import LinearRegression

from shrinkage.kit.check import get_visible_texts
from tests.scenes.helpers import X_VALIDATION, Y_VALIDATION, X, Y, get_texts


def get_curve(axes):
    return max(axes.lines, key=lambda line: len(line.get_xdata()))


def get_chosen_point(page, axes):
    (marker,) = (line for line in axes.lines if len(line.get_xdata()) == 1)
    assert same_color(marker.get_color(), page.theme.marks["chosen"])
    return marker.get_xydata()[0]


@pytest.mark.parametrize(
    ("model", "index", "lam", "error"),
    [("lasso", 27, 2.210573, 2738.5), ("ridge", 25, 31.622777, 2760.1), ("elastic_net", 6, 0.228992, 2759.3)],
)
def test_minimum_is_marked_on_curve_and_inset(draw, model, index, lam, error):
    with draw(f"{model}_validation") as (page, _):
        main_axes, inset = page.figure.axes
        curve, inset_curve = get_curve(main_axes).get_xydata(), get_curve(inset).get_xydata()
        assert (main_axes.get_xscale(), len(curve), curve[:, 1].argmin()) == ("log", 50, index)
        for axes in main_axes, inset:
            assert get_chosen_point(page, axes) == pytest.approx([lam, error], rel=2e-5)
        assert np.array_equal(inset_curve, curve)
        inset_curve = inset_curve[
            (inset_curve[:, 0] > inset.get_xlim()[0]) & (inset_curve[:, 0] < inset.get_xlim()[1])
        ]
        depth = inset_curve[[0, -1], 1].min() - inset_curve[:, 1].min()
        assert depth > 0.4 * np.ptp(inset.get_ylim())
        assert f"magnified: the minimum is {error}" in [
            text.get_text() for text in get_visible_texts(page.figure)
        ]


@pytest.mark.parametrize("size", ["640x360", "540x540", "540x960"])
@pytest.mark.parametrize("model", ["lasso", "ridge", "elastic_net"])
def test_inset_does_not_overlap_curve(draw, model, size):
    with draw(f"{model}_validation", size=size) as (page, _):
        main_axes, inset = page.figure.axes
        curve = get_curve(main_axes).get_path().transformed(main_axes.transData)
        assert not curve.intersects_bbox(inset.bbox.padded(14 * page.figure.dpi / 72), filled=False)


@pytest.mark.parametrize(("lambda_range", "word"), [((3, 40), "smallest"), ((0.01, 0.1), "largest")])
def test_title_reports_minimum_at_grid_boundary(draw, lambda_range, word):
    with draw("lasso_validation", lambda_range=lambda_range) as (page, _):
        assert page.title_text.endswith(f"at the {word} λ tried")
        assert len(page.figure.axes) == 1


def test_error_is_labelled_cross_validation_without_validation_rows(draw):
    with draw("ridge_validation", split="60/0/40") as (page, _):
        assert "cross-validation error" in page.title_text
        assert get_chosen_point(page, page.figure.axes[0])[0] == pytest.approx(19.952623)


def test_least_squares_reference_line_matches_subtitle(draw):
    error = np.mean((LinearRegression().fit(X, Y).predict(X_VALIDATION) - Y_VALIDATION) ** 2)
    with draw("lasso_validation") as (page, _):
        assert any(line.get_ydata() == pytest.approx([error] * 2) for line in page.axes["valley"].lines)
        assert any(f"{1 - 2738.5 / error:.1%} below" in text for text in get_texts(page))
        assert "OLS" in get_texts(page)


def test_marginal_improvement_is_not_described_as_never_better(draw):
    with draw("lasso_validation", lambda_range=(0.1, 49), points=2) as (page, _):
        lasso = page.study.lasso
        assert lasso.errors.min() < lasso.least_squares_error
        assert lasso.beats_least_squares
        assert "never" not in page.title_text
