"""Every scene either honours a two-class target, sample weights and penalty factors, or rejects them."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize
from scipy.special import expit

from shrinkage import render
from shrinkage.catalogue import list_built_in_scenes
from shrinkage.errors import Unsuitable, UsageError
from shrinkage.kit.check import layout_problems
from tests.scenes.helpers import get_texts

FEATURES = ["a", "b", "c", "d", "e"]
_rng = np.random.default_rng(0)
_X = _rng.normal(size=(400, 5)) + _rng.normal(size=(400, 1)) * [1, 1, 0.5, 0, 0]
_signal = _X @ [1.2, 0.4, -0.5, 0.2, 0]
_frame = pd.DataFrame(_X, columns=FEATURES)
NUMERIC = _frame.assign(y=_signal + 2 * _rng.normal(size=400))
CLASSES = _frame.assign(y=(_rng.random(400) < expit(_signal - 1)).astype(int))
WEIGHTS, FACTORS = _rng.exponential(size=400), {"a": 2.0, "d": 0.0}
OPTIONS = {
    "binomial": {"data": CLASSES},
    "weights": {"data": pd.concat([pd.Series(WEIGHTS, name="s"), NUMERIC], axis=1), "weights": "s"},
    "penalty_factor": {"data": NUMERIC, "penalty_factor": FACTORS},
    "all": {
        "data": pd.concat([pd.Series(WEIGHTS, name="s"), CLASSES], axis=1),
        "weights": "s",
        "penalty_factor": FACTORS,
    },
}
LEAST_SQUARES_SCENES = ["geometry", "coordinate_descent", "elastic_net_mix", "ridge_spectrum"]
LEAST_SQUARES_SCENES += ["geometry_film", "polytope_film"]
CHOSEN_FIT_SCENES = ["lasso_vs_ridge", "ols_vs_ridge", "lasso_bias", "ridge_steadiness", "feature_scaling"]
CHOSEN_FIT_SCENES += ["lasso_film", "ridge_film"]
GENERAL_SCENES = [*CHOSEN_FIT_SCENES, "lasso_pull", "lasso_stability", "collinearity", "feature_scatter"]
# These show no penalised fit, or only the features.
INDEPENDENT_PAIRS = {
    ("collinearity", "penalty_factor"),
    ("collinearity", "binomial"),
    ("feature_scatter", "penalty_factor"),
    ("principal_components", "penalty_factor"),
}
RECORD_METADATA = "family", "positive", "rows", "alt", "title"


class Reference:
    """The training rows, standardized and fitted with SciPy."""

    def __init__(self, page, options):
        self.frame, rows = options["data"], page.study.train.indices
        self.is_binomial = self.frame.y.nunique() == 2
        self.all_weights = WEIGHTS if "weights" in options else np.ones(len(WEIGHTS))
        self.factors = np.array([options.get("penalty_factor", {}).get(name, 1) for name in FEATURES])
        self.weights, self.y = self.all_weights[rows], self.frame.y.to_numpy()[rows]
        mean = np.average(_X[rows], axis=0, weights=self.weights)
        self.all_X = (_X - mean) / np.sqrt(np.average((_X[rows] - mean) ** 2, axis=0, weights=self.weights))
        self.X = self.all_X[rows]

    def predict(self, X, w, b):
        return expit(X @ w + b) if self.is_binomial else X @ w + b

    def fit(self, l1=0.0, l2=0.0, rows=slice(None), X=None, support=slice(None)):
        """Minimize deviance/(2n) + l1‖w‖₁ + l2‖w‖₂²/(2n), over the positive and negative parts of w."""
        X, y, weights = (self.X if X is None else X)[rows][:, support], self.y[rows], self.weights[rows]
        fractions, factors, p = weights / weights.sum(), self.factors[support], X.shape[1]

        def compute_objective(parts):
            w, b = parts[:p] - parts[p:-1], parts[-1]
            eta, residuals = X @ w + b, fractions * (self.predict(X, w, b) - y)
            losses = np.logaddexp(0, eta) - y * eta if self.is_binomial else (eta - y) ** 2 / 2
            gradient = X.T @ residuals + l2 / len(y) * factors * w
            penalty = l1 * factors @ (parts[:p] + parts[p:-1]) + l2 / len(y) * factors @ w**2 / 2
            return fractions @ losses + penalty, np.r_[
                gradient + l1 * factors, l1 * factors - gradient, residuals.sum()
            ]

        bounds, tolerances = [(0, None)] * (2 * p) + [(None, None)], {"ftol": 0, "gtol": 1e-10}
        parts = minimize(
            compute_objective, np.zeros(2 * p + 1), jac=True, bounds=bounds, options=tolerances
        ).x
        return parts[:p] - parts[p:-1], parts[-1]

    def draw_resamples(self, count):
        rng = np.random.default_rng(0)
        masks = [self.y == 0, self.y == 1] if self.is_binomial else [np.ones(len(self.y), bool)]
        strata = [np.flatnonzero(mask) for mask in masks]
        return [
            np.concatenate([rows[rng.integers(len(rows), size=len(rows))] for rows in strata])
            for _ in range(count)
        ]

    def compute_correlations(self):
        covariance = np.cov(np.c_[_X, self.frame.y].T, aweights=self.all_weights)
        return covariance / np.sqrt(np.outer(covariance.diagonal(), covariance.diagonal()))


@pytest.fixture(params=OPTIONS)
def check(request, draw):
    """`for page, sweep, reference in check(scene)` draws a scene with one set of `OPTIONS`."""

    def draw_with_reference(scene, **extra):
        options = OPTIONS[request.param]
        with draw(scene, points=12, **options | extra) as (page, sweep):
            yield page, sweep, Reference(page, options)

    return draw_with_reference


def approx(expected):
    return pytest.approx(expected, abs=2e-5)


def get_indices(names):
    return [FEATURES.index(name) for name in names]


def collect_results(draw, scene, options):
    """Return the numbers that a scene reports, serialized, or None if it rejects `options`."""
    try:
        with draw(scene, points=8, **options) as (page, sweep):
            facts = {key: value for key, value in page.facts.items() if key not in RECORD_METADATA}
            results = facts, sweep and sweep.coefficients
            return json.dumps(results, default=lambda value: np.asarray(value).tolist())
    except UsageError:
        return None


@pytest.mark.parametrize(
    "scene", [s for s in list_built_in_scenes() if s.kind != "film"], ids=lambda s: s.name
)
def test_option_changes_results_or_is_rejected(draw, scene):
    unweighted = collect_results(draw, scene.name, {"data": NUMERIC})
    logistic = collect_results(draw, scene.name, OPTIONS["binomial"])
    # A scene for two classes only is compared with its unweighted logistic fit.
    frame, plain = (NUMERIC, unweighted) if unweighted else (CLASSES, logistic)
    baselines = {
        "binomial": logistic and collect_results(draw, scene.name, {"data": CLASSES, "family": "gaussian"})
    }
    results = {"binomial": logistic}
    for option in "weights", "penalty_factor":
        options = OPTIONS[option] | {"data": OPTIONS[option]["data"].assign(y=frame.y)}
        baselines[option], results[option] = plain, collect_results(draw, scene.name, options)
    accepted = [option for option in results if results[option]]
    for option in accepted:
        assert (results[option] == baselines[option]) == ((scene.name, option) in INDEPENDENT_PAIRS), option
    if scene.name in GENERAL_SCENES:
        assert accepted == list(results)
    if scene.name in LEAST_SQUARES_SCENES:
        assert accepted == ["weights"]
    if scene.name == "priors" or not scene.accepts_any_table:
        assert accepted == []


@pytest.mark.parametrize("scene", [*LEAST_SQUARES_SCENES, "priors"])
@pytest.mark.parametrize("arguments", [("--data", "breast_cancer"), ("--penalty-factor", "bmi=0")], ids=str)
def test_rejection_names_option(cli, scene, arguments):
    status, _, stderr = cli(scene, *arguments, "--format", "png")
    assert status == 2
    assert ("--family gaussian" if "--data" in arguments else "Remove --penalty-factor") in stderr


def test_group_skips_rejected_scene_by_name(cli):
    status, stdout, stderr = cli(
        "elastic_net", "--data", "breast_cancer", "--points", "6", "--format", "json"
    )
    assert status == 0
    assert any("elastic_net_mix" in line and "two-class" in line for line in stderr.splitlines())
    assert "collinearity" in stdout


def test_ols_vs_ridge_matches_reference(check):
    for page, _, reference in check("ols_vs_ridge"):
        assert page.facts["ols"] == approx(reference.fit()[0])
        assert page.facts["ridge"] == approx(reference.fit(l2=page.facts["lam"])[0])


def test_lasso_vs_ridge_counts_match_reference(check):
    for page, _, reference in check("lasso_vs_ridge"):
        lasso, _ = reference.fit(l1=page.facts["lambdas"]["lasso"])
        assert page.facts["non_zero"] == {"lasso": np.count_nonzero(lasso), "ridge": 5}


def test_tutorial_lambdas_are_not_used_with_penalty_factors(draw):
    with draw("lasso_vs_ridge", penalty_factor={"x1": 0}, points=8) as (page, _):
        assert page.facts["lambdas"]["lasso"] in page.study.lasso.lambdas
        assert page.facts["rows_fitted"] == len(page.study.train)


def test_lasso_bias_refit_and_scores_match_reference(check):
    for page, _, reference in check("lasso_bias"):
        lasso, _ = reference.fit(l1=page.facts["lam"])
        support, rows = np.flatnonzero(lasso), page.study.test.indices
        w, b = reference.fit(support=support)
        assert list(page.facts["lasso"].values()) == approx(lasso[support])
        assert list(page.facts["refit"].values()) == approx(w)
        y, weights = reference.frame.y.to_numpy()[rows], reference.all_weights[rows]
        predicted = reference.predict(reference.all_X[rows][:, support], w, b)
        if reference.is_binomial:
            deviance = -2 * np.average(np.log(np.where(y, predicted, 1 - predicted)), weights=weights)
            assert page.facts["test_deviance"]["refit"] == approx(deviance)
        else:
            variance = weights @ (y - np.average(y, weights=weights)) ** 2
            assert page.facts["test_r2"]["refit"] == approx(1 - weights @ (y - predicted) ** 2 / variance)


def test_lasso_pull_covariances_match_reference(check):
    for page, sweep, reference in check("lasso_pull"):
        for lam, covariances in zip(sweep.lambdas, page.facts["pulls"], strict=True):
            residuals = reference.y - reference.predict(reference.X, *reference.fit(l1=lam))
            assert covariances == approx(
                reference.weights * residuals @ reference.X / reference.weights.sum()
            )


def test_selection_frequencies_match_reference(check):
    for page, _, reference in check("lasso_stability"):
        resamples = reference.draw_resamples(page.facts["resamples"])
        supports = [reference.fit(l1=page.facts["lam"], rows=rows)[0] != 0 for rows in resamples]
        assert page.facts["shares"] == approx(dict(zip(FEATURES, np.mean(supports, axis=0), strict=True)))


def test_bootstrap_spreads_match_reference(check):
    for page, _, reference in check("ridge_steadiness"):
        resamples, pair = reference.draw_resamples(page.facts["resamples"]), get_indices(page.facts["pair"])
        for role, lam in ("ols", 0), ("ridge", page.facts["lam"]):
            estimates = [reference.fit(l2=lam, rows=rows)[0][pair] for rows in resamples]
            assert page.facts["spreads"][role] == approx(np.sqrt(np.var(estimates, axis=0).sum()))


def test_unit_change_matches_reference(check):
    for page, _, reference in check("feature_scaling"):
        fits, lam, j = page.facts["coefficients"], page.facts["lam"], FEATURES.index(page.facts["feature"])
        shown, units = get_indices(page.facts["shown"]), np.where(np.arange(5) == j, 10_000, 1)
        assert reference.factors[j] > 0
        assert fits["standard"]["after"] == approx(reference.fit(l1=lam)[0][shown])
        assert fits["none"]["after"] == approx(
            (reference.fit(l1=lam, X=reference.X / units)[0] / units)[shown]
        )


def test_scatter_correlations_and_trends_match_reference(check):
    for page, _, reference in check("collinearity"):
        first, second = get_indices(page.facts["pair"])
        assert page.facts["r"] == approx(reference.compute_correlations()[first, second])
        slope, _ = np.polyfit(_X[:, first], _X[:, second], 1, w=np.sqrt(reference.all_weights))
        assert page.facts["slope"] == approx(slope)
    for page, _, reference in check("feature_scatter"):
        j = FEATURES.index(page.facts["feature"])
        assert page.facts["r"] == approx(reference.compute_correlations()[-1, :-1].max())
        reference.y, reference.weights = reference.frame.y.to_numpy(), reference.all_weights
        (slope,), intercept = reference.fit(X=_X, support=[j])
        assert (page.facts["slope"], page.facts["intercept"]) == approx((slope, intercept))


def test_least_squares_geometry_uses_sample_weights(draw):
    options = OPTIONS["weights"]
    with draw("geometry", **options) as (page, _):
        reference = Reference(page, options)
        assert page.facts["ols"] == approx(reference.fit(support=get_indices(page.facts["pair"]))[0])
    with draw("ridge_spectrum", **options) as (page, _):
        gram = reference.X.T * reference.weights / reference.weights.mean() @ reference.X
        assert page.facts["eigenvalues"] == approx(np.linalg.eigvalsh(gram)[::-1])
    with draw("coordinate_descent", **options) as (page, sweep):
        expected, _ = reference.fit(page.facts["runs"][1]["lambda"], support=get_indices(page.facts["pair"]))
        assert sweep.coefficients[-1, 2:] == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("scene", [name for name in GENERAL_SCENES if not name.endswith("_film")])
def test_two_class_text_fits_and_omits_least_squares(draw, scene):
    forbidden = {"en": ("OLS", "squares", "R²"), "es": ("OLS", "cuadrados", "R²"), "zh": ("最小二乘", "R²")}
    for lang, words in forbidden.items():
        with draw(scene, lang=lang, points=12, **OPTIONS["all"]) as (page, sweep):
            if sweep:
                sweep.show(sweep.poster)
            text = " ".join([page.facts["alt"], *get_texts(page)])
            assert layout_problems(page.root) == []
            assert scene == "collinearity" or "y = 1" in " ".join(" ".join(get_texts(page)).split())
            assert scene == "collinearity" or not any(word in text for word in words)


@pytest.mark.parametrize("scene", ["ols_vs_ridge", "ridge_steadiness"])
def test_separable_classes_are_rejected(draw, scene):
    with pytest.raises(Unsuitable, match="separable"), draw(scene, data="breast_cancer", points=8):
        pass


@pytest.mark.parametrize("scene", CHOSEN_FIT_SCENES)
def test_scene_of_chosen_fit_rejects_choose_none(tmp_path, scene):
    with pytest.raises(UsageError, match="--choose none"):
        render(scene, data=NUMERIC, choose="none", format="png", out=tmp_path, quiet=True)


@pytest.mark.parametrize("scene", ["lasso_stability", "lasso_pull", "ridge_spectrum"])
def test_choose_none_mentions_no_choice(draw, scene):
    with draw(scene, choose="none", points=12) as (page, sweep):
        if sweep:
            sweep.show(sweep.poster)
        text = " ".join([page.facts["alt"], *get_texts(page)])
        assert not any(word in text for word in ("chosen", "validation", "1 SE", "standard error"))
        assert not {"lam", "best_lambda", "trusted"} & page.facts.keys()
