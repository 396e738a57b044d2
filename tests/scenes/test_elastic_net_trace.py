import numpy as np
import pytest
from sklearn.linear_model import ElasticNet, Lasso

from tests.scenes.helpers import find_by_gid, get_tagged_features, get_texts, make_table


def test_lines_match_sklearn_and_groups_exit_together_only_in_elastic_net(draw):
    solver_options = {"tol": 1e-12, "max_iter": 10**6}
    with draw("elastic_net_trace") as (page, sweep):
        X, y = page.study.train.X, page.study.train.y
        assert sorted(page.facts["groups"]) == [["x1", "x2", "x3"], ["x4", "x5", "x6"]]
        elastic_net = np.array([ElasticNet(lam, **solver_options).fit(X, y).coef_ for lam in sweep.lambdas])
        lasso = np.array([Lasso(lam / 2, **solver_options).fit(X, y).coef_ for lam in sweep.lambdas])
        sweep.show(sweep.poster)
        panels = zip(
            (lasso, elastic_net), (sweep.lambdas / 2, sweep.lambdas), find_by_gid(page, "traces"), strict=True
        )
        for coefficients, lambdas, lines in panels:
            for feature, line in zip(get_tagged_features(lines), lines.get_segments(), strict=True):
                assert np.interp(lambdas, *line.T) == pytest.approx(coefficients[:, feature], abs=1e-6)
        for group in ([0, 1, 2], [3, 4, 5]):
            assert np.ptp(np.count_nonzero(elastic_net[:, group], axis=0)) <= 1
            assert np.ptp(np.count_nonzero(lasso[:, group], axis=0)) >= 7
        assert "together" in page.title_text
        assert "L1 ratio = 0.5" in get_texts(page)


def test_near_duplicates_form_one_group_with_valid_correlation_bound(draw):
    data, rng = make_table([3, 1, 0, 0, 2], row_count=200, common_factor_scale=0), np.random.default_rng(1)
    for name in ("v2", "v3"):
        data[name] = data["v0"] + 0.2 * rng.normal(size=200)
    with draw("elastic_net_trace", data=data) as (page, sweep):
        sweep.show(0)
        assert page.facts["groups"] == [["v0", "v2", "v3"]]
        min_correlation = np.corrcoef(page.study.train.columns([0, 2, 3]).T).min()
        (displayed_bound,) = (float(text.split()[-1]) for text in get_texts(page) if "correlation|" in text)
        assert min_correlation - 0.01 < displayed_bound <= min_correlation


@pytest.mark.parametrize(
    "options",
    [
        {"data": "diabetes"},
        {"l1_ratio": 1},
        {"lambda_range": (0.01, 1)},
        {"data": make_table([3, 0.2], row_count=500, common_factor_scale=0)},
    ],
)
def test_title_omits_grouping_when_not_visible(draw, options):
    with draw("elastic_net_trace", **options) as (page, _):
        assert "together" not in page.title_text


def test_highlighted_feature_is_labelled_with_group(draw):
    with draw("elastic_net_trace", data="diabetes", highlight="bmi") as (page, _):
        assert [name.get_text() for name in find_by_gid(page, "trace name")] == ["s1", "s2", "bmi"] * 2
