import numpy as np
import pytest
from sklearn.datasets import load_diabetes
from sklearn.linear_model import Lasso, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from shrinkage.errors import Unsuitable
from shrinkage.kit.check import get_visible_texts


@pytest.mark.parametrize(
    ("scene", "reference", "score"),
    [("lasso", Lasso(2.210573, tol=1e-12), "0.362"), ("ridge", Ridge(31.622777), "0.363")],
)
def test_points_are_test_rows_with_actual_on_x(draw, scene, reference, score):
    X, y = load_diabetes(return_X_y=True, scaled=False)
    order = np.random.default_rng(0).permutation(442)
    train, test = order[:265], order[353:]
    predicted = make_pipeline(StandardScaler(), reference).fit(X[train], y[train]).predict(X[test])
    with draw(f"{scene}_predictions") as (page, _):
        (axes,) = page.figure.axes
        diagonal, points = axes.lines
        assert np.allclose(points.get_xydata(), np.c_[y[test], predicted])
        assert np.array_equal(diagonal.get_xdata(), diagonal.get_ydata())
        assert diagonal.is_dashed()
        assert axes.get_xlim() == axes.get_ylim()
        assert axes.bbox.width == pytest.approx(axes.bbox.height)
        assert f"R² = {score}" in [text.get_text() for text in get_visible_texts(page.figure)]


def test_negative_r2_is_not_described_as_explained_variance(draw):
    noise = np.random.default_rng(0).standard_normal((40, 6))
    with draw("lasso_predictions", data=(noise[:, 1:], noise[:, 0])) as (page, _):
        assert page.facts["test_r2"] < 0
        assert "no better than their mean" in page.title_text


def test_single_test_row_has_no_r2(draw):
    with draw("ridge_predictions", split="80/19.9/0.1") as (page, _):
        assert page.facts["test_r2"] is None
        assert "one test row" in page.title_text


def test_missing_test_rows_raise_unsuitable(draw):
    with pytest.raises(Unsuitable, match="--split"), draw("lasso_predictions", split="100/0/0"):
        pass
