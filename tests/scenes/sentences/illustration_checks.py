"""Checks of the sentences of the scenes that illustrate one statistical idea."""

import re

import numpy as np
import pytest
from scipy import stats
from sklearn.linear_model import Lasso, Ridge
from sklearn.preprocessing import StandardScaler

from tests.scenes.sentences.parsing import (
    assert_all_round_to,
    assert_rounds_to,
    parse_list,
    parse_number,
    parse_sentences,
)
from tests.scenes.sentences.reference import CHECKS, fit_ols, fit_path, register_check

# These describe the drawing or state a theorem, and make no claim about the table.
DESCRIPTIVE_KEYS = (
    "correlation.across_columns",
    "descent.alt_objective",
    "elastic_net_mix.title_no_winner",
    "overfitting.title_never_wild",
    "soft_threshold.title",
    "soft_threshold.alt_operator",
    "soft_threshold.alt_pull",
)
CHECKS.update(dict.fromkeys(DESCRIPTIVE_KEYS))


def get_pair_columns(sentence, reference):
    return reference.X[:, [reference.features.index(name) for name in sentence.record["pair"]]]


def assert_point_rounds_to(expected, text):
    for value, coordinate in zip(expected, text.strip("()").split(", "), strict=True):
        assert_rounds_to(value, coordinate.rpartition(" = ")[2])


def draw_bootstrap_samples(reference, count):
    rng, row_count = np.random.default_rng(0), len(reference.y)
    samples = (rng.integers(row_count, size=row_count) for _ in range(count))
    return [(reference.X[rows], reference.y[rows]) for rows in samples]


def compute_correlations(X):
    X = StandardScaler().fit_transform(X)
    return X.T @ X / len(X)


@register_check("correlation.loose", "correlation.tight", "correlation.only")
def check_strongest_feature(sentence, reference):
    scores = compute_correlations(np.c_[reference.raw_X, reference.raw_y])[-1, :-1] ** 2
    assert scores[reference.labels.index(sentence.values["name"])] == pytest.approx(scores.max())
    assert_rounds_to(scores.max(), sentence.values["share"])


@register_check(*(f"correlation.{name}" for name in ("strong", "moderate", "weak", "weak_across_columns")))
def check_correlation_strength(sentence, reference):
    correlations = compute_correlations(reference.raw_X)
    np.fill_diagonal(correlations, 0)
    r = correlations[*reference.parse_features(sentence.values["pair"])]
    assert_rounds_to(r, sentence.values["r"])
    assert sentence.name.startswith("strong" if abs(r) >= 0.7 else "moderate" if abs(r) >= 0.4 else "weak")
    if sentence.name != "weak":
        correlations = correlations[reference.columns[:, None] != reference.columns]
    assert abs(r) == pytest.approx(np.abs(correlations).max())


@register_check("scatter.alt_trend")
def check_scatter_correlation(sentence, reference):
    columns = dict(zip(reference.labels, reference.raw_X.T, strict=True), y=reference.raw_y)
    x, y = (columns[sentence.values[axis]] for axis in "xy")
    assert_rounds_to(np.corrcoef(x, y)[0, 1], sentence.values["r"])


@register_check(*(f"ols_vs_ridge.{name}" for name in ("shrinks", "some_grow", "many_grow", "barely", "alt")))
def check_ridge_shrinkage(sentence, reference):
    values, ols = sentence.values, reference.ols
    (ridge,) = fit_path(reference.X, reference.y, sentence.record["lam"], 0)
    grown = np.flatnonzero(np.abs(ridge) > np.abs(ols) + 1e-9 * np.abs(ols).max()).tolist()
    before, after = np.linalg.norm([ols, ridge], axis=1)
    assert_all_round_to(values, before=before, after=after, n=len(grown), total=len(ols))
    assert_all_round_to(values, lam=sentence.record["lam"])
    if "after" in values:
        assert parse_number(values["after"])[0] < parse_number(values["before"])[0]
    if "names" in values:
        assert reference.parse_features(values["names"]) == grown
    assert sentence.name != "barely" or after == pytest.approx(before, rel=1e-3)


