import numpy as np
import pytest
from sklearn.linear_model import Lasso, LinearRegression

from shrinkage.models import toy
from tests.scenes.helpers import find_by_label, get_bar_values


def test_lasso_recovers_all_true_zeros_and_ols_none(draw):
    dataset = toy()
    with draw("sparse_recovery") as (page, _):
        lasso, ols = get_bar_values(page, 2), get_bar_values(page, 1)
        assert lasso == pytest.approx(Lasso(0.3, tol=1e-12).fit(dataset.X, dataset.y).coef_)
        assert ols == pytest.approx(LinearRegression().fit(dataset.X, dataset.y).coef_)
        assert np.flatnonzero(lasso).tolist() == [0, 1, 2, 3]
        assert all(ols)
        assert len(find_by_label(page, "zero marks").get_xdata()) == 8
        assert page.title_text == "The lasso finds all 8 true zeros; OLS finds none"


def test_true_coefficients_are_drawn_in_blue(draw):
    with draw("sparse_recovery") as (page, _):
        assert get_bar_values(page, 0) == pytest.approx([3, -2, 1.5, -1] + [0] * 8)
        red, green, blue, _ = page.axes["bars"].collections[1].get_facecolor()[0]
        assert blue > green > red
