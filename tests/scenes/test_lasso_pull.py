import numpy as np
import pytest
from sklearn.linear_model import Lasso

from tests.scenes.helpers import FEATURE_NAMES, X, Y, find_by_gid, get_texts, make_table


def get_bar_lengths(page):
    return np.array([path.vertices[:, 0].max() for path in find_by_gid(page, "pulls")[0].get_paths()])


def test_covariances_match_published_values_and_sklearn_residuals(draw):
    with draw("lasso_pull") as (page, sweep):
        covariances = page.facts["pulls"]
        poster_covariances = dict(zip(FEATURE_NAMES, covariances[sweep.poster].round(3), strict=True))
        assert [poster_covariances.pop(name) for name in ("age", "s1", "s4")] == [-0.915, -1.846, 1.746]
        assert set(np.abs(list(poster_covariances.values()))) == {2.211}
        for index in range(0, len(sweep), 7):
            model = Lasso(sweep.lambdas[index], tol=1e-13, max_iter=10**6).fit(X, Y)
            assert covariances[index] == pytest.approx(X.T @ (Y - model.predict(X)) / len(Y), abs=1e-7)


@pytest.mark.parametrize(
    "data", ["diabetes", "wide", make_table([3, 0, -1, 0.2], target_scale=1e6)], ids=range(3)
)
def test_active_bars_reach_threshold_and_inactive_bars_do_not_exceed_it(draw, data):
    with draw("lasso_pull", data=data) as (page, sweep):
        shown = [sweep.features.index(name) for name in page.facts["shown"]]
        assert list(find_by_gid(page, "threshold")[0].get_xdata()) == [1, 1]
        for index, lam in enumerate(sweep.lambdas):
            sweep.show(index)
            w, lengths = sweep.coefficients[index, shown], get_bar_lengths(page)
            assert lengths == pytest.approx(np.abs(page.facts["pulls"][index, shown]) / lam)
            assert lengths[w != 0] == pytest.approx(1, rel=1e-5)
            assert (lengths <= 1 + 1e-5).all()
            texts = get_texts(page)
            assert (texts.count("kept"), texts.count("dropped")) == ((w != 0).sum(), (w == 0).sum())


def test_poster_lists_active_features_first_with_their_coefficients(draw):
    with draw("lasso_pull") as (page, sweep):
        sweep.show(sweep.poster)
        assert page.facts["shown"][0] == "bmi"
        assert page.facts["shown"][-3:] == ["s1", "s4", "age"]
        assert {"threshold λ", "29.7", "−7.82"} <= set(get_texts(page))


def test_penalty_factors_scale_thresholds_and_omit_unpenalized_features(draw):
    with draw("lasso_pull", penalty_factor={"bmi": 3, "age": 0}) as (page, sweep):
        sweep.show(sweep.poster)
        assert "age" not in page.facts["shown"]
        assert get_bar_lengths(page)[page.facts["shown"].index("bmi")] == pytest.approx(1, rel=1e-5)
        assert "penalised features: 9 of 10" in get_texts(page)


def test_sampled_rows_include_inactive_and_highlighted_features(draw):
    with draw("lasso_pull", data="wide", highlight="x7") as (page, sweep):
        shown = page.facts["shown"]
        is_active = sweep.coefficients[sweep.poster, [sweep.features.index(name) for name in shown]] != 0
        assert shown[0] == "x7"
        assert min(is_active.sum(), (~is_active).sum()) >= 5
        assert f"{len(shown)} of 500 features" in get_texts(page)


def test_title_reports_full_support_when_no_feature_is_dropped(draw):
    with draw("lasso_pull", lambda_range=(0.01, 0.1)) as (page, sweep):
        assert sweep.coefficients.all()
        assert "every covariance with the residual reaches" in page.title_text


def test_covariances_use_original_units_without_standardization(draw):
    data = make_table([1, -2, 0.1]) * [1, 30, 0.2, 1] + 5
    with draw("lasso_pull", data=data, standardise=False) as (page, sweep):
        edges = sweep.lambdas[:, None] * np.sign(sweep.coefficients)
        assert page.facts["pulls"][edges != 0] == pytest.approx(edges[edges != 0], rel=1e-5)