@register_check(*(f"lasso_vs_ridge.{name}" for name in ("ridge_all", "both_all", "some", "alt")))
def check_support_sizes(sentence, reference):
    lambdas, total = sentence.record["lambdas"], len(reference.features)
    if sentence.name == "alt":
        assert_all_round_to(sentence.values, n=len(reference.y), **lambdas)
        return
    lasso_count = np.count_nonzero(fit_path(reference.X, reference.y, lambdas["lasso"], 1))
    ridge_count = reference.is_varying.sum()
    assert_all_round_to(sentence.values, n=total, lasso=lasso_count, ridge=ridge_count)
    assert (ridge_count == total) == (sentence.name != "some")
    assert (lasso_count == total) == (sentence.name == "both_all")


@register_check("lasso_bias.title", "lasso_bias.alt")
def check_refit_on_support(sentence, reference):
    (lasso,) = fit_path(reference.X, reference.y, sentence.record["lam"], 1)
    lasso_norm, refit_norm = (
        np.abs(lasso).sum(),
        np.abs(fit_ols(reference.X[:, lasso != 0], reference.y)).sum(),
    )
    assert lasso_norm < refit_norm
    assert_all_round_to(sentence.values, n=np.count_nonzero(lasso), share=1 - lasso_norm / refit_norm)
    assert_all_round_to(sentence.values, lasso=lasso_norm, refit=refit_norm, lam=sentence.record["lam"])
    if sentence.name == "alt":
        reference.find_index("lasso", sentence.values)


@register_check(
    *(f"lasso_pull.{name}" for name in ("title_threshold", "title_full_support", "alt_bars", "alt_tied"))
)
def check_kkt_conditions(sentence, reference):
    path, lambdas = reference.paths["lasso"], reference.lambdas["lasso"]
    residuals = reference.y - reference.predict(path, reference.X)
    ratios = np.abs(residuals @ reference.X) / len(reference.y) / lambdas[:, None]
    assert ratios[path != 0] == pytest.approx(1, rel=1e-5)
    assert ratios.max() <= 1 + 1e-5
    assert sentence.name != "title_full_support" or path.all()
    if sentence.name == "alt_tied":
        index = reference.find_index("lasso", sentence.values)
        tied = np.flatnonzero((path[index] == 0) & (ratios[index] > 1 - 1e-6)).tolist()
        assert reference.parse_features(sentence.values["names"]) == tied


@register_check("lasso_stability.title", "lasso_stability.title_one_se", "lasso_stability.alt")
def check_selection_frequencies(sentence, reference):
    record, values = sentence.record, sentence.values
    # Where a resample has duplicate columns the support is not unique, so bound each frequency.
    lower, upper = np.zeros((2, len(reference.features)))
    for X, y in draw_bootstrap_samples(reference, record["resamples"]):
        (w,) = fit_path(X, y, record["lam"], 1)
        gradient = (X - X.mean(axis=0)).T @ (y - X @ w) / len(y)
        is_on_boundary = np.abs(gradient) > record["lam"] * (1 - 1e-6)
        if not is_on_boundary[w != 0].all():  # scikit-learn did not converge, so its support is no bound
            upper += 1
            continue
        boundary_columns = (X - X.mean(axis=0))[:, is_on_boundary]
        if not w.any() or np.linalg.matrix_rank(boundary_columns, 1e-8) == is_on_boundary.sum():
            lower += w != 0
        upper += is_on_boundary
    lower, upper = lower / record["resamples"], upper / record["resamples"]
    if sentence.name == "alt":
        reference.find_index("lasso", values)
        assert_all_round_to(values, n=record["resamples"], lam=record["lam"])
        for label, _, text in (item.rpartition(" ") for item in parse_list(values["shares"])):
            j = reference.labels.index(label)
            assert lower[j] - 0.005 <= parse_number(text)[0] <= upper[j] + 0.005
    else:
        assert np.sum(lower >= 0.9) <= int(values.get("n", 1)) <= np.sum(upper >= 0.9)
        is_selected = sentence.name == "title"
        index = reference.get_selected_index("lasso") if is_selected else reference.select_one_se("lasso")
        assert record["lam"] == reference.lambdas["lasso"][index]


