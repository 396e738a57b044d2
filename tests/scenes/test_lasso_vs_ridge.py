import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import Lasso, Ridge
from sklearn.preprocessing import scale

from shrinkage.models import wide
from tests.scenes.helpers import get_bar_values, get_texts, make_table


def get_stems(axes):
    return np.array(axes.collections[0].get_segments())


def test_stems_match_sklearn_coefficients_on_shared_scale(draw):
    dataset = wide()
    estimators = {"lasso": Lasso(0.1, tol=1e-12, max_iter=100_000), "ridge": Ridge(1.0)}
    with draw("lasso_vs_ridge") as (page, _):
        for axes, (name, estimator) in zip(page.figure.axes, estimators.items(), strict=True):
            expected = estimator.fit(scale(dataset.X), dataset.y).coef_
            assert get_stems(axes)[:, 0, 0].tolist() == (np.flatnonzero(expected) + 1).tolist()
            assert get_stems(axes)[..., 1].sum(axis=1) == pytest.approx(expected[expected != 0], abs=1e-8)
            assert page.facts["non_zero"][name] == np.count_nonzero(expected)
        top, bottom = page.figure.axes
        assert top.get_ylim() == bottom.get_ylim()
        assert (
            page.title_text == f"The lasso keeps {len(get_stems(top))} of 500 features; ridge keeps them all"
        )


def test_other_table_uses_selected_lambdas(draw):
    with draw("lasso_vs_ridge", data="diabetes") as (page, _):
        assert page.facts["lambdas"] == pytest.approx({"lasso": 2.210573, "ridge": 31.622777})
        assert page.facts["non_zero"] == {"lasso": 7, "ridge": 10}


def test_binned_stems_preserve_extreme_coefficients(draw):
    X = sparse.random(60, 5000, density=0.2, format="csc", random_state=0)
    with draw("lasso_vs_ridge", data=(X, 1000 * X[:, :3] @ np.ones(3)), lambda_range=(1, 100)) as (page, _):
        stem_values, coefficients = (
            get_stems(page.figure.axes[1])[..., 1],
            page.study.ridge.at(page.facts["lambdas"]["ridge"]).coefficients,
        )
        assert len(stem_values) <= 1000
        assert [stem_values.min(), stem_values.max()] == pytest.approx(
            [coefficients.min(), coefficients.max()]
        )


def test_few_features_are_drawn_as_labeled_bars(draw):
    data = make_table(np.arange(19.0)).rename(columns=lambda name: name.replace("v", "Career"))
    with draw("lasso_vs_ridge", data=data) as (page, _):
        assert set(data.columns[:-1]) <= set(get_texts(page))
        assert get_bar_values(page, 0) == pytest.approx(page.study.ridge.best_fit.coefficients)
        assert get_bar_values(page, 1) == pytest.approx(page.study.lasso.best_fit.coefficients)
