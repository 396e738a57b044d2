"""Read a fitted model's cross-validation: its grid, scores, selection and folds. None is ever substituted."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.linear_model import Ridge, RidgeCV
from sklearn.metrics import get_scorer
from sklearn.model_selection import GridSearchCV, check_cv

from shrinkage.external_fits.estimator import FittedEstimator
from shrinkage.models import (
    ACCURACY,
    AUC,
    DEVIANCE,
    MAE,
    MSE,
    R2,
    RMSE,
    Array,
    FoldIndices,
    L1RatioSearch,
    Matrix,
    Metric,
    PrecomputedSearch,
    summarize_folds,
)

# By family, each scoring's metric and the factor that converts a score to it. scikit-learn negates errors.
_SCORINGS = {
    "gaussian": {
        "neg_mean_squared_error": (MSE, -1),
        "neg_mean_absolute_error": (MAE, -1),
        "neg_root_mean_squared_error": (RMSE, -1),
        "r2": (R2, 1),
    },
    "binomial": {
        "accuracy": (ACCURACY, 1),
        "roc_auc": (AUC, 1),
        "neg_log_loss": (DEVIANCE, -2),
        "neg_brier_score": (MSE, -1),
    },
}
_UNSUPPORTED_SCORING = (
    f"The model's scoring cannot be drawn. Supported: {', '.join(_SCORINGS['gaussian'])}; "
    f"for a classifier, {', '.join(_SCORINGS['binomial'])}."
)
FOLD_SCORE_TOLERANCE = 0.01  # relative; admits a loose `tol`, and scaling that was refitted in each fold


@dataclass(frozen=True, eq=False)
class SearchResults:
    """A model's cross-validation over `alpha`, and possibly `l1_ratio`.

    Attributes
    ----------
    alphas : ndarray of shape (n_ratios, n_alphas)
        Ascending in each row.
    l1_ratios : ndarray of shape (n_ratios,)
    best : (int, int)
        The selected row and column.
    scores : ndarray of shape (n_folds, n_ratios, n_alphas), or str
        The scores in the units of `metric`, or the reason why they are unavailable.
    metric : Metric or None
        None for a scoring that is not supported.
    cv : int, splitter, iterable, None or "loo"
        The model's `cv` parameter.
    is_classifier : bool
        Whether the model is a logistic regression, whose `alphas` are 1/C.
    """

    alphas: Array
    l1_ratios: Array
    best: tuple[int, int]
    scores: Array | str
    metric: Metric | None
    cv: Any
    is_classifier: bool = False

    def to_precomputed_search(self, lambda_factor: float) -> PrecomputedSearch:
        """Return the curve at the selected ratio, with λ = `lambda_factor`·alpha."""
        row, column = self.best
        lambdas = lambda_factor * self.alphas[row]
        if isinstance(self.scores, str):
            return PrecomputedSearch(lambdas, column, self.scores, None)
        fold_count = None if self.cv == "loo" else len(self.scores)
        return PrecomputedSearch(lambdas, column, summarize_folds(self.scores[:, row]), fold_count)

    def to_l1_ratio_search(self, lambda_factor: float) -> L1RatioSearch | str:
        """Return the scores over all ratios, or the reason why they are unavailable."""
        if isinstance(self.scores, str) or self.metric is None:
            return str(self.scores)
        mean = self.scores.mean(axis=0)
        return L1RatioSearch(
            self.l1_ratios, lambda_factor * self.alphas, mean, len(self.scores), self.metric, self.best
        )

    def reproduce_folds(self, y: Array, score_folds: Callable[[FoldIndices], Array]) -> FoldIndices | None:
        """Return the model's folds of the rows with the target `y`, or None if they cannot be reproduced.

        A splitter may be unseeded or need groups, so its folds are accepted only if `score_folds`, which
        scores the selected fit on each, agrees with the stored scores.
        """
        folds = _split_again(self.cv, y, self.is_classifier)
        if isinstance(self.scores, str) or folds is None or len(folds) != len(self.scores):
            return None
        expected = self.scores[:, self.best[0], self.best[1]]
        tolerance = FOLD_SCORE_TOLERANCE * np.abs(expected).mean()
        if self.is_classifier:  # a few rows dominate its scores, so the splitter must also be seeded
            if not isinstance(getattr(self.cv, "random_state", 0), Integral) and getattr(
                self.cv, "shuffle", True
            ):
                return None
            tolerance += expected.std() / 2
        return folds if np.abs(score_folds(folds) - expected).max() <= tolerance else None


def read_search(
    estimator: FittedEstimator, X: Matrix, y: Array, sample_weight: Array | None
) -> SearchResults | None:
    """Read the cross-validation that selected the model's `alpha`.

    Parameters
    ----------
    estimator : FittedEstimator
    X, y : array-like
        The regressor's training rows, in table order.
    sample_weight : ndarray or None

    Returns
    -------
    SearchResults or None
        None if `alpha` was fixed, or there was only one positive candidate.
    """
    predictor, parameter = estimator.predictor, "C" if estimator.is_classifier else "alpha"
    if isinstance(predictor, RidgeCV):
        results = _repeat_ridge_search(predictor, X, y, sample_weight)
    elif hasattr(predictor, "mse_path_"):
        results = _read_mse_path(predictor)
    elif hasattr(predictor, "Cs_"):
        results = _read_logistic_scores(estimator)
    elif f"param_{estimator.parameter_prefix}{parameter}" in getattr(estimator.search, "cv_results_", ()):
        results = _read_cv_results(estimator, parameter)
    else:
        return None
    results = _sort_grid(replace(results, is_classifier=estimator.is_classifier))
    return results if results.alphas.shape[1] > 1 else None


def _sort_grid(results: SearchResults) -> SearchResults:
    """Sort the ratios and alphas, and remove duplicates and alpha = 0, which a log axis cannot show."""
    (row, column), alphas = results.best, results.alphas
    l1_ratios, rows = np.unique(results.l1_ratios, return_index=True)
    values, columns = np.unique(alphas[row], return_index=True)
    values, columns = values[values > 0], columns[values > 0]
    best = int(l1_ratios.searchsorted(results.l1_ratios[row])), int(values.searchsorted(alphas[row, column]))
    scores = results.scores if isinstance(results.scores, str) else results.scores[:, rows][..., columns]
    if not isinstance(scores, str) and (len(scores) < 2 or not np.isfinite(scores).all()):
        scores = "The model's search has one fold or a failed fit, so it has no complete error curve."
    return replace(results, alphas=alphas[rows][:, columns], l1_ratios=l1_ratios, best=best, scores=scores)


def _read_mse_path(regressor: Any) -> SearchResults:
    l1_ratios = np.ravel(getattr(regressor, "l1_ratio", 1.0)).astype(float)
    alpha_count = np.shape(regressor.alphas_)[-1] if np.ndim(regressor.alphas_) else 1
    alphas = np.broadcast_to(np.reshape(regressor.alphas_, (-1, alpha_count)), (len(l1_ratios), alpha_count))
    scores = np.moveaxis(np.reshape(regressor.mse_path_, (*alphas.shape, -1)), -1, 0).astype(float)
    row = int(np.argmax(l1_ratios == getattr(regressor, "l1_ratio_", 1.0)))
    best = row, int(np.abs(alphas[row] - regressor.alpha_).argmin())
    return SearchResults(alphas.astype(float), l1_ratios, best, scores, MSE, regressor.cv)


def _read_logistic_scores(estimator: FittedEstimator) -> SearchResults:
    predictor, ratio = estimator.predictor, estimator.l1_ratio
    l1_ratios = np.array(predictor.l1_ratios_ if len(predictor.l1_ratios_) > 1 else [ratio], float)
    alphas, scores = 1 / np.asarray(predictor.Cs_, float), predictor.scores_
    if isinstance(scores, dict):  # the legacy layout: by class, and with the ratios last
        scores = np.reshape(next(iter(scores.values())), (-1, len(alphas), len(l1_ratios))).swapaxes(1, 2)
    metric, factor = _find_metric(
        "accuracy" if predictor.scoring in (None, "warn") else predictor.scoring, "binomial"
    )
    best = int(np.abs(l1_ratios - ratio).argmin()), int(np.abs(alphas - estimator.alpha).argmin())
    scores = factor * np.asarray(scores, float) if metric else _UNSUPPORTED_SCORING
    return SearchResults(np.tile(alphas, (len(l1_ratios), 1)), l1_ratios, best, scores, metric, predictor.cv)


def _read_cv_results(estimator: FittedEstimator, parameter: str) -> SearchResults:
    """Read the candidates that differ from the best only in `parameter` (alpha or C) and `l1_ratio`."""
    search, prefix = estimator.search, estimator.parameter_prefix

    def split_parameters(parameters: dict[str, Any]) -> tuple[tuple[float, float], str]:
        others = dict(parameters)
        ratio, value = others.pop(f"{prefix}l1_ratio", None), float(others.pop(prefix + parameter, np.nan))
        alpha = 1 / value if estimator.is_classifier else value
        return (estimator.l1_ratio if ratio is None else float(ratio), alpha), repr(sorted(others.items()))

    candidates = [split_parameters(parameters) for parameters in search.cv_results_["params"]]
    (best_ratio, best_alpha), best_others = candidates[search.best_index_]
    indices = {point: index for index, (point, others) in enumerate(candidates) if others == best_others}
    alphas = [alpha for ratio, alpha in indices if ratio == best_ratio]
    ratios = [
        ratio for ratio in {ratio for ratio, _ in indices} if all((ratio, a) in indices for a in alphas)
    ]
    grid = np.array([[indices[ratio, alpha] for alpha in alphas] for ratio in ratios])
    key = search.refit if search.multimetric_ else "score"
    scoring = search.scoring[key] if isinstance(search.scoring, dict) and key in search.scoring else None
    default = "accuracy" if estimator.is_classifier else "r2"
    scoring = scoring or (key if search.multimetric_ else search.scoring or default)
    metric, factor = _find_metric(scoring, estimator.fit.loss.family)
    scores: Array | str = _UNSUPPORTED_SCORING
    if callable(search.refit):
        scores = "The search selects alpha with a custom refit function, which its error curve does not show."
    elif metric:
        columns = [search.cv_results_[f"split{fold}_test_{key}"] for fold in range(search.n_splits_)]
        scores = factor * np.array(columns)[:, grid]
    best = ratios.index(best_ratio), alphas.index(best_alpha)
    return SearchResults(np.tile(alphas, (len(ratios), 1)), np.array(ratios), best, scores, metric, search.cv)


def _repeat_ridge_search(regressor: Any, X: Matrix, y: Array, sample_weight: Array | None) -> SearchResults:
    """RidgeCV stores only its best score, so repeat its search and verify that score."""
    alphas = np.ravel(regressor.alphas).astype(float)
    default = "neg_mean_squared_error" if regressor.cv is None else "r2"
    metric, factor = _find_metric(regressor.scoring or default, "gaussian")
    best = 0, int(np.abs(alphas - np.ravel(regressor.alpha_)[0]).argmin())
    cv = "loo" if regressor.cv is None else regressor.cv
    results = SearchResults(alphas[None], np.zeros(1), best, _UNSUPPORTED_SCORING, metric, cv)
    if metric is None:
        return results
    scores: Array | None = None
    if regressor.cv is None:
        predictor = clone(regressor).set_params(scoring="r2", store_cv_results=True)
        predictions = predictor.fit(X, y, sample_weight).cv_results_.reshape(len(y), -1)
        scores = _score_leave_one_out(predictions, y, metric)
        if sample_weight is not None:
            scores *= sample_weight[:, None] / sample_weight.mean()
            if regressor.scoring is None:  # it then sums the weighted errors, and divides by the row count
                factor /= sample_weight.mean()
    elif folds := _split_again(regressor.cv, y):
        ridge = Ridge(solver="sparse_cg" if hasattr(X, "tocsc") else "auto")
        search = GridSearchCV(ridge, {"alpha": alphas}, cv=folds, scoring=regressor.scoring)
        search.fit(X, y, **{} if sample_weight is None else {"sample_weight": sample_weight})
        scores = factor * np.array([search.cv_results_[f"split{k}_test_score"] for k in range(len(folds))])
    if scores is None or not np.isclose(scores[:, best[1]].mean(), factor * regressor.best_score_):
        reason = (
            "RidgeCV does not store its error curve, and its folds cannot be reproduced from cv "
            "and these rows. Pass cv as a list of folds, or use GridSearchCV."
        )
        return replace(results, scores=reason)
    return replace(results, scores=scores[:, None])


def _score_leave_one_out(predictions: Array, y: Array, metric: Metric) -> Array:
    """Return a term per row and alpha, whose mean is RidgeCV's score of the pooled `predictions`."""
    if metric is MAE:
        return np.asarray(np.abs(predictions - y[:, None]))
    squares = np.square(predictions - y[:, None])
    if metric is MSE:
        return np.asarray(squares)
    # R² and RMSE are functions of the MSE; their linearisation has the right mean and standard error.
    if metric is R2:
        return np.asarray(1 - squares / y.var())
    root = np.sqrt(squares.mean(axis=0))
    return np.asarray((root + squares / root) / 2)


def _split_again(cv: Any, y: Array, is_classifier: bool = False) -> FoldIndices | None:
    rows = np.arange(len(y))
    try:
        splitter = check_cv(deepcopy(cv), y, classifier=is_classifier)
        folds = [(rows[train], rows[test]) for train, test in splitter.split(rows[:, None], y)]
    except (IndexError, TypeError, ValueError):  # it is a used generator, needs groups, or is for other rows
        return None
    return folds or None


def _find_metric(scoring: Any, family: str) -> tuple[Metric | None, float]:
    """Return the entry of `_SCORINGS` for a scoring name, or for a scorer equal to a named one."""
    entries = {repr(get_scorer(name)): entry for name, entry in _SCORINGS[family].items()}
    return entries.get(repr(get_scorer(scoring)), (None, 1))
