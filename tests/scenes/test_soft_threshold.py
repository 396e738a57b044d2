import numpy as np
import pytest
from matplotlib.colors import same_color
from sklearn.linear_model import Lasso, Ridge


def get_curve(page, axes, role):
    (line,) = (line for line in axes.lines if same_color(line.get_color(), page.theme.marks[role]))
    return line.get_xydata().T


@pytest.mark.parametrize(("role", "model"), [("lasso", Lasso), ("ridge", Ridge)])
def test_operators_match_sklearn_univariate_fits(draw, role, model):
    with draw("soft_threshold") as (page, _):
        points = get_curve(page, page.figure.axes[0], role)
        for z in np.linspace(-3, 3, 13):
            fit = model(page.facts["lam"], fit_intercept=False).fit([[1.0]], [z])
            assert np.interp(z, *points) == pytest.approx(fit.coef_[0])


def test_shaded_interval_is_lasso_zero_set(draw):
    with draw("soft_threshold") as (page, _):
        z, w = get_curve(page, page.figure.axes[0], "lasso")
        assert list(page.figure.axes[0].patches[0].get_bbox().intervalx) == list(z[w == 0]) == [-1, 1]


def test_l1_gradient_is_constant_and_l2_gradient_is_linear(draw):
    with draw("soft_threshold") as (page, _):
        assert set(get_curve(page, page.figure.axes[1], "lasso")[1]) == {1}
        w, gradient = get_curve(page, page.figure.axes[1], "ridge")
        assert w[0] == 0
        assert gradient == pytest.approx(2 * w)