@register_check(
    *(f"ridge_steadiness.{name}" for name in ("title", "title_same", "title_more", "alt", "alt_restricted"))
)
def check_bootstrap_spread(sentence, reference):
    record, values = sentence.record, sentence.values
    pair, penalty = [reference.features.index(name) for name in record["pair"]], record["lam"]
    estimates = []
    for X, y in draw_bootstrap_samples(reference, record["resamples"]):
        X = X - X.mean(axis=0)
        estimates.append([fit_ols(X, y), np.linalg.solve(X.T @ X + penalty * np.eye(X.shape[1]), X.T @ y)])
    ols, ridge = np.sqrt(np.var(estimates, axis=0)[:, pair].sum(axis=1))
    assert_all_round_to(values, ols=ols, ridge=ridge, times=ols / ridge, n=record["resamples"], lam=penalty)
    assert {"title": ols > ridge, "title_more": ols < ridge, "title_same": 0.85 < ols / ridge < 1.16}.get(
        sentence.name, True
    )
    if "pair" in values:
        reference.find_index("ridge", values)
        assert reference.parse_features(values["pair"]) == pair
    if sentence.name == "alt":
        largest = np.abs(np.triu(compute_correlations(reference.X), 1)).max()
        assert abs(reference.compute_correlation(*pair)) == pytest.approx(largest)


@register_check(*(f"ridge_spectrum.{name}" for name in ("title", "title_alike", "alt_bars", "alt_poster")))
def check_eigenvalues(sentence, reference):
    eigenvalues = np.linalg.svd(reference.X, compute_uv=False) ** 2
    largest, smallest = eigenvalues[eigenvalues > 1e-10 * eigenvalues[0]][[0, -1]]
    lam = reference.lambdas["ridge"][sentence.record["poster"]]
    assert_all_round_to(sentence.values, least=smallest, most=largest, lam=lam)
    assert_all_round_to(sentence.values, strong=largest / (largest + lam), weak=smallest / (smallest + lam))
    if sentence.name.startswith("title"):
        assert (largest > 1.01 * smallest) == (sentence.name == "title")


@register_check("priors.title", "priors.alt")
def check_posterior_modes(sentence, reference):
    record = sentence.record
    row_count, j = record["rows_fitted"], reference.features.index(record["feature"])
    X, y = StandardScaler().fit_transform(reference.X[:row_count, [j]]), reference.y[:row_count]
    ols = stats.linregress(X[:, 0], y).slope
    (ridge,), (lasso,) = (m(record["lambdas"][m.__name__.lower()]).fit(X, y).coef_ for m in (Ridge, Lasso))
    assert lasso == 0 < ridge / ols < 1
    assert_all_round_to(sentence.values, ols=ols, ridge=ridge, lasso=lasso)
    if "story" in sentence.values:
        assert sentence.values["story"].startswith(f"{reference.labels[j]}, fitted alone on {row_count} rows")


@register_check("scaling.drops", "scaling.shrinks", "scaling.alt_panels")
def check_unit_change(sentence, reference):
    record, j = sentence.record, reference.features.index(sentence.record["feature"])
    is_fitted = reference.representatives == np.arange(len(reference.features))
    position = is_fitted[: reference.representatives[j]].sum()
    X, units = reference.X[:, is_fitted], np.where(np.arange(is_fitted.sum()) == position, 10_000, 1)

    def compute_robust_scale(X):
        iqr = stats.iqr(X, axis=0)
        return np.where(iqr > 0, iqr, X.std(axis=0))

    def fit_before_and_after(compute_scale):
        for divisor in (1, units):
            scale = divisor * np.where(X.any(axis=0), compute_scale(X / divisor), 1)
            yield fit_path(X / scale, reference.y, record["lam"], 1)[0] / scale

    scale_functions = (lambda X: 1), (lambda X: X.std(axis=0)), compute_robust_scale
    fits = [tuple(fit_before_and_after(function)) for function in scale_functions]
    if sentence.name != "alt_panels":
        before, after = np.abs(fits[0])[:, position]
        assert sentence.values["name"] == reference.labels[j]
        assert after < before
        assert (after == 0) == (sentence.name == "drops")
        return
    for key, values in parse_sentences(sentence.values["story"], ("scaling.story", "scaling.copies")):
        assert_all_round_to(values, lam=record["lam"], factor=10_000)
        assert key != "scaling.copies" or int(values.get("n", 1)) == np.sum(~is_fitted)
    for outcome, (before, after) in zip(sentence.values["outcomes"].split("; "), fits, strict=True):
        assert outcome.endswith("unaffected") == np.allclose(before, after, atol=1e-6 * np.abs(before).max())
        for verb, mask in ("loses", (before != 0) & (after == 0)), ("gains", (before == 0) & (after != 0)):
            match = re.search(rf"{verb} (?:(\d+) features)?", outcome)
            assert (int(match[1] or 1) if match else 0) == mask.sum()


