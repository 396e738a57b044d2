"""Stills that refit: on bootstrap resamples, on the support, under priors, and over a grid of L1 ratios."""

import numpy as np
import pytest
from scipy import optimize, stats
from sklearn.linear_model import ElasticNetCV, Lasso, LinearRegression, Ridge, lasso_path

from shrinkage.errors import Unsuitable
from shrinkage.kit.check import layout_problems
from tests.scenes.helpers import (
    FEATURE_NAMES,
    X,
    Y,
    find_by_gid,
    get_bar_values,
    get_columns,
    get_texts,
    make_table,
)
from tests.sklearn_versions import get_grid_parameters


def draw_resample_indices(count, seed=0):
    rng = np.random.default_rng(seed)
    return [rng.integers(265, size=265) for _ in range(count)]


def test_bootstrap_estimates_and_spread_ratio_match_sklearn(draw):
    with draw("ridge_steadiness") as (page, _):
        assert page.facts["pair"] == ["s1", "s2"]
        spreads = []
        for role, model in ("ols", LinearRegression()), ("ridge", Ridge(31.622777)):
            estimates = np.array(
                [model.fit(X[rows], Y[rows]).coef_[4:6] for rows in draw_resample_indices(200)]
            )
            assert find_by_gid(page, role)[0].get_xydata() == pytest.approx(estimates, abs=1e-5)
            spreads.append(np.sqrt(np.trace(np.cov(estimates.T, ddof=0))))
        assert f"wander {spreads[0] / spreads[1]:.2g} times as far" in page.title_text


def test_title_reports_equal_spreads_for_negligible_penalty(draw):
    with draw("ridge_steadiness", data=make_table([3.0, 2], common_factor_scale=0), choose="0.01") as (
        page,
        _,
    ):
        assert "about as far" in page.title_text


def test_selection_frequencies_match_sklearn(draw):
    with draw("lasso_stability") as (page, _):
        lambdas, support = page.study.lasso.lambdas[27::7], []
        for rows in draw_resample_indices(100):
            centered = X[rows] - X[rows].mean(axis=0)
            _, path, _ = lasso_path(
                centered, Y[rows] - Y[rows].mean(), alphas=lambdas, tol=1e-12, max_iter=10**5
            )
            support.append(path[:, ::-1] != 0)
        frequencies = dict(zip(FEATURE_NAMES, np.mean(support, axis=0), strict=True))
        for row, (name, polygon) in enumerate(
            zip(page.facts["shown"], find_by_gid(page, "share"), strict=True)
        ):
            heights = (row + 0.42 - polygon.get_paths()[0].vertices[1:51, 1]) / 0.84
            assert heights[27::7] == pytest.approx(frequencies[name])
            assert f"{frequencies[name][0]:.0%}" in get_texts(page)
        assert page.facts["trusted"] == [name for name in FEATURE_NAMES if frequencies[name][0] >= 0.9]
        assert f"{len(page.facts['trusted'])} of 10" in page.title_text


def test_resamples_are_determined_by_seed(draw):
    frequencies = []
    for seed in (1, 1, 2):
        with draw("lasso_stability", seed=seed, shuffle=False, points=8) as (page, _):
            frequencies.append(page.facts["shares"])
    assert frequencies[0] == frequencies[1] != frequencies[2]


def test_support_refit_matches_published_values(draw):
    with draw("lasso_bias") as (page, _):
        support = ["sex", "bmi", "bp", "s2", "s3", "s5", "s6"]
        refit, lasso = (
            dict(zip(FEATURE_NAMES, get_bar_values(page, series), strict=True)) for series in (0, 1)
        )
        assert [refit[name] for name in support] == pytest.approx(
            LinearRegression().fit(get_columns(*support), Y).coef_
        )
        assert [lasso["bp"], refit["bp"], lasso["s2"], refit["s2"]] == pytest.approx(
            [11.33, 13.20, -4.64, -9.31], abs=0.005
        )
        assert np.isnan([lasso[name] for name in ("age", "s1", "s4")]).all()
        assert page.facts["test_r2"] == pytest.approx({"refit": 0.348, "lasso": 0.362}, abs=5e-4)
        l1_norms = [np.nansum(np.abs(list(fit.values()))) for fit in (lasso, refit)]
        assert (
            f"7 survivors: their total size is {1 - l1_norms[0] / l1_norms[1]:.0%} lower" in page.title_text
        )


def test_lasso_bias_rejects_empty_support(draw):
    with pytest.raises(Unsuitable, match="support is empty"), draw("lasso_bias", choose="60"):
        pass


@pytest.mark.parametrize("data", ["diabetes", make_table([30.0, 20], row_count=5000)])
def test_posterior_modes_match_sklearn_fits(draw, data):
    with draw("priors", data=data) as (page, _):
        rows, j = page.facts["rows_fitted"], page.table.features.index(page.facts["feature"])
        x, y = page.study.train.X[:rows, [j]], page.study.train.y[:rows]
        x, lambdas = (x - x.mean()) / x.std(), page.facts["lambdas"]
        regression = stats.linregress(x[:, 0], y)
        scale = regression.stderr**2 / lambdas["lasso"]
        priors = {"ridge": stats.norm(0, 2**0.5 * scale), "lasso": stats.laplace(0, scale)}
        fits = {"ridge": Ridge(lambdas["ridge"]), "lasso": Lasso(lambdas["lasso"])}
        for (model, prior), curve in zip(priors.items(), find_by_gid(page, "posterior"), strict=True):
            w, density = curve.get_xydata().T
            log_density = prior.logpdf(w) + stats.norm(regression.slope, regression.stderr).logpdf(w)
            assert density / density.max() == pytest.approx(np.exp(log_density - log_density.max()), abs=1e-9)
            mode = optimize.minimize_scalar(
                lambda v, prior=prior: (
                    -prior.logpdf(v) - stats.norm(regression.slope, regression.stderr).logpdf(v)
                )
            ).x
            assert page.facts["peaks"][model] == pytest.approx(fits[model].fit(x, y).coef_[0])
            assert page.facts["peaks"][model] == pytest.approx(mode, abs=1e-4 * regression.stderr)
        assert page.facts["peaks"]["lasso"] == 0 != page.facts["peaks"]["ridge"]


def test_l1_ratio_grid_matches_elastic_net_cv(draw):
    with draw("elastic_net_grid") as (page, _):
        search = ElasticNetCV(
            l1_ratio=page.facts["l1_ratios"], tol=1e-12, max_iter=10**5, **get_grid_parameters(50)
        ).fit(X, Y)
        assert page.facts["lambdas"] == pytest.approx(search.alphas_[:, ::-1])
        assert page.facts["errors"] == pytest.approx(search.mse_path_.mean(axis=2)[:, ::-1], rel=1e-7)
        ((lam, row),) = find_by_gid(page, "best")[0].get_xydata()
        assert (lam, page.facts["l1_ratios"][int(row)]) == pytest.approx((search.alpha_, search.l1_ratio_))
        assert f"r = {search.l1_ratio_:g} with λ = {search.alpha_:.3f}" in page.title_text


def test_annotation_near_axes_edge_stays_inside_page(draw):
    data = make_table([3.0, -3], common_factor_scale=3)
    with draw("ridge_steadiness", data=data, choose="1e6", size="narrow") as (page, _):
        assert layout_problems(page.root) == []
