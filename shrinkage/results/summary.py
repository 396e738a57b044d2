"""The content of results.json: every number that a chapter may print or make a claim about."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from shrinkage.data.table import Table
from shrinkage.models import (
    TEST_METRICS,
    Array,
    Fit,
    Study,
    Tuned,
    UnavailableError,
    compute_column_ranges,
    compute_mean_and_sd,
    get_metric,
)
from shrinkage.registry import DEFAULT_MODELS

MAX_PATH_SIZE = 50_000  # coefficients in one model's `path`; above this, `path` is null

Facts = dict[str, Any]


def compute_results(table: Table, study: Study, methods: Sequence[str] = ()) -> Facts:
    """Summarise the unpenalised fit and some models of `study` as JSON values.

    Parameters
    ----------
    table : Table
        Supplies the names of the features, the target and its positive class.
    study : Study
    methods : sequence of str
        The names of the models; by default `DEFAULT_MODELS`. No other model is fitted.

    Returns
    -------
    dict
        The keys of results.json. A value that cannot be computed, such as a test score without test
        rows, is None.
    """
    facts: Facts = {"features": list(table.features), "family": study.family}
    if table.positive_label is not None:
        facts["positive"] = table.positive_label
    ols = None
    if study.has_rows:
        with suppress(UnavailableError):  # the classes are separable
            ols = study.ols
        facts = {"target": table.target} | facts
        facts["rows"] = {name: len(rows) for name, rows in study.parts.items()}
        facts["rows"]["skipped"] = table.skipped_row_count
        facts["columns"] = _summarize_columns(table, study)
        facts["ols"] = ols and _summarize_fit(table, study, ols)
    elif study.external.path:
        methods = methods or [study.external.path.model]
    for name in methods or DEFAULT_MODELS:
        try:
            facts[name] = _summarize_model(table, study, study.get_model(name), ols)
        except UnavailableError:
            if methods or not study.external.searches:
                raise
            facts[name] = None  # it would need the folds of an external model, which cannot be reproduced
    return facts


def summarize_fit_at(table: Table, study: Study, name: str, value: float) -> Facts:
    """Summarise the fit of the model `name` at the λ or size `value`, with the keys of its selected fit."""
    model = study.get_model(name)
    return _format_parameter_facts(model, {"{}": value}) | _summarize_penalized_fit(
        table, study, model.at(value)
    )


def _format_parameter_facts(model: Tuned, values: Facts) -> Facts:
    """Replace {} in each key with "lambda" or "size", and convert the values to floats or integers."""
    name, dtype = ("size", int) if model.spec.parameter.is_integer else ("lambda", float)
    return {
        key.format(name): None if value is None else np.asarray(value, dtype).tolist()
        for key, value in values.items()
    }


def _summarize_columns(table: Table, study: Study) -> Facts:
    """Statistics over all rows, in raw units. `sd` divides by n − 1, as in R and pandas."""
    features = _compute_statistics(study.X)
    if preprocessing := study.external.preprocessing:
        features *= preprocessing.scale[:, None]
        features[:, :3] += preprocessing.center[:, None]
        features[:, :2].sort()
    rows = [*features.tolist(), *_compute_statistics(study.y[:, None]).tolist()]
    summaries: list[Facts | None] = [
        dict(zip(("min", "max", "mean", "sd"), row, strict=True)) for row in rows
    ]
    if not study.external.has_raw_units:
        summaries[:-1] = [None] * len(features)
    return dict(zip([*table.features, table.target], summaries, strict=True))


def _compute_statistics(X: Any) -> Array:
    (mean, sd), row_count = compute_mean_and_sd(X), X.shape[0]
    return np.column_stack([*compute_column_ranges(X), mean, sd * np.sqrt(row_count / (row_count - 1))])


def _summarize_fit(table: Table, study: Study, fit: Fit) -> Facts:
    facts: Facts = {
        "coefficients": _index_by_feature(table, fit.coefficients),
        "l1_norm": float(np.abs(fit.coefficients).sum()),
        "l2_norm": float(np.linalg.norm(fit.coefficients)),
    }
    if not study.has_rows:
        return facts
    raw, external = study.scaling.to_raw(fit), study.external
    if external.preprocessing:
        raw = external.preprocessing.to_raw(raw)
    return facts | {
        "intercept": fit.intercept,
        "raw_coefficients": _index_by_feature(table, raw.coefficients) if external.has_raw_units else None,
        "raw_intercept": raw.intercept if external.has_raw_units else None,
        **_summarize_scores(study, fit),
    }


def _summarize_scores(study: Study, fit: Fit) -> Facts:
    test, error_name = study.test, get_metric(fit.loss).name
    has_variance = len(test) and np.ptp(
        test.y if test.sample_weight is None else test.y[test.sample_weight > 0]
    )
    scores: Facts = {
        f"test_{metric.name}": float(metric.score_path(fit.to_path(), test)[0]) if has_variance else None
        for metric in TEST_METRICS[fit.loss]
    }
    return scores | {
        f"{name}_{error_name}": rows.error(fit) if len(rows) else None for name, rows in study.parts.items()
    }


def _summarize_penalized_fit(table: Table, study: Study, fit: Fit) -> Facts:
    support = fit.coefficients != 0
    names = {"kept": _select_features(table, support), "dropped": _select_features(table, ~support)}
    return _summarize_fit(table, study, fit) | names


def _summarize_model(table: Table, study: Study, model: Tuned, ols: Fit | None) -> Facts:
    facts: Facts = {"rule": model.rule, "checked": model.checked}
    if model.rule:
        facts |= _format_parameter_facts(model, {"best_{}": model.best_lambda})
        facts |= _summarize_penalized_fit(table, study, model.best_fit)
    if model.has_errors:
        facts |= _summarize_selection(table, study, model)
    if model.rule and model.has_errors:
        magnitudes = np.abs(model.best_fit.coefficients) - _compute_rounding_tolerance(model)
        facts["longer_than_ols"] = ols and _select_features(table, magnitudes > np.abs(ols.coefficients))
        facts["sklearn_max_difference"] = _compare_with_sklearn(study, model)
    facts |= _summarize_path(table, model)
    return facts | _summarize_events(table, study, model) if model.spec.is_sparse else facts


def _summarize_selection(table: Table, study: Study, model: Tuned) -> Facts:
    has_default_metric = model.metric is get_metric(study.context.loss)
    facts: Facts = {
        "chosen_by": model.chosen_by,
        **({} if has_default_metric else {"metric": model.metric.name}),
        "beats_least_squares": model.beats_least_squares,
        "errors": model.errors.tolist(),
        "standard_errors": model.standard_errors.tolist(),
    }
    if model.rule is None:  # --choose none withholds every candidate
        return facts
    return facts | {
        **_format_parameter_facts(model, {"min_{}": model.lambdas[model.least]}),
        "one_se": summarize_fit_at(table, study, model.name, float(model.lambdas[model.one_se])),
        **_summarize_cross_validation(model),
    }


def _summarize_cross_validation(model: Tuned) -> Facts:
    try:
        curve = model.cross_validation
    except UnavailableError:
        # Folds that the user specified are an error. Default or external ones may be unavailable.
        if (
            isinstance(model.context.config.folds, int | str)
            or model.context.split.structure.fold_ids is not None
        ):
            raise
        return {"folds": None} | _format_parameter_facts(model, {"cv_{}": None, "cv_one_se_{}": None})
    choices = {"cv_{}": curve.lambdas[curve.best], "cv_one_se_{}": curve.lambdas[curve.one_se]}
    return {"folds": curve.folds or "loo"} | _format_parameter_facts(model, choices)


def _compare_with_sklearn(study: Study, model: Tuned) -> float | None:
    if model.spec.objective is None:  # avoids the import
        return None
    from shrinkage.sklearn_fits import fit_sklearn_equivalent

    try:
        reference = fit_sklearn_equivalent(study, model.name)
    except UnavailableError:
        return None
    return float(np.abs(reference.coefficients - model.best_fit.coefficients).max())


def _summarize_path(table: Table, model: Tuned) -> Facts:
    path, tolerance = model.coefficients, _compute_rounding_tolerance(model)
    magnitudes = np.abs(path[::-1] if model.spec.parameter.is_integer else path)  # as the fit is simplified
    growth = (magnitudes - np.minimum.accumulate(magnitudes)).max(axis=0)
    crosses_zero = (path.min(axis=0) < -tolerance) & (path.max(axis=0) > tolerance)
    return {
        **_format_parameter_facts(model, {"{}s": model.lambdas}),
        "counts": model.path.counts.tolist(),
        "path": _index_by_feature(table, path.T) if path.size <= MAX_PATH_SIZE else None,
        "grows": _select_features(table, growth > tolerance),
        "growth": _index_by_feature(table, np.where(growth > tolerance, growth, 0.0)),
        "crosses_zero": _select_features(table, crosses_zero),
    }


def _summarize_events(table: Table, study: Study, model: Tuned) -> Facts:
    events = [event.to_json(table.features) for event in model.events]
    facts: Facts = {"events": events}
    if model.spec.parameter.is_integer:
        return facts
    if not model.spec.has_l1_ratio:
        # Events ascend in λ, so a feature that leaves twice gets its larger λ.
        exits = (event for event in events if event["kind"] == "leaves")
        facts["leaves_at"] = {event["feature"]: event.get("lambda") for event in exits}
    if study.has_rows:
        facts["lambda_max"] = model.estimator.lambda_max
        if model.spec.has_l1_ratio:
            facts["l1_ratio"] = model.l1_ratio
    return facts


def _compute_rounding_tolerance(model: Tuned) -> float:
    return 1e-8 * float(np.abs(model.coefficients).max())


def _index_by_feature(table: Table, values: Array) -> Facts:
    return dict(zip(table.features, values.tolist(), strict=True))


def _select_features(table: Table, mask: Any) -> list[str]:
    return [table.features[feature] for feature in np.flatnonzero(mask)]