@register_check(
    *(f"geometry.{name}" for name in ("title_corner", "title_both", "title_edge", "alt", "alt_corner"))
)
def check_constraint_geometry(sentence, reference):
    X, values = get_pair_columns(sentence, reference), sentence.values
    covariances, ols = X.T @ reference.y / len(X), fit_ols(X, reference.y)
    weaker = np.abs(covariances).argmin()
    if "ols" in values:
        assert_point_rounds_to(ols, values["ols"])
    if "name" in values:
        assert values["name"] == sentence.record["pair"][weaker].replace("=", ": ")
    if "t" in values:
        # On standardized features, the second one enters where |c₂ − r·w₁| = |c₁| − |w₁|.
        budget, sign = sentence.record["corner_budget"], np.sign(covariances[1 - weaker])
        gradient = covariances - X.T @ X[:, 1 - weaker] / len(X) * sign * budget
        assert abs(gradient[0]) == pytest.approx(abs(gradient[1]), abs=1e-9 * reference.y.std())
        assert_rounds_to(budget, values["t"])
    if sentence.name == "title_edge":
        assert np.abs(covariances).min() > 0.9 * np.abs(covariances).max()
    elif sentence.name.startswith("title"):
        assert (abs(ols[weaker]) < 1e-9 * np.abs(ols).max()) >= (sentence.name == "title_both")


@register_check("elastic_net_mix.title_split", "elastic_net_mix.alt")
def check_ridge_and_lasso_endpoints(sentence, reference):
    X, values = get_pair_columns(sentence, reference), sentence.values
    ridge, lasso = np.array(sentence.record["coefficients"])[[0, -1]]
    ridge_gradient, lasso_gradient = (X.T @ (reference.y - X @ w) for w in (ridge, lasso))
    (expected_ridge,) = fit_path(X, reference.y, ridge_gradient @ ridge / (ridge @ ridge), 0)
    (expected_lasso,) = fit_path(X, reference.y, np.abs(lasso_gradient).max() / len(X), 1)
    assert np.var(reference.y - X @ ridge) == pytest.approx(np.var(reference.y - X @ lasso))
    if sentence.name == "alt":
        assert_point_rounds_to(expected_ridge, values["ridge"])
        assert_point_rounds_to(expected_lasso, values["lasso"])
        r = reference.compute_correlation(*reference.parse_features(values["names"]))
        assert_rounds_to(r, values["tie"].split()[-1])
    else:
        (winner,) = np.flatnonzero(expected_lasso)
        assert values["name"] == sentence.record["pair"][winner].replace("=", ": ")


def run_coordinate_descent(X, y, lam, tolerance):
    """Return the sweep count, whether the tolerance was reached within 62 sweeps, and the coefficients."""
    w = np.zeros(2)
    for sweep_count in range(1, 63):
        previous = w.copy()
        for j in (0, 1):
            z = X[:, j] @ (y - X @ w) / len(y) + w[j]
            w[j] = np.sign(z) * max(abs(z) - lam, 0)
        if np.abs(w - previous).max() < tolerance:
            return sweep_count, True, w
    return sweep_count, False, w


@register_check(
    *(f"descent.title_{name}" for name in ("sooner", "later", "same", "only_large", "only_small", "neither")),
    "descent.alt",
    "descent.alt_walk",
)
def check_sweep_counts(sentence, reference):
    X, record, values = get_pair_columns(sentence, reference), sentence.record, sentence.values
    lambdas = [run["lambda"] for run in record["runs"]]
    runs = [run_coordinate_descent(X, reference.y, lam, record["tolerance"]) for lam in lambdas]
    (small_count, small_converged, _), (large_count, large_converged, _) = runs
    if sentence.name == "alt":
        assert [values["first"], values["second"]] == [name.replace("=", ": ") for name in record["pair"]]
        assert_rounds_to(record["tolerance"], values["tolerance"])
    elif sentence.name == "alt_walk":
        lam = parse_number(values["at"].split()[-1])[0]
        sweep_count, converged, w = runs[np.isclose(lambdas, lam, atol=0).argmax()]
        assert re.findall(r"\d+", values["status"]) == [str(sweep_count)]
        assert values["status"].startswith("converged") == converged
        assert_point_rounds_to(w, values["end"])
    else:
        both = ("same", "later", "sooner")[np.sign(large_count - small_count)]
        expected = ("neither", "only_small", "only_large", both)[small_converged + 2 * large_converged]
        assert sentence.name == f"title_{expected}"
        counts = (large_count, small_count) if large_converged else (small_count, large_count)
        assert int(values.get("n", 1)) == counts[0]
        assert_all_round_to(values, other=counts[1])
