"""The `Study` arguments that follow the procedure of a fitted scikit-learn model."""

from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from shrinkage.data.table import Table
from shrinkage.errors import UsageError
from shrinkage.external_fits.assembly import create_study, train_on_rows
from shrinkage.external_fits.estimator import FittedEstimator, read_estimator
from shrinkage.external_fits.fitted_rows import find_fitted_rows, get_row_weights
from shrinkage.external_fits.preprocessing import transform_table
from shrinkage.external_fits.search_results import SearchResults, read_search
from shrinkage.models import (
    Array,
    ExternalFits,
    Fit,
    FoldIndices,
    FoldPlan,
    Indices,
    TrainingData,
    TuningConfig,
    UnavailableError,
)
from shrinkage.registry import get_estimator_class
from shrinkage.settings.data import DataOptions
from shrinkage.settings.fit import FitOptions

VISIBLE_DIFFERENCE = 0.005  # relative to the largest coefficient


def load_model_arguments(model: Any, data: DataOptions, fit: FitOptions) -> tuple[Table, dict[str, Any]]:
    """Return the input of the model's last step, and the `Study` arguments that follow its procedure."""
    estimator = read_estimator(model)
    table, scaling = transform_table(estimator, data)
    if table.positive_label is not None and table.positive_label != estimator.class_labels[1]:
        estimator = replace(estimator, is_reversed=True)
    training = create_study(table, fit).train.indices
    rows = np.sort(find_fitted_rows(estimator, table, training))
    table = replace(table, sample_weight=get_row_weights(estimator, table, rows))
    arguments, overridden = train_on_rows(rows, training, table)
    arguments["standardize"] = False
    if estimator.is_elastic_net:
        overridden.add("l1_ratio")
        arguments["l1_ratio"] = estimator.l1_ratio or FitOptions.l1_ratio
    fitted = TrainingData.from_arrays(table.X, table.y, table.family, table.sample_weight, None).select_rows(
        rows
    )
    names, factor = estimator.model_names, estimator.compute_lambda_factor(fitted)
    external = ExternalFits(preprocessing=scaling, has_raw_units=scaling is not None)

    X = table.X[rows]
    if search := read_search(estimator, X, fitted.y, fitted.sample_weight):
        if flags := [flag for flag in data.role_columns if flag != "--weights"]:
            raise UsageError(f"model= was tuned on its own folds, so {flags[0]} cannot apply. Remove it.")
        searches = dict.fromkeys(names, search.to_precomputed_search(factor))
        ratio_search = None
        if estimator.is_elastic_net:
            ratio_search = search.to_l1_ratio_search(estimator.compute_lambda_factor(fitted, is_ridge=False))
        external = replace(external, searches=searches, l1_ratio_search=ratio_search)
        # The model's folds index its rows in table order. All other rows are test rows.
        parts = np.where(np.isin(np.arange(len(table.y)), rows), 0, 2)
        folds = _plan_folds(search, estimator, fitted)
        arguments |= {"metric": search.metric, "parts": parts, "shuffle": False, "folds": folds}
        overridden |= {"folds", "metric", "shuffle"}
    else:
        arguments["choose"] = dict.fromkeys(names, factor * estimator.alpha) | dict(fit.choose)

    notices = (*table.notices, *_describe_differences(estimator, table, fitted, rows))
    external = replace(external, overridden_options=frozenset(overridden))
    return replace(table, notices=notices), arguments | {"external": external}


def _refit(estimator: FittedEstimator, data: TrainingData) -> Fit:
    """Return the converged fit to `data` with the penalty of `estimator`."""
    lam = estimator.compute_lambda_factor(data) * estimator.alpha
    model = get_estimator_class(estimator.model_names[0])(
        data, TuningConfig(l1_ratio=estimator.l1_ratio or 1)
    )
    fit: Fit = model.fit_path(np.array([lam])).fit(0)
    return fit


def _describe_differences(
    estimator: FittedEstimator, table: Table, fitted: TrainingData, rows: Indices
) -> list[str]:
    """Return the notices about how the pictures' λ, weights and coefficients relate to the model's."""
    notices, factor = [], estimator.compute_lambda_factor(fitted)
    if estimator.is_classifier:
        notices.append(f"λ is {factor:.6g} divided by the model's C.")
    elif factor != 1:
        notices.append(
            f"λ is the model's alpha multiplied by {factor:,.6g}, for its {len(rows):,} training rows."
        )
    if estimator.class_weight:
        notices.append(
            "The model's class_weight is applied as sample weights, to the fits and to the scores."
        )
    converged, actual = _refit(estimator, fitted).coefficients, estimator.fit.coefficients
    differences = np.abs(converged - actual)
    if differences.max() > VISIBLE_DIFFERENCE * np.abs(converged).max():
        index = int(differences.argmax())
        comparison = (
            f"For '{table.features[index]}' the model's coefficient is {actual[index]:.4g} and the converged "
            f"one is {converged[index]:.4g}."
        )
        if estimator.penalizes_intercept:
            raise UsageError(
                f"liblinear penalises the intercept, so this model is not on the path. {comparison} Refit it "
                "with solver='saga', or with intercept_scaling=1000 and tol=1e-8."
            )
        notices.append(
            f"The pictures show converged fits. {comparison} Reduce the model's tol to make them agree."
        )
    return notices


def _plan_folds(search: SearchResults, estimator: FittedEstimator, fitted: TrainingData) -> FoldPlan:
    """Return the folds for the unpenalised fit and the other models: those of `search`, or none."""
    if search.cv == "loo" and not isinstance(search.scores, str):
        return "loo"

    def score_folds(folds: FoldIndices) -> Array:
        assert search.metric is not None
        paths = (_refit(estimator, fitted.select_rows(train)).to_path() for train, _ in folds)
        test_rows = (fitted.select_rows(test) for _, test in folds)
        return np.concatenate(list(map(search.metric.score_path, paths, test_rows)))

    @cache
    def get_folds() -> FoldIndices:
        # scikit-learn scores without the class weights.
        if not estimator.class_weight and (folds := search.reproduce_folds(fitted.y, score_folds)):
            return folds
        raise UnavailableError(
            "This requires the model's folds and scoring, which cannot be reproduced from its cv and "
            "scoring parameters. Fit it with a seeded splitter or a list of folds"
            f"{', and without class_weight' if estimator.class_weight else ''}."
        )

    return get_folds
